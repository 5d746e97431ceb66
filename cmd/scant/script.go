package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/internal/blocking"
	"github.com/scant-sql/scant/internal/textfile"
)

// scriptFlags are shared by the commands that take SQL.
type scriptFlags struct {
	engineFlags
	file, encoding string
}

func (f *scriptFlags) register(cmd *cobra.Command) {
	f.engineFlags.register(cmd)
	cmd.Flags().StringVarP(&f.file, "file", "f", "", "read the SQL from `FILE`")
	f.registerEncoding(cmd)
}

func (f *scriptFlags) registerEncoding(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.encoding, "encoding", "", "read a script that is not UTF-8 in the encoding `NAME`, such as windows-1252")
	completeWith(cmd, "encoding", "utf-8", "windows-1252", "utf-16le")
}

// withScript opens an engine as the flags say, and calls use with the script's statements.
func (f *scriptFlags) withScript(cmd *cobra.Command, args []string, use func(*scant.Conn, []scant.Statement) error) error {
	ctx := cmd.Context()
	setup, err := f.load(cmd)
	if err != nil {
		return err
	}
	setup.logPlainly(cmd)
	script, err := f.readScript(ctx, args)
	if err != nil {
		return err
	}

	return setup.withConn(ctx, func(conn *scant.Conn) error {
		statements, err := conn.Split(ctx, script)
		if err != nil {
			return err
		}
		if len(statements) == 0 {
			return errors.New("the SQL holds no statement")
		}
		return use(conn, statements)
	})
}

func (f *scriptFlags) readScript(ctx context.Context, args []string) (string, error) {
	var script []byte
	var err error
	switch {
	case len(args) > 1:
		return "", fmt.Errorf("expected the SQL as one argument, found %d: put it in quotes", len(args))
	case len(args) == 1 && f.file != "":
		return "", errors.New("give the SQL as an argument or with --file, not both")
	case len(args) == 1 && args[0] != "-":
		return args[0], nil
	case f.file != "" && f.file != "-":
		script, err = os.ReadFile(f.file)
	case len(args) == 0 && f.file == "" && term.IsTerminal(int(os.Stdin.Fd())):
		return "", errors.New("give the SQL as an argument, with --file, or on standard input")
	default:
		script, err = blocking.Call(ctx, func() ([]byte, error) { return io.ReadAll(os.Stdin) })
	}
	if err != nil {
		return "", fmt.Errorf("read the SQL: %w", err)
	}
	text, err := decodeScript(script, f.encoding, "--encoding")
	if err != nil {
		return "", fmt.Errorf("read the SQL: %w", err)
	}
	return text, nil
}

// decodeScript names the option that gives an encoding, if the script needs one.
func decodeScript(saved []byte, encoding, option string) (string, error) {
	text, err := textfile.DecodeAs(saved, encoding)
	if errors.Is(err, textfile.ErrNotUTF8) {
		err = fmt.Errorf("%w, or name its encoding, as in %s windows-1252", err, option)
	}
	return text, err
}

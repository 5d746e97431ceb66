package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/scant-sql/scant"
)

// scriptFlags are shared by the commands that take SQL.
type scriptFlags struct {
	attachments []string
	settings    []string
	file        string
	logLevel    string
}

func (f *scriptFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.attachments, "attach", nil, "attach a source as `NAME=URL`: "+urlForms)
	flags.StringArrayVar(&f.settings, "set", nil, "change a setting, as `KEY=VALUE`: pushdown=false, a source's, or DuckDB's")
	flags.StringVarP(&f.file, "file", "f", "", "read the SQL from `FILE`")
	flags.StringVar(&f.logLevel, "log-level", "warn", "log to standard error from this `LEVEL`: debug, info, warn or error")
}

// withScript opens an engine as the flags say, and calls use with the script's statements.
func (f *scriptFlags) withScript(cmd *cobra.Command, args []string, use func(*scant.Conn, []scant.Statement) error) (err error) {
	ctx := cmd.Context()
	var level slog.Level
	if level.UnmarshalText([]byte(f.logLevel)) != nil {
		return fmt.Errorf("unknown log level %q: choose from debug, info, warn, error", f.logLevel)
	}
	script, err := f.readScript(ctx, args)
	if err != nil {
		return err
	}

	logger := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: level}))
	engine, err := scant.Open(scant.Options{Logger: logger})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, engine.Close()) }()
	conn, err := f.connect(ctx, engine)
	if err != nil {
		return err
	}
	statements, err := conn.Split(ctx, script)
	if err != nil {
		return err
	}
	if len(statements) == 0 {
		return errors.New("the SQL holds no statement")
	}
	return use(conn, statements)
}

func (f *scriptFlags) connect(ctx context.Context, engine *scant.Engine) (*scant.Conn, error) {
	for _, attachment := range f.attachments {
		if err := attach(engine, attachment); err != nil {
			return nil, err
		}
	}
	conn, err := engine.Connect()
	if err != nil {
		return nil, err
	}
	for _, setting := range f.settings {
		name, value, ok := strings.Cut(setting, "=")
		if !ok {
			return nil, errors.New("--set takes KEY=VALUE, as in --set pushdown=false")
		}
		if err := conn.Set(ctx, name, value); err != nil {
			return nil, fmt.Errorf("--set: %w", err)
		}
	}
	return conn, nil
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
		script, err = readStdin(ctx)
	}
	if err != nil {
		return "", fmt.Errorf("read the SQL: %w", err)
	}
	return decodeScript(script)
}

// readStdin gives way to Ctrl-C, which a blocked read would not.
func readStdin(ctx context.Context) ([]byte, error) {
	var script bytes.Buffer
	done := make(chan error, 1)
	go func() {
		_, err := io.Copy(&script, os.Stdin)
		done <- err
	}()
	select {
	case err := <-done:
		return script.Bytes(), err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// decodeScript honours the byte order mark that Windows editors put first.
func decodeScript(script []byte) (string, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), script)
	return string(decoded), err
}

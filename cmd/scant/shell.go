package main

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/internal/ask"
	"github.com/scant-sql/scant/internal/output"
	"github.com/scant-sql/scant/internal/shell"
)

func newShellCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "shell [flags]",
		Short: "Type SQL at a prompt; also what scant does with no verb",
		Long: `Open a prompt with line editing, history and completion. Type .help there for its
commands. If standard input is not a terminal, run it as a script.`,
		Example: `  scant --attach shop=sqlite:shop.db
  echo "SHOW TABLES" | scant shell --attach shop=sqlite:shop.db`,
		Args: cobra.NoArgs,
	}
	runsShell(cmd)
	return cmd
}

// runsShell gives cmd the shell's flags, and the shell to run.
func runsShell(cmd *cobra.Command) {
	var flags scriptFlags
	var format string
	flags.engineFlags.register(cmd)
	flags.registerEncoding(cmd)
	cmd.Flags().StringVar(&format, "format", "table", "print results in this `FORMAT`: "+output.Names())
	completeWith(cmd, "format", output.Formats...)
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		ctx := cmd.Context()
		s := &session{out: cmd.OutOrStdout(), interactive: term.IsTerminal(int(os.Stdin.Fd()))}
		if err := s.setFormat(ctx, format); err != nil {
			return err
		}
		if err := s.setEncoding(ctx, flags.encoding); err != nil {
			return err
		}
		setup, err := flags.load(cmd)
		if err != nil {
			return err
		}
		setup.logPlainly(cmd)
		var script string
		if s.interactive {
			setup.logger = slog.New(plainLog{levels: setup.logger.Handler()})
		} else if script, err = flags.readScript(ctx, nil); err != nil {
			return err
		} else if script == "" && !cmd.HasParent() && cmd.Flags().NFlag() == 0 {
			return cmd.Help()
		}

		if s.engine, err = setup.open(ctx); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, s.engine.Close()) }()
		if s.conn, err = setup.connect(ctx, s.engine); err != nil {
			return err
		}
		s.completer = shell.NewCompleter()
		defer s.completer.Close()
		if s.interactive {
			err = s.converse(ctx)
		} else {
			err = s.run(ctx, script)
		}
		if errors.Is(err, errQuit) {
			return nil
		}
		return err
	}
}

// A session is one run of the shell.
type session struct {
	engine      *scant.Engine
	conn        *scant.Conn
	completer   *shell.Completer
	out         io.Writer
	interactive bool

	format         string
	records, timer bool
	// pager is a shell command, or empty for none.
	pager string
	// encoding is that of the scripts that .read runs.
	encoding string
	// reading holds the scripts that .read is within.
	reading []string
}

var errQuit = errors.New("the shell was told to quit")

// run runs statements and commands, up to the first that fails.
func (s *session) run(ctx context.Context, input string) error {
	entries, _ := shell.Cut(input)
	for _, entry := range entries {
		err := context.Cause(ctx)
		switch {
		case err != nil:
		case entry.Command != "":
			err = s.command(ctx, entry)
		default:
			err = s.statement(ctx, entry)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *session) statement(ctx context.Context, entry shell.Entry) error {
	if done, err := s.attachInSQL(ctx, entry.Words); done {
		return err
	}
	err := s.query(ctx, entry.Text)
	if verb := strings.ToLower(entry.Words[0]); verb == "use" || verb == "set" || verb == "reset" {
		s.noteCurrentSource(ctx)
	}
	return err
}

func (s *session) query(ctx context.Context, sql string) error {
	options := terminalOptions()
	options.Records = s.records
	format, err := output.Find(s.format, options)
	if err != nil {
		return err
	}
	return s.present(ctx, func(ctx context.Context, out io.Writer) error { return printQuery(ctx, s.conn, sql, format, out) })
}

// noteCurrentSource keeps the prompt and completion in step with USE.
func (s *session) noteCurrentSource(ctx context.Context) {
	current, err := ask.Column(ctx, s.conn, "SELECT current_database()")
	if err != nil {
		return
	}
	s.completer.Current = ""
	if s.isSource(current[0]) {
		s.completer.Current = current[0]
	}
}

// say tells a person at the prompt that something has worked.
func (s *session) say(format string, args ...any) {
	if s.interactive {
		tell(format, args...)
	}
}

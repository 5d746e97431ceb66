package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/scant-sql/scant/internal/catalog"
	"github.com/scant-sql/scant/internal/display"
	"github.com/scant-sql/scant/internal/home"
	"github.com/scant-sql/scant/internal/output"
	"github.com/scant-sql/scant/internal/shell"
	"github.com/scant-sql/scant/internal/textfile"
)

// A shellCommand is a line that starts with a dot.
type shellCommand struct {
	// names has psql's and DuckDB's spellings after ours.
	names string
	// usage is in brackets if the argument may be left out.
	usage, help string
	argument    shell.Argument
	run         func(s *session, ctx context.Context, argument string) error
}

func shellCommands() []shellCommand {
	onOff := shell.Argument{Words: []string{"on", "off"}}
	return []shellCommand{
		{".attach", "NAME=URL", "attach a source, as --attach does", shell.Argument{}, (*session).attach},
		{".detach", "NAME", "close a source", shell.Argument{Source: true}, (*session).detach},
		{`.sources .databases \l`, "", "list the attached sources", shell.Argument{}, (*session).listSources},
		{`.tables \dt`, "[SOURCE]", "list tables", shell.Argument{Source: true}, (*session).listTables},
		{`.describe .schema \d \d+`, "[TABLE]", "list a table's columns", shell.Argument{After: "FROM"}, (*session).describe},
		{".verify", "QUERY", "check that pushdown leaves its answer as it is", shell.Argument{After: " "}, (*session).verify},
		{".format .mode", "[FORMAT]", output.Names(), shell.Argument{Words: output.Formats}, (*session).setFormat},
		{`.records \x`, "[on|off]", "draw a table with a line for each value", onOff, func(s *session, _ context.Context, to string) error {
			return s.toggle("Records are", &s.records, to)
		}},
		{`.timer \timing`, "[on|off]", "show each statement's time and the sources' work", onOff, func(s *session, _ context.Context, to string) error {
			return s.toggle("The timer is", &s.timer, to)
		}},
		{".pager", "on|off|PROGRAM", "page results that are taller than the screen", onOff, (*session).setPager},
		{`.read \i`, "FILE", "run a script", shell.Argument{}, (*session).read},
		{`.encoding \encoding`, "NAME", "name the encoding of the scripts that .read runs", shell.Argument{Words: []string{"utf-8", "windows-1252"}}, (*session).setEncoding},
		{`.help \? help`, "", "show this", shell.Argument{}, (*session).help},
		{`.quit .exit \q quit exit`, "", "leave, as Ctrl-D does", shell.Argument{}, func(*session, context.Context, string) error { return errQuit }},
	}
}

func (c shellCommand) name() string { return strings.Fields(c.names)[0] }

func commandArguments() map[string]shell.Argument {
	arguments := map[string]shell.Argument{}
	for _, command := range shellCommands() {
		arguments[command.name()] = command.argument
	}
	return arguments
}

func (s *session) command(ctx context.Context, entry shell.Entry) error {
	var known []string
	for _, command := range shellCommands() {
		known = append(known, command.name())
		switch {
		case !slices.Contains(strings.Fields(command.names), strings.ToLower(entry.Command)):
		case (entry.Text == "") != (command.usage == "") && !strings.HasPrefix(command.usage, "["):
			return fmt.Errorf("write it as: %s", strings.TrimSpace(command.name()+" "+command.usage))
		default:
			return command.run(s, ctx, entry.Text)
		}
	}
	if nearest, ok := catalog.Nearest(entry.Command, known); ok {
		return fmt.Errorf("there is no command %s: did you mean %s?", entry.Command, nearest)
	}
	return fmt.Errorf("there is no command %s: .help lists them", entry.Command)
}

const helpOnKeys = `
A statement runs when it ends with a semicolon. Put EXPLAIN before it to see
what each source would do, or EXPLAIN ANALYZE to see what it did.

Tab completes. Up and Ctrl-R bring back earlier input. Ctrl-C stops the query.
`

func (s *session) help(context.Context, string) error {
	var text strings.Builder
	for _, command := range shellCommands() {
		fmt.Fprintf(&text, "%-23s%s\n", command.name()+" "+command.usage, command.help)
	}
	_, err := io.WriteString(s.out, text.String()+helpOnKeys)
	return err
}

func (s *session) listTables(ctx context.Context, source string) error {
	if source == "" {
		return s.query(ctx, "SHOW TABLES")
	}
	return s.query(ctx, "SHOW TABLES FROM "+source)
}

func (s *session) describe(ctx context.Context, table string) error {
	if table == "" {
		return s.listTables(ctx, "")
	}
	return s.query(ctx, `SELECT column_name AS "column", column_type AS type FROM (DESCRIBE `+table+"\n)")
}

func (s *session) verify(ctx context.Context, sql string) error {
	return s.present(ctx, func(ctx context.Context, out io.Writer) error {
		ctx, stop := showProgress(ctx)
		defer stop()
		verification, err := s.conn.Verify(ctx, sql)
		if err == nil {
			_, err = io.WriteString(out, display.PrintableLines(describeVerification(verification)))
		}
		return err
	})
}

func (s *session) setFormat(_ context.Context, name string) error {
	if name == "" {
		tell("The format is %s. There are: %s.", s.format, output.Names())
		return nil
	}
	if _, err := output.Find(name, output.Options{}); err != nil {
		return err
	}
	s.format = strings.ToLower(name)
	return nil
}

func (s *session) toggle(subject string, setting *bool, to string) error {
	switch to = strings.ToLower(to); {
	case to == "on" || to == "" && !*setting:
		*setting, to = true, "on"
	case to == "off" || to == "":
		*setting, to = false, "off"
	default:
		return fmt.Errorf("write on or off, not %q", to)
	}
	s.say("%s %s.", subject, to)
	return nil
}

func (s *session) setPager(_ context.Context, pager string) error {
	switch strings.ToLower(pager) {
	case "off":
		pager = ""
	case "on":
		if pager = defaultPager(); pager == "" {
			return errors.New("no pager was found: name one, as in .pager more")
		}
	default:
		if !s.interactive || len(s.reading) > 0 {
			return errors.New("a script cannot name a program to run: set SCANT_PAGER, or type .pager at the prompt")
		}
	}
	s.pager = pager
	return nil
}

func (s *session) setEncoding(_ context.Context, name string) error {
	name = unquoted(name)
	_, err := textfile.DecodeAs(nil, name)
	if err == nil {
		s.encoding = name
	}
	return err
}

func (s *session) read(ctx context.Context, path string) error {
	path = home.Expand(unquoted(path))
	if slices.Contains(s.reading, path) {
		return errors.New("the script reads itself")
	}
	s.reading = append(s.reading, path)
	defer func() { s.reading = s.reading[:len(s.reading)-1] }()
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	script, err := decodeScript(content, s.encoding, ".encoding")
	if err == nil {
		err = s.run(ctx, script)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// unquoted drops the quotes that people put around a path or a URL.
func unquoted(text string) string {
	if n := len(text); n >= 2 && text[0] == text[n-1] && strings.ContainsAny(text[:1], `'"`) {
		return text[1 : n-1]
	}
	return text
}

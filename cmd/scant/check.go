package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/check"
	"github.com/scant-sql/scant/internal/config"
	"github.com/scant-sql/scant/internal/display"
	"github.com/scant-sql/scant/internal/secret"
	"github.com/scant-sql/scant/sources/python"
)

// pythonHints point a Python author to the method behind each kind of offer.
var pythonHints = map[string]string{
	"filter":         "See pushFilters(), which must return every filter that read() does not apply exactly.",
	"runtime_filter": "See pushFilters(), which gets a join's keys as an In filter.",
	"limit":          "See pushLimit(), and how partitions() and read() use its limit.",
	"topn":           "See pushTopN(), which must return False for an order that it cannot follow.",
	"sample":         "See pushSample(), which must return False for a sample that it cannot draw.",
	"columns":        "See pruneColumns(), after which read() yields only the required columns.",
}

func newCheckCommand() *cobra.Command {
	var flags engineFlags
	bounds := check.DefaultBounds
	cmd := &cobra.Command{
		Use:   "check --attach NAME=URL [flags] [TABLE...]",
		Short: "Test that a source does what it says with each pushdown",
		Long: `Probe tables with queries drawn from their own rows, and print the shortest query
that shows each fault. A TABLE is a name, or a call with options. With none, every
table of the sources that --attach names is checked, or else of those in --config.

Exit status: 0 no fault, 1 a fault, 2 could not check it all (also after any error).`,
		Example: `  scant check --attach py=python:source.py
  scant check --attach py=python:rest.py "py.rest(url := 'http://localhost:8000/items')"`,
		Annotations: map[string]string{givesVerdict: "yes"},
		RunE: func(cmd *cobra.Command, tables []string) (err error) {
			switch {
			case len(flags.attachments) == 0 && len(tables) == 0 && flags.config == "":
				return errors.New("name a source to check, as in --attach py=python:source.py")
			case bounds.Rows < 1 || bounds.Probes < 1 || bounds.Time <= 0:
				return errors.New("--max-rows, --max-probes and --max-time must be above zero")
			}
			setup, err := flags.load(cmd)
			if err != nil {
				return err
			}
			checker, err := check.Open(cmd.Context(), check.Options{Bounds: bounds, Logger: setup.logger, SourceSettings: setup.sourceSettings()})
			if err != nil {
				return err
			}
			defer func() { err = errors.Join(err, checker.Close()) }()
			c := &checking{Checker: checker, out: cmd.OutOrStdout(), isPython: map[string]bool{}}
			if err := setup.attachAll(c.attach); err != nil {
				return err
			}
			if len(flags.attachments) > 0 {
				c.sources = slices.DeleteFunc(c.sources, func(name string) bool { return !flags.attaches(name) })
			}
			// The file's pushdown setting is meant for queries.
			setup.config.Settings = slices.DeleteFunc(setup.config.Settings, func(s config.Setting) bool { return strings.EqualFold(s.Name, "pushdown") })
			if err := setup.setAll(cmd.Context(), c.Set); err != nil {
				return err
			}
			return c.run(cmd.Context(), tables)
		},
	}
	flags.register(cmd)
	cmd.Flags().Lookup("set").Usage = "change a setting, as `KEY=VALUE`: disabled_pushdowns, a source's, or DuckDB's"
	cmd.Flags().Int64Var(&bounds.Rows, "max-rows", bounds.Rows, "of a table with over `N` rows, read only the first, and probe only filters and limits")
	cmd.Flags().IntVar(&bounds.Probes, "max-probes", bounds.Probes, "let at most `N` probes read from each table")
	cmd.Flags().DurationVar(&bounds.Time, "max-time", bounds.Time, "spend at most this `TIME` on each table")
	return cmd
}

// checking is one run of the command.
type checking struct {
	*check.Checker
	out      io.Writer
	sources  []string
	isPython map[string]bool

	fine, faulty, unchecked int
}

func (c *checking) attach(name string, source connector.Source) error {
	c.sources = append(c.sources, name)
	_, c.isPython[name] = source.(*python.Source)
	return c.Attach(name, source)
}

func (c *checking) run(ctx context.Context, tables []string) error {
	if len(tables) == 0 {
		for _, source := range c.sources {
			listed, err := c.Tables(ctx, source)
			if tables = append(tables, listed...); err != nil {
				if err := c.print(ctx, &check.Report{Table: source, Gaps: []string{err.Error()}}); err != nil {
					return err
				}
			}
		}
	}
	for _, table := range tables {
		if err := c.print(ctx, c.Check(ctx, table)); err != nil {
			return err
		}
	}
	if _, err := fmt.Fprintf(c.out, "%d with no fault, %d with faults, %d not checked in full.\n", c.fine, c.faulty, c.unchecked); err != nil {
		return err
	}
	switch {
	case c.faulty > 0:
		return exitStatus(exitFinding)
	case c.unchecked > 0:
		return exitStatus(exitCouldNotTell)
	}
	return nil
}

func (c *checking) print(ctx context.Context, report *check.Report) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	verdict, tally := "NO FAULT", &c.fine
	switch {
	case len(report.Findings) > 0:
		verdict, tally = "FAULTY", &c.faulty
	case len(report.Gaps) > 0:
		verdict, tally = "COULD NOT CHECK", &c.unchecked
	}
	*tally++
	heading := verdict + ": " + report.Table
	if report.Columns > 0 {
		heading += fmt.Sprintf(" (rows read: %d, columns: %d)", report.Rows, report.Columns)
	}
	sections := []string{heading + "\n" + report.Summary()}
	for _, finding := range report.Findings {
		text := finding.String()
		if hint := pythonHints[finding.Kind]; c.isPython[report.Source] && hint != "" {
			text += "  " + hint + "\n"
		}
		sections = append(sections, text)
	}
	_, err := io.WriteString(c.out, display.PrintableLines(secret.Hide(strings.Join(sections, "\n"))+"\n"))
	return err
}

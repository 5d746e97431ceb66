// Package check tests a source against the connector contract. It reads a table once,
// draws queries from its rows, and has Verify judge each that the source takes part in.
// It serves both `scant check` and package connectortest.
package check

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/ask"
	"github.com/scant-sql/scant/internal/catalog"
	"github.com/scant-sql/scant/internal/pushdown"
	"github.com/scant-sql/scant/internal/sqltext"
)

// Bounds limit the work on each table.
type Bounds struct {
	// Rows is the size of the largest table that is checked in full.
	Rows int64
	// Probes is how many probes may read from the source.
	Probes int
	Time   time.Duration
}

// DefaultBounds cover a table of at least 15 columns.
var DefaultBounds = Bounds{Rows: 10_000, Probes: 1000, Time: 5 * time.Minute}

// Options configure a Checker.
type Options struct {
	Bounds Bounds
	Logger *slog.Logger
	// SourceSettings are as for an engine.
	SourceSettings map[string]string
	// Audit may be nil.
	Audit Audit
}

// A Checker checks one table at a time, in an engine of its own.
type Checker struct {
	options  Options
	engine   *scant.Engine
	conn     *scant.Conn
	watcher  *watcher
	sources  []catalog.Source
	settings map[string]string
	// turnedOff holds the offers that the user does not want made.
	turnedOff pushdown.Disabled
	keywords  []string
}

// Open returns a Checker with no sources. It must be closed.
func Open(ctx context.Context, options Options) (*Checker, error) {
	if options.Logger == nil {
		options.Logger = slog.New(slog.DiscardHandler)
	}
	engine, err := scant.Open(scant.Options{Logger: slog.New(quiet{options.Logger.Handler()}), SourceSettings: options.SourceSettings})
	if err != nil {
		return nil, err
	}
	c := &Checker{
		options: options, engine: engine, settings: map[string]string{},
		watcher: &watcher{maxRows: options.Bounds.Rows, audit: options.Audit},
	}
	maps.Copy(c.settings, options.SourceSettings)
	if c.conn, err = engine.Connect(); err == nil {
		err = c.conn.Set(ctx, "threads", "1") // Probes are too small to gain from more.
	}
	if err == nil {
		c.keywords, err = ask.Column(ctx, c.conn, "SELECT keyword_name FROM duckdb_keywords() WHERE keyword_category <> 'unreserved'")
	}
	if err != nil {
		return nil, errors.Join(err, engine.Close())
	}
	return c, nil
}

// Close closes the sources too.
func (c *Checker) Close() error {
	c.watcher.forget()
	return c.engine.Close()
}

// Attach is as for an engine.
func (c *Checker) Attach(name string, source connector.Source) error {
	named := catalog.Source{Name: name, Source: source}
	if err := c.engine.Attach(name, watchedSource{named, c.watcher}); err != nil {
		return err
	}
	c.sources = append(c.sources, named)
	return nil
}

// Set is as for a connection.
func (c *Checker) Set(ctx context.Context, name, value string) (err error) {
	name = strings.ToLower(name)
	if name == "pushdown" {
		return errors.New("a check turns pushdown on and off by itself: use disabled_pushdowns to leave some offers out")
	}
	if err := c.conn.Set(ctx, name, value); err != nil {
		return err
	}
	if c.settings[name] = value; name == pushdown.DisabledSetting {
		c.turnedOff, err = pushdown.ParseDisabled(value)
	}
	return err
}

// Tables lists an attached source's tables, as Check takes them. It is an error if there are none.
func (c *Checker) Tables(ctx context.Context, source string) (tables []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, c.options.Bounds.Time)
	defer cancel()
	sources := catalog.New(ctx, c.sources, c.settings, c.options.Logger)
	listing, err := sources.List(c.sources[slices.IndexFunc(c.sources, func(s catalog.Source) bool { return s.Name == source })])
	if err = errors.Join(err, sources.Close()); err != nil {
		return nil, err
	}
	for _, table := range listing.Tables {
		if table.Schema == listing.DefaultSchema {
			table.Schema = ""
		}
		tables = append(tables, c.TableSQL(source, connector.TableRequest{Table: table}))
	}
	if len(tables) == 0 {
		return nil, fmt.Errorf("source %q lists no tables: name one to check", source)
	}
	return tables, nil
}

// Check probes a table, which is a name or a call as in a FROM clause.
func (c *Checker) Check(ctx context.Context, table string) *Report {
	table = strings.TrimSpace(table)
	tooSlow := fmt.Errorf("the bound of %s ran out", c.options.Bounds.Time)
	ctx, cancel := context.WithTimeoutCause(ctx, c.options.Bounds.Time, tooSlow)
	defer cancel()
	r := &run{Checker: c, ctx: ctx, report: &Report{Table: table}, streaks: map[pushdown.Rule]int{}, taken: map[string]filter{}}
	if err := r.check(table); ctx.Err() != nil && err != nil {
		r.report.gap("It stopped early: %v.", context.Cause(ctx))
	} else if err != nil {
		r.report.gap("%v", err)
	}
	r.report.hide(secretsIn(table))
	return r.report
}

// quoteName leaves a plain name bare, so that probes read as a person would write them.
func (c *Checker) quoteName(name string) string {
	if plainName.MatchString(name) && !slices.Contains(c.keywords, name) {
		return name
	}
	return sqltext.QuoteName(name)
}

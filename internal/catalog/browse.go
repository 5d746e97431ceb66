package catalog

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
)

// TimeoutSetting is how long a source may take over each step of a listing.
const TimeoutSetting = "listing_timeout"

const (
	defaultTimeout = 10 * time.Second
	// stopGrace is how long a source that was told to stop is waited for.
	stopGrace = time.Second
)

// A Browser asks sources for their tables and columns, each time in a session of its
// own and with a time limit. It is safe for concurrent use.
type Browser struct {
	sources  []Source
	settings map[string]string
	logger   *slog.Logger
}

// Browser returns a browser of the catalog's sources, which outlives it.
func (c *Catalog) Browser() Browser { return Browser{c.sources, maps.Clone(c.settings), c.logger} }

// Sources returns the attached sources.
func (b Browser) Sources() []Source { return b.sources }

// List returns a source's tables.
func (b Browser) List(ctx context.Context, source Source) (connector.Catalog, error) {
	return visit(ctx, b, source, func(c *Catalog, _ func()) (connector.Catalog, error) { return c.List(source) })
}

// Described is a table's columns, or the reason why they are not known.
type Described struct {
	Schema *arrow.Schema
	Err    error
}

// Describe returns the columns of each table. It fails only if the source does not answer.
func (b Browser) Describe(ctx context.Context, source Source, tables []connector.TableName) ([]Described, error) {
	return visit(ctx, b, source, func(c *Catalog, answered func()) ([]Described, error) {
		described := make([]Described, len(tables))
		for i, name := range tables {
			path := []string{source.Name, name.Schema, name.Name}
			if name.Schema == "" {
				path = []string{source.Name, name.Name}
			}
			table, err := c.Table(path, nil)
			switch {
			case err == nil:
				described[i].Schema = table.Scan.Schema()
			case c.ctx.Err() != nil || c.sessions[source.Name] == nil:
				return nil, err
			}
			described[i].Err = err
			answered()
		}
		return described, nil
	})
}

// visit runs ask, which calls answered after each step to be given time for the next.
func visit[T any](ctx context.Context, b Browser, source Source, ask func(c *Catalog, answered func()) (T, error)) (T, error) {
	timeout, err := time.ParseDuration(b.settings[TimeoutSetting])
	if err != nil {
		timeout = defaultTimeout
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(timeout, func() {
		cancel(fmt.Errorf("source %q: no answer in %s; the setting %s allows it longer", source.Name, timeout, TimeoutSetting))
	})
	defer timer.Stop()

	var answer, none T
	done := make(chan error, 1)
	go func() {
		c := New(ctx, []Source{source}, b.settings, b.logger)
		var err error
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("source %q: the connector panicked: %v", source.Name, cause)
			}
			done <- errors.Join(err, c.Close())
		}()
		answer, err = ask(c, func() { timer.Reset(timeout) })
	}()
	select {
	case err := <-done:
		if err == nil {
			return answer, nil
		} else if ctx.Err() == nil {
			return none, err
		}
	case <-ctx.Done():
		select {
		case <-done: //nolint:errcheck // The context's cause explains it.
		case <-time.After(stopGrace):
		}
	}
	return none, context.Cause(ctx)
}

// Package scant is a federated SQL engine. It answers one query over attached
// sources and local files, and makes each source do as little as the query allows.
//
//	engine, err := scant.Open(scant.Options{})
//	err = engine.Attach("shop", sqlite.New("shop.db"))
//	rows, err := engine.Query(ctx, "SELECT * FROM shop.orders WHERE status = $1", "open")
//
// The SQL is DuckDB's, and so are the answers: pushdown never changes one.
// Package sqldriver serves database/sql.
package scant

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/catalog"
	"github.com/scant-sql/scant/internal/duck"
	"github.com/scant-sql/scant/internal/duck/sqltree"
	"github.com/scant-sql/scant/internal/guard"
	"github.com/scant-sql/scant/internal/sqltext"
)

// reservedNames are DuckDB's own catalogs and schemas.
var reservedNames = []string{"main", "memory", "system", "temp", "information_schema", "pg_catalog"}

var errClosed = errors.New("the engine or its connection is closed")

// Options configure an Engine. The zero value is ready to use.
type Options struct {
	// Logger receives the engine's and the sources' logs. Nil discards them.
	Logger *slog.Logger
	// SourceSettings replace the defaults of the sources' settings, such as
	// python.timeout, for every connection.
	SourceSettings map[string]string
}

// An Engine holds attached sources and an in-memory DuckDB. It is safe for concurrent use.
type Engine struct {
	db     *duck.DB
	files  *localFiles
	logger *slog.Logger
	// gate admits the calls that are not a connection's.
	gate           *gate
	closeOnce      func() error
	sourceDefaults map[string]string
	// folders is nil until Confine.
	folders atomic.Pointer[guard.Folders]

	mu         sync.Mutex
	closed     bool
	sources    []catalog.Source
	conns      map[*Conn]bool
	aggregates []string
}

// Open starts an engine with no sources.
func Open(options Options) (*Engine, error) {
	db, err := duck.Open()
	if err != nil {
		return nil, err
	}
	if options.Logger == nil {
		options.Logger = slog.New(slog.DiscardHandler)
	}
	e := &Engine{db: db, gate: newGate(context.Background()), files: newLocalFiles(), logger: options.Logger, sourceDefaults: maps.Clone(options.SourceSettings), conns: map[*Conn]bool{}, aggregates: sqltree.BuiltinAggregates}
	e.closeOnce = sync.OnceValue(e.close)
	return e, nil
}

// Attach makes a source's tables available as name.table and name.schema.table.
// The source is not contacted until a query needs it, and is closed with the engine.
func (e *Engine) Attach(name string, source connector.Source) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case e.closed:
		return errClosed
	case name == "":
		return errors.New("a source needs a name")
	case slices.Contains(reservedNames, strings.ToLower(name)):
		return fmt.Errorf("source %q: that name is reserved; choose another", name)
	case slices.ContainsFunc(e.sources, func(s catalog.Source) bool { return strings.EqualFold(s.Name, name) }):
		return fmt.Errorf("source %q: that name is already attached; choose another", name)
	}
	if err := e.db.Attach(name); err != nil {
		return fmt.Errorf("source %q: %w", name, err)
	}
	e.sources = append(e.sources, catalog.Source{Name: name, Source: source, Lease: new(catalog.Lease)})
	return nil
}

// attached returns the sources as they are now.
func (e *Engine) attached() []catalog.Source {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.sources)
}

// Connect opens a connection, which has its own settings and runs one query at a time.
func (e *Engine) Connect() (*Conn, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return nil, errClosed
	}
	handle, err := e.db.Connect()
	if err != nil {
		return nil, err
	}
	conn := &Conn{engine: e, gate: newGate(e.gate.closing), files: e.files, duck: handle, pushdown: true, settings: map[string]string{}, prepared: map[string]sqltext.Prepared{}}
	conn.closeOnce = sync.OnceValue(conn.close)
	e.conns[conn] = true
	return conn, nil
}

// Close closes the connections and the sources. It waits for the queries that are
// running to stop, and they fail with [ErrClosed].
func (e *Engine) Close() error { return e.closeOnce() }

func (e *Engine) close() error {
	e.mu.Lock()
	conns := slices.Collect(maps.Keys(e.conns))
	e.closed = true
	e.mu.Unlock()
	e.gate.close()

	var errs []error
	for _, conn := range conns {
		errs = append(errs, conn.Close())
	}
	for _, source := range e.sources {
		if err := source.Close(); err != nil {
			errs = append(errs, fmt.Errorf("source %q: %w", source.Name, err))
		}
	}
	e.db.Close()
	return errors.Join(append(errs, e.files.Close())...)
}

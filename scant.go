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
	"sync"

	"github.com/scant-sql/scant/internal/catalog"
	"github.com/scant-sql/scant/internal/duck"
	"github.com/scant-sql/scant/internal/duck/sqltree"
	"github.com/scant-sql/scant/internal/localfile"
	"github.com/scant-sql/scant/internal/sqltext"
)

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
	files  *localfile.Store
	logger *slog.Logger
	// gate admits the calls that are not a connection's.
	gate           *gate
	closeOnce      func() error
	sourceDefaults map[string]string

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
	e := &Engine{db: db, gate: newGate(context.Background()), files: localfile.NewStore(), logger: options.Logger, sourceDefaults: maps.Clone(options.SourceSettings), conns: map[*Conn]bool{}, aggregates: sqltree.BuiltinAggregates}
	e.closeOnce = sync.OnceValue(e.close)
	return e, nil
}

// Connect opens a connection, which has its own settings and runs one query at a time.
func (e *Engine) Connect() (*Conn, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return nil, ErrClosed
	}
	handle, err := e.db.Connect()
	if err != nil {
		return nil, err
	}
	conn := &Conn{engine: e, gate: newGate(e.gate.closing), duck: handle, pushdown: true, settings: map[string]string{}, prepared: map[string]sqltext.Prepared{}}
	conn.files = e.files.Connect(handle, conn.parse)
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

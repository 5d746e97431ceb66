package serve

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/internal/pgwire"
)

// listings stands in the gate for the statements that list tables. Those ask every
// source, but give up on a silent one, so they need not wait for room on each.
const listings = "table listings"

// A Session runs one client's queries, under the guard and the limits.
type Session struct {
	server *Server
	tenant *tenant
	client *pgwire.Client
	// timeout is the client's own statement_timeout, or 0.
	timeout time.Duration

	// mu guards what a query that runs out of time changes from its own goroutine.
	mu sync.Mutex
	// settings are the client's. The map is replaced, never changed, and version counts that.
	settings map[string]string
	version  int
	// idle has the current settings. A connection holds one result, so a cursor takes it away.
	idle *scant.Conn
	open map[*run]bool
}

// Sources returns the names of the sources that the user may read.
func (s *Session) Sources() []string { return slices.Clone(s.tenant.user.Sources) }

// Views returns the names of the saved views that the user may read.
func (s *Session) Views() []string {
	var names []string
	for _, view := range s.tenant.policy.Views {
		names = append(names, view.Name)
	}
	return names
}

// Split implements pgwire.Session.
func (s *Session) Split(ctx context.Context, script string) ([]string, error) {
	statements, err := s.server.parser.split(ctx, script)
	return statements, classify(err)
}

// Execute implements pgwire.Session.
func (s *Session) Execute(ctx context.Context, sql string, args []any) (*pgwire.Result, error) {
	r := s.newRun(ctx)
	r.isQuery = true
	if err := r.admit(sql); err != nil {
		return nil, r.finish(err)
	}
	rows, err := r.conn.Query(r.ctx, sql, args...)
	if err != nil {
		return nil, r.finish(err)
	}
	return r.result(rows), nil
}

// trusted lends a connection with no guard, for SQL of our own that reads no source.
func (s *Session) trusted(ctx context.Context, use func(context.Context, *scant.Conn) error) error {
	r := s.newRun(ctx)
	if err := r.enter(nil); err != nil {
		return r.finish(err)
	}
	return r.finish(use(r.ctx, r.conn))
}

// Close implements pgwire.Session.
func (s *Session) Close() {
	s.mu.Lock()
	open := slices.Collect(maps.Keys(s.open))
	s.mu.Unlock()
	for _, r := range open {
		r.close()
	}
	s.keep(nil, s.version)
}

// take returns a connection that has the client's settings, with their version.
func (s *Session) take(ctx context.Context) (*scant.Conn, int, error) {
	s.mu.Lock()
	conn, settings, version := s.idle, s.settings, s.version
	s.idle = nil
	s.mu.Unlock()
	if conn != nil {
		return conn, version, nil
	}
	conn, err := s.connect(ctx, settings)
	return conn, version, err
}

// keep makes a connection the idle one, unless its settings are out of date.
func (s *Session) keep(conn *scant.Conn, version int) {
	s.mu.Lock()
	if version == s.version {
		conn, s.idle = s.idle, conn
	}
	s.mu.Unlock()
	if conn == nil {
		return
	}
	if err := conn.Close(); err != nil {
		s.server.options.Engine.Logger.Warn("a connection did not close cleanly", "error", err)
	}
}

// Timed ends a context at the shorter of the server's limit and the client's.
func (s *Session) Timed(ctx context.Context) (context.Context, context.CancelFunc) {
	name, limit := "query_timeout", s.server.options.Limits.Query
	if own := cmp.Or(s.timeout, limit); own < limit {
		name, limit = "statement timeout", own // Drivers look for these words.
	}
	return context.WithTimeoutCause(ctx, limit, pgwire.Errorf(codeCanceled, "canceling statement due to %s (%s)", name, limit))
}

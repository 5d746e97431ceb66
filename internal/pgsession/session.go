// Package pgsession answers the statements with which PostgreSQL's drivers manage a
// connection: settings, transactions and cursors. None of them reaches DuckDB or a
// source. Every other statement is translated by pgcatalog and passed on to the
// Engine, which decides whether it may run.
package pgsession

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/scant-sql/scant/internal/pgcatalog"
	"github.com/scant-sql/scant/internal/pgsql"
	"github.com/scant-sql/scant/internal/pgwire"
)

// An Engine runs one client's queries.
type Engine interface {
	pgwire.Session
	// Set changes one of Scant's or DuckDB's settings. An empty value restores the default.
	Set(ctx context.Context, name, value string) error
	Setting(ctx context.Context, name string) (string, error)
	// Timed returns a context that ends when a statement has had its time.
	Timed(ctx context.Context) (context.Context, context.CancelFunc)
}

type session struct {
	Engine
	client     *pgwire.Client
	translator *pgcatalog.Translator

	// initial holds the settings after start-up, which RESET goes back to.
	initial map[string]string
	state
	// savepoints is empty outside a transaction. The first is the transaction's start.
	savepoints []savepoint
	cursors    map[string]*cursor
	// declared counts the cursors, so that a savepoint knows which came after it.
	declared int
}

// New returns a session with the client's start-up parameters applied.
func New(ctx context.Context, client *pgwire.Client, engine Engine, sources pgcatalog.Sources, memory *pgcatalog.Memory) (pgwire.Session, error) {
	s := &session{Engine: engine, client: client, cursors: map[string]*cursor{}}
	s.translator = &pgcatalog.Translator{User: client.User, ProcessID: client.ProcessID, Sources: sources, Session: s, Memory: memory}
	if err := s.start(ctx, sources.Names()); err != nil {
		return nil, err
	}
	return s, nil
}

// A command is one of this package's statements, once it has been read.
type command struct {
	// describe is nil if the command takes no parameters and gives no rows.
	describe func(ctx context.Context, declared []uint32) (pgwire.Description, error)
	run      func(ctx context.Context, args []any) (*pgwire.Result, error)
	// recovers is set for what may run in a transaction that has failed.
	recovers bool
}

// action is a command that gives only its tag.
func action(tag string, do func(ctx context.Context) error) *command {
	return &command{run: func(ctx context.Context, _ []any) (*pgwire.Result, error) {
		if err := do(ctx); err != nil {
			return nil, err
		}
		return &pgwire.Result{Tag: tag}, nil
	}}
}

// read returns the statement's command, which is nil for a query.
func (s *session) read(statement pgsql.List) (c *command, err error) {
	if statement.At(0).Kind == pgsql.Word {
		switch verb, rest := statement[0].Value(), statement[1:]; verb {
		case "set":
			c, err = s.readSet(rest)
		case "reset":
			c, err = s.readReset(rest)
		case "use":
			c, err = s.readSet(append(pgsql.MustParse("search_path TO"), rest...))
		case "show":
			c, err = s.readShow(rest)
		case "begin", "start", "commit", "end", "rollback", "abort", "savepoint", "release":
			c, err = s.readTransaction(verb, rest)
		case "declare":
			c, err = s.readDeclare(rest)
		case "fetch", "move":
			c, err = s.readFetch(verb, rest)
		case "close", "deallocate", "discard", "unlisten":
			c, err = s.readCleanUp(verb, rest)
		case "listen", "notify", "lock":
			err = pgwire.Errorf("0A000", "%s is not supported: this server only runs queries", strings.ToUpper(verb))
		}
	}
	if err == nil && s.client.Status() == failed && (c == nil || !c.recovers) {
		err = pgwire.Errorf("25P02", "current transaction is aborted, commands ignored until end of transaction block")
	}
	return c, err
}

func (s *session) Describe(ctx context.Context, sql string, declared []uint32) (pgwire.Description, error) {
	statement, _ := pgsql.Parse(sql)
	switch c, err := s.read(statement); {
	case err != nil:
		return pgwire.Description{}, err
	case len(statement) == 0: // The engine says what is wrong with it.
		return s.Engine.Describe(ctx, sql, declared)
	case c == nil:
		return s.describeQuery(ctx, statement, declared)
	case c.describe == nil:
		return pgwire.Description{}, nil
	default:
		return c.describe(ctx, declared)
	}
}

func (s *session) Execute(ctx context.Context, sql string, args []any) (*pgwire.Result, error) {
	statement, _ := pgsql.Parse(sql)
	switch c, err := s.read(statement); {
	case err != nil:
		return nil, err
	case len(statement) == 0:
		return s.Engine.Execute(ctx, sql, args)
	case c == nil:
		return s.runQuery(ctx, statement, args)
	default:
		return c.run(ctx, args)
	}
}

func (s *session) Close() {
	s.closeCursors(func(*cursor) bool { return true })
	s.Engine.Close()
}

func (s *session) describeQuery(ctx context.Context, statement pgsql.List, declared []uint32) (pgwire.Description, error) {
	query, err := s.translate(ctx, func(ctx context.Context) (pgcatalog.Query, error) {
		return s.translator.Describe(ctx, statement)
	})
	if err != nil {
		return pgwire.Description{}, err
	}
	description, err := s.Engine.Describe(ctx, query.SQL, kept(query, declared))
	if err != nil {
		return description, withoutExcerpt(query, err)
	}
	description.Columns = query.NameColumns(description.Columns)
	if len(query.Kept) < query.Parameters {
		all := make([]uint32, max(query.Parameters, len(declared)))
		for i := range all {
			all[i] = query.Types[i]
		}
		for i, typ := range description.Parameters[:min(len(description.Parameters), len(query.Kept))] {
			all[query.Kept[i]] = typ
		}
		description.Parameters = all
	}
	return description, nil
}

func (s *session) runQuery(ctx context.Context, statement pgsql.List, args []any) (*pgwire.Result, error) {
	query, err := s.translate(ctx, func(ctx context.Context) (pgcatalog.Query, error) {
		return s.translator.Translate(ctx, statement, args)
	})
	if err != nil {
		return nil, err
	}
	result, err := s.Engine.Execute(ctx, query.SQL, kept(query, args))
	if err != nil {
		return nil, withoutExcerpt(query, err)
	}
	result.Columns = query.NameColumns(result.Columns)
	return result, nil
}

// translate holds a translation to the statement's time, since it may wait for the sources' listings.
func (s *session) translate(ctx context.Context, do func(context.Context) (pgcatalog.Query, error)) (pgcatalog.Query, error) {
	ctx, cancel := s.Timed(ctx)
	defer cancel()
	query, err := do(ctx)
	return query, cmp.Or(context.Cause(ctx), err)
}

// kept returns the values or types of the parameters that are left in the query.
func kept[T any](query pgcatalog.Query, all []T) []T {
	if len(query.Kept) == query.Parameters {
		return all
	}
	var some []T
	for _, index := range query.Kept {
		if index < len(all) {
			some = append(some, all[index])
		}
	}
	return some
}

// withoutExcerpt drops DuckDB's excerpt of a text that the client did not write.
func withoutExcerpt(query pgcatalog.Query, err error) error {
	failure, ok := errors.AsType[*pgwire.Error](err)
	if !ok || !query.Emulated {
		return err
	}
	shorter := *failure
	shorter.Message, _, _ = strings.Cut(failure.Message, "\n\nLINE ")
	return &shorter
}

// Warn tells the client of something that does not stop its statement.
func (s *session) Warn(message string) { s.warn("01000", message) }

func (s *session) warn(code, message string) {
	if s.values["client_min_messages"] != "error" {
		s.client.Notice("WARNING", code, message)
	}
}

func syntaxError(rest pgsql.List) error {
	if len(rest) == 0 {
		return pgwire.Errorf("42601", "syntax error at end of input")
	}
	return pgwire.Errorf("42601", "syntax error at or near %q", rest[0].Text)
}

// onlyName reads the name that is all that is left of a statement.
func onlyName(rest pgsql.List) (string, error) {
	switch {
	case !rest.At(0).IsName():
		return "", syntaxError(rest)
	case len(rest) > 1:
		return "", syntaxError(rest[1:])
	}
	return keepable(rest[0].Value())
}

// maxKept bounds the names and values that outlive their statement.
const maxKept = 4096

// keepable returns a copy, which does not hold the whole statement in memory.
func keepable(text string) (string, error) {
	if len(text) > maxKept {
		return "", pgwire.Errorf("54000", "a name or a setting can have at most %d bytes", maxKept)
	}
	return strings.Clone(text), nil
}

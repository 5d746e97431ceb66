package pgsession

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/internal/pgcatalog"
	"github.com/scant-sql/scant/internal/pgsql"
	"github.com/scant-sql/scant/internal/pgwire"
)

// A cursor is a query that goes on running between statements.
type cursor struct {
	// number counts the connection's cursors from 1.
	number int
	sql    string
	// held is set by WITH HOLD.
	held    bool
	columns []pgwire.Column
	cancel  context.CancelCauseFunc
	// stop ends the query. It may be called again.
	stop func()
	next func() (arrow.RecordBatch, error)

	// batch belongs to the query, and its rows from offset on are still to be fetched.
	batch  arrow.RecordBatch
	offset int64
	// position counts the rows that have been fetched.
	position int64
	// err is io.EOF, or why the query failed.
	err error
}

func (s *session) readDeclare(rest pgsql.List) (*command, error) {
	name, err := onlyName(rest[:min(1, len(rest))])
	if err != nil {
		return nil, err
	}
	for rest = rest[1:]; !rest.Take("cursor"); {
		switch {
		case rest.At(0).Is("binary", "scroll"):
			return nil, pgwire.Errorf("0A000", "%s cursors are not supported: declare the cursor without that word", strings.ToUpper(rest[0].Text))
		case !rest.Take("no", "scroll") && !rest.Take("insensitive") && !rest.Take("asensitive"):
			return nil, syntaxError(rest)
		}
	}
	held := !rest.Take("without", "hold") && rest.Take("with", "hold")
	if !rest.Take("for") || len(rest) == 0 {
		return nil, syntaxError(rest)
	}
	return &command{
		describe: func(ctx context.Context, declared []uint32) (pgwire.Description, error) {
			description, err := s.describeQuery(ctx, rest, declared)
			return pgwire.Description{Parameters: description.Parameters}, err
		},
		run: func(ctx context.Context, args []any) (*pgwire.Result, error) {
			if err := s.declare(ctx, name, held, rest, args); err != nil {
				return nil, err
			}
			return &pgwire.Result{Tag: "DECLARE CURSOR"}, nil
		},
	}, nil
}

func (s *session) declare(ctx context.Context, name string, held bool, query pgsql.List, args []any) error {
	if err := s.needTransaction("DECLARE CURSOR"); err != nil && !held {
		return err
	}
	if s.cursors[name] != nil {
		return pgwire.Errorf("42P03", "cursor %q already exists", name)
	}
	if len(s.cursors) >= maxCursors {
		return pgwire.Errorf("54000", "a connection can have at most %d cursors: close one first", maxCursors)
	}
	// The query outlives this statement, but ends if any statement that waits for it is cancelled.
	queryCtx, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	c := &cursor{sql: fmt.Sprintf("%.*s", maxKept, strings.TrimSpace(query.String())), held: held, cancel: cancel}
	defer c.follow(ctx)()
	result, err := s.runQuery(queryCtx, query, args)
	if err != nil {
		cancel(nil)
		return err
	}
	c.columns, c.next = result.Columns, result.Next
	c.stop = sync.OnceFunc(func() {
		cancel(nil)
		if result.Close != nil {
			result.Close()
		}
	})
	if c.next == nil {
		c.finish(io.EOF)
	}
	s.declared++
	c.number, s.cursors[name] = s.declared, c
	return nil
}

// maxCursors counts those that have been read to their end too, which no other limit does.
const maxCursors = 1000

// follow cancels the query when ctx ends, until the function that it returns is called.
func (c *cursor) follow(ctx context.Context) func() bool {
	return context.AfterFunc(ctx, func() { c.cancel(context.Cause(ctx)) })
}

// finish lets go of the query as soon as it has no more to give.
func (c *cursor) finish(err error) {
	c.err, c.batch, c.next = err, nil, nil
	c.stop()
}

// take returns the next rows, at most limit of them. The caller releases the batch.
func (c *cursor) take(ctx context.Context, limit int64) (arrow.RecordBatch, error) {
	for c.err == nil && (c.batch == nil || c.offset == c.batch.NumRows()) {
		unfollow := c.follow(ctx)
		batch, err := c.next()
		unfollow()
		if c.batch, c.offset = batch, 0; err != nil {
			c.finish(err)
		}
	}
	if c.err != nil {
		return nil, c.err
	}
	rows := min(limit, c.batch.NumRows()-c.offset)
	c.offset, c.position = c.offset+rows, c.position+rows
	return c.batch.NewSlice(c.offset-rows, c.offset), nil
}

func (s *session) cursor(name string) (*cursor, error) {
	if c := s.cursors[name]; c != nil {
		return c, nil
	}
	return nil, pgwire.Errorf("34000", "cursor %q does not exist", name)
}

func (s *session) closeCursor(name string) error {
	named, err := s.cursor(name)
	if err != nil && s.client.ClosePortal(name) {
		return nil
	}
	s.closeCursors(func(c *cursor) bool { return c == named })
	return err
}

func (s *session) closeCursors(wanted func(*cursor) bool) {
	for name, c := range s.cursors {
		if wanted(c) {
			c.finish(pgwire.Errorf("34000", "cursor %q has been closed", name))
			delete(s.cursors, name)
		}
	}
}

// Cursors returns the rows of pg_cursors.
func (s *session) Cursors() (cursors []pgcatalog.Cursor) {
	for _, name := range slices.Sorted(maps.Keys(s.cursors)) {
		cursors = append(cursors, pgcatalog.Cursor{Name: name, Statement: s.cursors[name].sql, Held: s.cursors[name].held})
	}
	return cursors
}

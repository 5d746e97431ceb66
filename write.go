package scant

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/catalog"
	"github.com/scant-sql/scant/internal/sqltext"
)

// A write sends a query's rows to a source's table.
type write struct {
	clauses *sqltext.Write
	options map[string]string
	// target is apart from the query's catalog, which closes at its last row, before the commit.
	target *catalog.Catalog
	send   func(connector.WriteRequest) error
	// sent counts the rows.
	sent int64
}

// prepareAny prepares a statement. If it writes to a source, it prepares the query
// inside, which keeps all its pushdown, and also returns the write, to be closed.
func (c *Conn) prepareAny(ctx context.Context, statement sqltext.Statement, explained bool) (*query, *write, error) {
	target := c.newCatalog(ctx)
	clauses, err := statement.Write(target.Owns)
	if err != nil {
		return nil, nil, err
	}
	if clauses == nil {
		q, err := c.prepare(ctx, statement, explained)
		return q, nil, err
	}
	w := &write{clauses: clauses, options: map[string]string{}, target: target}
	q, err := w.prepare(ctx, c, explained)
	if err != nil {
		return nil, nil, errors.Join(err, w.close())
	}
	return q, w, nil
}

func (w *write) prepare(ctx context.Context, c *Conn, explained bool) (*query, error) {
	var err error
	if w.send, err = w.target.Writer(w.clauses.Table); err != nil {
		return nil, err
	}
	if c.inTransaction {
		return nil, fmt.Errorf("source %q: a write to a source cannot be rolled back, so run it outside BEGIN … COMMIT", w.clauses.Table[0])
	}
	for _, expression := range w.clauses.Options {
		arguments, err := c.duck.Arguments(ctx, expression)
		if err != nil {
			return nil, err
		}
		options, err := catalog.ParseOptions([]byte(arguments))
		if err != nil {
			return nil, err
		}
		maps.Copy(w.options, options)
	}
	statement, err := c.parse(ctx, w.clauses.Query)
	if err == nil && w.clauses.Insert {
		statement, err = c.fitToTable(ctx, statement, w.clauses, w.options)
	}
	if err != nil {
		return nil, err
	}
	return c.prepare(ctx, statement, explained)
}

func (w *write) close() error { return w.target.Close() }

// store runs the query into the table.
func (w *write) store(q *query) error {
	schema, err := q.schema()
	if err != nil {
		return q.fail(err)
	}
	var started, finished bool
	var failure error
	batches := func(yield func(arrow.RecordBatch, error) bool) {
		started = true
		var rows *Rows
		if rows, failure = q.run(); failure != nil {
			yield(nil, failure)
			return
		}
		for batch, err := range rows.Batches() {
			if err == nil {
				w.sent += batch.NumRows()
			}
			if failure = err; !yield(batch, err) {
				return
			}
		}
		finished = true
	}

	err = w.send(connector.WriteRequest{
		TableRequest: connector.TableRequest{Options: w.options}, Overwrite: w.clauses.Overwrite, Schema: schema, Batches: batches,
	})
	switch {
	case failure != nil:
		err = failure
	case err == nil && !finished:
		err = fmt.Errorf("source %q: the connector reported success without taking every row", w.clauses.Table[0])
	}
	if !started {
		err = errors.Join(err, q.close(true))
	}
	return err
}

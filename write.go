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

// A write is where a query's rows go, when that is a source's table.
type write struct {
	table     []string
	options   map[string]string
	overwrite bool
}

// prepareAny prepares a statement. If it writes to a source, it prepares the query
// inside, which keeps all its pushdown, and returns the write too.
func (c *Conn) prepareAny(ctx context.Context, statement sqltext.Statement, explained bool) (*query, *write, error) {
	clauses, err := statement.Write(c.newCatalog(ctx).Owns)
	if err != nil {
		return nil, nil, err
	}
	var w *write
	if clauses != nil {
		if w, err = c.newWrite(ctx, clauses); err != nil {
			return nil, nil, err
		}
		if statement, err = c.parse(ctx, clauses.Query); err != nil {
			return nil, nil, err
		}
		if clauses.Insert {
			if statement, err = c.fitToTable(ctx, statement, clauses, w.options); err != nil {
				return nil, nil, err
			}
		}
	}
	q, err := c.prepare(ctx, statement, explained)
	return q, w, err
}

func (c *Conn) newWrite(ctx context.Context, clauses *sqltext.Write) (*write, error) {
	if c.inTransaction {
		return nil, fmt.Errorf("source %q: a write to a source cannot be rolled back, so run it outside BEGIN … COMMIT", clauses.Table[0])
	}
	w := &write{table: clauses.Table, overwrite: clauses.Overwrite, options: map[string]string{}}
	for _, expression := range clauses.Options {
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
	return w, nil
}

// store runs the query into the table. The query starts when the writer first wants rows.
func (w *write) store(ctx context.Context, q *query) error {
	schema, err := q.prepared.Schema()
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
			if failure = err; !yield(batch, err) {
				return
			}
		}
		finished = true
	}

	// The query's own sessions end with its last row, which is before the commit.
	target := q.conn.newCatalog(ctx)
	err = target.Write(w.table, connector.WriteRequest{
		TableRequest: connector.TableRequest{Options: w.options}, Overwrite: w.overwrite, Schema: schema, Batches: batches,
	})
	switch {
	case failure != nil:
		err = failure
	case err == nil && !finished:
		err = fmt.Errorf("source %q: the connector reported success without taking every row", w.table[0])
	}
	if !started {
		err = errors.Join(err, q.close(true))
	}
	return errors.Join(err, target.Close())
}

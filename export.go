package scant

import (
	"context"
	"io"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/internal/export"
	"github.com/scant-sql/scant/internal/sqltext"
)

// redirect has a COPY write to a place of ours, from which its output is moved into place.
func (q *query) redirect(frame *sqltext.Frame) (err error) {
	q.export, err = export.Redirector{Conn: q.conn.duck, Check: q.conn.engine.files.Check, Shape: q.shape}.Redirect(q.ctx, frame)
	return err
}

// withoutOwnOptions returns a COPY that DuckDB can bind.
func (c *Conn) withoutOwnOptions(ctx context.Context, sql string) (string, error) {
	statement, err := c.parse(ctx, sql)
	if err != nil {
		return "", err
	}
	return export.WithoutOwnOptions(statement), nil
}

// finishExport moves the output of a COPY that has run into place. Its result, if it
// has one, lists the files, and is read first, since only its end shows that they are whole.
func (q *query) finishExport() (*Rows, error) {
	rows := &Rows{schema: q.result.Schema(), changed: q.result.Changed()}
	var listing []arrow.RecordBatch
	for batch, err := range (&Rows{next: q.next}).Batches() {
		if err != nil {
			return nil, q.fail(err)
		}
		listing = append(listing, q.export.RevealPaths(batch))
	}
	if err := context.Cause(q.ctx); err != nil {
		return nil, q.fail(err)
	}
	if err := q.export.Finish(); err != nil {
		return nil, q.fail(err)
	}
	if rows.schema != nil {
		rows.next, rows.finish = replay(listing)
	}
	return rows, q.close(false)
}

// replay returns the two halves of Rows that give batches which have been read already.
func replay(batches []arrow.RecordBatch) (next func() (arrow.RecordBatch, error), finish func(bool) error) {
	next = func() (arrow.RecordBatch, error) {
		if len(batches) == 0 {
			return nil, io.EOF
		}
		first := batches[0]
		batches = batches[1:]
		return first, nil
	}
	return next, func(bool) error {
		for _, batch := range batches {
			batch.Release()
		}
		return nil
	}
}

package scant

import (
	"errors"
	"io"
	"iter"

	"github.com/apache/arrow-go/v18/arrow"
)

// Rows is a statement's result, streamed as Arrow batches.
type Rows struct {
	schema *arrow.Schema
	next   func() (arrow.RecordBatch, error)
	// finish ends the query. failed says whether an error cut it short.
	finish func(failed bool) error
	plan   *Plan
	// changed counts the rows that the statement wrote.
	changed int64
	closed  bool
}

// Schema is nil for a statement that returns no rows, such as SET or CREATE VIEW.
func (r *Rows) Schema() *arrow.Schema { return r.schema }

// RowsAffected returns how many rows an INSERT, UPDATE, DELETE, MERGE, COPY or CREATE TABLE AS
// wrote. It is 0 for a statement that returns rows.
func (r *Rows) RowsAffected() int64 { return r.changed }

// Plan returns the plan if the statement was an EXPLAIN, and nil otherwise.
func (r *Rows) Plan() *Plan { return r.plan }

// Batches yields the result once, and closes it when the loop ends. A batch is
// valid until the next one; Retain keeps it longer. After an error, the batches
// so far are not the whole answer.
func (r *Rows) Batches() iter.Seq2[arrow.RecordBatch, error] {
	return func(yield func(arrow.RecordBatch, error) bool) {
		if r.closed {
			yield(nil, errors.New("the rows are closed"))
			return
		}
		// If the caller breaks off, there is nobody left to tell of an error.
		defer func() { _ = r.Close() }()
		for r.next != nil {
			batch, err := r.next()
			if err != nil {
				if err = r.end(err); err != nil {
					yield(nil, err)
				}
				return
			}
			more := yield(batch, nil)
			batch.Release()
			if !more {
				return
			}
		}
	}
}

// Close stops the query and waits for its sources to stop. It may be called again.
func (r *Rows) Close() error { return r.end(io.EOF) }

// end closes the rows, and returns cause unless that is their natural end.
func (r *Rows) end(cause error) error {
	var err error
	if !r.closed && r.finish != nil {
		err = r.finish(cause != io.EOF)
	}
	r.closed = true
	if cause != io.EOF {
		return cause
	}
	return err
}

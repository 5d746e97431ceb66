package connector

import (
	"context"
	"iter"

	"github.com/apache/arrow-go/v18/arrow"
)

// Writer is a Session whose tables can be the target of COPY … TO and INSERT INTO.
type Writer interface {
	// Write stores all of the request's rows, or fails and undoes what it can. It must
	// not commit if Batches yields an error or ctx ends. An unknown table is ErrNoTable,
	// returned before any batch is asked for.
	Write(ctx context.Context, req WriteRequest) error
}

// WriteRequest is the result of a query, on its way to a table.
type WriteRequest struct {
	TableRequest
	// Overwrite asks that the rows replace the table's own.
	Overwrite bool
	Schema    *arrow.Schema
	// Batches may be ranged over once, from any goroutine, and not after Write returns.
	// A batch is valid until the next.
	Batches iter.Seq2[arrow.RecordBatch, error]
}

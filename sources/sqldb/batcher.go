package sqldb

import (
	"context"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// Batches start small, so that the first rows come quickly, and then grow.
const (
	firstBatchRows = 512
	maxBatchRows   = 32 << 10
	maxBatchValues = 256 << 10
	maxBatchBytes  = 2 << 20
)

// Batcher gathers a statement's rows into Arrow batches, and keeps at most two
// batches ahead of the reader.
type Batcher struct {
	ctx     context.Context
	schema  *arrow.Schema
	columns []array.Builder
	full    chan arrow.RecordBatch

	// mu is held while a row is added and while a full batch waits to be sent.
	mu          sync.Mutex
	rows, bytes int
	rowLimit    int
}

func newBatcher(ctx context.Context, schema *arrow.Schema) *Batcher {
	b := &Batcher{ctx: ctx, schema: schema, full: make(chan arrow.RecordBatch, 1), rowLimit: firstBatchRows}
	for _, field := range schema.Fields() {
		b.columns = append(b.columns, array.NewBuilder(memory.DefaultAllocator, field.Type))
	}
	return b
}

// Column returns the builder of a column, which is the same for the whole
// statement. It may be appended to only within AddRow.
func (b *Batcher) Column(index int) array.Builder { return b.columns[index] }

// AddRow calls fill, which appends one value to each column and returns about how
// many bytes that took. It blocks while the reader is behind. After an error the
// statement must stop.
func (b *Batcher) AddRow(fill func() (bytes int, err error)) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	bytes, err := fill()
	if err != nil {
		b.rows = 0 // The columns are uneven now, and must not be cut.
		return err
	}
	b.rows++
	b.bytes += bytes
	if b.rows < b.rowLimit && b.bytes < maxBatchBytes {
		return nil
	}
	b.rowLimit = min(4*b.rowLimit, maxBatchRows, max(firstBatchRows, maxBatchValues/max(1, len(b.columns))))
	batch := b.cut()
	b.reserveLike(batch)
	select {
	case b.full <- batch:
		return nil
	case <-b.ctx.Done():
		batch.Release()
		return b.ctx.Err()
	}
}

// takePartial returns the rows gathered so far. It returns nil if there are none,
// or if rows are arriving or a full batch is ahead of them.
func (b *Batcher) takePartial() arrow.RecordBatch {
	if !b.mu.TryLock() {
		return nil
	}
	defer b.mu.Unlock()
	if b.rows == 0 || len(b.full) > 0 {
		return nil
	}
	return b.cut()
}

func (b *Batcher) cut() arrow.RecordBatch {
	arrays := make([]arrow.Array, len(b.columns))
	for i, column := range b.columns {
		arrays[i] = column.NewArray()
		defer arrays[i].Release()
	}
	batch := array.NewRecordBatch(b.schema, arrays, int64(b.rows))
	b.rows, b.bytes = 0, 0
	return batch
}

// reserveLike sizes the next batch after the last, which saves growing it by copies.
func (b *Batcher) reserveLike(last arrow.RecordBatch) {
	rows := int(last.NumRows())
	for i, column := range b.columns {
		column.Reserve(min(rows+rows/8, b.rowLimit))
		if text, ok := column.(*array.StringBuilder); ok {
			bytes := min(len(last.Column(i).(*array.String).ValueBytes()), maxBatchBytes)
			text.ReserveData(bytes + bytes/8)
		}
	}
}

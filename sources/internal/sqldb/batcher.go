package sqldb

import (
	"cmp"
	"context"
	"iter"
	"sync"
	"time"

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

// rangeBatches is how many batches hold a whole range of a table.
const rangeBatches = 12

// Batcher gathers a statement's rows into Arrow batches, and keeps a bounded
// number ahead of the reader.
type Batcher struct {
	ctx     context.Context
	schema  *arrow.Schema
	columns []ColumnBuffer
	full    chan arrow.RecordBatch
	hurried chan struct{}
	hurry   func()

	// mu is held while a row is added and while a full batch waits to be sent.
	mu          sync.Mutex
	rows, bytes int
	rowLimit    int
	// spool holds the batches that follow those in full.
	spool spool
}

// newBatcher makes room for a whole range if the statement runs ahead of its turn.
func newBatcher(ctx context.Context, schema *arrow.Schema, ahead bool) *Batcher {
	b := &Batcher{ctx: ctx, schema: schema, hurried: make(chan struct{})}
	b.hurry = sync.OnceFunc(func() { close(b.hurried) })
	for _, field := range schema.Fields() {
		b.columns = append(b.columns, builderBuffer{array.NewBuilder(memory.DefaultAllocator, field.Type)})
	}
	b.full, b.rowLimit = make(chan arrow.RecordBatch, 1), firstBatchRows
	if ahead {
		b.full, b.rowLimit = make(chan arrow.RecordBatch, rangeBatches), 4*firstBatchRows
	}
	return b
}

func (b *Batcher) maxRows() int {
	return min(maxBatchRows, max(firstBatchRows, maxBatchValues/max(1, len(b.columns))))
}

// Hurry tells the statement that another waits for what it holds. If its reader
// stalls from now on, it sets its remaining rows aside in a temporary file, and so
// comes to its end. Any goroutine may call it, any number of times.
func (b *Batcher) Hurry() { b.hurry() }

// Column returns the builder of a column, which is the same for the whole
// statement. It may be appended to only within AddRow.
func (b *Batcher) Column(index int) array.Builder { return b.columns[index].(builderBuffer).Builder }

// SetColumn replaces a column's builder, before the first row, by the database's own buffer.
func (b *Batcher) SetColumn(index int, buffer ColumnBuffer) { b.columns[index] = buffer }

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
	b.rowLimit = min(4*b.rowLimit, b.maxRows())
	bytes = b.bytes
	batch := b.cut()
	b.reserveLike(batch, bytes)
	return b.send(batch)
}

func (b *Batcher) send(batch arrow.RecordBatch) error {
	hurried := b.hurried
	var stalled <-chan time.Time
	for waiting := b.spool.isEmpty(); waiting; {
		select {
		case b.full <- batch:
			return nil
		case <-b.ctx.Done():
			batch.Release()
			return b.ctx.Err()
		case <-hurried:
			hurried, stalled = nil, time.After(patience)
		case <-stalled:
			waiting = false
		}
	}
	defer batch.Release()
	return cmp.Or(b.ctx.Err(), b.spool.add(batch))
}

// takePartial returns the rows gathered so far. It returns nil if there are none,
// or if rows are arriving or a full batch is ahead of them.
func (b *Batcher) takePartial() arrow.RecordBatch {
	if !b.mu.TryLock() {
		return nil
	}
	defer b.mu.Unlock()
	if b.rows == 0 || len(b.full) > 0 || !b.spool.isEmpty() {
		return nil
	}
	return b.cut()
}

// rest yields the rows that follow those in full, once the statement has ended.
func (b *Batcher) rest() iter.Seq2[arrow.RecordBatch, error] {
	return func(yield func(arrow.RecordBatch, error) bool) {
		for batch, err := range b.spool.batches() {
			if !yield(batch, err) {
				return
			}
		}
		if b.rows > 0 {
			yield(b.cut(), nil)
		}
	}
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
func (b *Batcher) reserveLike(last arrow.RecordBatch, lastBytes int) {
	rows := int(last.NumRows())
	next := min(b.rowLimit, 1+rows*maxBatchBytes/max(1, lastBytes)*9/8)
	for i, column := range b.columns {
		var bytes int
		if text, ok := last.Column(i).(*array.String); ok {
			bytes = min(len(text.ValueBytes())*next/rows, maxBatchBytes)
		}
		column.Reserve(next, bytes+bytes/8)
	}
}

// A ColumnBuffer gathers one column's values.
type ColumnBuffer interface {
	// NewArray returns the values so far, and leaves the buffer empty.
	NewArray() arrow.Array
	// Reserve makes room in an empty buffer, with bytes for text.
	Reserve(rows, bytes int)
}

type builderBuffer struct{ array.Builder }

func (b builderBuffer) Reserve(rows, bytes int) {
	b.Builder.Reserve(rows)
	if text, ok := b.Builder.(*array.StringBuilder); ok {
		text.ReserveData(bytes)
	}
}

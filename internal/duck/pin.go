package duck

import (
	"runtime"
	"sync/atomic"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
)

// A pinnedBatch is columns whose buffers C may point into. Pinning lets connectors
// use ordinary Go memory, and DuckDB read it without a copy.
type pinnedBatch struct {
	columns []arrow.Array
	rows    int
	pinner  runtime.Pinner
	holders atomic.Int64
}

// pin returns a batch with one holder.
func pin(columns []arrow.Array, rows int) *pinnedBatch {
	batch := &pinnedBatch{columns: columns, rows: rows}
	batch.holders.Store(1)
	for _, column := range columns {
		column.Retain()
		batch.pinData(column.Data())
	}
	return batch
}

func (b *pinnedBatch) pinData(data arrow.ArrayData) {
	for _, buffer := range data.Buffers() {
		if buffer != nil && buffer.Len() > 0 {
			b.pinner.Pin(unsafe.SliceData(buffer.Bytes()))
		}
	}
	for _, child := range data.Children() {
		b.pinData(child)
	}
	if data.DataType().ID() == arrow.DICTIONARY {
		b.pinData(data.Dictionary())
	}
}

func (b *pinnedBatch) retain() { b.holders.Add(1) }

func (b *pinnedBatch) release() {
	if b.holders.Add(-1) > 0 {
		return
	}
	b.pinner.Unpin()
	for _, column := range b.columns {
		column.Release()
	}
}

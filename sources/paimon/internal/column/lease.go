package column

import (
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// minLeasedRows leaves small batches to the garbage collector, which is cheaper for them.
const minLeasedRows = 2048

// Lease makes a record batch of arrays that may be in the arena's memory. The arena
// is released when the batch is, along with every array and buffer that was retained of it.
func (a *Arena) Lease(schema *arrow.Schema, batch Batch) arrow.RecordBatch {
	if batch.Rows < minLeasedRows {
		return array.NewRecordBatch(schema, batch.Columns, int64(batch.Rows))
	}
	l := &lease{Allocator: memory.DefaultAllocator, arena: a}
	l.buffers.Add(1)
	defer l.Free(nil)
	columns := make([]arrow.Array, len(batch.Columns))
	for i, values := range batch.Columns {
		data := l.wrap(values.Data())
		columns[i] = array.MakeFromData(data)
		data.Release()
		defer columns[i].Release()
	}
	return array.NewRecordBatch(schema, columns, int64(batch.Rows))
}

// A lease poses as the allocator of some buffers, to learn when the last is freed.
type lease struct {
	memory.Allocator
	arena   *Arena
	buffers atomic.Int32
}

func (l *lease) Free([]byte) {
	if l.buffers.Add(-1) == 0 {
		l.arena.Release()
	}
}

func (l *lease) wrap(data arrow.ArrayData) arrow.ArrayData {
	buffers := make([]*memory.Buffer, len(data.Buffers()))
	for i, buffer := range data.Buffers() {
		if buffer != nil {
			l.buffers.Add(1)
			buffers[i] = memory.NewBufferWithAllocator(buffer.Bytes(), l)
			defer buffers[i].Release()
		}
	}
	children := each(data.Children(), l.wrap)
	for _, child := range children {
		defer child.Release()
	}
	return array.NewData(data.DataType(), data.Len(), buffers, children, data.NullN(), data.Offset())
}

// Package column holds the work on Arrow arrays that reading, merging and
// filtering share.
//
// Inside the connector no array is retained or released. Its memory is either left
// to the garbage collector, or belongs to an Arena, whose owner knows when all its
// arrays are done with. Only a Lease, which hands a batch to the engine, counts references.
package column

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// A Batch is some rows of some columns. It may have rows but no column.
type Batch struct {
	Rows    int
	Columns []arrow.Array
}

// Slice returns the rows [from, to) without copying them.
func (b Batch) Slice(from, to int) Batch {
	if from == 0 && to == b.Rows {
		return b
	}
	sliced := Batch{Rows: to - from, Columns: make([]arrow.Array, len(b.Columns))}
	for i, column := range b.Columns {
		sliced.Columns[i] = array.NewSlice(column, int64(from), int64(to))
	}
	return sliced
}

// Validity says which values of an array are not NULL. The zero value says that all are.
type Validity struct {
	Bits  []byte
	Nulls int
}

// New makes an array of existing buffers, which must not be written again.
func New(typ arrow.DataType, rows int, valid Validity, children []arrow.Array, buffers ...[]byte) arrow.Array {
	wrapped := make([]*memory.Buffer, 1+len(buffers))
	if valid.Nulls > 0 {
		wrapped[0] = memory.NewBufferBytes(valid.Bits)
	}
	for i, buffer := range buffers {
		wrapped[1+i] = memory.NewBufferBytes(buffer)
	}
	childData := make([]arrow.ArrayData, len(children))
	for i, child := range children {
		childData[i] = child.Data()
	}
	return array.MakeFromData(array.NewData(typ, rows, wrapped, childData, valid.Nulls, 0))
}

// Nulls returns an array of nothing but NULLs.
func Nulls(typ arrow.DataType, rows int) arrow.Array {
	builder := array.NewBuilder(memory.DefaultAllocator, typ)
	builder.AppendNulls(rows)
	return builder.NewArray()
}

// Values returns the values of a fixed-width array as any type of that width.
func Values[T arrow.FixedWidthType](values arrow.Array) []T {
	if values.Len() == 0 {
		return nil
	}
	return arrow.GetValues[T](values.Data(), 1)
}

// Offsets returns where each value of a string, binary, list or map array
// starts, and then where the last one ends.
func Offsets(values arrow.Array) []int32 {
	if values.Len() == 0 {
		return []int32{0}
	}
	return arrow.GetOffsets[int32](values.Data(), 1)
}

// Bytes returns the buffer that the offsets of a string or binary array point into.
func Bytes(values arrow.Array) []byte {
	if buffer := values.Data().Buffers()[2]; buffer != nil {
		return buffer.Bytes()
	}
	return nil
}

package scant

import (
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// withPaths returns a batch of RETURN_FILES with each path changed.
func withPaths(batch arrow.RecordBatch, change func(string) string) arrow.RecordBatch {
	columns := make([]arrow.Array, batch.NumCols())
	for i, column := range batch.Columns() {
		columns[i] = withTexts(column, change)
		defer columns[i].Release()
	}
	return array.NewRecordBatch(batch.Schema(), columns, batch.NumRows())
}

func withTexts(column arrow.Array, change func(string) string) arrow.Array {
	switch column := column.(type) {
	case *array.String:
		builder := array.NewStringBuilder(memory.DefaultAllocator)
		defer builder.Release()
		for row := range column.Len() {
			if column.IsNull(row) {
				builder.AppendNull()
			} else {
				builder.Append(change(column.Value(row)))
			}
		}
		return builder.NewArray()
	case *array.List:
		values, old := withTexts(column.ListValues(), change), column.Data()
		defer values.Release()
		data := array.NewData(old.DataType(), old.Len(), old.Buffers(), []arrow.ArrayData{values.Data()}, old.NullN(), old.Offset())
		defer data.Release()
		return array.MakeFromData(data)
	}
	column.Retain()
	return column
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

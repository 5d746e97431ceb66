package export

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// RevealPaths returns a batch of RETURN_FILES with the user's paths in place of ours.
func (e *Export) RevealPaths(batch arrow.RecordBatch) arrow.RecordBatch {
	columns := make([]arrow.Array, batch.NumCols())
	for i, column := range batch.Columns() {
		columns[i] = withTexts(column, e.revealed)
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

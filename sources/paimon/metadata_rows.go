package paimon

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
)

// rowsPartition serves rows that are made one by one from metadata, with values as format.Columns takes them.
type rowsPartition struct {
	fields format.Fields
	// produce stops when send returns false.
	produce func(ctx context.Context, req connector.ReadRequest, send func(row []any) bool) error
}

func (p rowsPartition) Read(ctx context.Context, req connector.ReadRequest) batches {
	return func(yield func(arrow.RecordBatch, error) bool) {
		schema := arrow.NewSchema(p.fields.Arrow(), nil)
		var rows [][]any
		stopped := false
		flush := func() {
			if columns, err := format.Columns(p.fields, rows); err != nil {
				stopped = true
				yield(nil, err)
			} else {
				stopped = !yield(array.NewRecordBatch(schema, columns, int64(len(rows))), nil)
			}
			rows = rows[:0]
		}
		err := p.produce(ctx, req, func(row []any) bool {
			if rows = append(rows, row); len(rows) == chunkEntries {
				flush()
			}
			return !stopped
		})
		switch {
		case stopped:
		case err != nil:
			yield(nil, err)
		case len(rows) > 0:
			flush()
		}
	}
}

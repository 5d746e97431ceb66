package python

import (
	"context"
	"iter"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/scant-sql/scant/connector"
)

var noColumns = arrow.NewSchema(nil, nil)

// PushColumns calls pruneColumns on a new reader. A query that needs no column
// asks for a narrow one, so that no reader has to make rows out of nothing.
func (s scan) PushColumns(ctx context.Context, req connector.ColumnRequest) (connector.Answer, error) {
	columns := req.Columns
	if len(columns) == 0 {
		columns = []int{max(0, slices.IndexFunc(s.schema.Fields(), isNarrow))}
	}
	o := offer{Method: methodColumns}
	var fields []arrow.Field
	for _, i := range columns {
		fields = append(fields, s.schema.Field(i))
		o.Columns = append(o.Columns, s.schema.Field(i).Name)
	}
	pruned, refusal, err := s.ask(ctx, o)
	if err != nil || refusal != "" {
		return connector.Answer{Reason: refusal}, err
	}
	pruned.schema = arrow.NewSchema(fields, nil)
	if pruned.schemaMessage, err = encodeStream(pruned.schema); err != nil {
		return connector.Answer{}, s.failure(err)
	}
	if len(req.Columns) == 0 {
		return connector.Accept(countingScan{pruned}), nil
	}
	return connector.Accept(pruned), nil
}

func isNarrow(field arrow.Field) bool { return arrow.IsPrimitive(field.Type.ID()) }

// A countingScan has the rows of another scan, and none of its columns.
type countingScan struct{ connector.Scan }

func (countingScan) Schema() *arrow.Schema { return noColumns }

func (c countingScan) Partitions(ctx context.Context) ([]connector.Partition, error) {
	partitions, err := c.Scan.Partitions(ctx)
	for i, p := range partitions {
		partitions[i] = countingPartition{p}
	}
	return partitions, err
}

type countingPartition struct{ connector.Partition }

func (c countingPartition) Read(ctx context.Context, req connector.ReadRequest) iter.Seq2[arrow.RecordBatch, error] {
	return func(yield func(arrow.RecordBatch, error) bool) {
		for batch, err := range c.Partition.Read(ctx, req) {
			if err != nil {
				yield(nil, err)
				return
			}
			rows := batch.NumRows()
			batch.Release()
			if !yield(array.NewRecordBatch(noColumns, nil, rows), nil) {
				return
			}
		}
	}
}

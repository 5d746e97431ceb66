package scant

import (
	"context"
	"io"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/scant-sql/scant/internal/duck/sqltree"
	"github.com/scant-sql/scant/internal/feed"
	"github.com/scant-sql/scant/internal/plan"
)

// passThrough returns the source's own batches as the result, if the source has
// left DuckDB nothing to do but copy them. Otherwise it returns nil.
func (q *query) passThrough() *Rows {
	bare, ok := plan.AsBareScan(q.root)
	if !ok {
		return nil
	}
	schema, err := q.schema()
	if err != nil || !passesUnchanged(bare, schema) {
		return nil
	}
	relay := &relay{ctx: q.ctx, stream: q.scans.open(bare.Scan), schema: schema, columns: bare.Columns, wanted: math.MaxInt64}
	if bare.Limit != nil {
		relay.skip, relay.wanted = bare.Limit.Offset, bare.Limit.Count
	}
	return &Rows{schema: schema, next: relay.next, finish: q.close}
}

// foreseeBare returns the schema of a plan that is sure to pass through, which DuckDB
// then need not be given again. Otherwise it returns nil.
func (q *query) foreseeBare(tree *sqltree.Tree) *arrow.Schema {
	bare, ok := plan.AsBareScan(tree.Root)
	if !ok || q.frame.Verb != "" {
		return nil
	}
	fields := tree.BareFields(bare)
	if fields == nil {
		return nil
	}
	schema, err := q.conn.duck.ResultSchema(fields)
	if err != nil || schema == nil || !passesUnchanged(bare, schema) {
		return nil
	}
	return schema
}

func passesUnchanged(bare plan.BareScan, result *arrow.Schema) bool {
	for i, index := range bare.Columns {
		if !sameValues(bare.Scan.Column(index).Type, result.Field(i).Type) {
			return false
		}
	}
	return true
}

// sameValues reports whether DuckDB would return a column's buffers unchanged. It
// labels an instant with the connection's time zone, whichever it was given.
func sameValues(source, result arrow.DataType) bool {
	from, isTimestamp := source.(*arrow.TimestampType)
	if to, ok := result.(*arrow.TimestampType); ok && isTimestamp {
		return from.Unit == to.Unit
	}
	return arrow.TypeEqual(source, result) && source.ID() != arrow.DICTIONARY
}

// A relay picks columns and rows from a stream.
type relay struct {
	ctx          context.Context
	stream       *feed.Stream
	schema       *arrow.Schema
	columns      []int
	skip, wanted int64
}

func (r *relay) next() (arrow.RecordBatch, error) {
	for r.wanted > 0 {
		if err := context.Cause(r.ctx); err != nil {
			return nil, err
		}
		batch, err := r.stream.Next()
		if err != nil {
			return nil, err
		}
		first := min(r.skip, batch.NumRows())
		count := min(r.wanted, batch.NumRows()-first)
		r.skip, r.wanted = r.skip-first, r.wanted-count
		if count > 0 {
			defer batch.Release()
			return r.pick(batch, first, count), nil
		}
		batch.Release()
	}
	return nil, io.EOF
}

func (r *relay) pick(batch arrow.RecordBatch, first, count int64) arrow.RecordBatch {
	columns := make([]arrow.Array, len(r.columns))
	for i, index := range r.columns {
		data := batch.Column(index).Data()
		nulls := data.NullN()
		if nulls != 0 && count < batch.NumRows() {
			nulls = array.UnknownNullCount
		}
		picked := array.NewData(r.schema.Field(i).Type, int(count), data.Buffers(), data.Children(), nulls, data.Offset()+int(first))
		columns[i] = array.MakeFromData(picked)
		picked.Release()
		defer columns[i].Release()
	}
	return array.NewRecordBatch(r.schema, columns, count)
}

package scant_test

import (
	"context"
	"iter"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/scant-sql/scant/connector"
)

// oneTable is a source whose every table is scan. It is the least a connector can be.
type oneTable struct{ scan connector.Scan }

func (s oneTable) Begin(context.Context, connector.Query) (connector.Session, error) { return s, nil }
func (s oneTable) Close() error                                                      { return nil }
func (s oneTable) Catalog(context.Context) (connector.Catalog, error) {
	return connector.Catalog{}, nil
}

func (s oneTable) Table(context.Context, connector.TableRequest) (connector.Scan, error) {
	return s.scan, nil
}

// fakeScan reads each partition with read, and counts the reads.
type fakeScan struct {
	schema     *arrow.Schema
	partitions int
	read       func(ctx context.Context, partition int, yield func(arrow.RecordBatch, error) bool)

	planned, opened, running atomic.Int64
}

func (s *fakeScan) Schema() *arrow.Schema { return s.schema }

func (s *fakeScan) Describe() connector.Description {
	// The estimate is too low on purpose: nothing may rely on it.
	return connector.Description{Table: connector.TableName{Name: "t"}, EstimatedRows: 3}
}

func (s *fakeScan) Partitions(context.Context) ([]connector.Partition, error) {
	s.planned.Add(1)
	partitions := make([]connector.Partition, s.partitions)
	for i := range partitions {
		partitions[i] = fakePartition{s, i}
	}
	return partitions, nil
}

type fakePartition struct {
	scan  *fakeScan
	index int
}

func (p fakePartition) Read(ctx context.Context, _ connector.ReadRequest) iter.Seq2[arrow.RecordBatch, error] {
	return func(yield func(arrow.RecordBatch, error) bool) {
		p.scan.opened.Add(1)
		p.scan.running.Add(1)
		defer p.scan.running.Add(-1)
		p.scan.read(ctx, p.index, yield)
	}
}

var numberSchema = arrow.NewSchema([]arrow.Field{{Name: "n", Type: arrow.PrimitiveTypes.Int64}}, nil)

func numberBatch(first, count int) arrow.RecordBatch {
	builder := array.NewRecordBuilder(memory.DefaultAllocator, numberSchema)
	for n := range count {
		builder.Field(0).(*array.Int64Builder).Append(int64(first + n))
	}
	return builder.NewRecordBatch()
}

// numbers counts from 0 in batches of 100, and adds each batch to made.
func numbers(partitions, batchesEach int, made *atomic.Int64) *fakeScan {
	return &fakeScan{schema: numberSchema, partitions: partitions, read: func(_ context.Context, partition int, yield func(arrow.RecordBatch, error) bool) {
		for i := range batchesEach {
			made.Add(1)
			if !yield(numberBatch((partition*batchesEach+i)*100, 100), nil) {
				return
			}
		}
	}}
}

// wrapped is a real source whose tables go through wrap.
type wrapped struct {
	connector.Source
	wrap func(connector.Scan) connector.Scan
}

func (w wrapped) Begin(ctx context.Context, query connector.Query) (connector.Session, error) {
	session, err := w.Source.Begin(ctx, query)
	return wrappedSession{session, w.wrap}, err
}

type wrappedSession struct {
	connector.Session
	wrap func(connector.Scan) connector.Scan
}

func (w wrappedSession) Table(ctx context.Context, req connector.TableRequest) (connector.Scan, error) {
	scan, err := w.Session.Table(ctx, req)
	if err != nil {
		return nil, err
	}
	return w.wrap(scan), nil
}

package data

import (
	"context"
	"errors"
	"iter"
	"maps"
	"runtime"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/scant-sql/scant/bench/rig"
	"github.com/scant-sql/scant/connector"
)

// batchRows is the least size of a batch in memory, but for a table's last.
const batchRows = 65536

// Memory is a source whose tables are Arrow batches in Go's memory. It takes only the
// offer of columns and does no work, so what is measured is the engine's own.
type Memory map[string]*memoryScan

// InMemory holds each query's rows as the table of its name.
func InMemory(b *rig.Bench, queries map[string]string) (Memory, error) {
	local, err := b.Session(nil)
	if err != nil {
		return nil, err
	}
	defer local.Close()
	source := Memory{}
	for name, sql := range queries {
		scan := &memoryScan{name: name}
		var pending []arrow.RecordBatch
		var joinErr error
		var waiting int64
		err := local.Each(sql, func(batch arrow.RecordBatch) {
			batch.Retain()
			if pending, waiting = append(pending, batch), waiting+batch.NumRows(); waiting >= batchRows {
				joinErr, pending, waiting = errors.Join(joinErr, scan.add(pending)), nil, 0
			}
		})
		if err := errors.Join(err, joinErr, scan.add(pending)); err != nil {
			return nil, err
		}
		source[name] = scan
	}
	return source, nil
}

// Begin returns the source itself, which has no state.
func (m Memory) Begin(context.Context, connector.Query) (connector.Session, error) { return m, nil }

// Close does nothing.
func (Memory) Close() error { return nil }

// Catalog lists the tables.
func (m Memory) Catalog(context.Context) (connector.Catalog, error) {
	catalog := connector.Catalog{DefaultSchema: "main"}
	for _, name := range slices.Sorted(maps.Keys(m)) {
		catalog.Tables = append(catalog.Tables, connector.TableName{Schema: "main", Name: name})
	}
	return catalog, nil
}

// Table returns a whole table.
func (m Memory) Table(_ context.Context, req connector.TableRequest) (connector.Scan, error) {
	if scan, ok := m[req.Table.Name]; ok {
		return scan, nil
	}
	return nil, connector.ErrNoTable
}

type memoryScan struct {
	name    string
	schema  *arrow.Schema
	columns []int
	rows    int64
	batches []arrow.RecordBatch
}

// add copies DuckDB's batches into one of Go's, and releases them.
func (s *memoryScan) add(batches []arrow.RecordBatch) error {
	if len(batches) == 0 {
		return nil
	}
	s.schema, s.columns = batches[0].Schema(), nil
	joined := make([]arrow.Array, s.schema.NumFields())
	for i := range joined {
		var pieces []arrow.Array
		for _, batch := range batches {
			pieces = append(pieces, batch.Column(i))
		}
		var err error
		if joined[i], err = array.Concatenate(pieces, memory.DefaultAllocator); err != nil {
			return err
		}
		s.columns = append(s.columns, i)
	}
	for _, batch := range batches {
		batch.Release()
	}
	s.rows += int64(joined[0].Len())
	s.batches = append(s.batches, array.NewRecordBatch(s.schema, joined, int64(joined[0].Len())))
	return nil
}

func (s *memoryScan) Schema() *arrow.Schema { return s.schema }

func (s *memoryScan) Describe() connector.Description {
	return connector.Description{Table: connector.TableName{Schema: "main", Name: s.name}, EstimatedRows: s.rows}
}

func (s *memoryScan) PushColumns(_ context.Context, req connector.ColumnRequest) (connector.Answer, error) {
	pruned := *s
	pruned.columns = nil
	var fields []arrow.Field
	for _, i := range req.Columns {
		fields, pruned.columns = append(fields, s.schema.Field(i)), append(pruned.columns, s.columns[i])
	}
	pruned.schema = arrow.NewSchema(fields, nil)
	return connector.Answer{Scan: &pruned}, nil
}

// Partitions gives each core one.
func (s *memoryScan) Partitions(context.Context) (partitions []connector.Partition, _ error) {
	for batches := range slices.Chunk(s.batches, (len(s.batches)+runtime.NumCPU()-1)/runtime.NumCPU()) {
		partitions = append(partitions, memoryPartition{s, batches})
	}
	return partitions, nil
}

type memoryPartition struct {
	scan    *memoryScan
	batches []arrow.RecordBatch
}

func (p memoryPartition) Read(ctx context.Context, _ connector.ReadRequest) iter.Seq2[arrow.RecordBatch, error] {
	return func(yield func(arrow.RecordBatch, error) bool) {
		for _, batch := range p.batches {
			if ctx.Err() != nil {
				yield(nil, context.Cause(ctx))
				return
			}
			var columns []arrow.Array
			for _, i := range p.scan.columns {
				columns = append(columns, batch.Column(i))
			}
			if !yield(array.NewRecordBatch(p.scan.schema, columns, batch.NumRows()), nil) {
				return
			}
		}
	}
}

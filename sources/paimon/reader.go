package paimon

import (
	"context"
	"errors"
	"io"
	"iter"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/paimon/internal/column"
	"github.com/scant-sql/scant/sources/paimon/internal/filter"
	"github.com/scant-sql/scant/sources/paimon/internal/merge"
)

// reader reads one split: decode, merge, filter, and then limit.
type reader struct {
	scan  *scan
	split split
	// columns are the scan's, followed by those that only its filters need.
	columns []int
}

func (r *reader) Read(ctx context.Context, req connector.ReadRequest) iter.Seq2[arrow.RecordBatch, error] {
	return func(yield func(arrow.RecordBatch, error) bool) {
		out := &output{reader: r, schema: r.scan.Schema(), yield: yield, wanted: math.MaxInt64}
		if r.passGate(ctx) {
			out.wanted = r.scan.limit
		}
		for _, section := range r.split.sections {
			err := r.readSection(ctx, section, req.Meter, out)
			if err != nil && !out.abandoned {
				yield(nil, inTable(r.scan.table.name, err))
			}
			if err != nil || out.done() {
				return
			}
		}
	}
}

func (r *reader) readSection(ctx context.Context, section section, meter *connector.Meter, out *output) (err error) {
	layout := r.newLayout(section)
	runs := make([]merge.Run, len(section))
	for i, files := range section {
		run := startRun(ctx, layout, files, newPace(r.scan.limit, len(section)), meter)
		defer func() { err = errors.Join(err, run.close()) }()
		runs[i] = run
	}
	next, err := r.rowsOf(runs)
	if err != nil {
		return err
	}
	for pace := newPace(r.scan.limit, 1); !out.done(); {
		if err := ctx.Err(); err != nil {
			return err
		}
		maxRows := pace.next()
		if len(r.scan.rowFilters) == 0 {
			maxRows = int(min(int64(maxRows), out.wanted))
		}
		batch, err := next(maxRows)
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		if err := out.send(batch); err != nil {
			return err
		}
	}
	return nil
}

// rowsOf returns the source of a section's rows. A lone run keeps its own batches.
func (r *reader) rowsOf(runs []merge.Run) (func(maxRows int) (column.Batch, error), error) {
	if len(runs) > 1 {
		merger, err := merge.New(runs, r.scan.table.ignoresDeletes())
		if err != nil {
			return nil, err
		}
		return merger.Next, nil
	}
	return func(int) (column.Batch, error) {
		records, err := runs[0].Next()
		if err != nil {
			return column.Batch{}, err
		}
		return records.Additions()
	}, nil
}

// output filters and counts rows on their way to the engine.
type output struct {
	reader    *reader
	schema    *arrow.Schema
	yield     func(arrow.RecordBatch, error) bool
	wanted    int64
	abandoned bool
}

func (o *output) done() bool { return o.abandoned || o.wanted == 0 }

func (o *output) send(batch column.Batch) error {
	if batch.Rows == 0 {
		return nil
	}
	rows := column.Batch{Rows: batch.Rows, Columns: batch.Columns[:o.schema.NumFields()]}
	if filters := o.reader.scan.rowFilters; len(filters) > 0 {
		matches, err := filter.Match(filters, byPosition(o.reader.columns, batch.Columns), batch.Rows)
		if err != nil {
			return err
		}
		if rows, err = rows.Keep(matches); err != nil || rows.Rows == 0 {
			return err
		}
	}
	rows = rows.Slice(0, int(min(int64(rows.Rows), o.wanted)))
	o.wanted -= int64(rows.Rows)
	o.abandoned = !o.yield(array.NewRecordBatch(o.schema, rows.Columns, int64(rows.Rows)), nil)
	return nil
}

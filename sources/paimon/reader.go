package paimon

import (
	"context"
	"errors"
	"io"
	"iter"
	"math"
	"runtime"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/paimon/internal/merge"
)

type batches = iter.Seq2[arrow.RecordBatch, error]

// relay hands on batches and counts their rows. It returns false if the read must end.
func relay(from batches, yield func(arrow.RecordBatch, error) bool, count func(rows int64)) bool {
	for batch, err := range from {
		if err == nil {
			count(batch.NumRows())
		}
		if !yield(batch, err) || err != nil {
			return false
		}
	}
	return true
}

// reader reads one split: decode, merge, filter, and then limit. Its rows come in
// the order of its sections, and by key within each.
type reader struct {
	scan  *scan
	split split
}

func (r *reader) Read(ctx context.Context, req connector.ReadRequest) batches {
	return func(yield func(arrow.RecordBatch, error) bool) {
		p := &pass{
			reader: r, meter: req.Meter, pace: newPace(r.scan.limit),
			schema: r.scan.Schema(), yield: yield, wanted: math.MaxInt64,
		}
		if r.passGate(ctx) {
			p.wanted = r.scan.limit
		}
		if err := p.readSections(ctx); err != nil && !p.abandoned {
			yield(nil, inTable(r.scan.table.name, err))
		}
	}
}

// A pass is one read of a split.
type pass struct {
	*reader
	meter *connector.Meter
	pace  pace

	schema    *arrow.Schema
	yield     func(arrow.RecordBatch, error) bool
	wanted    int64
	abandoned bool
}

func (p *pass) done() bool { return p.abandoned || p.wanted == 0 }

func (p *pass) send(rows merge.Rows) {
	if rows.Rows == 0 {
		rows.Arena.Release()
		return
	}
	batch := rows.Slice(0, int(min(int64(rows.Rows), p.wanted)))
	p.wanted -= int64(batch.Rows)
	p.abandoned = !p.yield(rows.Arena.Lease(p.schema, batch), nil)
}

// readSections opens the first section alone, and then more and more ahead of the one that it reads.
func (p *pass) readSections(ctx context.Context) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	var open [][]*run
	defer func() {
		cancel()
		for _, runs := range open {
			err = errors.Join(err, closeRuns(runs))
		}
	}()

	unopened, runsOpen := p.split.sections, 0
	for i := 0; i < len(p.split.sections) && !p.done(); i++ {
		for len(open) == 0 || len(unopened) > 0 && runsOpen-len(open[0])+len(unopened[0]) <= p.pace.ahead(i) {
			runs, err := p.startRuns(ctx, unopened[0])
			if err != nil {
				return err
			}
			open, unopened, runsOpen = append(open, runs), unopened[1:], runsOpen+len(runs)
		}
		runs := open[0]
		if len(runs) > 1 {
			err = p.merge(ctx, runs)
		} else {
			err = p.copy(ctx, runs[0])
		}
		if err != nil || p.done() {
			return err
		}
		open[0], open, runsOpen = nil, open[1:], runsOpen-len(runs)
		if err := closeRuns(runs); err != nil {
			return err
		}
	}
	return nil
}

// copy sends the rows of a run that overlaps no other, in its own batches.
func (p *pass) copy(ctx context.Context, run *run) error {
	for !p.done() {
		if err := ctx.Err(); err != nil {
			return err
		}
		records, err := run.Next()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		p.pace.done += records.Rows
		rows, err := run.layout.finish(records.Alone(run.layout.rules.KeepDeletes))
		if err != nil {
			return err
		}
		p.send(rows)
	}
	return nil
}

// merge cuts runs into slabs, has several merged at once, and sends their rows in order.
func (p *pass) merge(ctx context.Context, runs []*run) error {
	layout, inputs := runs[0].layout, make([]merge.Run, len(runs))
	for i, run := range runs {
		inputs[i] = run
	}
	cutter, err := merge.NewCutter(inputs)
	if err != nil {
		return err
	}
	type job struct {
		slab *merge.Slab
		rows future[merge.Rows]
	}
	var jobs []job
	defer func() {
		for _, job := range jobs {
			<-job.rows
		}
	}()

	for sent, ended := 0, false; !p.done(); sent++ {
		for !ended && len(jobs) <= min(p.pace.ahead(sent), runtime.GOMAXPROCS(0)) {
			slab, err := cutter.Next(p.pace.rows(maxSlabRows))
			if ended = err == io.EOF; ended {
				break
			} else if err != nil {
				return err
			}
			p.pace.done += slab.Records()
			jobs = append(jobs, job{slab, start(func() (merge.Rows, error) { return layout.finish(slab.Merge(layout.rules)) })})
		}
		if err := ctx.Err(); err != nil || len(jobs) == 0 {
			return err
		}
		first := jobs[0]
		jobs = jobs[1:]
		rows, err := first.rows.await()
		if err != nil {
			return err
		}
		first.slab.Release()
		p.send(rows)
	}
	return nil
}

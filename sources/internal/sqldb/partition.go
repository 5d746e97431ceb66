package sqldb

import (
	"context"
	"iter"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
)

// patience is how long the reader waits for a full batch before it takes a partial one.
const patience = 100 * time.Millisecond

// partition is the rows of its statements, in their order. Several may run at once,
// the later ones into a bounded buffer, so a table that is read in ranges gives
// the same rows in the same order as one statement would. A local sample depends on
// that, and so does anyone who reads a table without ORDER BY.
type partition struct {
	database Database
	// statement writes each of count statements.
	count     int64
	statement func(index int64) (Statement, error)
	// readers is how many statements may run at once.
	readers int
	schema  *arrow.Schema
}

// Read starts with one statement alone, which may be all that a limit needs.
func (p partition) Read(ctx context.Context, req connector.ReadRequest) iter.Seq2[arrow.RecordBatch, error] {
	return func(yield func(arrow.RecordBatch, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		var runs []*run
		defer func() {
			cancel()
			for _, r := range runs {
				r.discard()
			}
		}()
		for next, width := int64(0), 1; len(runs) > 0 || next < p.count; width = p.readers {
			for ; len(runs) < width && next < p.count; next++ {
				runs = append(runs, p.start(ctx, next, req.Meter))
			}
			if !runs[0].deliver(ctx, yield) {
				return
			}
			runs[0].discard()
			runs = runs[1:]
		}
	}
}

// A run is a statement in a goroutine of its own, so that the database, the
// decoding and the engine all work at once.
type run struct {
	out *Batcher
	// failure is set before out.full is closed.
	failure error
}

func (p partition) start(ctx context.Context, index int64, meter *connector.Meter) *run {
	r := &run{out: newBatcher(ctx, p.schema, index > 0)}
	go func() {
		defer close(r.out.full)
		var statement Statement
		if statement, r.failure = p.statement(index); r.failure == nil {
			r.failure = p.database.Run(ctx, statement, r.out, meter)
		}
	}()
	return r
}

// deliver yields the statement's rows or its error, and reports whether to go on.
func (r *run) deliver(ctx context.Context, yield func(arrow.RecordBatch, error) bool) bool {
	for running := true; running; {
		var batch arrow.RecordBatch
		select {
		case batch, running = <-r.out.full:
		case <-time.After(patience):
			batch = r.out.takePartial()
		}
		if batch != nil && !yield(batch, nil) {
			return false
		}
	}
	if ctx.Err() != nil {
		r.failure = ctx.Err()
	}
	if r.failure != nil {
		yield(nil, r.failure)
		return false
	}
	for batch, err := range r.out.rest() {
		if !yield(batch, err) || err != nil {
			return false
		}
	}
	return true
}

// discard waits for the statement to end, and drops what was not delivered.
func (r *run) discard() {
	for batch := range r.out.full {
		batch.Release()
	}
	r.out.spool.close()
}

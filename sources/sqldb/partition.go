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

// partition is the rows of one statement.
type partition struct {
	database  Database
	statement Statement
	schema    *arrow.Schema
}

// Read runs the statement in a goroutine of its own, so that the database, the
// decoding and the engine all work at once.
func (p partition) Read(ctx context.Context, req connector.ReadRequest) iter.Seq2[arrow.RecordBatch, error] {
	return func(yield func(arrow.RecordBatch, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		batcher := newBatcher(ctx, p.schema)
		var failure error
		go func() {
			defer close(batcher.full)
			failure = p.database.Run(ctx, p.statement, batcher, req.Meter)
		}()
		defer func() {
			cancel()
			for batch := range batcher.full {
				batch.Release()
			}
		}()

		for running := true; running; {
			var batch arrow.RecordBatch
			select {
			case batch, running = <-batcher.full:
			case <-time.After(patience):
				batch = batcher.takePartial()
			}
			if batch != nil && !yield(batch, nil) {
				return
			}
		}
		if ctx.Err() != nil {
			yield(nil, ctx.Err())
		} else if failure != nil {
			yield(nil, failure)
		} else if last := batcher.takePartial(); last != nil {
			yield(last, nil)
		}
	}
}

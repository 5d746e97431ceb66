package serve

import (
	"context"
	"io"
	"iter"
	"sync"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/internal/pgwire"
)

// maxOpenResults keeps one client's cursors from taking every place in the gate.
const maxOpenResults = 8

// A run is one use of the engine, from the guard to the last row.
type run struct {
	session  *Session
	ctx      context.Context
	cancel   context.CancelFunc
	began    time.Time
	progress scant.Progress
	// isQuery is set for what the metrics count as a query.
	isQuery, explains bool
	conn              *scant.Conn
	// undo runs in reverse at the finish.
	undo []func()

	// mu lets the end of ctx finish a result that the client is not fetching.
	mu       sync.Mutex
	finished bool
	err      error
	sent     int64
}

func (s *Session) newRun(ctx context.Context) *run {
	r := &run{session: s, began: time.Now()}
	r.ctx, r.cancel = s.Timed(scant.WithProgress(ctx, &r.progress))
	return r
}

// admit puts a client's statement through the guard and the gate.
func (r *run) admit(sql string) error {
	reads, err := r.session.server.parser.read(r.ctx, sql)
	if err != nil {
		return err
	}
	sources, err := r.session.tenant.policy.Admit(reads)
	if err != nil {
		return err
	}
	if r.explains = reads.Explained; reads.Lists {
		sources = append(sources, listings)
	}
	return r.enter(sources)
}

func (r *run) enter(sources []string) error {
	s := r.session
	s.mu.Lock()
	s.open[r] = true
	count := len(s.open)
	s.mu.Unlock()
	if count > maxOpenResults {
		return pgwire.Errorf(codeBusy, "this connection has %d cursors or portals open, which is the most: close one", maxOpenResults)
	}
	leave, err := s.server.gate.enter(r.ctx, sources)
	if err != nil {
		return err
	}
	r.undo = append(r.undo, s.client.Hold(), leave)
	conn, version, err := s.take(r.ctx)
	if err != nil {
		return err
	}
	r.conn, r.undo = conn, append(r.undo, func() { s.keep(conn, version) })
	return nil
}

// result hands the rows to the client. A batch outlives a finish in the background.
func (r *run) result(rows *scant.Rows) *pgwire.Result {
	if plan := rows.Plan(); plan != nil {
		_ = r.finish(rows.Close()) // A plan's rows hold nothing.
		return planResult(plan)
	}
	pull, stop := iter.Pull2(rows.Batches())
	r.undo = append(r.undo, func() {
		stop()
		_ = rows.Close() // The client has stopped listening to this result.
	})
	var held arrow.RecordBatch
	release := func() {
		if held != nil {
			held.Release()
			held = nil
		}
	}
	result := &pgwire.Result{Columns: columnsOf(rows.Schema())}
	unwatch := context.AfterFunc(r.ctx, r.close)
	result.Close = func() {
		unwatch()
		r.close()
		release()
	}
	result.Next = func() (arrow.RecordBatch, error) {
		r.mu.Lock()
		defer r.mu.Unlock()
		if release(); !r.finished {
			batch, err, more := pull()
			if more && err == nil {
				batch.Retain()
				held, r.sent = batch, r.sent+batch.NumRows()
				return batch, nil
			}
			_ = r.finish(err)
		}
		if r.err != nil {
			return nil, r.err
		}
		return nil, io.EOF
	}
	return result
}

// close finishes a result before its end.
func (r *run) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.finished {
		_ = r.finish(context.Cause(r.ctx))
	}
}

// finish frees what the run holds, and returns err as the client should see it.
func (r *run) finish(err error) error {
	if err != nil && r.ctx.Err() != nil {
		err = context.Cause(r.ctx)
	}
	r.finished, r.err = true, classify(r.session.withoutTraceback(err))
	for i := len(r.undo) - 1; i >= 0; i-- {
		r.undo[i]()
	}
	r.cancel()
	s := r.session
	s.mu.Lock()
	delete(s.open, r)
	s.mu.Unlock()
	s.server.metrics.observe(r)
	return r.err
}

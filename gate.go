package scant

import (
	"context"
	"errors"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
)

// ErrClosed is the error of work that is asked of a closed engine or connection, or that Close cuts short.
var ErrClosed = errors.New("the engine or its connection is closed")

// A gate lets Close come from any goroutine: it ends the calls under way, waits
// for them and admits no more. Calls may be nested.
type gate struct {
	closing context.Context
	cancel  context.CancelFunc

	// mu keeps a call from being admitted once the wait has begun.
	mu    sync.Mutex
	calls sync.WaitGroup
}

// newGate returns a gate whose calls are also ended, though not awaited, by the end of parent.
func newGate(parent context.Context) *gate {
	g := &gate{}
	g.closing, g.cancel = context.WithCancel(parent)
	return g
}

func (g *gate) admit() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closing.Err() != nil {
		return false
	}
	g.calls.Add(1)
	return true
}

// within returns a context that closing ends too.
func (g *gate) within(ctx context.Context) (_ context.Context, release func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(g.closing, func() { cancel(ErrClosed) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}

// enter admits one call, which runs under the context returned and then calls leave.
func (g *gate) enter(ctx context.Context) (_ context.Context, leave func(), err error) {
	if !g.admit() {
		return ctx, nil, ErrClosed
	}
	ctx, release := g.within(ctx)
	return ctx, func() {
		release()
		g.calls.Done()
	}, nil
}

// query is enter for a call whose work goes on in its rows, each step of which is a call too.
func (g *gate) query(ctx context.Context, start func(context.Context) (*Rows, error)) (*Rows, error) {
	if !g.admit() {
		return nil, ErrClosed
	}
	defer g.calls.Done()
	ctx, release := g.within(ctx)
	rows, err := start(ctx)
	if err != nil || rows.next == nil {
		release()
		return rows, err
	}

	guarded := *rows
	guarded.next = func() (arrow.RecordBatch, error) {
		if !g.admit() {
			return nil, ErrClosed
		}
		defer g.calls.Done()
		return rows.next()
	}
	guarded.finish = func(failed bool) error {
		defer release()
		if !g.admit() {
			return nil // Closing the connection ends the query.
		}
		defer g.calls.Done()
		if rows.closed = true; rows.finish == nil {
			return nil
		}
		return rows.finish(failed)
	}
	return &guarded, nil
}

func (g *gate) close() {
	g.mu.Lock()
	g.cancel()
	g.mu.Unlock()
	g.calls.Wait()
}

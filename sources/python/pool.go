package python

import (
	"context"
	"errors"
	"runtime"
	"sync"
)

// A pool keeps a bounded number of workers warm between calls and queries.
//
// Nobody waits for a worker. A paused read holds one, and the engine may resume
// that read only after another has finished, so waiting could deadlock. The busy
// workers are bounded by the number of reads that the engine has open.
type pool struct {
	program program
	maxIdle int

	mu     sync.Mutex
	idle   []*worker
	closed bool
}

func newPool(p program) *pool {
	return &pool{program: p, maxIdle: max(4, runtime.GOMAXPROCS(0))}
}

// call makes a call on any worker.
func (p *pool) call(ctx context.Context, req request) (reply, error) {
	w, err := p.acquire(ctx)
	if err != nil {
		return reply{}, err
	}
	defer p.release(w)
	return w.call(ctx, req)
}

func (p *pool) acquire(ctx context.Context) (*worker, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if w, err := p.takeIdle(); w != nil || err != nil {
		return w, err
	}
	return startWorker(ctx, p.program)
}

// takeIdle returns nil when no worker is warm.
func (p *pool) takeIdle() (*worker, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, errors.New("the source is closed")
	}
	for len(p.idle) > 0 {
		w := p.idle[len(p.idle)-1]
		p.idle = p.idle[:len(p.idle)-1]
		if !w.ended.Load() {
			return w, nil
		}
	}
	return nil, nil
}

// release takes back a worker that is idle or dead.
func (p *pool) release(w *worker) {
	p.mu.Lock()
	keep := !p.closed && len(p.idle) < p.maxIdle && !w.ended.Load()
	if keep {
		p.idle = append(p.idle, w)
	}
	p.mu.Unlock()
	if !keep {
		w.kill()
	}
}

func (p *pool) close() {
	p.mu.Lock()
	idle := p.idle
	p.idle, p.closed = nil, true
	p.mu.Unlock()

	var kills sync.WaitGroup
	for _, w := range idle {
		kills.Go(w.kill)
	}
	kills.Wait()
}

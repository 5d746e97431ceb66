package python

import (
	"context"
	"errors"
	"sync"
	"time"
)

// A pool keeps a bounded number of workers warm between calls and queries.
//
// Nobody waits for a worker. A paused read holds one, and the engine may resume
// that read only after another has finished, so waiting could deadlock. The busy
// workers are bounded by the number of reads that the engine has open.
type pool struct {
	program program

	mu     sync.Mutex
	idle   []*worker
	closed bool
}

// acquire returns a worker that is killed if a call finds it silent for the timeout.
func (p *pool) acquire(ctx context.Context, timeout time.Duration) (*worker, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	w, err := p.takeIdle()
	if err != nil {
		return nil, err
	}
	if w == nil {
		return startWorker(ctx, p.program, timeout)
	}
	w.timeout = timeout
	return w, nil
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
		if w.isRunning() {
			return w, nil
		}
	}
	return nil, nil
}

// release takes back a worker that is idle or dead.
func (p *pool) release(w *worker, maxIdle int) {
	p.mu.Lock()
	keep := !p.closed && len(p.idle) < maxIdle && !w.ended.Load()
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

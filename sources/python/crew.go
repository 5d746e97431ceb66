package python

import (
	"context"
	"runtime"
)

// minWarm is how many workers stay warm on even the smallest machine.
const minWarm = 4

// A crew is the source's workers, under the settings of one query.
type crew struct {
	pool *pool
	settings
}

// call makes a call on any worker.
func (c crew) call(ctx context.Context, req request) (reply, error) {
	w, err := c.acquire(ctx)
	if err != nil {
		return reply{}, err
	}
	defer c.release(w)
	req.Disabled = c.disabled
	return w.call(ctx, req)
}

func (c crew) acquire(ctx context.Context) (*worker, error) {
	return c.pool.acquire(ctx, c.timeout)
}

// release takes back a worker that is idle or dead.
func (c crew) release(w *worker) {
	c.pool.release(w, max(minWarm, runtime.GOMAXPROCS(0), c.parallelism))
}

package python

import (
	"context"
	"iter"
	"sync"
	"time"

	"github.com/apache/arrow-go/v18/arrow/memory"
)

// stopGrace is how long a stopped read may take to run its finally blocks.
const stopGrace = 2 * time.Second

// stream makes a call that replies with batches, whose messages the caller releases.
// It sends "more" only when the caller comes back for another, and the worker paces
// itself by that. The worker is idle or dead when the sequence returns.
func (w *worker) stream(ctx context.Context, req request) iter.Seq2[*memory.Buffer, error] {
	return func(yield func(*memory.Buffer, error) bool) {
		if err := w.killedBy(ctx, func() error { return w.send(req) }); err != nil {
			yield(nil, err)
			return
		}
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		defer w.stopWith(ctx)()

		running := true
		defer func() {
			if running {
				stop()
				w.drain()
			}
		}()
		for {
			r, err := w.receive()
			running = r.Batch
			if ctx.Err() != nil {
				if r.Batch {
					r.rows.Release()
				}
				err = ctx.Err() // A stopped read ends just as a whole one does.
			}
			if err != nil {
				yield(nil, err)
				return
			}
			if !r.Batch || !yield(r.rows, nil) {
				return
			}
			_ = w.send(request{Call: "more"}) // If the worker is lost, receive says so.
		}
	}
}

// stopWith stops the worker's read when ctx ends, and kills a worker that will
// not stop. The function that it returns ends the watch.
func (w *worker) stopWith(ctx context.Context) (finish func()) {
	finished := make(chan struct{})
	var watcher sync.WaitGroup
	watcher.Go(func() {
		select {
		case <-finished:
			return
		case <-ctx.Done():
		}
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopGrace)
		defer cancel()
		// The read's own goroutine reports whatever becomes of the worker.
		_ = w.killedBy(grace, func() error {
			err := w.send(request{Call: "stop"})
			<-finished
			return err
		})
	})
	return func() {
		close(finished)
		watcher.Wait()
	}
}

// drain discards replies up to a read's last. Nobody is left to hear of an error.
func (w *worker) drain() {
	for {
		r, err := w.receive()
		if err != nil || !r.Batch {
			return
		}
		r.rows.Release()
	}
}

package python

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"
)

// exitGrace is how long a worker whose channel broke may take to exit, so that
// the error gives its own exit status and not our kill.
const exitGrace = time.Second

// A worker is a process that has loaded the user's code. It serves one call at a time.
type worker struct {
	*process
	reader *bufio.Reader

	// timeout bounds each wait for the worker, unless it is zero. A worker that
	// waits for the engine is not on the clock.
	timeout  time.Duration
	timedOut atomic.Bool
}

func startWorker(ctx context.Context, p program, timeout time.Duration) (*worker, error) {
	code, err := workerCode()
	if err != nil {
		return nil, err
	}
	process, err := startProcess(p.interpreter)
	if err != nil {
		return nil, err
	}
	w := &worker{process: process, reader: bufio.NewReader(process.replies), timeout: timeout}
	err = w.killedBy(ctx, func() error {
		if err := w.write(code); err != nil {
			return err
		}
		_, err := w.exchange(request{Call: "load", File: p.file, Module: p.module, Folder: p.folder, Shared: w.shared.size()})
		return err
	})
	if err != nil {
		w.kill()
		return nil, err
	}
	return w, nil
}

// call makes a call that has a single reply.
func (w *worker) call(ctx context.Context, req request) (r reply, err error) {
	err = w.killedBy(ctx, func() error {
		r, err = w.exchange(req)
		return err
	})
	return r, err
}

// killedBy runs work, and kills the worker if ctx ends first.
func (w *worker) killedBy(ctx context.Context, work func() error) error {
	spare := context.AfterFunc(ctx, w.kill)
	err := work()
	if !spare() {
		w.kill()
		return ctx.Err()
	}
	return err
}

func (w *worker) exchange(req request) (reply, error) {
	if err := w.send(req); err != nil {
		return reply{}, err
	}
	return w.receive()
}

// send is safe for concurrent use, since an os.File finishes one Write before the next.
func (w *worker) send(req request) error {
	req.Freed = w.shared.takeFreed()
	message, err := req.encode()
	if err != nil {
		return err
	}
	return w.write(message)
}

func (w *worker) write(message []byte) error {
	defer w.startClock()()
	if _, err := w.requests.Write(message); err != nil {
		return w.lost(err)
	}
	return nil
}

// receive returns the next reply. After an error the worker is idle or dead.
func (w *worker) receive() (reply, error) {
	stopClock := w.startClock()
	r, err := readReply(w.reader)
	stopClock()
	switch {
	case err != nil || !r.Batch:
	case r.Place != nil:
		r.rows, err = w.shared.lend(*r.Place)
	default:
		r.rows = recycledBuffer(r.blobs[0])
	}
	if err != nil {
		return reply{}, w.lost(err)
	}
	if r.Interrupted {
		w.kill() // Its modules may be half way through a change.
	}
	if r.Error != "" {
		return reply{}, errors.New(r.Error)
	}
	return r, nil
}

// startClock kills the worker unless stop is called within the timeout.
func (w *worker) startClock() (stop func()) {
	if w.timeout == 0 {
		return func() {}
	}
	timer := time.AfterFunc(w.timeout, func() {
		w.timedOut.Store(true)
		w.kill()
	})
	return func() {
		if !timer.Stop() {
			<-w.reaped // No other query may be given a worker that is about to die.
		}
	}
}

// lost ends a worker whose channel failed, and says what became of it.
func (w *worker) lost(cause error) error {
	if w.timedOut.Load() {
		return fmt.Errorf("the Python worker was silent for %s and was killed: "+
			"if the source needs longer, raise the setting python.timeout, or set it to 0", w.timeout)
	}
	select {
	case <-w.reaped:
		return fmt.Errorf("the Python worker (%s) ended unexpectedly (%s): look for its last output on standard error",
			w.cmd.Path, w.cmd.ProcessState)
	case <-time.After(exitGrace):
		w.kill()
		return fmt.Errorf("the channel to the Python worker broke (%w): a data source must leave descriptors 3 to 5 alone", cause)
	}
}

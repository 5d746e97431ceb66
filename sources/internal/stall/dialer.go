package stall

import (
	"context"
	"net"
	"sync"
	"time"
)

const (
	// cleanUpTimeout bounds a task in the background.
	cleanUpTimeout = 10 * time.Second
	// closeTimeout is how long a source that closes waits for a server that does not answer.
	closeTimeout = 2 * time.Second
)

// A Dialer makes all of a source's sockets, so that none outlives it.
type Dialer struct {
	open context.Context
	cut  context.CancelFunc

	mu      sync.Mutex
	closing bool
	tasks   sync.WaitGroup
}

// NewDialer returns a dialer, which must be closed.
func NewDialer() *Dialer {
	d := new(Dialer)
	d.open, d.cut = context.WithCancel(context.Background())
	return d
}

// Dial connects over TCP or a Unix socket.
func (d *Dialer) Dial(ctx context.Context, network, address string) (*Conn, error) {
	if d.open.Err() != nil {
		return nil, net.ErrClosed
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(d.open, cancel)()
	socket, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return &Conn{Conn: socket, opened: time.Now(), forget: context.AfterFunc(d.open, func() { _ = socket.Close() })}, nil
}

// CleanUp runs a task in the background, so that no query waits for a server that may be gone.
func (d *Dialer) CleanUp(task func(context.Context)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closing {
		return
	}
	d.tasks.Go(func() {
		ctx, cancel := context.WithTimeout(d.open, cleanUpTimeout)
		defer cancel()
		task(ctx)
	})
}

// Close calls closePool and waits for the tasks. If they take long, it cuts their sockets.
func (d *Dialer) Close(closePool func()) {
	defer d.cut()
	defer time.AfterFunc(closeTimeout, d.cut).Stop()
	closePool()
	d.mu.Lock()
	d.closing = true
	d.mu.Unlock()
	d.tasks.Wait()
}

// Package stall ends a database connection that has stalled, and spares one whose
// statement merely takes long. To the client both are just silent, so the server
// is asked on a second connection which it is.
package stall

import (
	"errors"
	"io"
	"net"
	"sync/atomic"
	"syscall"
	"time"
)

// writeStep cuts up a long statement, so that sending it slowly shows as progress.
const writeStep = 64 << 10

// A Conn is a socket that knows how long it has been waiting.
type Conn struct {
	net.Conn
	opened time.Time
	// forget takes it off its dialer's list.
	forget func() bool
	// timeout is the one that the keep-alive was last set for.
	timeout time.Duration

	// waiting counts the reads and writes in progress.
	waiting atomic.Int32
	// moved is the Age at which one last began or ended.
	moved   atomic.Int64
	failure atomic.Pointer[error]
}

func (c *Conn) Read(into []byte) (int, error) {
	c.begin()
	n, err := c.Conn.Read(into)
	c.end(err)
	return n, err
}

func (c *Conn) Write(data []byte) (written int, err error) {
	for written < len(data) && err == nil {
		var n int
		c.begin()
		n, err = c.Conn.Write(data[written:min(len(data), written+writeStep)])
		c.end(err)
		written += n
	}
	return written, err
}

func (c *Conn) begin() {
	c.moved.Store(int64(c.Age()))
	c.waiting.Add(1)
}

func (c *Conn) end(err error) {
	c.moved.Store(int64(c.Age()))
	c.waiting.Add(-1)
	if err != nil {
		c.failure.CompareAndSwap(nil, new(err))
	}
}

// Close closes the socket.
func (c *Conn) Close() error {
	c.forget()
	return c.Conn.Close()
}

// Age is the time since the socket was connected.
func (c *Conn) Age() time.Duration { return time.Since(c.opened) }

// Unused is the time since a read or write began or ended.
func (c *Conn) Unused() time.Duration { return c.Age() - time.Duration(c.moved.Load()) }

// Cause words the first failure of a read or write, for drivers that hide it.
func (c *Conn) Cause() string {
	failure := c.failure.Load()
	if failure == nil || errors.Is(*failure, net.ErrClosed) {
		return "its answer made no sense"
	}
	if errno, ok := errors.AsType[syscall.Errno](*failure); ok {
		return errno.Error()
	}
	if errors.Is(*failure, io.EOF) {
		return "the server closed it"
	}
	return (*failure).Error()
}

// trustedIdle is how long a connection may rest and still be used without a ping.
const trustedIdle = time.Second

// NeedsPing reports whether an idle connection may have died.
func (c *Conn) NeedsPing() bool { return c.Unused() >= trustedIdle || !c.isQuiet() }

// isQuiet reports whether the socket is open and has nothing to read. An idle
// connection that is not has most likely been told goodbye.
func (c *Conn) isQuiet() (quiet bool) {
	if raw, err := c.Conn.(syscall.Conn).SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { // It fails only on a closed socket.
			_, _, err := syscall.Recvfrom(int(fd), make([]byte, 1), syscall.MSG_PEEK|syscall.MSG_DONTWAIT)
			quiet = errors.Is(err, syscall.EAGAIN)
		})
	}
	return quiet
}

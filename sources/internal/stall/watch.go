package stall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"time"
)

// A Finding is what a second connection learns of a silent one.
type Finding int

const (
	// Working is also the finding when the server answers but cannot tell.
	Working Finding = iota
	// NotWorking says that the server waits for the client, or no longer has the connection.
	NotWorking
	// Unreachable says that nothing answered within the connect time-out.
	Unreachable
)

// The reasons for which a connection is cut.
var (
	ErrUnreachable = errors.New("a second connection got no answer")
	errNotWorking  = errors.New("the server is not working on the statement")
)

// Watch cuts the connection if it stalls before stop is called, which then says why.
// Only time spent in a read or write counts, so a reader may pause for as long as it
// likes. A timeout of zero watches nothing.
func (c *Conn) Watch(timeout time.Duration, probe func(context.Context) Finding) (stop func() error) {
	c.keepAlive(timeout)
	if timeout == 0 {
		return func() error { return nil }
	}
	ctx, cancel := context.WithCancel(context.Background())
	stalled := make(chan error, 1)
	// Most statements end long before there is anything to ask, and so cost only a timer.
	start := time.AfterFunc(timeout/2, func() {
		err := c.awaitStall(ctx, timeout/2, probe)
		if err != nil {
			_ = c.Close()
		}
		stalled <- err
	})
	return func() error {
		cancel()
		if start.Stop() {
			return nil
		}
		return <-stalled
	}
}

// awaitStall probes after each interval of silence. One NotWorking proves nothing, as
// the answer may be on its way. Two, with no byte between them, do.
func (c *Conn) awaitStall(ctx context.Context, interval time.Duration, probe func(context.Context) Finding) error {
	for suspect := int64(-1); ; {
		pause, moved := interval, c.moved.Load()
		switch silence := c.Unused(); {
		case c.waiting.Load() == 0:
		case silence < interval:
			pause -= silence
		default:
			switch finding := probe(ctx); {
			case finding == Working || c.moved.Load() != moved || ctx.Err() != nil:
				suspect = -1
			case finding == Unreachable:
				return c.silentAnd(ErrUnreachable)
			case suspect == moved:
				return c.silentAnd(errNotWorking)
			default:
				suspect = moved
			}
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil
		}
	}
}

func (c *Conn) silentAnd(reason error) error {
	return fmt.Errorf("nothing came for %s, and %w", c.Unused().Round(100*time.Millisecond), reason)
}

// keepAlive has the kernel give up on a dead peer after three timeouts. That covers the
// servers that cannot be asked, such as a full one.
func (c *Conn) keepAlive(timeout time.Duration) {
	if socket, ok := c.Conn.(*net.TCPConn); ok && timeout != c.timeout {
		c.timeout = timeout
		config := net.KeepAliveConfig{Enable: true} // Go's own, of minutes.
		if timeout > 0 {
			config.Idle, config.Interval, config.Count = timeout, timeout/2, 4
		}
		_ = socket.SetKeepAliveConfig(config) // The probes do without it.
	}
}

// PingTimeout bounds the test of an idle connection. To fail it costs only a new one.
func PingTimeout(stallTimeout, connectTimeout time.Duration) time.Duration {
	return min(connectTimeout, cmp.Or(stallTimeout/2, connectTimeout))
}

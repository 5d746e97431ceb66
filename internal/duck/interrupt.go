package duck

import (
	"context"
	"time"

	"github.com/duckdb/duckdb-go/v2/mapping"
)

// interruptEvery covers for DuckDB forgetting an interrupt that comes between two of its steps.
const interruptEvery = 20 * time.Millisecond

// prepareGrace lets all but a slow prepare finish. If one is interrupted in its last step,
// DuckDB keeps the statement until the connection closes, and gives no handle to free it.
const prepareGrace = 200 * time.Millisecond

// interruptOnDone interrupts the connection once ctx ends, until stop is called.
func (c *Conn) interruptOnDone(ctx context.Context) (stop func()) { return c.interruptAfter(ctx, 0) }

func (c *Conn) interruptAfter(ctx context.Context, grace time.Duration) (stop func()) {
	stopping, stopped := make(chan struct{}), make(chan struct{})
	cancel := context.AfterFunc(ctx, func() {
		defer close(stopped)
		for pause := grace; ; pause = interruptEvery {
			select {
			case <-stopping:
				return
			case <-time.After(pause):
				mapping.Interrupt(c.handle)
			}
		}
	})
	return func() {
		close(stopping)
		if !cancel() {
			<-stopped
		}
	}
}

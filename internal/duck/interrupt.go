package duck

import (
	"context"
	"time"

	"github.com/duckdb/duckdb-go/v2/mapping"
)

// interruptEvery covers for DuckDB forgetting an interrupt that comes between two of its steps.
const interruptEvery = 20 * time.Millisecond

// interruptOnDone interrupts the connection once ctx ends, until stop is called.
func (c *Conn) interruptOnDone(ctx context.Context) (stop func()) {
	stopping, stopped := make(chan struct{}), make(chan struct{})
	cancel := context.AfterFunc(ctx, func() {
		defer close(stopped)
		for {
			mapping.Interrupt(c.handle)
			select {
			case <-stopping:
				return
			case <-time.After(interruptEvery):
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

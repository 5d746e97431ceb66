// Package feed reads a scan's partitions for the engine: lazily, a few at a
// time, and no further ahead than the query can use.
package feed

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/scant-sql/scant/connector"
)

// A Feed says how one mention of a table is read.
type Feed struct {
	// Source is the attached name, for errors.
	Source string
	Scan   connector.Scan
	// Sample is drawn here, from the rows that the source returns.
	Sample *connector.TableSample
	// FirstPartition is the number, for Sample, of the first partition of a scan that is part of a larger one.
	FirstPartition int
	// MaxRows, if positive, is all that the query can use. DuckDB does not say
	// when a limit is met, so the feed counts for itself.
	MaxRows int64
	// Lazy is set under a limit: nothing is read before it is asked for, until
	// the query has shown that it wants a lot.
	Lazy bool
	// Ordered keeps the rows in partition order, which a seeded sample depends on.
	Ordered bool
	Stats   *Stats
}

func (f Feed) parallelism() int {
	if f.Ordered {
		return 1
	}
	if wanted := f.Scan.Describe().Parallelism; wanted > 0 {
		return wanted
	}
	return max(2, runtime.GOMAXPROCS(0))
}

// Stats is the work done for a feed.
type Stats struct {
	connector.Meter
	// Rows were received from the source.
	Rows atomic.Int64
	// Partitions were opened.
	Partitions atomic.Int64
	// Nanos passed between the start of reading and its end.
	Nanos atomic.Int64
}

// A Group is the streams of one query.
type Group struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	// mu keeps a stream from starting while Wait begins.
	mu      sync.Mutex
	running sync.WaitGroup
}

// NewGroup returns a group whose streams stop when ctx ends.
func NewGroup(ctx context.Context) *Group {
	ctx, cancel := context.WithCancelCause(ctx)
	return &Group{ctx: ctx, cancel: cancel}
}

// Stop tells every stream to stop, and wakes whoever waits for one.
func (g *Group) Stop() { g.cancel(nil) }

// Wait stops every stream and returns when all their reads have. A stream that is
// opened later never reaches its source.
func (g *Group) Wait() {
	g.mu.Lock()
	g.cancel(nil)
	g.mu.Unlock()
	g.running.Wait()
}

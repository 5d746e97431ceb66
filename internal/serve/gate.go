package serve

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/scant-sql/scant/internal/pgwire"
)

// A gate bounds the queries that run at once, in all and on each source, so that
// those which wait for one source leave room for the rest. A query takes all its
// places in one step and holds none while it waits, so two cannot block each other.
type gate struct {
	limits Limits

	mu               sync.Mutex
	running, waiting []*ticket
}

type ticket struct {
	sources []string
	entered chan struct{}
}

func newGate(limits Limits) *gate { return &gate{limits: limits} }

// enter waits for room. Queries go in by order of arrival, but past those that cannot.
func (g *gate) enter(ctx context.Context, sources []string) (leave func(), err error) {
	t := &ticket{sources, make(chan struct{})}
	leave = func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		isOwn := func(other *ticket) bool { return other == t }
		g.running, g.waiting = slices.DeleteFunc(g.running, isOwn), slices.DeleteFunc(g.waiting, isOwn)
		g.waiting = slices.DeleteFunc(g.waiting, g.admit)
	}
	g.mu.Lock()
	admitted := g.admit(t)
	if !admitted {
		g.waiting = append(g.waiting, t)
	}
	g.mu.Unlock()
	if admitted {
		return leave, nil
	}

	select {
	case <-t.entered:
		return leave, nil
	case <-ctx.Done():
		err = context.Cause(ctx)
	case <-time.After(g.limits.Queue):
		err = g.busy(t)
	}
	leave()
	return nil, err
}

func (g *gate) admit(t *ticket) bool {
	if len(g.running) >= g.limits.Queries {
		return false
	}
	if _, full := g.fullSource(t); full {
		return false
	}
	g.running = append(g.running, t)
	close(t.entered)
	return true
}

// fullSource returns a source that has no room for a query. Joins with a dead source can fill
// a healthy one. So if a source is full only for joins with others that this query does not
// read, a few queries on just this one's sources still get in. Each such combination has its
// own few, or single-source queries would starve the healthy joins.
func (g *gate) fullSource(t *ticket) (string, bool) {
	share := g.limits.QueriesPerSource
	isForeign := func(source string) bool { return !slices.Contains(t.sources, source) }
	within := func(other *ticket) bool { return !slices.ContainsFunc(other.sources, isForeign) }
	twins := g.count(func(other *ticket) bool { return len(other.sources) == len(t.sources) && within(other) })
	for _, source := range t.sources {
		counts := func(other *ticket) bool {
			return slices.Contains(other.sources, source) && (twins >= max(1, share/4) || within(other))
		}
		if g.count(counts) >= share {
			return source, true
		}
	}
	return "", false
}

func (g *gate) count(matches func(*ticket) bool) (count int) {
	for _, t := range g.running {
		if matches(t) {
			count++
		}
	}
	return count
}

func (g *gate) busy(t *ticket) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	const waited = "and this query has waited for queue_timeout (%s): try again later"
	if source, full := g.fullSource(t); full {
		return pgwire.Errorf(codeBusy, "source %q is busy with max_queries_per_source (%d), "+waited, source, g.limits.QueriesPerSource, g.limits.Queue)
	}
	return pgwire.Errorf(codeBusy, "the server is busy with max_queries (%d), "+waited, g.limits.Queries, g.limits.Queue)
}

func (g *gate) load() (running, waiting int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.running), len(g.waiting)
}

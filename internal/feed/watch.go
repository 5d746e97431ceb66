package feed

import (
	"cmp"
	"context"
	"slices"
	"sync"
)

// A Watch follows the feeds that are read under a context. It is safe for concurrent use.
type Watch struct {
	mu    sync.Mutex
	scans map[*Stats]*watched
}

type watched struct {
	source string
	// expected is negative while a stream of unknown length is open.
	expected int64
	open     int
}

// Work is what one source has done so far.
type Work struct {
	Source                string
	Rows, Bytes, Requests int64
	// TotalRows is how many rows are expected in all, or zero if that is not known.
	TotalRows int64
	Reading   bool
}

type watchKey struct{}

// Watched returns a context whose feeds report to w, as well as to any watch that ctx has.
func Watched(ctx context.Context, w *Watch) context.Context {
	return context.WithValue(ctx, watchKey{}, append(slices.Clone(watches(ctx)), w))
}

func watches(ctx context.Context) []*Watch {
	all, _ := ctx.Value(watchKey{}).([]*Watch)
	return all
}

// report tells the watches of ctx that a feed is being read, until end is called.
func report(ctx context.Context, feed Feed) (end func()) {
	all := watches(ctx)
	for _, w := range all {
		w.begin(feed)
	}
	return func() {
		for _, w := range all {
			w.mu.Lock()
			w.scans[feed.Stats].open--
			w.mu.Unlock()
		}
	}
}

func (w *Watch) begin(feed Feed) {
	rows := feed.Scan.Describe().EstimatedRows
	if feed.MaxRows > 0 && (rows <= 0 || rows > feed.MaxRows) {
		rows = feed.MaxRows
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.scans == nil {
		w.scans = map[*Stats]*watched{}
	}
	scan := cmp.Or(w.scans[feed.Stats], &watched{source: feed.Source})
	w.scans[feed.Stats] = scan
	if scan.open == 0 {
		scan.expected = feed.Stats.Rows.Load()
	}
	if scan.open++; rows <= 0 {
		scan.expected = -1
	} else if scan.expected >= 0 {
		scan.expected += rows
	}
}

// Work returns each source's work, in the order of their names.
func (w *Watch) Work() []Work {
	w.mu.Lock()
	defer w.mu.Unlock()
	sums, unknown := map[string]Work{}, map[string]bool{}
	for stats, scan := range w.scans {
		sum, rows := sums[scan.source], stats.Rows.Load()
		sum.Rows += rows
		sum.Bytes += stats.Bytes.Load()
		sum.Requests += stats.Requests.Load()
		switch {
		case scan.open == 0:
			sum.TotalRows += rows
		case rows > scan.expected: // The source made no estimate, or one that has proved wrong.
			sum.Reading, unknown[scan.source] = true, true
		default:
			sum.Reading, sum.TotalRows = true, sum.TotalRows+scan.expected
		}
		sums[scan.source] = sum
	}
	var all []Work
	for source, sum := range sums {
		if sum.Source = source; unknown[source] {
			sum.TotalRows = 0
		}
		all = append(all, sum)
	}
	slices.SortFunc(all, func(a, b Work) int { return cmp.Compare(a.Source, b.Source) })
	return all
}

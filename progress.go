package scant

import (
	"context"

	"github.com/scant-sql/scant/internal/feed"
)

// Progress adds up what the sources do for the statements that run under a context
// from [WithProgress]. The zero value is ready, and any goroutine may read it at any time.
type Progress struct{ watch feed.Watch }

// SourceProgress is one source's work so far.
type SourceProgress struct {
	Source string
	// Rows, Bytes and Requests are as in [Work].
	Rows, Bytes, Requests int64
	// TotalRows is how many rows the scans that have begun are expected to give in all.
	// It rests on the source's estimates, is never below Rows, and is zero if unknown.
	TotalRows int64
	// Reading is set while a scan is under way.
	Reading bool
}

// WithProgress returns a context whose statements report to p.
func WithProgress(ctx context.Context, p *Progress) context.Context {
	return feed.Watched(ctx, &p.watch)
}

// Sources returns the work of each source that has been read, ordered by name. Once
// a statement has failed or its rows are closed, these are its totals.
func (p *Progress) Sources() []SourceProgress {
	var sources []SourceProgress
	for _, work := range p.watch.Work() {
		sources = append(sources, SourceProgress(work))
	}
	return sources
}

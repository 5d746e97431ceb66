package job

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/catalog"
	"github.com/scant-sql/scant/internal/feed"
)

// Feed returns the reading of a task's part. It is in order, so that a retry gives the same rows.
func (s *Scan) Feed(sources *catalog.Catalog, task Task) (feed.Feed, error) {
	scan, err := sources.Resume(s.Source, connector.ResumeRequest{Shared: s.Shared, Part: task.Part})
	return feed.Feed{
		Source: s.Source, Scan: scan, Sample: s.Sample, FirstPartition: task.FirstPartition, Ordered: true, Stats: new(feed.Stats),
	}, err
}

// IsBare reports whether the tasks only pass on a source's rows, which a [Reader] does.
func (s Spec) IsBare() bool { return s.Scan != nil && s.SQL == "" }

// A Reader gives a bare job's result for one task.
type Reader struct {
	Schema  *arrow.Schema
	columns []int
	group   *feed.Group
	stream  *feed.Stream
}

// Open starts reading. The reader must be closed before the catalog.
func (s *Scan) Open(ctx context.Context, sources *catalog.Catalog, task Task) (*Reader, error) {
	part, err := s.Feed(sources, task)
	if err != nil {
		return nil, err
	}
	group := feed.NewGroup(ctx)
	return &Reader{arrow.NewSchema(pick(part.Scan.Schema().Fields(), s.Columns), nil), s.Columns, group, group.Open(part)}, nil
}

// Next returns a batch, which the caller releases, or io.EOF.
func (r *Reader) Next() (arrow.RecordBatch, error) {
	batch, err := r.stream.Next()
	if err != nil {
		return nil, err
	}
	defer batch.Release()
	return array.NewRecordBatch(r.Schema, pick(batch.Columns(), r.columns), batch.NumRows()), nil
}

// Close waits for the source to stop.
func (r *Reader) Close() {
	r.stream.Close()
	r.group.Wait()
}

func pick[T any](values []T, positions []int) []T {
	picked := make([]T, len(positions))
	for i, position := range positions {
		picked[i] = values[position]
	}
	return picked
}

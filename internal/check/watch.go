package check

import (
	"context"
	"errors"
	"iter"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/catalog"
)

// OverrunFactor times the bound on rows is the most that one probe may take from a scan.
const OverrunFactor = 10

var errOverrun = errors.New("the probe took too many rows from the source")

// A watcher stands between the engine and the sources. It notes their answers, bounds
// their reads, and keeps the plain rows of the table under check, so that the half of
// each probe that runs without pushdown costs the source no reading.
type watcher struct {
	maxRows int64
	audit   Audit

	mu    sync.Mutex
	trace trace

	loading  sync.Mutex
	baseline *baseline
}

// A baseline is a table's rows, or the first of them.
type baseline struct {
	batches []arrow.RecordBatch
	partial bool
}

// forget has the next plain scan read from the source.
func (w *watcher) forget() {
	w.loading.Lock()
	defer w.loading.Unlock()
	if w.baseline != nil {
		w.baseline.release()
	}
	w.baseline = nil
}

func (w *watcher) load(ctx context.Context, scan connector.Scan) (*baseline, error) {
	w.loading.Lock()
	defer w.loading.Unlock()
	if w.baseline == nil {
		loaded := &baseline{}
		if err := loaded.fill(ctx, scan, w.maxRows); err != nil {
			loaded.release()
			return nil, err
		}
		w.baseline = loaded
	}
	return w.baseline, nil
}

func (b *baseline) fill(ctx context.Context, scan connector.Scan, room int64) error {
	partitions, err := scan.Partitions(ctx)
	if err != nil {
		return err
	}
	for _, partition := range partitions {
		for batch, err := range partition.Read(ctx, connector.ReadRequest{Meter: new(connector.Meter)}) {
			if err != nil {
				return err
			}
			if b.partial = batch.NumRows() > room; b.partial {
				b.batches = append(b.batches, batch.NewSlice(0, room))
				batch.Release()
				return nil
			}
			b.batches, room = append(b.batches, batch), room-batch.NumRows()
		}
	}
	return ctx.Err()
}

func (b *baseline) release() {
	for _, batch := range b.batches {
		batch.Release()
	}
}

func (b *baseline) Read(context.Context, connector.ReadRequest) iter.Seq2[arrow.RecordBatch, error] {
	return func(yield func(arrow.RecordBatch, error) bool) {
		for _, batch := range b.batches {
			if batch.Retain(); !yield(batch, nil) {
				return
			}
		}
	}
}

type watchedSource struct {
	catalog.Source
	watcher *watcher
}

func (s watchedSource) Begin(ctx context.Context, query connector.Query) (connector.Session, error) {
	session, err := s.Source.Begin(ctx, query)
	if err != nil {
		return nil, err
	}
	return watchedSession{session, s}, nil
}

type watchedSession struct {
	connector.Session
	source watchedSource
}

func (s watchedSession) Table(ctx context.Context, req connector.TableRequest) (connector.Scan, error) {
	scan, err := s.Session.Table(ctx, req)
	if err != nil {
		return nil, err
	}
	s.source.watcher.note(func(t *trace) { t.tables = append(t.tables, opened{s.source.Name, req}) })
	return &watchedScan{Subject{Scan: scan, Plain: true, Fixed: true}, s.source.watcher}, nil
}

// A watchedScan takes every kind of offer, and hands on those that its scan knows.
type watchedScan struct {
	Subject
	watcher *watcher
}

func (s *watchedScan) Schema() *arrow.Schema           { return s.Scan.Schema() }
func (s *watchedScan) Describe() connector.Description { return s.Scan.Describe() }

func (s *watchedScan) Partitions(ctx context.Context) ([]connector.Partition, error) {
	if s.Plain {
		rows, err := s.watcher.load(ctx, s.Scan)
		return []connector.Partition{rows}, err
	}
	partitions, err := s.Scan.Partitions(ctx)
	bounded, taken := make([]connector.Partition, len(partitions)), new(atomic.Int64)
	for i, partition := range partitions {
		bounded[i] = boundedPartition{partition, s.watcher, taken}
	}
	return bounded, err
}

type boundedPartition struct {
	connector.Partition
	watcher *watcher
	// taken counts the rows of all the scan's partitions.
	taken *atomic.Int64
}

func (p boundedPartition) Read(ctx context.Context, req connector.ReadRequest) iter.Seq2[arrow.RecordBatch, error] {
	return func(yield func(arrow.RecordBatch, error) bool) {
		for batch, err := range p.Partition.Read(ctx, req) {
			if err != nil {
				yield(nil, err)
				return
			}
			taken := p.taken.Add(batch.NumRows())
			if !yield(batch, nil) {
				return
			}
			if taken/OverrunFactor > p.watcher.maxRows {
				p.watcher.note(func(t *trace) { t.overrun = true })
				yield(nil, errOverrun)
				return
			}
		}
	}
}

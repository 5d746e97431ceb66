package feed

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
)

// lazyRows is how many rows a lazy stream hands over before it reads ahead.
const lazyRows = 64 << 10

// failureGrace is how long a query may go on beside a scan that has failed. It may never
// need those rows, but most likely it is only busy with others, perhaps for hours.
const failureGrace = 2 * time.Second

// errEnough ends the reading of a feed that has reached MaxRows.
var errEnough = errors.New("the query has enough rows")

// A Stream is one reading of a feed.
//
// Workers take partitions in order. A worker spends a credit before it asks its
// partition for a batch, and Next gives one back, so the credits in circulation
// bound both the read-ahead and the memory. A lazy stream starts with none, and
// with one worker.
type Stream struct {
	group     *Group
	feed      Feed
	ctx       context.Context
	stop      context.CancelCauseFunc
	closed    chan struct{}
	closeOnce sync.Once
	credits   chan struct{}
	batches   chan arrow.RecordBatch
	// err is set before batches is closed.
	err error

	partitions []connector.Partition
	workers    sync.WaitGroup
	maxWorkers int
	claimed    atomic.Int64
	finished   atomic.Int64
	produced   atomic.Int64

	consumed int64
}

// Open starts reading a feed. The stream must be closed.
func (g *Group) Open(feed Feed) *Stream {
	s := &Stream{group: g, feed: feed, closed: make(chan struct{}), maxWorkers: feed.parallelism()}
	s.ctx, s.stop = context.WithCancelCause(g.ctx)
	// Each channel has room for the read-ahead and for the batch being waited on.
	s.credits = make(chan struct{}, s.readAhead()+1)
	s.batches = make(chan arrow.RecordBatch, s.readAhead()+1)
	if !feed.Lazy {
		s.grant(s.readAhead())
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.ctx.Err() == nil {
		g.running.Go(s.run)
	}
	return s
}

// Next returns the next batch, which has rows and which the caller releases, or
// io.EOF. It is not safe for concurrent use.
//
// A source's failure stops the whole group, because DuckDB reports an error only when
// all its threads are back, and one may be waiting for another source.
func (s *Stream) Next() (arrow.RecordBatch, error) {
	batch, err := s.next()
	if isFailure(err) {
		s.group.cancel(err)
	}
	return batch, err
}

func isFailure(err error) bool { return err != nil && err != io.EOF && err != context.Canceled }

func (s *Stream) next() (arrow.RecordBatch, error) {
	s.grant(1)
	select {
	case batch, ok := <-s.batches:
		return s.receive(batch, ok)
	case <-s.ctx.Done():
	}
	if cause := context.Cause(s.ctx); !errors.Is(cause, errEnough) {
		return nil, cause
	}
	batch, ok := <-s.batches
	return s.receive(batch, ok)
}

// Close stops the reading. It does not wait for the source: Group.Wait does.
func (s *Stream) Close() {
	s.stop(context.Canceled)
	s.closeOnce.Do(func() { close(s.closed) })
}

func (s *Stream) receive(batch arrow.RecordBatch, ok bool) (arrow.RecordBatch, error) {
	if !ok {
		return nil, s.err
	}
	before := s.consumed
	s.consumed += batch.NumRows()
	if s.feed.Lazy && before < lazyRows && s.consumed >= lazyRows {
		s.grant(s.readAhead())
	}
	return batch, nil
}

func (s *Stream) readAhead() int { return s.maxWorkers + 1 }

func (s *Stream) grant(credits int) {
	for range credits {
		select {
		case s.credits <- struct{}{}:
		default:
		}
	}
}

func (s *Stream) awaitCredit() bool {
	select {
	case <-s.credits:
		return s.ctx.Err() == nil
	case <-s.ctx.Done():
		return false
	}
}

func (s *Stream) run() {
	defer report(s.ctx, s.feed)()
	start := time.Now()
	s.guard(func() (err error) {
		s.partitions, err = s.feed.Scan.Partitions(s.ctx)
		return err
	})
	workers := s.maxWorkers
	if s.feed.Lazy {
		workers = 1
	}
	for range min(workers, len(s.partitions)) {
		s.workers.Go(s.work)
	}
	s.workers.Wait()
	s.feed.Stats.Nanos.Add(int64(time.Since(start)))

	if s.err = context.Cause(s.ctx); s.err == nil || errors.Is(s.err, errEnough) {
		s.err = io.EOF
	}
	close(s.batches)

	if isFailure(s.err) && !s.feed.Lazy {
		select {
		case <-time.After(failureGrace):
			s.group.cancel(s.err)
		case <-s.closed:
		case <-s.group.ctx.Done():
		}
	}
}

func (s *Stream) work() {
	for s.ctx.Err() == nil {
		index := int(s.claimed.Add(1)) - 1
		if index >= len(s.partitions) || !s.awaitCredit() {
			return
		}
		s.guard(func() error { return s.read(index) })
		// Two partitions were not enough for the limit, so each further one adds a worker.
		if done := int(s.finished.Add(1)); s.feed.Lazy && done > 1 && done <= s.maxWorkers {
			s.grant(1)
			s.workers.Go(s.work)
		}
	}
}

// read hands over one partition's batches. The caller has taken a credit for the first.
func (s *Stream) read(index int) error {
	stats := s.feed.Stats
	stats.Partitions.Add(1)
	sampler := newSampler(s.feed.Sample, s.feed.FirstPartition+index)
	for batch, err := range s.partitions[index].Read(s.ctx, connector.ReadRequest{Meter: &stats.Meter}) {
		if err != nil {
			return err
		}
		stats.Rows.Add(batch.NumRows())
		if err := checkBatch(batch, s.feed.Scan.Schema()); err != nil {
			batch.Release()
			return err
		}
		if batch, err = sampler.draw(s.ctx, batch); err != nil {
			return err
		}
		if batch.NumRows() == 0 {
			batch.Release()
			continue
		}
		if !s.send(batch) || !s.awaitCredit() {
			return nil
		}
	}
	s.grant(1) // The last credit bought no batch.
	return nil
}

// send hands a batch to the consumer, and reports whether more are wanted.
func (s *Stream) send(batch arrow.RecordBatch) bool {
	rows := batch.NumRows()
	select {
	case s.batches <- batch:
	case <-s.ctx.Done():
		batch.Release()
		return false
	}
	if produced := s.produced.Add(rows); s.feed.MaxRows > 0 && produced >= s.feed.MaxRows {
		s.stop(errEnough)
		return false
	}
	return true
}

// guard runs a connector's code, and fails the stream on its error or panic.
func (s *Stream) guard(call func() error) {
	defer func() {
		if cause := recover(); cause != nil {
			s.stop(fmt.Errorf("source %q: the connector panicked: %v", s.feed.Source, cause))
		}
	}()
	if err := call(); err != nil {
		s.stop(fmt.Errorf("source %q: %w", s.feed.Source, err))
	}
}

// checkBatch keeps a connector's mistake from becoming a wild read in DuckDB.
func checkBatch(batch arrow.RecordBatch, schema *arrow.Schema) error {
	if int(batch.NumCols()) != schema.NumFields() {
		return fmt.Errorf("the connector returned %d columns for a schema of %d", batch.NumCols(), schema.NumFields())
	}
	for i, column := range batch.Columns() {
		if field := schema.Field(i); !arrow.TypeEqual(column.DataType(), field.Type) {
			return fmt.Errorf("the connector returned %s for column %q of type %s", column.DataType(), field.Name, field.Type)
		}
	}
	return nil
}

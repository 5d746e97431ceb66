package connectortest

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"golang.org/x/sync/errgroup"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/check"
)

// partitionsAtOnce lets the partitions of one reading overlap.
const partitionsAtOnce = 2

// A reader reads scans without the engine, and survives one that hangs or panics.
type reader struct {
	timeout time.Duration
	maxRows int64
	// label marks the goroutines that reads start.
	label string
	// stuck is set once a read has been given up on.
	stuck atomic.Bool
}

// A readFailure is an error that the connector itself gave.
type readFailure struct{ error }

// guard runs a connector's code, and returns hung if that does not end in time.
func (r *reader) guard(hung string, call func() error) error {
	done := make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- fmt.Errorf("the connector panicked: %v\n%s", cause, debug.Stack())
			}
		}()
		done <- call()
	}()
	select {
	case err := <-done:
		return err
	case <-time.After(r.timeout):
		r.stuck.Store(true)
		return fmt.Errorf("after %s, %s", r.timeout, hung)
	}
}

func (r *reader) partitions(ctx context.Context, scan connector.Scan) ([]connector.Partition, error) {
	var partitions []connector.Partition
	if err := r.guard("Partitions has not returned", func() (err error) {
		if partitions, err = scan.Partitions(ctx); err != nil {
			return readFailure{err}
		}
		return nil
	}); err != nil {
		return nil, err
	}
	return partitions, nil
}

// read returns a scan's rows as sorted text.
func (r *reader) read(ctx context.Context, scan connector.Scan) ([]string, error) {
	partitions, err := r.partitions(ctx, scan)
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	var rows []string
	add := func(more []string) error {
		mu.Lock()
		defer mu.Unlock()
		if rows = append(rows, more...); int64(len(rows))/check.OverrunFactor > r.maxRows {
			return fmt.Errorf("a scan gives over %d times Options.MaxRows: unless it is repeating rows, test a smaller table or raise that", check.OverrunFactor)
		}
		return nil
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(partitionsAtOnce)
	meter := new(connector.Meter)
	for _, partition := range partitions {
		group.Go(func() error {
			return r.guard("a read has not reached its end", func() error { return readPartition(ctx, partition, scan.Schema(), meter, add) })
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	slices.Sort(rows)
	return rows, nil
}

// readPartition holds every batch to the end, as the engine may.
func readPartition(ctx context.Context, partition connector.Partition, schema *arrow.Schema, meter *connector.Meter, add func([]string) error) error {
	var batches []arrow.RecordBatch
	var texts [][]string
	defer func() {
		for _, batch := range batches {
			batch.Release()
		}
	}()
	for batch, err := range partition.Read(ctx, connector.ReadRequest{Meter: meter}) {
		if err != nil {
			return readFailure{err}
		}
		if err := checkBatch(batch, schema); err != nil {
			return err
		}
		batches, texts = append(batches, batch), append(texts, textOf(batch))
		if err := add(texts[len(texts)-1]); err != nil {
			return err
		}
	}
	for i, batch := range batches {
		if checkBatch(batch, schema) != nil || !slices.Equal(textOf(batch), texts[i]) {
			return errors.New("a batch changed after it was yielded: the caller owns it, so the connector must neither release it nor write its buffers again")
		}
	}
	return nil
}

func checkBatch(batch arrow.RecordBatch, schema *arrow.Schema) error {
	if batch == nil {
		return errors.New("a read yielded neither a batch nor an error")
	}
	if len(batch.Columns()) != schema.NumFields() {
		return fmt.Errorf("a batch has %d columns, and the scan's schema has %d", len(batch.Columns()), schema.NumFields())
	}
	for i, column := range batch.Columns() {
		field := schema.Field(i)
		if !arrow.TypeEqual(column.DataType(), field.Type) {
			return fmt.Errorf("a batch has %s in the column %q, where the scan's schema has %s", column.DataType(), field.Name, field.Type)
		}
		if err := array.ValidateFull(column); err != nil {
			return fmt.Errorf("a batch's column %q is not valid Arrow: %w", field.Name, err)
		}
	}
	return nil
}

func textOf(batch arrow.RecordBatch) []string {
	rows := make([]string, batch.NumRows())
	for row := range rows {
		var text []byte
		for _, column := range batch.Columns() {
			text = fmt.Appendf(text, "%t%q", column.IsNull(row), column.ValueStr(row))
		}
		rows[row] = string(text)
	}
	return rows
}

package sqldb

import (
	"context"
	"errors"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/scant-sql/scant/connector"
)

// generator is a Database that adds rows of one binary value, and then calls end.
type generator struct {
	rows, width int
	end         func(context.Context) error
}

func (g generator) Run(ctx context.Context, _ Statement, out *Batcher, _ *connector.Meter) error {
	value := make([]byte, g.width)
	for range g.rows {
		err := out.AddRow(func() (int, error) {
			out.Column(0).(*array.BinaryBuilder).Append(value)
			return len(value), nil
		})
		if err != nil {
			return err
		}
	}
	return g.end(ctx)
}

// batchSizes reads at most limit batches.
func (g generator) batchSizes(t *testing.T, limit int) (sizes []int, err error) {
	p := partition{database: g, count: 1, readers: 1, statement: func(int64) (Statement, error) { return Statement{}, nil },
		schema: arrow.NewSchema([]arrow.Field{{Name: "b", Type: arrow.BinaryTypes.Binary}}, nil)}
	for batch, err := range p.Read(t.Context(), connector.ReadRequest{Meter: new(connector.Meter)}) {
		if err != nil {
			return sizes, err
		}
		sizes = append(sizes, int(batch.NumRows()))
		batch.Release()
		if len(sizes) == limit {
			break
		}
	}
	return sizes, nil
}

func TestBatchesAreBoundedInRowsAndBytes(t *testing.T) {
	succeed := func(context.Context) error { return nil }
	for _, g := range []generator{{200_000, 1, succeed}, {100, 300_000, succeed}} {
		sizes, err := g.batchSizes(t, -1)
		if err != nil || sizes[0] > firstBatchRows {
			t.Fatalf("batches of %v rows, error %v", sizes, err)
		}
		total := 0
		for _, size := range sizes {
			total += size
			if size > maxBatchRows || (size-1)*g.width >= maxBatchBytes {
				t.Errorf("a batch has %d rows of %d bytes", size, g.width)
			}
		}
		if total != g.rows {
			t.Errorf("got %d rows, want %d", total, g.rows)
		}
	}
}

func TestRowsArriveWhileTheDatabaseStalls(t *testing.T) {
	stopped := false
	stall := func(ctx context.Context) error {
		<-ctx.Done()
		stopped = true
		return ctx.Err()
	}
	sizes, err := generator{1, 1, stall}.batchSizes(t, 1)
	if err != nil || len(sizes) != 1 || !stopped {
		t.Errorf("batches of %v rows, error %v, stopped %t", sizes, err, stopped)
	}
}

func TestAFailureAfterSomeRowsIsAnError(t *testing.T) {
	failure := errors.New("gone")
	_, err := generator{5000, 1, func(context.Context) error { return failure }}.batchSizes(t, -1)
	if !errors.Is(err, failure) {
		t.Errorf("got error %v", err)
	}
}

package sqldb

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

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

// numbered is a Database whose statement "n" gives the numbers n × each and on.
type numbered struct {
	each  int64
	hurry bool
}

func (n numbered) Run(_ context.Context, statement Statement, out *Batcher, _ *connector.Meter) error {
	index, err := strconv.ParseInt(statement.SQL, 10, 64)
	if n.hurry {
		out.Hurry()
	}
	for row := int64(0); row < n.each && err == nil; row++ {
		err = out.AddRow(func() (int, error) {
			out.Column(0).(*array.Int64Builder).Append(index*n.each + row)
			return 8, nil
		})
	}
	return err
}

// readNumbered returns how many rows came in order. It stalls after the first batch.
func readNumbered(t *testing.T, database numbered, statements ...string) (rows int64, err error) {
	p := partition{
		database: database, count: int64(len(statements)), readers: 3,
		statement: func(index int64) (Statement, error) { return Statement{SQL: statements[index]}, nil },
		schema:    arrow.NewSchema([]arrow.Field{{Name: "n", Type: arrow.PrimitiveTypes.Int64}}, nil),
	}
	for batch, err := range p.Read(t.Context(), connector.ReadRequest{Meter: new(connector.Meter)}) {
		if err != nil {
			return rows, err
		}
		if rows == 0 {
			time.Sleep(time.Second)
		}
		for _, value := range batch.Column(0).(*array.Int64).Values() {
			if value != rows {
				t.Fatalf("row %d is %d", rows, value)
			}
			rows++
		}
	}
	return rows, nil
}

func TestRangesComeInOrderUpToAFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if rows, err := readNumbered(t, numbered{each: 50_000, hurry: true}, "0", "1", "2", "3", "broken", "5"); rows != 200_000 || err == nil {
			t.Errorf("got %d rows, error %v", rows, err)
		}
	})
}

func TestOnlyAHurriedStatementNeedsRoomOnDisk(t *testing.T) {
	t.Setenv("TMPDIR", "/nowhere")
	synctest.Test(t, func(t *testing.T) {
		if rows, err := readNumbered(t, numbered{each: 50_000}, "0"); rows != 50_000 || err != nil {
			t.Errorf("got %d rows, error %v", rows, err)
		}
		if _, err := readNumbered(t, numbered{each: 50_000, hurry: true}, "0"); err == nil || !strings.Contains(err.Error(), "TMPDIR") {
			t.Errorf("got error %v", err)
		}
	})
}

func TestRangesCoverTheWidestSpan(t *testing.T) {
	key := RangeKey{SQL: "k"}
	var got []string
	for index := range int64(3) {
		got = append(got, key.condition(math.MinInt64, math.MaxUint64, index, 3))
	}
	want := []string{"k < -3074457345618258603", "k >= -3074457345618258603 AND k < 3074457345618258602", "k >= 3074457345618258602"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

package scant_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

type yieldBatch = func(arrow.RecordBatch, error) bool

// stalling gives some rows, calls stalled, and then waits to be stopped.
func stalling(rows int, stalled func()) *fakeScan {
	return &fakeScan{schema: numberSchema, partitions: 1, read: func(ctx context.Context, _ int, yield yieldBatch) {
		if yield(numberBatch(0, rows), nil) {
			stalled()
			<-ctx.Done()
			yield(nil, ctx.Err())
		}
	}}
}

func TestCancellingStopsASourceThatIsWaiting(t *testing.T) {
	for _, query := range []string{"FROM f.t", "SELECT n + 1 FROM f.t", "SELECT sum(n) FROM f.t", "FROM f.t a JOIN f.t b USING (n)", "CREATE TABLE x AS FROM f.t"} {
		ctx, cancel := context.WithCancel(t.Context())
		scan := stalling(10, cancel)
		c := open(t, sources{"f": oneTable{scan}})
		if _, _, err := c.try(ctx, query); !errors.Is(err, context.Canceled) || scan.running.Load() != 0 {
			t.Errorf("%s: got %v, with %d reads still running", query, err, scan.running.Load())
		}
		wantRows(t, "the next query", c.rows("FROM f.t LIMIT 1"), []string{"0"})
	}
}

func TestCancellingStopsDuckDB(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	scan := &fakeScan{schema: numberSchema, partitions: 1, read: func(_ context.Context, _ int, yield yieldBatch) {
		yield(numberBatch(0, 10), nil)
		cancel()
	}}
	endless := "SELECT sum(hash(n + range)) FROM f.t, range(1000000000000000)"
	if _, _, err := open(t, sources{"f": oneTable{scan}}).try(ctx, endless); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestRowsStreamAndBreakingOffStopsTheSource(t *testing.T) {
	for _, test := range [][2]string{{"true", "FROM f.t"}, {"true", "SELECT n + 1 FROM f.t"}, {"false", "FROM f.t"}} {
		scan := stalling(100_000, func() {})
		c := open(t, sources{"f": oneTable{scan}})
		c.exec("SET pushdown = " + test[0])
		rows, err := c.Query(t.Context(), test[1])
		if err != nil {
			t.Fatal(err)
		}
		c.wantError("SELECT 1", "still open")
		for _, err := range rows.Batches() {
			if err != nil || scan.running.Load() != 1 {
				t.Errorf("the first batch came with %v, and %d reads running", err, scan.running.Load())
			}
			break
		}
		if scan.running.Load() != 0 {
			t.Error("the source is still being read")
		}
		wantRows(t, "the next query", c.rows("SELECT 1"), []string{"1"})
	}
}

func TestALimitDoesNotWaitForRowsThatItDoesNotNeed(t *testing.T) {
	c := open(t, sources{"f": oneTable{stalling(10, func() {})}})
	for _, query := range []string{"FROM f.t LIMIT 2", "FROM f.t WHERE n % 2 = 0 LIMIT 2", "FROM (FROM f.t LIMIT 2) ORDER BY n"} {
		if on, off := c.rows(query), c.reference(query); len(on) != 2 || len(off) != 2 {
			t.Errorf("%s gave %q and %q", query, on, off)
		}
	}
}

func TestScansWithNoLimitStartTogether(t *testing.T) {
	var started sync.WaitGroup
	started.Add(4)
	scan := &fakeScan{schema: numberSchema, partitions: 1, read: func(_ context.Context, _ int, yield yieldBatch) {
		started.Done()
		started.Wait()
		yield(numberBatch(0, 1), nil)
	}}
	rows := open(t, sources{"f": oneTable{scan}}).rows("FROM f.t UNION ALL FROM f.t UNION ALL FROM f.t UNION ALL FROM f.t")
	wantRows(t, "the union", rows, []string{"0", "0", "0", "0"})
}

func TestARecursiveQueryReadsItsSourceOnce(t *testing.T) {
	scan := numbers(1, 1, new(atomic.Int64))
	rows := open(t, sources{"f": oneTable{scan}}).rows(
		"WITH RECURSIVE r(i) AS (SELECT 0::BIGINT UNION ALL SELECT n + 1 FROM f.t JOIN r ON i = n) SELECT max(i) FROM r")
	if wantRows(t, "the depth", rows, []string{"100"}); scan.opened.Load() != 1 {
		t.Errorf("the source was read %d times", scan.opened.Load())
	}
}

func TestAFailingSourceFailsTheQuery(t *testing.T) {
	text := arrow.NewSchema([]arrow.Field{{Name: "n", Type: arrow.BinaryTypes.String}}, nil)
	for want, fail := range map[string]func(yieldBatch){
		`source "f": the line went dead`:         func(yield yieldBatch) { yield(nil, errors.New("the line went dead")) },
		`source "f": the connector panicked: oh`: func(yieldBatch) { panic("oh") },
		`source "f": the connector returned utf8 for column "n"`: func(yield yieldBatch) {
			yield(array.NewRecordBuilder(memory.DefaultAllocator, text).NewRecordBatch(), nil)
		},
	} {
		c := open(t, sources{"f": oneTable{&fakeScan{schema: numberSchema, partitions: 3, read: func(_ context.Context, partition int, yield yieldBatch) {
			if yield(numberBatch(0, 50_000), nil) && partition == 2 {
				fail(yield)
			}
		}}}})
		for _, pushdown := range []string{"true", "false"} {
			c.exec("SET pushdown = " + pushdown)
			c.wantError("FROM f.t", want)
			c.wantError("SELECT count(*) FROM f.t", want)
		}
	}
}

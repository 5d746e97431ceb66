package paimon_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/javatest"
	"github.com/scant-sql/scant/internal/scantest"
)

func readerTable(t *testing.T, name string) string {
	t.Helper()
	return filepath.Join(javatest.Tables(t, "ReaderTables"), name)
}

const pagedKeys = 60_000

// pagedRows follows ReaderTables.java to the rows of its paged tables that pass a test.
func pagedRows(keep func(id, rank int64) bool) (rows []string) {
	for id := range int64(pagedKeys) {
		version := int64(5)
		for version > 1 && id%(6*version+1) != 0 {
			version--
		}
		if rank := id + version*pagedKeys; id%11 != 0 && keep(id, rank) {
			text := strconv.FormatUint(uint64(id)*0x9e3779b97f4a7c15, 16)
			if id%7 == 0 {
				text = array.NullValueStr
			}
			list := []string{"[]", fmt.Sprintf("[%d]", id), fmt.Sprintf("[%d,%d]", id, id+1)}[id%3]
			rows = append(rows, fmt.Sprintf("%d|%d|%d|%s|%s", id, version, rank, text, list))
		}
	}
	return rows
}

func between(scan connector.Scan, name string, low, high int64) connector.Expr {
	return connector.And{Terms: []connector.Expr{
		compare(scan, name, connector.GreaterOrEqual, low), compare(scan, name, connector.Less, high),
	}}
}

func TestKeyFiltersSkipPages(t *testing.T) {
	for _, table := range []string{"paged", "paged_vectors"} {
		scan := open(t, readerTable(t, table))
		rows, full := measure(t, scan)
		sameRows(t, rows, pagedRows(func(_, _ int64) bool { return true }))

		random := rand.New(rand.NewPCG(1, 0))
		for range 10 {
			low, other := random.Int64N(pagedKeys), random.Int64N(pagedKeys)
			filter := connector.Or{Terms: []connector.Expr{between(scan, "id", low, low+400), among(scan, "id", other, 2, 100)}}
			rows, some := measure(t, where(t, scan, filter))
			sameRows(t, rows, pagedRows(func(id, _ int64) bool {
				return low <= id && id < low+400 || other <= id && id < other+200 && (id-other)%2 == 0
			}))
			if some.Bytes.Load()*5 > full.Bytes.Load() {
				t.Errorf("%s: read %d bytes of %d for the keys near %d and %d", table, some.Bytes.Load(), full.Bytes.Load(), low, other)
			}
		}
	}
}

func TestLongListOfKeysSkipsPages(t *testing.T) {
	scan := open(t, readerTable(t, "paged"))
	_, full := measure(t, scan)
	ends := among(scan, "id", 0, 1, 5000).(connector.In)
	ends.Values = append(ends.Values, among(scan, "id", pagedKeys-5000, 1, 5000).(connector.In).Values...)
	rows, some := measure(t, where(t, scan, ends))
	sameRows(t, rows, pagedRows(func(id, _ int64) bool { return id < 5000 || id >= pagedKeys-5000 }))
	if some.Bytes.Load()*3 > full.Bytes.Load() {
		t.Errorf("read %d bytes of %d for a sixth of the keys", some.Bytes.Load(), full.Bytes.Load())
	}
}

func TestValueFiltersSkipPagesOnlyWhereNothingOverlaps(t *testing.T) {
	// These are ranks of the first version, so no page of a later one can match.
	const low, high = pagedKeys + 40_000, pagedKeys + 41_000
	for table, skips := range map[string]bool{"paged": false, "paged_vectors": true} {
		scan := open(t, readerTable(t, table))
		_, full := measure(t, scan)
		rows, some := measure(t, where(t, scan, between(scan, "rank", low, high)))
		sameRows(t, rows, pagedRows(func(_, rank int64) bool { return low <= rank && rank < high }))
		if skips && some.Bytes.Load()*5 > full.Bytes.Load() || !skips && some.Bytes.Load() != full.Bytes.Load() {
			t.Errorf("%s: read %d bytes of %d", table, some.Bytes.Load(), full.Bytes.Load())
		}
	}
}

func TestFirstRowsCostLittleHoweverTheReadEnds(t *testing.T) {
	scan := open(t, readerTable(t, "paged"))
	_, full := measure(t, scan)
	for name, test := range map[string]struct {
		scan  connector.Scan
		share int64
	}{
		"open gate":   {limit(t, scan, 10), 20},
		"closed gate": {limit(t, where(t, scan, compare(scan, "version", connector.Equal, int64(1))), 10), 20},
		"no limit":    {scan, 3},
	} {
		var meter connector.Meter
		eachBatch(t, test.scan, &meter, func(arrow.RecordBatch) bool { return false })
		if meter.Bytes.Load()*test.share > full.Bytes.Load() {
			t.Errorf("%s: the first batch cost %d bytes of %d", name, meter.Bytes.Load(), full.Bytes.Load())
		}
	}
}

func TestRetainedColumnsOutlastTheirBatches(t *testing.T) {
	for _, table := range []string{"paged", "paged_vectors"} {
		var kept []arrow.RecordBatch
		eachBatch(t, open(t, readerTable(t, table)), new(connector.Meter), func(batch arrow.RecordBatch) bool {
			kept = append(kept, batch.NewSlice(0, batch.NumRows()))
			return true
		})
		// This read takes whatever memory the first has given back.
		scantest.Rows(t, open(t, readerTable(t, table)))
		var rows []string
		for _, batch := range kept {
			for row := range int(batch.NumRows()) {
				text := batch.Column(0).ValueStr(row)
				for _, column := range batch.Columns()[1:] {
					text += "|" + column.ValueStr(row)
				}
				rows = append(rows, text)
			}
		}
		sameRows(t, rows, pagedRows(func(_, _ int64) bool { return true }))
	}
}

func liveBytes() int64 {
	var stats runtime.MemStats
	// The second collection empties the pools.
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestMemoryOfManyOverlappingFilesIsAboutAPageOfEach(t *testing.T) {
	const files, rows = 200, 2_000_000
	scan, before := open(t, readerTable(t, "many_files")), liveBytes()
	var next, batches, most int64
	eachBatch(t, scan, new(connector.Meter), func(batch arrow.RecordBatch) bool {
		writers := batch.Column(1).(*array.Int32).Int32Values()
		for row, id := range batch.Column(0).(*array.Int64).Int64Values() {
			if id != next || int64(writers[row]) != 2*(id%(files/2))+1 {
				t.Fatalf("row %d has the key %d from file %d", next, id, writers[row])
			}
			next++
		}
		if batches++; slices.Contains([]int64{10, 100, 200}, batches) {
			most = max(most, liveBytes()-before)
		}
		return true
	})
	// A page of each column comes to 0.8 MB a file.
	if t.Logf("held %d MB", most>>20); next != rows || most <= 0 || most > files*1_250_000 {
		t.Errorf("read %d rows, and held %d bytes", next, most)
	}
}

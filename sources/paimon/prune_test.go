package paimon_test

import (
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"pgregory.net/rapid"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/javatest"
	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/sources/paimon/internal/filter"
)

// wholeTable is a table read with no offers, from which constants are drawn and answers worked out.
type wholeTable struct {
	scan    connector.Scan
	columns filter.Columns
	rows    []string
}

func readWhole(t testing.TB, scan connector.Scan) wholeTable {
	t.Helper()
	parts := make([][]arrow.Array, scan.Schema().NumFields())
	eachBatch(t, scan, new(connector.Meter), func(batch arrow.RecordBatch) bool {
		for i, column := range batch.Columns() {
			column.Retain()
			parts[i] = append(parts[i], column)
		}
		return true
	})
	whole := wholeTable{scan: scan, columns: make(filter.Columns), rows: scantest.Rows(t, scan)}
	for i := range parts {
		var err error
		whole.columns[i], err = array.Concatenate(parts[i], memory.DefaultAllocator)
		check(t, err)
	}
	return whole
}

func (w wholeTable) column(position int) connector.Column {
	return scantest.Column(w.scan, w.scan.Schema().Field(position).Name)
}

func (w wholeTable) literal(position, row int) connector.Literal {
	literal := connector.Literal{Type: w.columns[position].DataType()}
	if w.columns[position].IsNull(row) {
		return literal
	}
	switch value := reflect.ValueOf(w.columns[position]).MethodByName("Value").Call([]reflect.Value{reflect.ValueOf(row)})[0]; {
	case arrow.IsSignedInteger(literal.Type.ID()):
		literal.Value = value.Int()
	case value.CanFloat():
		literal.Value = value.Float()
	default:
		literal.Value = value.Interface()
	}
	return literal
}

func (w wholeTable) matching(t testing.TB, filters ...connector.Expr) []string {
	t.Helper()
	compiled, err := filter.Compile(connector.And{Terms: filters})
	check(t, err)
	matches, err := filter.Match([]*filter.Filter{compiled}, w.columns, len(w.rows))
	check(t, err)
	var rows []string
	for i, row := range w.rows {
		if matches(i) {
			rows = append(rows, row)
		}
	}
	return rows
}

func (w wholeTable) drawFilter(r *rapid.T, depth int) connector.Expr {
	position := rapid.IntRange(0, len(w.columns)-1).Draw(r, "column")
	literal := func() connector.Literal { return w.literal(position, rapid.IntRange(0, len(w.rows)-1).Draw(r, "row")) }
	switch rapid.IntRange(0, 3+3*min(depth, 1)).Draw(r, "shape") {
	case 0:
		return connector.IsNull{Input: w.column(position)}
	case 1:
		return connector.In{Input: w.column(position), Values: []connector.Literal{literal(), literal(), literal()}}
	case 4:
		return connector.Not{Input: w.drawFilter(r, depth-1)}
	case 5:
		return connector.Or{Terms: []connector.Expr{w.drawFilter(r, depth-1), w.drawFilter(r, depth-1)}}
	case 6:
		return connector.And{Terms: []connector.Expr{w.drawFilter(r, depth-1), w.drawFilter(r, depth-1)}}
	}
	op := rapid.SampledFrom([]connector.CompareOp{"=", "<>", "<", "<=", ">", ">=", connector.Distinct, connector.NotDistinct})
	return connector.Compare{Op: op.Draw(r, "op"), Left: w.column(position), Right: literal()}
}

func TestPruningKeepsEveryMatchingRow(t *testing.T) {
	for _, name := range []string{"statistics", "updated", "updated$audit_log", "summed", "partial", "vectors_32", "vectors_merged", "history"} {
		t.Run(name, func(t *testing.T) {
			whole := readWhole(t, metadataTable(t, name))
			rapid.Check(t, func(r *rapid.T) {
				filters := []connector.Expr{whole.drawFilter(r, 2), whole.drawFilter(r, 0)}[:rapid.IntRange(1, 2).Draw(r, "filters")]
				got, want := scantest.Rows(t, where(t, whole.scan, filters...)), whole.matching(t, filters...)
				if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
					r.Fatalf("%s gave %d rows, want %d", filters, len(got), len(want))
				}
			})
		})
	}
}

func TestStatisticsSkipFiles(t *testing.T) {
	tests := []struct {
		table, column string
		op            connector.CompareOp
		value         any
		// skipsAll says that no file is opened, and otherwise every one must be.
		skipsAll bool
	}{
		{"statistics", "widened", ">", int64(1<<63 - 1), true},
		{"statistics", "text", ">", "😁", true},
		{"statistics", "dropped", "<", int64(-1 << 31), true},
		{"statistics", "unmeasured", "<", int64(-1 << 31), false},
		{"vectors_32", "n", ">", int64(5000), true},
		{"updated", "n", ">", int64(5000), true},
		{"updated", "id", ">", int64(1500), true},
		{"summed", "id", ">", int64(1500), true},
		// No record is so large, but a sum may be.
		{"summed", "n", ">", int64(50_000), false},
	}
	for _, test := range tests {
		scan := metadataTable(t, test.table)
		_, all := measure(t, scan)
		_, meter := measure(t, where(t, scan, compare(scan, test.column, test.op, test.value)))
		if opened := meter.Requests.Load(); test.skipsAll && opened != 0 || !test.skipsAll && opened != all.Requests.Load() {
			t.Errorf("%v opened %d of %d files", test, opened, all.Requests.Load())
		}
	}
}

func TestKeyIsLookedForInItsBucketAlone(t *testing.T) {
	for name, isHashed := range map[string]bool{
		"buckets_all_types": true, "buckets_int": true, "buckets_mod": true, "buckets_hive": false, "buckets_double": false,
	} {
		whole := readWhole(t, metadataTable(t, name))
		for row := range whole.rows {
			var filters []connector.Expr
			for position := range len(whole.columns) {
				filters = append(filters, connector.Compare{Op: "=", Left: whole.column(position), Right: whole.literal(position, row)})
			}
			rows, meter := measure(t, where(t, whole.scan, filters...))
			sameRows(t, rows, whole.matching(t, filters...))
			if opened := meter.Requests.Load(); (opened == 1) != isHashed {
				t.Fatalf("%s: %s opened %d files", name, filters, opened)
			}
		}
	}
}

func TestKeysAreFoundAfterTheBucketsOrTheirTypeChange(t *testing.T) {
	for old, changed := range map[string]string{`"bucket" : "7"`: `"bucket" : "4"`, `"INT"`: `"BIGINT"`} {
		dir := scratchCopy(t, metadataTables(t, "default.db", "buckets_int"))
		first := string(readFile(t, filepath.Join(dir, "schema", "schema-0")))
		if !strings.Contains(first, old) {
			t.Fatalf("the schema has no %s", old)
		}
		second := strings.Replace(strings.Replace(first, old, changed, 1), `"id" : 0`, `"id" : 1`, 1)
		check(t, os.WriteFile(filepath.Join(dir, "schema", "schema-1"), []byte(second), 0o644))
		whole := readWhole(t, open(t, dir))
		for row := range whole.rows {
			isKey := connector.Compare{Op: "=", Left: whole.column(0), Right: whole.literal(0, row)}
			sameRows(t, scantest.Rows(t, where(t, whole.scan, isKey)), whole.rows[row:row+1])
		}
	}
}

func TestLongListOfKeysPrunesBuckets(t *testing.T) {
	whole := readWhole(t, metadataTable(t, "buckets_mod"))
	list := connector.In{Input: whole.column(0), Values: []connector.Literal{whole.literal(0, 0)}}
	for i := range int64(10_000) {
		list.Values = append(list.Values, connector.Literal{Type: arrow.PrimitiveTypes.Int64, Value: list.Values[0].Value.(int64)%7 + 7*i})
	}
	rows, meter := measure(t, where(t, whole.scan, list))
	if sameRows(t, rows, whole.rows[:1]); meter.Requests.Load() != 1 {
		t.Errorf("opened %d files, want 1", meter.Requests.Load())
	}
}

func TestEstimatesFollowFilters(t *testing.T) {
	scan := metadataTable(t, "updated")
	for _, filters := range [][]connector.Expr{
		{compare(scan, "day", "=", arrow.Date32(19_001))},
		{compare(scan, "id", "<", int64(500))},
		{compare(scan, "id", "=", int64(-1000))},
		{compare(scan, "id", "=", int64(7))},
	} {
		filtered := where(t, scan, filters...)
		guess, actual := filtered.Describe().EstimatedRows, max(1, int64(len(scantest.Rows(t, filtered))))
		if guess > 3*actual || actual > 3*guess {
			t.Errorf("%s: guessed %d rows of %d", filters, guess, actual)
		}
	}
}

func manyEntries(t testing.TB) string { return javatest.Tables(t, "ManyEntries", "100000") }

func TestLimitAndPartitionFilterLeaveManifestsUnread(t *testing.T) {
	dir := scratchCopy(t, manyEntries(t))
	// The first commit's manifest is the only one of a single entry, and so the smallest.
	manifests, err := filepath.Glob(filepath.Join(dir, "manifest", "manifest-[0-9a-f]*"))
	check(t, err)
	slices.SortFunc(manifests, func(a, b string) int { return len(readFile(t, a)) - len(readFile(t, b)) })
	for _, path := range manifests[1:] {
		check(t, os.Remove(path))
	}
	scan := open(t, dir)
	all := scantest.Rows(t, where(t, scan, compare(scan, "c0", "=", int64(0))))
	if len(all) != 20 {
		t.Fatalf("got %d rows, want 20", len(all))
	}
	sameRows(t, scantest.Rows(t, limit(t, scan, 10)), all[:10])
	_, err = scantest.Read(t.Context(), limit(t, scan, 21), new(connector.Meter))
	wantError(t, err, "manifest", "is missing")
}

func TestManyManifestEntriesArePlannedInLittleMemory(t *testing.T) {
	scan := open(t, manyEntries(t))
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := heap()
	partitions, err := scan.Partitions(t.Context())
	check(t, err)
	if used := heap() - before; len(partitions) != 1001 || used > 64<<20 {
		t.Errorf("%d partitions hold %d MiB", len(partitions), used>>20)
	}
	runtime.KeepAlive(partitions)
}

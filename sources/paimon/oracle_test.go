package paimon_test

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/javatest"
	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/sources/paimon"
)

// quickHistories is two rounds of the scenarios in Scenario.java: one in Parquet and one mostly in Avro.
const quickHistories = "0:30"

// TestHistoriesReadAsInJavaPaimon compares random reads of tables with random histories with what
// Java Paimon reads. SCANT_PAIMON_HISTORIES=FIRST_SEED:COUNT chooses others; a table's name ends in its seed.
func TestHistoriesReadAsInJavaPaimon(t *testing.T) {
	seeds, isChosen := os.LookupEnv("SCANT_PAIMON_HISTORIES")
	if !isChosen {
		seeds = quickHistories
	}
	warehouse := javatest.Tables(t, "Histories", strings.Split(seeds, ":")...)
	tables, err := os.ReadDir(filepath.Join(warehouse, "expected"))
	check(t, err)
	counts := &readCounts{byKind: map[string]int{}}
	t.Cleanup(func() { t.Logf("%d histories; reads compared: %v", len(tables), counts.byKind) })
	for _, table := range tables {
		t.Run(table.Name(), func(t *testing.T) {
			t.Parallel()
			reads, err := filepath.Glob(filepath.Join(warehouse, "expected", table.Name(), "*"))
			check(t, err)
			for _, read := range reads {
				name := strings.TrimSuffix(filepath.Base(read), filepath.Ext(read))
				t.Run(name, func(t *testing.T) {
					compareWithJava(t, openHistory(t, warehouse, table.Name(), name), read, counts)
					if filepath.Ext(read) != ".error" {
						scan := openHistory(t, warehouse, table.Name(), name)
						sameRows(t, readInParts(t, scan, warehouse), scantest.Rows(t, scan))
					}
				})
			}
		})
	}
}

type readCounts struct {
	mu     sync.Mutex
	byKind map[string]int
}

func (c *readCounts) add(kind string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.byKind[kind]++
}

// openHistory returns the scan that stands for one of the reads of Histories.java.
func openHistory(t *testing.T, warehouse, table, read string) connector.Scan {
	session := scantest.Begin(t, paimon.New(warehouse))
	req := connector.TableRequest{Table: connector.TableName{Name: table}}
	kind, detail, _ := strings.Cut(read, "-")
	if kind == "audit_log" {
		req.Table.Name += "$audit_log"
	}
	scan, err := session.Table(t.Context(), req)
	if kind == "snapshot" {
		scan, err = session.(connector.Historian).TableAsOf(t.Context(), req, connector.AsOf{Version: detail})
	}
	check(t, err)
	if kind == "column" {
		return project(t, scan, "k0", detail)
	}
	return scan
}

func compareWithJava(t *testing.T, scan connector.Scan, read string, counts *readCounts) {
	if filepath.Ext(read) == ".error" {
		cause, err := os.ReadFile(read)
		check(t, err)
		if _, err := scantest.Read(t.Context(), scan, new(connector.Meter)); err == nil || !strings.Contains(err.Error(), "Paimon") {
			t.Fatalf("got the error %v, but Java fails with %.900s", err, cause)
		}
		counts.add("failure")
		return
	}
	seed := fnv.New64a()
	seed.Write([]byte(t.Name()))
	o := &oracle{T: t, scan: scan, rows: javaRows(t, read, scan.Schema()), random: rand.New(rand.NewPCG(seed.Sum64(), 0)), counts: counts}
	o.compare(query{})
	if strings.HasPrefix(filepath.Base(read), "column-") {
		return
	}
	if scan.Schema().HasField("status") {
		open := compare(scan, "status", connector.Equal, "open")
		byKey := []connector.SortKey{{Expr: scantest.Column(scan, "k0")}}
		for _, rows := range []int{1, 10, 100} {
			o.compare(query{limit: rows})
			o.compare(query{limit: rows, filters: []connector.Expr{open}})
			if !o.compare(query{limit: rows, filters: []connector.Expr{open}, order: byKey}) {
				t.Error("a top-N by the key was refused")
			}
		}
	}
	if !o.compare(query{counts: true}) && strings.Contains(t.Name(), "/append_") && !strings.Contains(t.Name(), "audit_log") {
		t.Error("count(*) of an append table was refused")
	}
	queries := 6
	if filepath.Base(read) == "latest.jsonl" {
		queries = 24
	}
	for range queries {
		o.compare(o.randomQuery())
	}
}

// An oracle judges queries of one scan by the rows that Java read.
type oracle struct {
	*testing.T
	scan   connector.Scan
	rows   []javaRow
	random *rand.Rand
	counts *readCounts
}

type query struct {
	// columns is nil for all of them.
	columns []int
	filters []connector.Expr
	order   []connector.SortKey
	limit   int
	counts  bool
}

func (o *oracle) randomQuery() (q query) {
	for range o.random.IntN(3) {
		q.filters = append(q.filters, o.randomFilter(2))
	}
	if q.counts = o.random.IntN(10) == 0; q.counts {
		return q
	}
	if o.random.IntN(2) == 0 {
		q.limit = 1 + o.random.IntN(1<<o.random.IntN(12))
	}
	if q.limit > 0 && o.random.IntN(2) == 0 {
		names := [][]string{{"k0"}, {"k0"}, {"k0", "k1"}, {"k1", "k0"}, {"p", "k0"}, {"k1"}}[o.random.IntN(6)]
		for _, name := range names {
			if o.scan.Schema().HasField(name) {
				q.order = append(q.order, connector.SortKey{Expr: scantest.Column(o.scan, name), Descending: o.random.IntN(8) == 0})
			}
		}
	}
	if o.random.IntN(4) > 0 {
		q.columns = []int{}
		for i := range o.scan.Schema().NumFields() {
			isSorted := slices.ContainsFunc(q.order, func(key connector.SortKey) bool { return key.Expr.(connector.Column).Index == i })
			if isSorted || o.random.IntN(3) == 0 {
				q.columns = append(q.columns, i)
			}
		}
	}
	return q
}

// compare reports whether the scan took the query.
func (o *oracle) compare(q query) bool {
	o.Helper()
	defer func() {
		if o.Failed() {
			o.Logf("the query: %+v", q)
		}
	}()
	scan, kind := o.scan, "rows"
	want := slices.DeleteFunc(slices.Clone(o.rows), func(row javaRow) bool {
		return evaluate(connector.And{Terms: q.filters}, row) != sqlTrue
	})
	if len(q.filters) > 0 {
		scan, kind = where(o, scan, q.filters...), "filtered rows"
	}
	switch {
	case q.counts:
		return o.compareCount(scan, len(want))
	case len(q.order) > 0:
		answer, err := scan.(connector.TopNPusher).PushTopN(o.Context(), connector.TopNRequest{Order: q.order, Rows: int64(q.limit)})
		if check(o, err); answer.Scan == nil {
			return false
		}
		scan, kind = answer.Scan, "top-N"
	case q.limit > 0:
		scan, kind = limit(o, scan, int64(q.limit)), "limit of "+kind
	}
	if q.columns != nil {
		answer, err := scan.(connector.ColumnPusher).PushColumns(o.Context(), connector.ColumnRequest{Columns: q.columns})
		check(o, err)
		scan = answer.Scan
	}
	o.compareRows(q, readComparable(o, scan), want)
	o.counts.add(kind)
	return true
}

// compareRows accepts any rows of Java's that are enough for the limit, and hold the first of the order.
func (o *oracle) compareRows(q query, got [][]string, want []javaRow) {
	o.Helper()
	spell := func(values []string) string { return strings.Join(values, "|") }
	unread := map[string][]javaRow{}
	for _, row := range want {
		text := spell(row.pick(q.columns))
		unread[text] = append(unread[text], row)
	}
	var found []javaRow
	for _, values := range got {
		text := spell(values)
		if len(unread[text]) == 0 {
			o.Fatalf("of %d rows for Java's %d, one is not among Java's: %s", len(got), len(want), o.nearest(q.columns, values, want))
		}
		found, unread[text] = append(found, unread[text][0]), unread[text][1:]
	}
	needed := len(want)
	if q.limit > 0 {
		needed = min(needed, q.limit)
	}
	if len(found) < needed {
		o.Fatalf("got %d rows, want %d", len(found), needed)
	}
	if len(q.order) == 0 {
		return
	}
	order := func(a, b javaRow) int { return compareByKeys(q.order, a, b) }
	slices.SortFunc(found, order)
	slices.SortFunc(want, order)
	for i := range needed {
		if order(found[i], want[i]) != 0 {
			o.Fatalf("row %d of the order is %v, want %v", i, found[i].texts, want[i].texts)
		}
	}
}

// nearest says how a row differs from the one of Java's that is most like it.
func (o *oracle) nearest(columns []int, values []string, want []javaRow) string {
	best := []string{fmt.Sprintf("%.600s", values)}
	for i, row := range want {
		var differences []string
		for at, text := range row.pick(columns) {
			if position := at; text != values[at] {
				if columns != nil {
					position = columns[at]
				}
				differences = append(differences, fmt.Sprintf("\n%s: got %.200s, want %.200s", o.scan.Schema().Field(position).Name, values[at], text))
			}
		}
		if i == 0 || len(differences) < len(best) {
			best = differences
		}
	}
	return strings.Join(best, "")
}

func (o *oracle) compareCount(scan connector.Scan, want int) bool {
	o.Helper()
	count := connector.Aggregate{Func: connector.Count, Type: arrow.PrimitiveTypes.Int64}
	answer, err := scan.(connector.AggregatePusher).PushAggregate(o.Context(), connector.AggregateRequest{Aggregates: []connector.Aggregate{count}})
	if check(o, err); answer.Scan == nil {
		return false
	}
	got := 0
	for _, row := range scantest.Rows(o, answer.Scan) {
		part, err := strconv.Atoi(row)
		check(o, err)
		got += part
	}
	if got != want {
		o.Fatalf("count(*) is %d, want %d", got, want)
	}
	o.counts.add("count(*)")
	return true
}

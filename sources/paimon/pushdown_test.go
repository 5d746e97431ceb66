package paimon_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"pgregory.net/rapid"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/scantest"
)

func TestFilterNeverRevivesAnOldVersion(t *testing.T) {
	// All 1,200 orders were once open. Only those that no later commit touched still are.
	var want []string
	for id := 6; id < 1200; id += 7 {
		want = append(want, strconv.Itoa(id))
	}
	scan := open(t, ours("many_level0"))
	scan = where(t, scan, compare(scan, "status", connector.Equal, "open"))
	sameRows(t, scantest.Rows(t, project(t, scan, "id")), want)
	sameRows(t, scantest.Rows(t, project(t, limit(t, scan, 5), "id"))[:5], want[:5])
	if got := len(scantest.Rows(t, project(t, scan))); got != len(want) {
		t.Errorf("with no columns there are %d rows, want %d", got, len(want))
	}
}

func TestPartitionFilterOpensOnlyItsFiles(t *testing.T) {
	scan := open(t, ours("partitions_legacy"))
	tests := []struct {
		filter connector.Expr
		want   []string
	}{
		{compare(scan, "d", connector.Equal, arrow.Date32(19724)), []string{"1", "4"}},
		{compare(scan, "ts", connector.Less, arrow.Timestamp(0)), []string{"2"}},
		// These three share one folder name.
		{compare(scan, "s/", connector.Equal, ""), []string{"2"}},
		{compare(scan, "s/", connector.Equal, " "), []string{"3"}},
		{connector.IsNull{Input: scantest.Column(scan, "s/")}, []string{"5"}},
		{compare(scan, "s/", connector.Equal, "absent"), nil},
	}
	for _, test := range tests {
		rows, meter := measure(t, project(t, where(t, scan, test.filter), "n"))
		sameRows(t, rows, test.want)
		if got := meter.Requests.Load(); got != int64(len(test.want)) {
			t.Errorf("%s opened %d files, want %d", test.filter, got, len(test.want))
		}
	}
}

func TestKeyFilterSkipsFiles(t *testing.T) {
	scan := open(t, ours("compacted"))
	rows, meter := measure(t, where(t, scan, compare(scan, "id", connector.Greater, int64(4980))))
	if len(rows) == 0 || meter.Requests.Load() != 1 {
		t.Errorf("got %d rows from %d files, want some from one", len(rows), meter.Requests.Load())
	}
}

func TestSkippingFilesKeepsEveryMatchingRow(t *testing.T) {
	scan := open(t, ours("compacted"))
	all := scantest.Rows(t, scan)
	rapid.Check(t, func(r *rapid.T) {
		low, span := rapid.Int64Range(-20, 5000).Draw(r, "low"), rapid.Int64Range(0, 1500).Draw(r, "span")
		other := rapid.Int64Range(-20, 5000).Draw(r, "other")
		filter := connector.Or{Terms: []connector.Expr{
			connector.And{Terms: []connector.Expr{
				compare(scan, "id", connector.GreaterOrEqual, low), compare(scan, "id", connector.Less, low+span),
				compare(scan, "value", connector.Equal, true),
			}},
			compare(scan, "id", connector.Equal, other),
		}}
		want := slices.DeleteFunc(slices.Clone(all), func(row string) bool {
			key, value, _ := strings.Cut(row, "|")
			id, _ := strconv.ParseInt(key, 10, 64)
			return id != other && (id < low || id >= low+span || value != "true")
		})
		if got := scantest.Rows(t, where(t, scan, filter)); !slices.Equal(got, want) {
			r.Fatalf("%s gave %d rows, want %d", filter, len(got), len(want))
		}
	})
}

func TestUnreadColumnsAreNotRead(t *testing.T) {
	scan := open(t, ours("many_level0"))
	_, all := measure(t, scan)
	_, some := measure(t, project(t, scan, "id", "status"))
	if some.Bytes.Load()*3 > all.Bytes.Load()*2 {
		t.Errorf("read %d bytes of two columns and %d of all", some.Bytes.Load(), all.Bytes.Load())
	}
}

func TestOffersLeaveTheScanUnchanged(t *testing.T) {
	scan := open(t, ours("many_level0"))
	before, description := scantest.Rows(t, scan), fmt.Sprint(scan.Describe())
	project(t, limit(t, where(t, scan, compare(scan, "id", connector.Less, int64(5))), 1), "note")
	sameRows(t, scantest.Rows(t, scan), before)
	if after := fmt.Sprint(scan.Describe()); after != description {
		t.Errorf("the description went from %s to %s", description, after)
	}
}

func TestUnsupportedFilterIsLeftToTheEngine(t *testing.T) {
	scan := open(t, ours("many_level0"))
	lower := connector.Call{Name: "lower", Args: []connector.Expr{scantest.Column(scan, "status")}}
	answer, err := scan.(connector.FilterPusher).PushFilters(t.Context(), connector.FilterRequest{
		Filters: []connector.Expr{connector.IsNull{Input: lower}, compare(scan, "id", connector.Equal, int64(1))},
	})
	check(t, err)
	want := []connector.Verdict{{Reason: "the Paimon reader has no function lower"}, {Support: connector.Exact}}
	if !slices.Equal(answer.Verdicts, want) {
		t.Errorf("got %v, want %v", answer.Verdicts, want)
	}
	sameRows(t, scantest.Rows(t, project(t, answer.Scan, "id", "status")), []string{"1|closed"})
}

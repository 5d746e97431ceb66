package paimon_test

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/scantest"
)

// offerTopN takes keys such as "id" and "day DESC".
func offerTopN(t testing.TB, scan connector.Scan, rows int64, keys ...string) connector.Answer {
	t.Helper()
	req := connector.TopNRequest{Rows: rows}
	for _, key := range keys {
		name, descending := strings.CutSuffix(key, " DESC")
		req.Order = append(req.Order, connector.SortKey{Expr: scantest.Column(scan, name), Descending: descending})
	}
	answer, err := scan.(connector.TopNPusher).PushTopN(t.Context(), req)
	check(t, err)
	return answer
}

func TestTopNReadsTheHeadOfEachBucket(t *testing.T) {
	// Rows start with id and day. There are three days of two or three buckets.
	id := func(row string) int { n, _ := strconv.Atoi(strings.Split(row, "|")[0]); return n }
	day := func(row string) string { return strings.Split(row, "|")[1] }
	orders := []struct {
		keys    []string
		compare func(a, b string) int
		// days is how many partitions must be read, or zero if whole sections are.
		days int
	}{
		{[]string{"id", "day"}, func(a, b string) int { return cmp.Or(id(a)-id(b), cmp.Compare(day(a), day(b))) }, 3},
		{[]string{"day", "id", "note DESC"}, func(a, b string) int { return cmp.Or(cmp.Compare(day(a), day(b)), id(a)-id(b)) }, 1},
		{[]string{"id DESC", "day"}, func(a, b string) int { return cmp.Or(id(b)-id(a), cmp.Compare(day(a), day(b))) }, 0},
		{[]string{"day DESC", "id"}, func(a, b string) int { return cmp.Or(cmp.Compare(day(b), day(a)), id(a)-id(b)) }, 1},
	}
	for _, name := range []string{"updated", "summed", "first_row", "vectors_32", "vectors_dynamic"} {
		whole := metadataTable(t, name)
		for _, scan := range []connector.Scan{whole, where(t, whole, compare(whole, "n", ">", int64(80)))} {
			all := scantest.Rows(t, scan)
			for _, order := range orders {
				slices.SortFunc(all, order.compare)
				for _, n := range []int{7, 900} {
					rows := scantest.Rows(t, offerTopN(t, scan, int64(n), order.keys...).Scan)
					if n < 10 && order.days > 0 && len(rows) > 3*order.days*n {
						t.Errorf("%s by %s: got %d rows for the first %d", name, order.keys, len(rows), n)
					}
					slices.SortFunc(rows, order.compare)
					sameRows(t, rows[:min(n, len(rows))], all[:min(n, len(all))])
				}
			}
		}
	}
}

func TestTopNLeavesLaterFilesUnopened(t *testing.T) {
	scan := open(t, ours("compacted"))
	all, full := measure(t, scan)
	rows, heads := measure(t, offerTopN(t, scan, 5, "id").Scan)
	if sameRows(t, rows, all[:5]); heads.Requests.Load() >= full.Requests.Load() {
		t.Errorf("opened %d files for the top-N and %d for all", heads.Requests.Load(), full.Requests.Load())
	}
	// Backwards, the sections come last first, and the rows of each in rising order.
	for _, n := range []int{5, 1000} {
		rows, tails := measure(t, offerTopN(t, scan, int64(n), "id DESC").Scan)
		if sameRows(t, rows, all[len(all)-len(rows):]); len(rows) < n || n == 5 && tails.Requests.Load() != 1 {
			t.Errorf("got %d of the last %d rows from %d files", len(rows), n, tails.Requests.Load())
		}
	}
}

func TestTopNIsRefusedWhereFilesAreInAnotherOrder(t *testing.T) {
	composite := open(t, ours("composite_keys"))
	if answer := offerTopN(t, composite, 1, "name", "tenant DESC"); !strings.Contains(answer.Reason, "in one direction") {
		t.Errorf("got %+v", answer)
	}
	for _, test := range []struct{ table, key, reason string }{
		{"updated", "n", "whose next column is id"},
		{"statistics", "widened", "no primary key"},
	} {
		if answer := offerTopN(t, metadataTable(t, test.table), 1, test.key); answer.Scan != nil || !strings.Contains(answer.Reason, test.reason) {
			t.Errorf("%v: got %+v", test, answer)
		}
	}
}

package paimon_test

import (
	"maps"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/scantest"
)

func offerCount(t testing.TB, scan connector.Scan, groupBy ...string) connector.Answer {
	t.Helper()
	req := connector.AggregateRequest{Aggregates: []connector.Aggregate{{Func: connector.Count, Type: arrow.PrimitiveTypes.Int64}}}
	for _, name := range groupBy {
		req.GroupBy = append(req.GroupBy, scantest.Column(scan, name))
	}
	answer, err := scan.(connector.AggregatePusher).PushAggregate(t.Context(), req)
	check(t, err)
	return answer
}

func TestCountComesFromManifestsWhereThatIsExact(t *testing.T) {
	tests := []struct {
		scan    connector.Scan
		groupBy []string
		exact   bool
	}{
		{metadataTable(t, "statistics"), nil, true},
		{metadataTable(t, "statistics"), []string{"part"}, true},
		{metadataTable(t, "vectors_append"), nil, true},
		{metadataTable(t, "vectors_64"), []string{"day"}, true},
		{metadataTable(t, "first_row"), nil, true},
		{open(t, ours("partitions_legacy")), []string{"s/"}, true},
		{open(t, ours("compacted")), nil, false},
		{open(t, scantest.Shared(t, "paimon-tables", "pk_table_scan_and_read_mor")), []string{"f1"}, false},
	}
	for _, test := range tests {
		name := test.scan.Describe().Table.Name
		want := make(map[string]int)
		for _, group := range scantest.Rows(t, project(t, test.scan, test.groupBy...)) {
			want[group]++
		}
		answer := offerCount(t, test.scan, test.groupBy...)
		if answer.Scan == nil || answer.Exact != test.exact {
			t.Errorf("%s: got %+v", name, answer)
			continue
		}
		rows, meter := measure(t, answer.Scan)
		got := make(map[string]int)
		for _, row := range rows {
			values := strings.Split(row, "|")
			count, _ := strconv.Atoi(values[len(values)-1])
			got[strings.Join(values[:len(values)-1], "|")] += count
		}
		if !maps.Equal(got, want) || test.exact && len(rows) != len(want) {
			t.Errorf("%s: got %q, want %v", name, rows, want)
		}
		_, all := measure(t, test.scan)
		if opened := meter.Requests.Load(); (opened == 0) != test.exact || opened >= all.Requests.Load() {
			t.Errorf("%s: opened %d of %d files", name, opened, all.Requests.Load())
		}
	}
}

func TestCountUnderAPartitionFilter(t *testing.T) {
	scan := metadataTable(t, "statistics")
	none := where(t, scan, compare(scan, "part", "=", "absent"))
	sameRows(t, scantest.Rows(t, offerCount(t, none).Scan), []string{"0"})
	sameRows(t, scantest.Rows(t, offerCount(t, none, "part").Scan), nil)
	some := where(t, scan, compare(scan, "part", ">", "a"))
	sameRows(t, scantest.Rows(t, offerCount(t, some).Scan), []string{strconv.Itoa(len(scantest.Rows(t, some)))})
}

func TestCountIsRefusedWithAReason(t *testing.T) {
	scan := metadataTable(t, "statistics")
	for reason, answer := range map[string]connector.Answer{
		"every file overlaps":            offerCount(t, open(t, ours("many_level0"))),
		"flag is not a partition column": offerCount(t, scan, "flag"),
		"the rows must be read":          offerCount(t, where(t, scan, compare(scan, "flag", "=", true))),
	} {
		if answer.Scan != nil || !strings.Contains(answer.Reason, reason) {
			t.Errorf("got %+v, want a refusal with %q", answer, reason)
		}
	}
}

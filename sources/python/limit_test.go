package python_test

import (
	"testing"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/scantest"
)

// noting reads the ids 0 to 9, takes equalities and the limit, and notes every call.
const noting = `
class Noting(DataSourceReader):
    ids, limit = range(10), None
    def pushFilters(self, filters):
        note("pushFilters", len(filters), self.ids)
        for f in filters:
            if isinstance(f, EqualTo):
                self.ids = [f.value]
            else:
                yield f
    def pushLimit(self, limit):
        note("pushLimit", limit)
        self.limit = limit
        return True
    def partitions(self):
        note("partitions", self.limit)
        return [InputPartition(0)]
    def read(self, partition):
        note("read", self.limit)
        return ((i,) for i in self.ids[:self.limit])
Reader = Noting
`

func idEquals(scan connector.Scan, id int64) connector.Expr {
	return compare(scantest.Column(scan, "id"), connector.Equal, integer(id))
}

func TestFiltersAreReplayedBeforeTheLimit(t *testing.T) {
	withAndWithoutPySpark(t, func(t *testing.T, environment string) {
		f := attach(t, noting, environment)
		scan := f.scan()
		scan = must(pushFilters(t, scan, idEquals(scan, 7)))(t).Scan
		scan = must(pushLimit(t, scan, 3))(t).Scan
		scan.Describe()
		planning := []string{"pushFilters 1 range(0, 10)", "pushFilters 1 range(0, 10)", "pushLimit 3"}
		expect(t, f.notes(), planning...)

		expect(t, scantest.Rows(t, scan), "7")
		expect(t, f.notes(), append(planning, "partitions 3", "read 3")...)
	})
}

func TestEachScanHasItsOwnReader(t *testing.T) {
	whole := attach(t, noting).scan()
	one := must(pushFilters(t, whole, idEquals(whole, 1)))(t).Scan
	two := must(pushFilters(t, whole, idEquals(whole, 2)))(t).Scan
	limited := must(pushLimit(t, whole, 2))(t).Scan

	expect(t, scantest.Rows(t, one), "1")
	expect(t, scantest.Rows(t, two), "2")
	expect(t, scantest.Rows(t, limited), "0", "1")
	expect(t, scantest.Rows(t, whole), "0", "1", "2", "3", "4", "5", "6", "7", "8", "9")
	expect(t, scantest.Rows(t, one), "1")
}

func TestDecliningReaderIsReadAsIfNeverAsked(t *testing.T) {
	scan := attach(t, noting+`
class Reader(Noting):
    def pushLimit(self, limit):
        self.ids = []
        return False
`).scan()
	scan = must(pushFilters(t, scan, idEquals(scan, 7)))(t).Scan
	expect(t, []connector.Answer{must(pushLimit(t, scan, 1))(t)}, connector.Refuse("the reader's pushLimit() returned False"))
	expect(t, scantest.Rows(t, scan), "7")
}

func TestReaderWithoutPushdownIsUnaffected(t *testing.T) {
	withAndWithoutPySpark(t, func(t *testing.T, environment string) {
		scan := attach(t, reads("id int", "yield from [(1,), (2,)]"), environment).scan()
		expect(t, must(pushFilters(t, scan, idEquals(scan, 1)))(t).Verdicts, connector.Verdict{Reason: "the reader has no pushFilters()"})
		expect(t, []connector.Answer{must(pushLimit(t, scan, 1))(t)}, connector.Refuse("the reader has no pushLimit()"))
		expect(t, scantest.Rows(t, scan), "1", "2")
	})
}

func TestReturnedFilterCanBeAHint(t *testing.T) {
	scan := attach(t, noting+`
class Reader(Noting):
    def pushFilters(self, filters):
        self.ids = range(filters[0].value, 10)
        return filters
`).scan()
	answer := must(pushFilters(t, scan, idEquals(scan, 8)))(t)
	expect(t, answer.Verdicts, connector.Verdict{Reason: "the reader's pushFilters() returned it"})
	expect(t, scantest.Rows(t, answer.Scan), "8", "9")
}

func TestBrokenPushdownFailsTheQuery(t *testing.T) {
	for want, method := range map[string]string{
		"Reader.pushLimit() returned 1 (int): return True or False": "pushLimit = lambda self, limit: 1",
		"Reader.pushLimit() returned None":                          "pushLimit = lambda self, limit: None",
		"Reader.pushFilters() returned None":                        "pushFilters = lambda self, filters: None",
		"which it was not offered":                                  "pushFilters = lambda self, filters: [EqualTo(('id',), 1)]",
		"Reader.pushFilters() is not deterministic":                 "pushFilters = lambda self, filters, turn=iter(range(9)): filters[:next(turn)]",
	} {
		t.Run(want, func(t *testing.T) {
			scan := attach(t, noting+"class Reader(Noting):\n    "+method).scan()
			answer, err := pushFilters(t, scan, idEquals(scan, 1))
			if err == nil {
				_, err = pushLimit(t, answer.Scan, 1)
			}
			expectError(t, err, want)
		})
	}
}

// paged has 16 partitions of endless pages, and notes each page that it fetches.
const paged = `
class Reader(DataSourceReader):
    def pushLimit(self, limit): return True
    def partitions(self): return [InputPartition(i) for i in range(16)]
    def read(self, partition):
        size = int(self.options["size"])
        while True:
            note("page")
            if self.options["kind"] == "rows":
                yield from [(i,) for i in range(size)]
            else:
                yield pa.record_batch({"id": pa.array(range(size), pa.int32())})
`

func TestShortReadFetchesNoFurtherPage(t *testing.T) {
	for _, test := range []struct {
		name, kind, size string
		pushed           bool
		limit, rows      int64
		pages            int
	}{
		{"ignored limit", "rows", "5", true, 5, 5, 1},
		{"ignored limit on batches", "batches", "100", true, 5, 5, 1},
		{"unknown limit", "rows", "100", false, 5, 7, 1},
		{"unknown limit on tiny pages", "rows", "5", false, 5, 7, 2},
		{"unknown limit on batches", "batches", "100", false, 250, 300, 3},
	} {
		t.Run(test.name, func(t *testing.T) {
			f := attach(t, paged)
			scan := must(f.open("t", map[string]string{"kind": test.kind, "size": test.size}))(t)
			if test.pushed {
				scan = must(pushLimit(t, scan, test.limit))(t).Scan
			}
			expect(t, []int64{readUpTo(t, scan, test.limit)}, test.rows)
			expect(t, []int{len(f.notes())}, test.pages)
		})
	}
}

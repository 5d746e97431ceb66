package python_test

import (
	"strings"
	"testing"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/scantest"
)

// eager takes every offer. It notes each call, and how many cells it sends.
const eager = `
SCHEMA = "name string NOT NULL, id int NOT NULL, odd int, score double NOT NULL, tags array<int> NOT NULL"
class Eager(DataSourceReader):
    def __init__(self):
        self.calls, self.columns = [], ["name", "id", "odd", "score", "tags"]
        self.rows = [dict(name=n, id=i, odd=i % 2, score=0.5, tags=[]) for i, n in enumerate("aZé😀\uffffb")]
    def pushSample(self, sample):
        self.calls.append(sample)
        self.rows = self.rows[:int(sample.fraction * len(self.rows))]
        return True
    def pushFilters(self, filters):
        self.calls.append("filters")
        for f in filters:
            if isinstance(f, EqualTo):
                self.rows = [row for row in self.rows if row[f.attribute[0]] == f.value]
        return []
    def pushTopN(self, orders, limit):
        self.calls.append((orders, limit))
        for order in reversed(orders):
            name = order.attribute[0]
            nulls = [row for row in self.rows if row[name] is None]
            rest = sorted((row for row in self.rows if row[name] is not None), key=lambda row: row[name], reverse=order.descending)
            self.rows = nulls + rest if order.nullsFirst else rest + nulls
        del self.rows[limit:]
        return True
    def pruneColumns(self, requiredSchema):
        self.calls.append(requiredSchema.simpleString())
        self.columns = requiredSchema.names
        return True
    def read(self, partition):
        note(self.calls)
        note(len(self.rows) * len(self.columns), "cells")
        return (tuple(row[c] for c in self.columns) for row in self.rows)
Reader = Eager
`

var half = connector.TableSample{UpperBound: 0.5, Seed: 1<<62 + 1, Method: connector.System}

func pushSample(t testing.TB, scan connector.Scan) (connector.Answer, error) {
	return scan.(connector.SamplePusher).PushSample(t.Context(), half)
}

func pushTopN(t testing.TB, scan connector.Scan, rows int64, order ...connector.SortKey) (connector.Answer, error) {
	return scan.(connector.TopNPusher).PushTopN(t.Context(), connector.TopNRequest{Order: order, Rows: rows})
}

func pushColumns(t testing.TB, scan connector.Scan, columns ...int) (connector.Answer, error) {
	return scan.(connector.ColumnPusher).PushColumns(t.Context(), connector.ColumnRequest{Columns: columns})
}

func descending(scan connector.Scan, name string) connector.SortKey {
	return connector.SortKey{Expr: scantest.Column(scan, name), Descending: true}
}

func TestOffersReachOneReaderInOrder(t *testing.T) {
	withAndWithoutPySpark(t, func(t *testing.T, environment string) {
		f := attach(t, eager, environment)
		scan := must(pushSample(t, f.scan()))(t).Scan
		scan = must(pushFilters(t, scan, compare(scantest.Column(scan, "odd"), connector.Equal, integer(0))))(t).Scan
		scan = must(pushTopN(t, scan, 1, descending(scan, "id")))(t).Scan
		scan = must(pushColumns(t, scan, 0, 3))(t).Scan

		expect(t, scantest.Rows(t, scan), "é|0.5")
		expect(t, []string{scan.Schema().Field(0).Name, scan.Schema().Field(1).Name}, "name", "score")
		expect(t, f.notes(),
			"[TableSample(lowerBound=0.0, upperBound=0.5, withReplacement=False, seed=4611686018427387905, method='SYSTEM'), "+
				"'filters', ([SortOrder(attribute=('id',), descending=True, nullsFirst=False)], 1), 'struct<name:string,score:double>']",
			"2 cells")
	})
}

func TestCountingReadsOneNarrowColumn(t *testing.T) {
	f := attach(t, eager)
	scan := f.scan()
	scan = must(pushFilters(t, scan, compare(scantest.Column(scan, "odd"), connector.Equal, integer(1))))(t).Scan
	scan = must(pushColumns(t, scan))(t).Scan
	expect(t, scan.Schema().FieldIndices("id"))
	expect(t, scantest.Rows(t, scan), "", "", "")
	expect(t, f.notes(), "['filters', 'struct<id:int>']", "3 cells")
}

func TestPrunedBatchesHaveJustTheColumns(t *testing.T) {
	scan := attach(t, reads("a bigint, b bigint", `yield pa.record_batch({"b": [2]})`)+
		"    def pruneColumns(self, requiredSchema): return True").scan()
	expect(t, scantest.Rows(t, must(pushColumns(t, scan, 1))(t).Scan), "2")
	_, err := scantest.Read(t.Context(), must(pushColumns(t, scan, 0))(t).Scan, new(connector.Meter))
	expectError(t, err, "has the columns ['b'], and must have ['a']")
}

func TestPythonOrdersTextAsBytes(t *testing.T) {
	f := attach(t, eager)
	scan := f.scan()
	scan = must(pushTopN(t, scan, 5, descending(scan, "name")))(t).Scan
	expect(t, scantest.Rows(t, must(pushColumns(t, scan, 0))(t).Scan), "😀", "\uffff", "é", "b", "a")
	expect(t, f.notes()[1:], "5 cells")
}

func TestTopNIsAHint(t *testing.T) {
	scan := attach(t, reads("id int NOT NULL", "yield from [(1,), (2,), (3,)]")+
		"    def pushTopN(self, orders, limit): return True").scan()
	expect(t, scantest.Rows(t, must(pushTopN(t, scan, 1, descending(scan, "id")))(t).Scan), "1", "2", "3")
}

func TestOrderThatPythonLacksIsNotOffered(t *testing.T) {
	scan := attach(t, eager).scan()
	lower := connector.Call{Name: "lower", Args: []connector.Expr{scantest.Column(scan, "name")}}
	for want, key := range map[string]connector.SortKey{
		"score: SQL puts NaN above every number, and Python does not":       descending(scan, "score"),
		"tags: SQL and Python order the type array<int> differently":        descending(scan, "tags"),
		"lower(name): a Python reader has no filter for the function lower": {Expr: lower},
	} {
		answer := must(pushTopN(t, scan, 1, descending(scan, "id"), key))(t)
		expect(t, []connector.Answer{answer}, connector.Refuse("pushTopN() is offered no order by %s", want))
	}
}

func TestTopNSaysWhereNullsGo(t *testing.T) {
	scan := attach(t, strings.Replace(eager, "odd=i % 2", "odd=i % 2 or None", 1)).scan()
	odd := descending(scan, "odd")
	expect(t, scantest.Rows(t, must(pushTopN(t, scan, 1, odd, descending(scan, "id")))(t).Scan), "b|5|1|0.5|[]")
	odd.NullsFirst = true
	rows := scantest.Rows(t, must(pushTopN(t, scan, 1, odd))(t).Scan)
	expect(t, []string{strings.Split(rows[0], "|")[2]}, "(null)")
}

func TestCollatedTextIsLeftToTheEngine(t *testing.T) {
	scan := attach(t, eager+`SCHEMA = "name string collate utf8_lcase NOT NULL"`).scan()
	const reason = "the reader and the engine would compare the type string collate utf8_lcase differently"
	equal := compare(scantest.Column(scan, "name"), connector.Equal, text("a"))
	expect(t, must(pushFilters(t, scan, equal))(t).Verdicts, connector.Verdict{Reason: reason})
	expect(t, []string{must(pushTopN(t, scan, 1, descending(scan, "name")))(t).Reason}, "pushTopN() is offered no order by name: "+reason)
}

var optionalOffers = map[string]func(testing.TB, connector.Scan) (connector.Answer, error){
	"pushSample":   pushSample,
	"pruneColumns": func(t testing.TB, scan connector.Scan) (connector.Answer, error) { return pushColumns(t, scan, 1) },
	"pushTopN": func(t testing.TB, scan connector.Scan) (connector.Answer, error) {
		return pushTopN(t, scan, 1, descending(scan, "id"))
	},
}

func TestMissingMethodsAreNamedAndCostOneReader(t *testing.T) {
	withAndWithoutPySpark(t, func(t *testing.T, environment string) {
		f := attach(t, reads("a int, id int NOT NULL", "pass")+"    def __init__(self): note('reader')", environment)
		scan := f.scan()
		for method, push := range optionalOffers {
			expect(t, []connector.Answer{must(push(t, scan))(t)}, connector.Refuse("the reader has no %s()", method))
		}
		expect(t, f.notes(), "reader")
	})
}

func TestOptionalOffersMayBeDeclinedButNotFudged(t *testing.T) {
	for method, push := range optionalOffers {
		t.Run(method, func(t *testing.T) {
			override := eager + "class Reader(Eager):\n    def " + method + "(self, *offer):\n        self.rows = []\n"
			scan := attach(t, override+"        return False").scan()
			expect(t, []connector.Answer{must(push(t, scan))(t)}, connector.Refuse("the reader's %s() returned False", method))
			expect(t, []int{len(scantest.Rows(t, scan))}, 6)

			_, err := push(t, attach(t, override).scan())
			expectError(t, err, "Reader."+method+"() returned None", "return True or False")
		})
	}
}

func TestEveryReplayIsCompared(t *testing.T) {
	for method, push := range map[string]func(testing.TB, connector.Scan) (connector.Answer, error){
		"pushSample": pushSample,
		"pushTopN":   optionalOffers["pushTopN"],
		"pushLimit":  func(t testing.TB, scan connector.Scan) (connector.Answer, error) { return pushLimit(t, scan, 1) },
	} {
		scan := attach(t, eager+"answers = iter([True, False])\nEager."+method+" = lambda *offer: next(answers)").scan()
		_, err := pushColumns(t, must(push(t, scan))(t).Scan, 0)
		expectError(t, err, "Eager."+method+"() is not deterministic")
	}
}

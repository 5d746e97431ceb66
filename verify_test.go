package scant_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/sources/sqlite"
)

// verifyFile adds to the shop sums that round.
func verifyFile(t *testing.T) string {
	t.Helper()
	return sqliteFile(t, slices.Concat(shop, []string{
		`CREATE TABLE tenths (id BIGINT PRIMARY KEY, g BIGINT, x DOUBLE PRECISION)`,
		`INSERT INTO tenths SELECT id, id % 4, (id % 90) * 0.1 FROM orders`,
	})...)
}

// wantVerdict checks a verdict, and that the reason and then the culprits hold each part.
func (c client) wantVerdict(query string, want scant.Verdict, parts ...string) *scant.Verification {
	c.t.Helper()
	v, err := c.Verify(context.Background(), query)
	if err != nil {
		c.t.Errorf("%s: %v", query, err)
		return &scant.Verification{}
	}
	text := fmt.Sprint(v.Reason, " ", v.Culprits)
	if v.Verdict != want || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) }) {
		c.t.Errorf("%s:\n got %s: %s\nwant %s: %q", query, v.Verdict, text, want, parts)
	}
	return v
}

func TestVerifyAllowsWhatSQLLeavesOpen(t *testing.T) {
	c := open(t, sources{"s": quirky(sqlite.New(verifyFile(t)), picksLastRows)})
	c.exec("CREATE VIEW few AS FROM s.orders LIMIT 7")
	for query, reason := range map[string]string{
		"SELECT id, id, 'nan'::DOUBLE, -0.0::DOUBLE, NULL, {a: [status]}, MAP {id: 1}, union_value(n := id), '1'::BIT FROM s.orders WHERE id < 9": "the same 8 rows",
		"SELECT now(), current_timestamp - INTERVAL (id) DAY FROM s.orders ORDER BY id LIMIT 3":                                                   "in the same order",
		"SELECT id, now() FROM s.orders LIMIT 5":                                                                       "any 5 of 3,000",
		"SELECT id FROM s.orders LIMIT 5 OFFSET 10":                                                                    "any 5 of 3,000",
		"SELECT id + 1 FROM s.orders ORDER BY status LIMIT 5 OFFSET 426":                                               "among ties",
		"SELECT id FROM s.orders ORDER BY random() LIMIT 5":                                                            "any 5",
		"SELECT g, sum(x), avg(x) FROM s.tenths GROUP BY g":                                                            "",
		"SELECT sum(x) / count(*), sum(id) FROM s.tenths GROUP BY g ORDER BY 1":                                        "",
		"SELECT sum(id) FROM few":                                                                                      "inner LIMIT",
		"SELECT o.id, u.name FROM few o LEFT JOIN s.users u ON u.id = o.uid ORDER BY 2":                                "inner LIMIT",
		"WITH c AS MATERIALIZED (FROM few) SELECT a.id, b.id FROM c a, c b":                                            "inner LIMIT",
		"SELECT list(id), first(status), string_agg(status) FROM few":                                                  "the input of",
		"SELECT id, row_number() OVER (ORDER BY status) FROM few":                                                      "the input of",
		"SELECT DISTINCT ON (status) id FROM few":                                                                      "the input of",
		"FROM s.orders TABLESAMPLE 10% (bernoulli)":                                                                    "",
		"FROM s.orders TABLESAMPLE 10% (bernoulli) ORDER BY uid LIMIT 9":                                               "the sample",
		"FROM s.orders TABLESAMPLE 20 ROWS":                                                                            "",
		"SELECT avg(amount) FROM table_sample('s.orders', fraction := 0.3)":                                            "the rest of the query",
		"FROM table_sample('s.orders', fraction := 1.5, replacement := true)":                                          "",
		"SELECT o.id, u.name FROM s.orders o JOIN s.users u TABLESAMPLE 30% (bernoulli) ON u.id = o.uid":               "the sample",
		"SELECT city, sum(o.id) FROM s.orders o TABLESAMPLE 30% (bernoulli) JOIN s.users u ON u.id = o.uid GROUP BY 1": "the input of the aggregate",
		"PIVOT s.users ON city USING count(*)":                                                                         "Nothing was pushed",
	} {
		c.wantVerdict(query, scant.Same, reason)
	}
	for query, reason := range map[string]string{
		"SELECT id, random() FROM s.orders":                                      "random()",
		"SELECT id FROM s.orders WHERE random() < 0.5":                           "random()",
		"SELECT (CASE id WHEN 1 THEN status END)::INTEGER FROM s.orders LIMIT 2": "fails without pushdown",
	} {
		c.wantVerdict(query, scant.CouldNotTell, reason)
	}
}

func TestVerifyComparesFloatsAndOrder(t *testing.T) {
	negativeZero, nan := math.Copysign(0, -1), math.NaN()
	for _, test := range []struct {
		query           string
		plain, filtered []float64
		want            scant.Verdict
		reason          string
	}{
		{"SELECT x FROM t", []float64{nan, 1}, []float64{1, nan}, scant.Same, "same 2 rows"},
		{"SELECT x FROM t", []float64{0}, []float64{negativeZero}, scant.Different, ""},
		{"SELECT DISTINCT x FROM t", []float64{0, negativeZero}, []float64{negativeZero, 0}, scant.Same, ""},
		{"SELECT x FROM t", []float64{1, 1, 2}, []float64{1, 2, 2}, scant.Different, ""},
		{"SELECT max(x) FROM t", []float64{0.3}, []float64{0.30000000000000004}, scant.Different, ""},
		{"SELECT floor(x) FROM t ORDER BY x % 1", []float64{1.25, 2.5}, []float64{1.5, 2.25}, scant.Different, "ORDER BY"},
		{"SELECT floor(x) FROM t ORDER BY x % 1", []float64{1.5, 2.5}, []float64{2.5, 1.5}, scant.Same, ""},
		{"SELECT sum(x) FROM t", []float64{0.1, 0.2, 0.3}, []float64{0.3, 0.2, 0.1}, scant.Same, "rounding"},
		{"SELECT sum(x) FROM t", []float64{0.1, 0.2, 0.3}, []float64{0.3, 0.2, 0.100001}, scant.Different, ""},
		{"SELECT sum(x) * 2, avg(x) FROM t GROUP BY sign(x)", []float64{0.1, 0.2, 0.3, -1}, []float64{-1, 0.3, 0.2, 0.1}, scant.Same, "rounding"},
		{"SELECT sum(x)::VARCHAR FROM t", []float64{0.1, 0.2, 0.3}, []float64{0.3, 0.2, 0.1}, scant.Same, "the floating-point sum"},
		{"SELECT sum(x) FROM t", []float64{1e17, 1, -1e17}, []float64{1e17, -1e17, 1}, scant.CouldNotTell, "cancel"},
	} {
		c := open(t, sources{"s": oneTable{twoFaced{floatScan(test.plain), floatScan(test.filtered)}}})
		c.exec("CREATE VIEW t AS FROM s.t WHERE x <> 7")
		c.wantVerdict(test.query, test.want, test.reason)
	}
}

func TestVerifyCatchesALieAndNamesIt(t *testing.T) {
	file := verifyFile(t)
	for _, test := range []struct {
		quirk         quirk
		query, reason string
		culprit       string
	}{
		{ignoresFilter, "SELECT id FROM s.orders WHERE uid = 30", "that it should not", "s.filter"},
		{ignoresFilter, "SELECT id FROM s.orders WHERE uid = 30 LIMIT 3", "cannot pick", "s.filter"},
		{ignoresFilter, "SELECT id, random() FROM s.orders WHERE uid = 30", "that it should not", "s.filter"},
		{ignoresFilter, "SELECT list(id) FROM s.orders WHERE uid = 30", "the input of list()", "s.filter"},
		{ignoresFilter, "SELECT o.id FROM s.orders o, good.cities c WHERE o.uid = 30 AND c.id = 1", "should not", "s.filter"},
		{failsOnFilter, "SELECT id FROM s.orders WHERE uid = 30", "no filters today", "s.filter"},
		{shortLimit, "FROM s.orders LIMIT 5", "has 4 rows. It must have 5", "s.limit"},
		{shortLimit, "SELECT sum(id) FROM (FROM s.orders WHERE id > 7 LIMIT 5)", "inner LIMIT", "s.limit"},
		{reversesTopN, "SELECT status FROM s.orders ORDER BY id LIMIT 3", "", "s.topn"},
		{reversesTopN, "SELECT max(uid) FROM (FROM s.orders ORDER BY id LIMIT 3)", "inner LIMIT", "s.topn"},
		{dropsSample, "FROM s.orders TABLESAMPLE 10% (bernoulli)", "3,000 of 3,000", "s.sample"},
		{halvesSample, "SELECT count(*) FROM table_sample('s.orders', fraction := 0.5)", "Chance cannot", "s.sample"},
		{joinDropsSample, "SELECT o.id FROM s.orders o TABLESAMPLE 10% (bernoulli) JOIN s.users u ON u.id = o.uid", "Chance cannot", "s.join"},
		{joinDropsSample, "SELECT count(*) FROM s.orders o TABLESAMPLE 10% (bernoulli) JOIN s.users u ON u.id = o.uid", "Chance cannot", "s.join"},
		{wrongSum, "SELECT g, sum(x) FROM s.tenths GROUP BY g", "lacks 4 rows", "s.aggregate"},
		{wrongSum, "SELECT round(sum(x), 1) FROM s.tenths", "floating-point sum", "s.aggregate"},
		{wrongSum, "SELECT g FROM s.tenths GROUP BY g HAVING sum(x) > 1000 ORDER BY sum(x)", "floating-point sum", "s.aggregate"},
		{wrongSum, "SELECT sum(g) / 2 FROM s.tenths", "lacks 1 row", "s.aggregate"},
	} {
		c := open(t, sources{"s": quirky(sqlite.New(file), test.quirk), "good": sqlite.New(file)})
		c.wantVerdict(test.query, scant.Different, test.reason, "["+test.culprit+"]")
	}
}

func TestVerifyShowsRowsSavingsAndEveryCulprit(t *testing.T) {
	file := verifyFile(t)
	c := open(t, sources{"a": quirky(sqlite.New(file), ignoresFilter), "b": quirky(sqlite.New(file), wrongSum), "good": sqlite.New(file)})
	v := c.wantVerdict("SELECT id FROM a.cities WHERE id < 9 UNION ALL SELECT sum(g) FROM b.tenths", scant.Different, "[a.filter b.aggregate]")
	if got := fmt.Sprint(v.Columns, slices.Sorted(slices.Values(slices.Concat(v.Extra...))), v.Missing); got != "[id] [6 9] [[4500]]" {
		t.Errorf("the rows are %s", got)
	}
	v = c.wantVerdict("FROM good.orders WHERE id <= 30", scant.Same)
	if s := v.Sources; len(s) != 1 || s[0].Source != "good" || s[0].Without.Rows != 3000 || s[0].With.Rows != 30 || s[0].With.Bytes >= s[0].Without.Bytes {
		t.Errorf("the savings are %+v", s)
	}
	c.exec("SET disabled_pushdowns = 'a.filter'")
	c.wantVerdict("FROM a.cities WHERE id < 9", scant.Same)
}

func TestVerifyCannotTellOfAChangingSource(t *testing.T) {
	for _, query := range []string{"FROM s.t", "FROM s.t ORDER BY n DESC LIMIT 2"} {
		for _, changes := range []int64{1, 100} {
			var reads atomic.Int64
			scan := &fakeScan{schema: numberSchema, partitions: 1, read: func(_ context.Context, _ int, yield func(arrow.RecordBatch, error) bool) {
				yield(numberBatch(0, 10+int(min(changes, reads.Add(1)-1))), nil)
			}}
			open(t, sources{"s": oneTable{scan}}).wantVerdict(query, scant.CouldNotTell, "A source changed")
		}
	}
}

func TestVerifyRefusesSideEffectsAndReportsFailures(t *testing.T) {
	c := open(t, sources{"s": sqliteSource(t, shop...)})
	c.exec("CREATE TABLE log (n INTEGER)", "CREATE SEQUENCE ids", "CREATE VIEW fresh AS SELECT nextval('ids')")
	for statement, want := range map[string]string{
		"INSERT INTO log VALUES (1)":                                "side effects",
		"WITH a AS (SELECT 1) INSERT INTO log FROM a":               "side effects",
		"WITH a AS (INSERT INTO log VALUES (1) RETURNING n) FROM a": "side effects",
		"FROM fresh":                         "side effects",
		"SELECT name::INTEGER FROM s.cities": "Conversion Error",
		"FROM s.nothing":                     "nothing",
	} {
		if _, err := c.Verify(t.Context(), statement); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", statement, err, want)
		}
	}
	wantRows(t, "the effects", c.rows("SELECT count(*), nextval('ids') FROM log"), []string{"0|1"})
	c.exec("BEGIN", "INSERT INTO log VALUES (2)")
	c.wantVerdict("FROM s.cities JOIN log ON n = id", scant.Same, "1 row")
	c.exec("COMMIT")
}

func TestVerifySpillsAndLeavesNothingBehind(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var reads atomic.Int64
	stops := &fakeScan{schema: numberSchema, partitions: 1, read: func(_ context.Context, _ int, yield func(arrow.RecordBatch, error) bool) {
		if yield(numberBatch(0, 100_000), nil) && reads.Add(1) == 2 {
			cancel()
		}
	}}
	c := open(t, sources{"s": oneTable{numbers(1, 3000, new(atomic.Int64))}, "stops": oneTable{stops}})
	c.exec("SET memory_limit = '100MB'", "SET threads = 2")
	c.wantVerdict("SELECT n, repeat('x', 400) || n FROM s.t", scant.Same, "300,000 rows") // 120 MB a side.
	if _, err := c.Verify(ctx, "FROM stops.t"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after a cancel", err)
	}
	left := "SELECT (SELECT count(*) FROM duckdb_tables()), (SELECT count(*) FROM duckdb_temporary_files())"
	wantRows(t, "tables and files left", c.rows(left), []string{"0|0"})
	if spills, err := os.ReadDir(dir); err != nil || len(spills) != 1 || !spills[0].IsDir() {
		t.Errorf("want only DuckDB's folder for spilling, got %v, %v", spills, err)
	}
}

package scant_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/scant-sql/scant"
)

// with returns the rows of a query with parameters, each as its values joined by "|".
func (c client) with(query string, args ...any) []string {
	c.t.Helper()
	rows, err := c.Query(context.Background(), query, args...)
	if err != nil {
		c.t.Fatalf("%s: %v", query, err)
	}
	return linesOf(c.t, rows)
}

func linesOf(t tester, rows *scant.Rows) []string {
	t.Helper()
	var lines []string
	for batch, err := range rows.Batches() {
		if err != nil {
			t.Fatalf("%v", err)
		}
		for row := range int(batch.NumRows()) {
			var values []string
			for _, column := range batch.Columns() {
				values = append(values, column.ValueStr(row))
			}
			lines = append(lines, strings.Clone(strings.Join(values, "|")))
		}
	}
	return lines
}

func TestParametersArePushedLikeConstants(t *testing.T) {
	setup := append([]string{
		`CREATE TABLE events (id BIGINT PRIMARY KEY, day DATE, price DECIMAL(9, 2))`,
		`INSERT INTO events VALUES (1, '2024-01-01', 1.10), (2, '2024-02-01', 2.25), (3, '2024-03-01', NULL)`,
	}, shop...)
	eachDatabase(t, setup, func(t *testing.T, c client) {
		c.exec("SET TimeZone = 'Asia/Tokyo'")
		for _, test := range []struct {
			query, constant string
			args            []any
		}{
			{"FROM src.orders WHERE id = $1", "FROM src.orders WHERE id = 7", []any{7}},
			{"FROM src.orders WHERE id = ?", "FROM src.orders WHERE id = 7", []any{"7"}},
			{"FROM src.orders WHERE id<?AND uid>?", "FROM src.orders WHERE id < 9 AND uid > 22", []any{int64(9), uint8(22)}},
			{"FROM src.orders WHERE id IN ($2, $1, $2)", "FROM src.orders WHERE id IN (9, 5, 9)", []any{5, 9}},
			{"FROM src.orders WHERE id IN $1", "FROM src.orders WHERE id IN [5, 9]", []any{[]int64{5, 9}}},
			{"FROM src.orders WHERE id = ANY ($1)", "FROM src.orders WHERE id = ANY ([5, 9])", []any{[]int{5, 9}}},
			{"FROM src.orders WHERE amount > $low AND id < $ID", "FROM src.orders WHERE amount > 2.5 AND id < 20", []any{sql.Named("id", 20), sql.Named("low", 2.5)}},
			{"FROM src.orders ORDER BY id LIMIT $1 OFFSET $2", "FROM src.orders ORDER BY id LIMIT 3 OFFSET 2", []any{3, "2"}},
			{"FROM src.cities WHERE name = $1", "FROM src.cities WHERE name = 'it''s'", []any{"it's"}},
			{"FROM src.events WHERE day > $1", "FROM src.events WHERE day > '2024-02-01'", []any{"2024-02-01"}},
			{"FROM src.events WHERE day = $1", "FROM src.events WHERE day = '2024-02-01'", []any{time.Date(2024, 2, 1, 0, 0, 0, 0, time.FixedZone("", 7200))}},
			{"FROM src.events WHERE price = $1", "FROM src.events WHERE price = 1.1", []any{1.1}},
			{"FROM src.events WHERE price > $1", "FROM src.events WHERE price > 2.249", []any{scant.Decimal("2.249")}},
		} {
			want := sorted(c.reference(test.constant))
			if len(want) == 0 {
				t.Fatalf("%s has no rows", test.constant)
			}
			wantRows(t, test.query, sorted(c.with(test.query, test.args...)), want)
			plan, err := c.Explain(context.Background(), test.query, scant.ExplainOptions{Analyze: true}, test.args...)
			if err != nil {
				t.Fatal(err)
			}
			if got, want := plan.Scans[0].Rows, c.explain(test.constant, true).Scans[0].Rows; got != want || got > 30 {
				t.Errorf("%s: the source sent %d rows, and %d for the constants:\n%s", test.query, got, want, plan)
			}
		}
		wantRows(t, "a NUL", c.with("FROM src.cities WHERE name = $1", "Oslo\x00"), nil)
		if v, err := c.Verify(context.Background(), "FROM src.orders WHERE id < $1", 5); err != nil || v.Verdict != scant.Same || v.Sources[0].With.Rows != 4 {
			t.Errorf("Verify gave %+v, %v", v, err)
		}
	})
}

func TestParameterValuesStayData(t *testing.T) {
	c := open(t, nil)
	seven := 7
	for _, test := range []struct {
		value any
		want  string
	}{
		{nil, `"NULL"|(null)`},
		{(*int)(nil), `"NULL"|(null)`},
		{&seven, "INTEGER|7"},
		{math.MinInt64, "BIGINT|-9223372036854775808"},
		{math.MinInt32, "INTEGER|-2147483648"},
		{uint64(math.MaxUint64), "UBIGINT|18446744073709551615"},
		{new(big.Int).Lsh(big.NewInt(-1), 100), "HUGEINT|-1267650600228229401496703205376"},
		{true, "BOOLEAN|true"},
		{"'); DROP TABLE t; -- $2 ? \\", "VARCHAR|'); DROP TABLE t; -- $2 ? \\"},
		{"a\u00a0b\u2003\r\n", "VARCHAR|a\u00a0b\u2003\r\n"},
		{"a\x00'b", "VARCHAR|a\x00'b"},
		{"", "VARCHAR|"},
		{[]byte{0, '\'', 255}, `BLOB|\x00\x27\xFF`},
		{[]byte{}, "BLOB|"},
		{0.1, "DOUBLE|0.1"},
		{math.Copysign(0, -1), "DOUBLE|-0.0"},
		{math.Inf(1), "DOUBLE|inf"},
		{math.Inf(-1), "DOUBLE|-inf"},
		{float32(math.Inf(1)), "FLOAT|inf"},
		{math.NaN(), "DOUBLE|nan"},
		{scant.Decimal("-012.50"), "DECIMAL(4,2)|-12.50"},
		{scant.Typed{Type: "TIMETZ", Value: "10:00:00+02"}, "TIME WITH TIME ZONE|10:00:00+02"},
		{time.Date(2024, 1, 2, 3, 4, 5, 6000, time.FixedZone("", 3600)), "TIMESTAMP WITH TIME ZONE|2024-01-02 02:04:05.000006+00"},
		{time.Date(-1, 1, 2, 0, 0, 0, 0, time.UTC), "TIMESTAMP WITH TIME ZONE|0002-01-02 (BC) 00:00:00+00"},
		{-90 * time.Minute, "INTERVAL|-01:30:00"},
		{[16]byte{15: 1}, "UUID|00000000-0000-0000-0000-000000000001"},
		{json.RawMessage(`{"a":1}`), `JSON|{"a":1}`},
		{sql.NullString{String: "x", Valid: true}, "VARCHAR|x"},
		{[]int16{}, "SMALLINT[]|[]"},
		{[]any{1, nil, 2.5}, "DOUBLE[]|[1.0, NULL, 2.5]"},
		{[][]string{{"a"}, nil}, "VARCHAR[][]|[[a], NULL]"},
		{map[string]any{`a"`: 1, "b": "x"}, `STRUCT("a""" INTEGER, b VARCHAR)|{'a"': 1, 'b': x}`},
		{map[int]string{1: "x"}, "MAP(INTEGER, VARCHAR)|{1=x}"},
	} {
		wantRows(t, fmt.Sprintf("%#v", test.value), c.with("SELECT typeof(v), v::VARCHAR FROM (SELECT $1 AS v)", test.value), []string{test.want})
	}
	wantRows(t, "a sign", c.with("SELECT 1-$1, -$1::VARCHAR::INT, '$1 ?' /* ? */", -2), []string{"3|2|$1 ?"})
	wantRows(t, "a position", c.with("SELECT * FROM (VALUES (2, 1), (1, 2)) ORDER BY $1, 2", 1), []string{"2|1", "1|2"})

	for _, test := range []struct {
		query, want string
		args        []any
	}{
		{"FROM $1", "syntax error", []any{"a.csv"}},
		{"SELECT 1 AS $1", "syntax error", []any{"a"}},
		{"SELECT $1, $2", "$2 has no value", []any{1}},
		{"SELECT $1", "has 1 parameter, but was given 2 values", []any{1, 2}},
		{"SELECT $a", "no parameter $b", []any{sql.Named("b", 1)}},
		{"SELECT $a, ?", "both named and numbered", []any{1, 2}},
		{"SELECT $0", "numbered from 1", nil},
		{"SELECT $1", "$1: the text is not valid UTF-8", []any{"\xff"}},
		{"SELECT $1", "$1: a decimal is digits", []any{scant.Decimal("1); --")}},
		{"SELECT $1", "$1: a struct {} has no SQL type", []any{struct{}{}}},
	} {
		if _, err := c.Query(context.Background(), test.query, test.args...); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", test.query, err, test.want)
		}
	}
}

func TestDescribeGivesTheTypesThatQueryWill(t *testing.T) {
	c := open(t, sources{"src": sqliteSource(t, shop...)})
	c.exec("CREATE TABLE local (id INTEGER, day DATE)", "PREPARE p AS SELECT name FROM src.users WHERE id = $1")
	for _, test := range []struct {
		query, parameters, columns string
		args                       []any
	}{
		{"SELECT name FROM src.users WHERE id > $1 AND name LIKE $2 LIMIT $3", "[{1 BIGINT} {2 VARCHAR} {3 BIGINT}]", "name VARCHAR", []any{1, "a", 1}},
		{"SELECT id FROM src.users WHERE id = ANY ($ids) AND name IN $names", "[{ids BIGINT[]} {names VARCHAR[]}]", "id BIGINT", []any{[]int{1}, []string{"a"}}},
		{"SELECT ?, ?::DATE, ?::INT + 1 n, upper(?), x: ?::INT", "[{1 } {2 DATE} {3 INTEGER} {4 VARCHAR} {5 INTEGER}]", "$1 VARCHAR, ?::DATE DATE, n INTEGER, upper(?) VARCHAR, x INTEGER", []any{"a", "2024-01-01", 1, "b", 1}},
		{"SELECT id FROM local WHERE id > $1 + 1 AND day = $3", "[{1 } {2 } {3 DATE}]", "unknown", nil},
		{"SELECT sum(id) s, uuid() u, '1'::JSON j, ['a'::ENUM('a')] e, '01:00:00+02'::TIMETZ z, {'a': (1, 1.5)} r FROM src.users", "[]",
			`s HUGEINT, u UUID, j JSON, e ENUM('a')[], z TIME WITH TIME ZONE, r STRUCT("a" TUPLE(INTEGER, DECIMAL(2,1)))`, nil},
		{"INSERT INTO local VALUES ($1, $2)", "[{1 INTEGER} {2 DATE}]", "none", []any{1, "2024-01-01"}},
		{"INSERT INTO local VALUES ($1, NULL) RETURNING id", "[{1 INTEGER}]", "id INTEGER", []any{1}},
		{"EXPLAIN FROM src.users WHERE id = $1", "[{1 BIGINT}]", "plan VARCHAR", []any{1}},
		{"EXECUTE p(1)", "[]", "name VARCHAR", nil},
		{"PIVOT local ON id", "[]", "unknown", nil},
		{"SET pushdown = true", "[]", "none", nil},
	} {
		var progress scant.Progress
		d, err := c.Describe(scant.WithProgress(context.Background(), &progress), test.query)
		if err != nil {
			t.Errorf("%s: %v", test.query, err)
			continue
		}
		columns := map[bool]string{true: "unknown", false: "none"}[d.ReturnsRows]
		if d.Schema != nil {
			var fields []string
			for _, field := range d.Schema.Fields() {
				fields = append(fields, field.Name+" "+scant.SQLType(field))
			}
			columns = strings.Join(fields, ", ")
		}
		if fmt.Sprint(d.Parameters) != test.parameters || columns != test.columns || len(progress.Sources()) > 0 {
			t.Errorf("%s: got %v and %s, after reading %v", test.query, d.Parameters, columns, progress.Sources())
		}
		if columns == "unknown" {
			continue
		}
		rows, err := c.Query(context.Background(), test.query, test.args...)
		if err != nil {
			t.Fatalf("%s: %v", test.query, err)
		}
		if linesOf(t, rows); !rows.Schema().Equal(d.Schema) {
			t.Errorf("%s: Query gave %v, and Describe %v", test.query, rows.Schema(), d.Schema)
		}
	}
	c.exec("BEGIN")
	if d, err := c.Describe(context.Background(), "SELECT id + $1 FROM local"); err != nil || d.Schema != nil {
		t.Errorf("a guess that does not bind gave %v, %v", d, err)
	}
	wantRows(t, "in the transaction", c.with("SELECT count(*) FROM local WHERE id = ANY ($1)", []float64{1}), []string{"2"})
	c.wantError("SELECT absent", "absent")
	c.wantError("SELECT 1", "aborted")
	c.exec("ROLLBACK")
	if d, err := c.Describe(context.Background(), "SELECT id + $1 FROM local", 1.5); err != nil || scant.SQLType(d.Schema.Field(0)) != "DOUBLE" {
		t.Errorf("with a value: got %v, %v", d, err)
	}
	if _, err := c.Describe(context.Background(), "SELECT nme FROM src.users WHERE id = $1"); err == nil || !strings.Contains(err.Error(), "nme") {
		t.Errorf("a wrong name gave %v", err)
	}
}

func TestExecuteKeepsPushdown(t *testing.T) {
	c := open(t, sources{"src": sqliteSource(t, shop...)})
	c.exec("PREPARE Some_Orders AS SELECT id FROM src.orders WHERE id > $1 AND status = $2 ORDER BY id LIMIT $3",
		"PREPARE named AS SELECT count(*), $r = $r FROM src.orders WHERE id <= $n", "PREPARE typed (DATE) AS SELECT $1 + 1")
	const execute = "EXECUTE some_orders(5 * 2, 'open', 2)"
	wantRows(t, execute, c.rows(execute), []string{"16", "23"})
	if plan := c.explain(execute, true); plan.Scans[0].Rows != 2 {
		t.Errorf("the source sent more than two rows:\n%s", plan)
	}
	if plan := c.rows("EXPLAIN " + execute)[0]; !strings.Contains(plan, "PushedTopN") {
		t.Errorf("EXPLAIN EXECUTE gave:\n%s", plan)
	}
	wantRows(t, "by name", c.rows("EXECUTE named(n := 4, r := random())"), []string{"4|true"})
	wantRows(t, "with a type", c.with("EXECUTE typed($1)", "2024-01-01"), []string{"2024-01-02"})
	wantRows(t, "with NULL", c.rows("EXECUTE some_orders(NULL, 'open', 2)"), nil)
	c.wantError("EXECUTE some_orders(1)", "$2 has no value")
	c.wantError("PREPARE p AS FROM src.order", "order")
	c.exec("DEALLOCATE some_orders")
	c.wantError(execute, "does not exist")
	c.exec("EXECUTE typed(NULL)", "DEALLOCATE ALL")
	c.wantError("EXECUTE typed(NULL)", "does not exist")
}

func TestParametersInAWriteToASource(t *testing.T) {
	var writes []string
	c := open(t, sources{"out": sink{writes: &writes}, "src": sqliteSource(t, shop...)})
	c.with("COPY (SELECT id FROM src.orders WHERE id < $1) TO $2 (FORMAT out.t, n $1, OVERWRITE $3)", 3, "it's", true)
	c.with("INSERT INTO out.typed(k := ?) VALUES (?, ?)", "v", 1.0, "$1")
	for _, statement := range []string{"INSERT INTO out.? SELECT 1", "INSERT INTO out.t (?) SELECT 1", "COPY (SELECT 1) TO out.t (? 1)"} {
		if _, err := c.Query(t.Context(), statement, "name"); err == nil {
			t.Errorf("%s took a value for a name", statement)
		}
	}
	wantRows(t, "the writes", writes, []string{
		"t map[n:3 path:it's] true struct<id:bigint> [[1 2]]", `typed map[k:v] false struct<id:smallint,label:string> [[1] ["$1"]]`,
	})
}

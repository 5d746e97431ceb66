package postgres_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/pgtest"
	"github.com/scant-sql/scant/sources/internal/sqltest"
)

const textTypes = `
CREATE EXTENSION citext;
CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false);
CREATE TYPE mood AS ENUM ('sad', 'ok', 'Glad');
CREATE DOMAIN humour AS mood;
CREATE DOMAIN word AS varchar(20) COLLATE "de-x-icu";
CREATE TYPE pair AS (a int, b int);
CREATE TABLE texts (id serial, plain text, icu text COLLATE "en-US-x-icu", word word, loose text COLLATE loose, folded citext,
	padded char(8), padded2 char(12), padded_loose char(8) COLLATE loose, mood mood, humour humour, uuid uuid, pair pair, doc jsonb)`

func TestTextFiltersCompareBytes(t *testing.T) {
	url := pgtest.Database(t, textTypes, `
		INSERT INTO texts (plain, icu, word, loose, folded, padded, padded2, padded_loose)
		SELECT s, lag(s) OVER (), s, upper(s), lower(s), s, lag(s) OVER (), s
		FROM unnest(ARRAY['ab', 'ab ', 'AB', 'Éa', 'ea', '', 'a\b', 'a%', 'it''s', E'a\nb', '😀', NULL]) s;
		UPDATE texts SET mood = 'sad', humour = 'ok', uuid = 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', pair = '(,)', doc = '1.0' WHERE id = 1;
		UPDATE texts SET mood = 'Glad', humour = 'Glad', uuid = gen_random_uuid(), pair = '(1,)', doc = '1' WHERE id = 2`)
	// Quoting must not rest on this setting.
	texts := sqltest.Table(t, begin(t, url+"&standard_conforming_strings=off"), "texts")
	sqltest.CheckFilters(t, texts, "Ab", "ab ", "_", "_a", `a\%`, `\`, `\' OR true --`, "A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11")
}

func TestOtherFiltersKeepDuckDBsMeaning(t *testing.T) {
	url := pgtest.Database(t, `
		CREATE TABLE things (id int2, big int8, flag bool, single real, double float8, loose numeric, exact numeric(38, 10),
			day date, clock time, moment timestamp, instant timestamptz, blob bytea);
		INSERT INTO things VALUES
			(1, -9223372036854775808, true, 0.1, 0.1, 0.25, 9999999999999999999999999999.9999999999,
				'0001-01-01', '00:00', '0001-01-01', '2024-06-01 01:00+00', ''),
			(2, 9223372036854775807, false, 'NaN', 'NaN', 0.25000000000000000001, 9999999999999999999999999999.9999999998,
				'9999-12-31', '24:00', '9999-12-31 23:59:59.999999', '1800-01-01 00:00+00', '\x00ff'),
			(3, 0, true, '-0', '-Infinity', 'NaN', -0.0000000001, 'infinity', '12:00:00.000001', 'infinity', '-infinity', '\x5c27'),
			(4, 1, true, 0, 5e-324, 0.1, 0, '-infinity', '12:00', '1969-12-31 23:59:59.5', 'infinity', '\x00'),
			(5, 2, true, 1e-45, 'Infinity', -123456789.123456789, 1, '1970-01-01', '12:00', '2000-01-01', '2000-01-01', '\x80');
		INSERT INTO things (id) VALUES (6)`)
	sqltest.CheckFilters(t, sqltest.Table(t, begin(t, url), "things"))
}

func TestStringEqualityUsesTheIndex(t *testing.T) {
	url := pgtest.Database(t, textTypes)
	texts := sqltest.Table(t, begin(t, url), "texts")
	for column, constant := range map[string]string{
		"plain": "a", "icu": "a", "word": "a", "loose": "a", "folded": "a", "padded": "a", "mood": "ok",
		"uuid": "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11",
	} {
		sql := texts.Filter(texts.Is(column, connector.Equal, constant)).Remote()
		plan := pgtest.Query(t, url, "CREATE INDEX ON texts ("+column+")", "SET enable_seqscan = off", "EXPLAIN "+sql)
		if !strings.Contains(strings.Join(plan, "\n"), "Index Cond") {
			t.Errorf("%s\n%q", sql, plan)
		}
	}
}

func TestTopNAndLongListsUseTheIndex(t *testing.T) {
	url := pgtest.Database(t, `CREATE TABLE t (id int PRIMARY KEY, n int UNIQUE, s text NOT NULL UNIQUE);
		INSERT INTO t SELECT i, i, i FROM generate_series(1, 20000) i; ANALYZE`)
	table := sqltest.Table(t, begin(t, url), "t")
	for rows, scan := range map[int]sqltest.Scan{
		3:     table.TopN("id", true, 3),
		4:     table.TopN("n", false, 4),
		5:     table.TopN("s", true, 5),
		6:     table.Filter(table.Is("n", connector.Greater, int64(0))).TopN("n", true, 6),
		1111:  table.Filter(table.Is("s", connector.GreaterOrEqual, "9")),
		10000: table.Filter(table.Among("id", 10000, func(i int64) any { return i + 1 })),
		9999:  table.Filter(table.Among("s", 10000, func(i int64) any { return fmt.Sprint(i) })),
	} {
		plan := strings.Join(pgtest.Query(t, url, "SET enable_seqscan = off", "EXPLAIN "+scan.Remote()), "\n")
		if got := len(scan.Rows()); got != rows || strings.Contains(plan, "Sort") || strings.Contains(plan, "Filter") {
			t.Errorf("%.200s\ngot %d rows, want %d, by the plan\n%.400s", scan.Remote(), got, rows, plan)
		}
	}
}

func TestResultNamesHideNoColumn(t *testing.T) {
	url := pgtest.Database(t, `CREATE TABLE t (c2 int, abs int); INSERT INTO t VALUES (-2, 2), (1, 1), (3, 3)`)
	table := sqltest.Table(t, begin(t, url), "t")
	table = table.Compute(connector.Call{Name: "abs", Args: []connector.Expr{table.Column("c2")}, Type: arrow.PrimitiveTypes.Int32})
	sqltest.WantRows(t, table.TopN("c2", false, 1).Rows(), "-2|2|2")
	sqltest.WantRows(t, table.TopN("c2", false, 1).TopN("abs", true, 1).Rows(), "-2|2|2")
	sqltest.WantRows(t, table.TopN("abs", false, 1).Rows(), "1|1|1")
}

func TestCasts(t *testing.T) {
	numbers := sqltest.Table(t, begin(t, pgtest.Database(t, `
		CREATE TABLE numbers (small int, big int8, price numeric(10, 2), single real, day date);
		INSERT INTO numbers VALUES (1, 9007199254740993, 0.1, 0.1, '2024-01-01'), (2, 5, 0.11, 0.5, '2024-01-02')`)), "numbers")
	double, timestamp := arrow.PrimitiveTypes.Float64, &arrow.TimestampType{Unit: arrow.Microsecond}
	atMost := func(column string, to arrow.DataType, value any) connector.Expr {
		return connector.Compare{Op: connector.LessOrEqual,
			Left: connector.Cast{Input: numbers.Column(column), Type: to}, Right: connector.Literal{Type: to, Value: value}}
	}
	for _, c := range []struct {
		filter connector.Expr
		want   []string
	}{
		{atMost("small", arrow.PrimitiveTypes.Int64, int64(1)<<40), []string{"1", "2"}},
		{atMost("small", &arrow.Decimal128Type{Precision: 11, Scale: 1}, decimal128.FromI64(15)), []string{"1"}},
		{atMost("price", &arrow.Decimal128Type{Precision: 11, Scale: 3}, decimal128.FromI64(105)), []string{"1"}},
		{atMost("price", double, 0.1), []string{"1"}},
		{atMost("big", double, float64(1<<53)), []string{"1", "2"}},
		{atMost("single", double, 0.1), nil},
		{atMost("day", timestamp, arrow.Timestamp(1704110400_000000)), []string{"1"}},
	} {
		sqltest.WantRows(t, numbers.Filter(c.filter).Keep(0).Rows(), c.want...)
	}
	sqltest.WantError(t, numbers.Filter(atMost("big", arrow.PrimitiveTypes.Int32, int64(1))).Err(), "out of range")
	sqltest.WantRefusal(t, numbers.OfferFilter(atMost("day", arrow.FixedWidthTypes.Timestamp_us, arrow.Timestamp(0))), "no equal cast")
}

func TestFilterRefusals(t *testing.T) {
	url := pgtest.EncodedDatabase(t, "WIN1252", `CREATE TABLE t (s text, span interval, list text[]); INSERT INTO t (s) VALUES ('a€'), ('b')`)
	table := sqltest.Table(t, begin(t, url), "t")
	itself := func(name string) connector.Expr {
		return connector.Compare{Op: connector.Less, Left: table.Column(name), Right: table.Column(name)}
	}
	for reason, filter := range map[string]connector.Expr{
		"PostgreSQL has no equal function": connector.Call{Name: "luhn_ok", Args: []connector.Expr{table.Column("s")}},
		"constant pattern":                 connector.Call{Name: connector.Like, Args: []connector.Expr{table.Column("s"), table.Column("s")}},
		"only for text":                    table.Matches("list", connector.Contains, "a"),
		"NUL":                              table.Is("s", connector.Equal, "a\x00"),
		"outside ASCII":                    table.Is("s", connector.Equal, "日本"),
		"another order":                    table.Is("s", connector.Less, "b"),
		"differently for _":                table.Matches("s", connector.Like, "a_"),
		"intervals":                        itself("span"),
		"arrays":                           itself("list"),
	} {
		sqltest.WantRefusal(t, table.OfferFilter(filter), reason)
	}
	sqltest.WantRows(t, table.Limit(1).Filter(table.Is("s", connector.Equal, "b")).Rows())
	sqltest.WantRows(t, table.Filter(table.Is("s", connector.NotEqual, "b")).Keep(0).Rows(), "a€")
}

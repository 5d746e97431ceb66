package sqlite

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/mattn/go-sqlite3"
	"pgregory.net/rapid"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/sources/internal/sqltest"
)

func TestTextFiltersCompareBytes(t *testing.T) {
	s := begin(t, `
		CREATE TABLE plain (id INTEGER PRIMARY KEY, typed TEXT, untyped, numeric JSON);
		WITH v(s) AS (VALUES ('ab'), ('ab '), ('AB'), ('Éa'), (''), ('a*[b]?'), ('a%'), ('it''s'), ('a' || char(0) || 'b'),
			(42), ('42'), (' 42'), (1.5), (9e999), (NULL))
		INSERT INTO plain (typed, untyped, numeric) SELECT s, lag(s) OVER (), s FROM v;
		INSERT INTO plain (untyped) VALUES (X'6162');
		CREATE INDEX typed ON plain (typed); CREATE INDEX untyped ON plain (untyped); CREATE INDEX numeric ON plain (numeric);
		CREATE TABLE collated (id INTEGER PRIMARY KEY, folded TEXT COLLATE NOCASE, trimmed TEXT COLLATE RTRIM, untyped COLLATE NOCASE);
		INSERT INTO collated SELECT id, typed, lower(typed), untyped FROM plain;
		CREATE INDEX folded ON collated (folded);
		CREATE VIEW combined AS SELECT id, folded FROM collated UNION ALL SELECT -id, untyped FROM plain;
		CREATE VIRTUAL TABLE notes USING fts4(id, body); INSERT INTO notes SELECT id, typed FROM plain`)
	for _, name := range []string{"plain", "collated", "combined", "notes"} {
		t.Run(name, func(t *testing.T) {
			sqltest.CheckFilters(t, sqltest.Table(t, s, name), "Ab", "b", "_a", "a_b", "%b", "a%_%b", "*", "?", "[b]", "42.0", `' OR 1 --`)
		})
	}
}

const things = `
CREATE TABLE things (id INTEGER PRIMARY KEY, big BIGINT, double REAL, number DECIMAL(10, 2), flag BOOLEAN, day DATE, moment DATETIME, blob BLOB);
INSERT INTO things VALUES
	(1, -9223372036854775808, 0.1 + 0.2, 9007199254740993, 1, '2024-04-10', '2024-04-10T08:00:00', X''),
	(2, 9223372036854775807, 9007199254740992, 9007199254740992, 0, '2024-04-10 00:00:00', '2024-04-10 15:00:00.250+02:00', X'00FF'),
	(3, '7', -9e999, 1.5, TRUE, 86400, 1712736000, 'a'),
	(4, 2.0, 5, -3, FALSE, 2440586.5, 2460410.75, X'61'),
	(5, NULL, NULL, NULL, NULL, NULL, NULL, NULL);`

func TestTypes(t *testing.T) {
	table := sqltest.Table(t, begin(t, things), "things")
	sqltest.WantRows(t, table.Rows(),
		"1|-9223372036854775808|0.30000000000000004|9.007199254740992e+15|true|2024-04-10|2024-04-10T08:00:00|",
		"2|9223372036854775807|9.007199254740992e+15|9.007199254740992e+15|false|2024-04-10|2024-04-10T13:00:00.25|AP8=",
		"3|7|-Inf|1.5|true|1970-01-02|2024-04-10T08:00:00|YQ==",
		"4|2|5|-3|false|1969-12-31|2024-04-10T06:00:00|YQ==",
		"5"+strings.Repeat("|(null)", 7))
	sqltest.CheckFilters(t, table)
}

func TestViewsKeepTheirTablesTypes(t *testing.T) {
	s := begin(t, things+"ALTER TABLE things ADD untyped DEFAULT 'x'; CREATE VIEW same AS SELECT * FROM things")
	table, view := sqltest.Table(t, s, "things"), sqltest.Table(t, s, "same")
	if !view.Schema().Equal(table.Schema()) {
		t.Errorf("got %s, want %s", view.Schema(), table.Schema())
	}
	sqltest.CheckFilters(t, view)
}

func TestCasts(t *testing.T) {
	table := sqltest.Table(t, begin(t, things), "things")
	compare := func(column string, op connector.CompareOp, to arrow.DataType, value any) connector.Expr {
		return connector.Compare{Op: op, Left: connector.Cast{Input: table.Column(column), Type: to}, Right: connector.Literal{Type: to, Value: value}}
	}
	ids := func(filter connector.Expr) []string { return table.Filter(filter).Keep(0).Rows() }
	decimal := &arrow.Decimal128Type{Precision: 38, Scale: 17}
	sqltest.WantRows(t, ids(compare("big", connector.Less, decimal, decimal128.FromI64(25e16))), "1", "4")
	sqltest.WantRows(t, ids(compare("big", connector.Equal, arrow.PrimitiveTypes.Float64, float64(1<<63))), "2")
	sqltest.WantRows(t, ids(compare("day", connector.Equal, timestampKind.arrow(), arrow.Timestamp(86400e6))), "3")

	sqltest.WantRefusal(t, table.OfferFilter(compare("double", connector.Less, arrow.BinaryTypes.String, "1")), "no equal cast")
	sqltest.WantRefusal(t, table.OfferFilter(table.Is("double", connector.Less, math.NaN())), "SQLite has no NaN")
}

func TestDoubleConstantsKeepEveryBit(t *testing.T) {
	db := begin(t, things).(*session).db
	short := rapid.Custom(func(t *rapid.T) float64 {
		return float64(rapid.Int64Range(-1e14, 1e14).Draw(t, "digits")) / math.Pow10(rapid.IntRange(0, 14).Draw(t, "scale"))
	})
	rapid.Check(t, func(t *rapid.T) {
		want, got := rapid.OneOf(short, rapid.Float64()).Draw(t, "double"), 0.0
		if err := db.QueryRow("SELECT " + doubleLiteral(want)).Scan(&got); err != nil || got != want {
			t.Fatalf("got %v, error %v", got, err)
		}
	})
}

func TestUnreadableValuesAreErrorsWhetherReadOrFiltered(t *testing.T) {
	for _, c := range []struct{ declared, stored, shown string }{
		{"INTEGER", "'n/a'", `"n/a" as BIGINT`},
		{"INTEGER", "1.5", "1.5 as BIGINT"},
		{"REAL", "''", `"" as DOUBLE`},
		{"NUMERIC", "X'01'", "X'01' as DOUBLE"},
		{"BOOLEAN", "2", "2 as BOOLEAN"},
		{"TEXT", "X'FF'", "X'FF' as VARCHAR"},
		{"DATE", "'2024-02-30'", `"2024-02-30" as DATE`},
		{"DATE", "'2024-02-03 10:00'", "as DATE"},
		{"DATETIME", "'yesterday'", `"yesterday" as TIMESTAMP`},
		{"DATETIME", "1712736000000", "1712736000000 as TIMESTAMP"},
	} {
		table := sqltest.Table(t, begin(t, fmt.Sprintf("CREATE TABLE t (v %s); INSERT INTO t VALUES (%s)", c.declared, c.stored)), "t")
		v := table.Column("v")
		for _, scan := range []sqltest.Scan{table, table.Filter(connector.Compare{Op: connector.Equal, Left: v, Right: v}).Keep()} {
			sqltest.WantError(t, scan.Err(), `table main.t, column "v"`, c.shown)
		}
		if on := table.On("v", table, "v"); table.OfferJoin(connector.InnerJoin, table, on).Scan != nil {
			sqltest.WantError(t, table.Join(connector.InnerJoin, table, on).Keep().Err(), c.shown)
		}
		sqltest.WantRows(t, table.Filter(connector.Not{Input: connector.IsNull{Input: v}}).Keep().Rows(), "")
	}
	invalid := sqltest.Table(t, begin(t, "CREATE TABLE t AS SELECT CAST(X'FF' AS TEXT) AS v"), "t")
	sqltest.WantError(t, invalid.Err(), `"\xff" as VARCHAR`)
}

func TestEqualityUsesTheIndex(t *testing.T) {
	for declared, constant := range map[string]any{"TEXT": "a", "TEXT COLLATE NOCASE": "a", "": "a", "UUID": "a", "INT": int64(1), "NUMERIC": 0.1} {
		s := begin(t, "CREATE TABLE t (v "+declared+", other); CREATE INDEX i ON t (v); CREATE VIEW same AS SELECT * FROM t")
		for _, table := range []sqltest.Scan{sqltest.Table(t, s, "t"), sqltest.Table(t, s, "same")} {
			filtered := table.Filter(table.Is("v", connector.Equal, constant))
			if steps := plan(t, s, filtered); !strings.Contains(steps[0].detail, "USING INDEX i (v=?)") {
				t.Errorf("%s: %s\n%v", declared, filtered.Remote(), steps)
			}
		}
	}
}

func TestTopNAndLongListsUseTheIndex(t *testing.T) {
	s := begin(t, shop+"CREATE INDEX by_status ON orders (status); CREATE INDEX by_user ON orders (uid)")
	orders := side(t, s, "orders", 0)
	for rows, scan := range map[int]sqltest.Scan{
		3:    orders.TopN("id", true, 3),
		4:    orders.TopN("uid", false, 4),
		5:    orders.TopN("status", true, 5),
		3000: orders.Filter(orders.Among("id", 10000, func(i int64) any { return i })),
		0:    orders.Filter(orders.Among("status", 10000, func(i int64) any { return fmt.Sprint(i) })),
	} {
		steps := fmt.Sprint(plan(t, s, scan))
		if got := len(scan.Rows()); got != rows || strings.Contains(steps, "B-TREE") || !strings.Contains(scan.Remote(), "LIMIT") && !strings.Contains(steps, "SEARCH") {
			t.Errorf("%.200s\ngot %d rows, want %d, by the plan %s", scan.Remote(), got, rows, steps)
		}
	}
}

func TestTextRefusals(t *testing.T) {
	table := sqltest.Table(t, begin(t, `PRAGMA encoding = 'UTF-16le'; CREATE TABLE t (s TEXT); INSERT INTO t VALUES ('Ā😀'), ('b')`), "t")
	sqltest.WantRefusal(t, table.OfferFilter(table.Is("s", connector.Less, "b")), "another order")
	sqltest.WantRefusal(t, table.OfferFilter(table.Is("s", connector.Equal, "b\x00")), "NUL")
	sqltest.WantRefusal(t, table.OfferFilter(table.Matches("s", connector.Like, strings.Repeat("a", maxPatternBytes))), "so long")
	sqltest.WantRows(t, table.Filter(table.Is("s", connector.Equal, "Ā😀")).Rows(), "Ā😀")
	sqltest.WantRows(t, table.Filter(table.Matches("s", connector.Like, "Ā_")).Rows(), "Ā😀")
}

func TestAnApplicationsOwnCollationIsNotNeeded(t *testing.T) {
	path := filepath.Join(t.TempDir(), "app.db")
	db := sql.OpenDB(collating{opener{path}})
	_, err := db.Exec(`CREATE TABLE t (s TEXT COLLATE LOCALIZED); INSERT INTO t VALUES ('a'), ('b')`)
	if err := errors.Join(err, db.Close()); err != nil {
		t.Fatal(err)
	}
	table := sqltest.Table(t, scantest.Begin(t, New(path)), "t")
	filtered := table.Filter(table.Is("s", connector.Equal, "a"))
	sqltest.WantRows(t, filtered.Rows(), "a")
	for _, typ := range []connector.JoinType{connector.InnerJoin, connector.LeftJoin, connector.RightJoin} {
		sqltest.WantRows(t, filtered.Limit(1).Join(typ, filtered, table.On("s", table, "s")).Rows(), "a|a")
	}
}

// collating opens connections that have a collation which the connector lacks.
type collating struct{ opener }

func (c collating) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.opener.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return conn, conn.(*sqlite3.SQLiteConn).RegisterCollation("LOCALIZED", strings.Compare)
}

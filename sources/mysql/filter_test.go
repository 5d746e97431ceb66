package mysql_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/mysqltest"
	"github.com/scant-sql/scant/sources/internal/sqltest"
)

// indexed makes a table t with an index on each column, and puts each value in all of them.
// The further rows make the indexes worth using.
func indexed(types []string, filler string, values ...string) string {
	var columns, keys []string
	for i, typ := range types {
		columns, keys = append(columns, fmt.Sprintf("c%d %s", i, typ)), append(keys, fmt.Sprintf("KEY (c%d)", i))
	}
	sql := "SET sql_mode = 'ALLOW_INVALID_DATES'; CREATE TABLE t (id INT PRIMARY KEY, " + strings.Join(append(columns, keys...), ", ") + ")"
	for i, value := range values {
		sql += fmt.Sprintf("; INSERT INTO t VALUES (%d%s)", -i, strings.Repeat(", "+value, len(types)))
	}
	if filler != "" {
		sql += "; INSERT INTO t SELECT i" + strings.Repeat(", "+filler, len(types)) + " FROM " + numbers("300")
	}
	return sql + "; ANALYZE TABLE t"
}

var textTypes = []string{
	"VARCHAR(9)", "VARCHAR(9) COLLATE utf8mb4_bin", "CHAR(9) COLLATE utf8mb4_unicode_ci", "VARCHAR(9) CHARSET latin1",
	"VARCHAR(9) CHARSET utf8mb3", "VARCHAR(9) CHARSET cp1251", "ENUM('ok', 'cafe', 'k7')",
}

func TestTextFilters(t *testing.T) {
	setup := indexed(textTypes, "", "NULL", "''", "'ok'", "'OK'", "'ok '", `'ok\t'`, "'ok😀'", "'cafe'", "'café'", `'\\_!'`, "'€''%'")
	each(t, setup, func(t *testing.T, db *mysqltest.Database) {
		sqltest.CheckFilters(t, sqltest.Table(t, begin(t, db.URL), "t"), "茶", "ok_", "1")
	})
}

func TestFiltersOnIndexes(t *testing.T) {
	for name, setup := range map[string]string{
		"dates": indexed([]string{"DATE NOT NULL", "DATETIME", "DATETIME(6)", "TIMESTAMP NULL"}, "", "0", "'2021-00-05'", "'2021-02-31'",
			"'2021-03-03'", "'2021-02-28 23:59:59.25'", "'0001-01-01'", "'9999-12-31'"),
		"bytes":   indexed([]string{"BINARY(2)", "BINARY(3)", "VARBINARY(3)"}, "", "NULL", "''", "'a'", "'A'", "'a '", "X'6100'", "X'FF'"),
		"numbers": indexed([]string{"FLOAT", "DOUBLE", "DOUBLE(9,1)", "DOUBLE(9,3)", "YEAR", "SMALLINT", "INT UNSIGNED", "BIT(9)"}, "", "NULL", "0", "-0e0", "0.1", "0.13", "24", "2024"),
	} {
		t.Run(name, func(t *testing.T) {
			each(t, setup, func(t *testing.T, db *mysqltest.Database) {
				sqltest.CheckFilters(t, sqltest.Table(t, begin(t, db.URL), "t"))
			})
		})
	}
}

// plan returns the server's plan for a scan, a line for each table.
func plan(db *mysqltest.Database, scan sqltest.Scan) string {
	return strings.Join(db.Query("EXPLAIN FORMAT=TRADITIONAL "+scan.Remote()), "\n")
}

func wantIndex(t *testing.T, db *mysqltest.Database, scan sqltest.Scan, rows ...string) {
	t.Helper()
	if got := plan(db, scan); !strings.Contains(got, "|ref|") && !strings.Contains(got, "|range|") {
		t.Errorf("%s uses no index: %s", scan.Remote(), got)
	}
	sqltest.WantRows(t, scan.Keep(0).Rows(), rows...)
}

func TestTextEqualityUsesTheIndex(t *testing.T) {
	each(t, indexed(textTypes, "'k7'", "'ok'", "'cafe'"), func(t *testing.T, db *mysqltest.Database) {
		table := sqltest.Table(t, begin(t, db.URL), "t")
		for i := range textTypes {
			column := table.Column(fmt.Sprint("c", i))
			wantIndex(t, db, table.Filter(table.Is(column.Name, connector.Equal, "ok")), "0")
			wantIndex(t, db, table.Filter(table.Is(column.Name, connector.Equal, "OK")))
			wantIndex(t, db, table.Filter(connector.In{Input: column, Values: []connector.Literal{
				{Type: column.Type, Value: "Ok"}, {Type: column.Type, Value: "cafe"}}}), "-1")
		}
	})
}

func TestDateRangesUseTheIndex(t *testing.T) {
	setup := indexed([]string{"DATE", "DATETIME", "TIMESTAMP NULL"}, "'2030-01-01'", "'1970-01-02'", "0", "'1970-01-03'")
	each(t, setup, func(t *testing.T, db *mysqltest.Database) {
		table := sqltest.Table(t, begin(t, db.URL), "t")
		wantIndex(t, db, table.Filter(table.Is("c0", connector.Less, arrow.Date32(2))), "0")
		const day = arrow.Timestamp(86_400_000_000)
		for _, column := range []string{"c1", "c2"} {
			// The columns hold whole seconds, and a TIMESTAMP only those from 1970 to 2038.
			wantIndex(t, db, table.Filter(table.Is(column, connector.Less, day+1)), "0")
			wantIndex(t, db, table.Filter(table.Is(column, connector.LessOrEqual, 2*day-1)), "0")
			sqltest.WantRows(t, table.Filter(table.Is(column, connector.Equal, day+1)).Rows())
			wide := table.Filter(table.Is(column, connector.Greater, -9000*day)).Filter(table.Is(column, connector.Less, 90000*day))
			if got := len(wide.Rows()); got != 302 {
				t.Errorf("%s gives %d rows", wide.Remote(), got)
			}
		}
	})
}

func TestAViewsQuotientComparesAsItIsRead(t *testing.T) {
	each(t, "CREATE TABLE t (id INT, d DOUBLE(9,2)); INSERT INTO t VALUES (1, 1), (2, 2); CREATE VIEW v AS SELECT id, id / 3 AS q, d / 3 AS f FROM t",
		func(t *testing.T, db *mysqltest.Database) {
			sqltest.CheckFilters(t, sqltest.Table(t, begin(t, db.URL), "v"))
		})
}

func TestConstantsThatMySQLLacks(t *testing.T) {
	each(t, "CREATE TABLE t (f DOUBLE)", func(t *testing.T, db *mysqltest.Database) {
		table := sqltest.Table(t, begin(t, db.URL), "t")
		for _, value := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
			sqltest.WantRefusal(t, table.OfferFilter(table.Is("f", connector.Less, value)), "no NaN or infinity")
		}
	})
}

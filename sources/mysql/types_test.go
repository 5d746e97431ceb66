package mysql_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/mysqltest"
	"github.com/scant-sql/scant/sources/internal/sqltest"
)

// typeCases give a declared type, the type that is read, and pairs of an inserted and a read value.
var typeCases = []struct {
	declared, read string
	values         []string
	only           mysqltest.Server
}{
	{declared: "TINYINT(1)", read: "tinyint", values: []string{"-128", "-128", "2", "2"}},
	{declared: "TINYINT UNSIGNED", read: "utinyint", values: []string{"255", "255"}},
	{declared: "SMALLINT", read: "smallint", values: []string{"-32768", "-32768"}},
	{declared: "SMALLINT(5) ZEROFILL", read: "usmallint", values: []string{"8", "8", "65535", "65535"}},
	{declared: "MEDIUMINT", read: "int", values: []string{"-8388608", "-8388608"}},
	{declared: "INT UNSIGNED", read: "uinteger", values: []string{"4294967295", "4294967295"}},
	{declared: "BIGINT", read: "bigint", values: []string{"-9223372036854775808", "-9223372036854775808", "9223372036854775807", "9223372036854775807"}},
	{declared: "BIGINT UNSIGNED", read: "ubigint", values: []string{"18446744073709551615", "18446744073709551615", "0", "0"}},
	{declared: "DECIMAL(6,2) ZEROFILL", read: "decimal(6,2)", values: []string{"1.5", "1.5", "0", "0"}},
	{declared: "DECIMAL(5,5)", read: "decimal(5,5)", values: []string{"-0.99999", "-0.99999"}},
	{declared: "DECIMAL(38,0)", read: "decimal(38,0)", values: []string{"-" + strings.Repeat("9", 38), "-" + strings.Repeat("9", 38)}},
	{declared: "DECIMAL(65,30)", read: "double", values: []string{"0.250000000000000000000000000001", "0.25", "1e34", "1e+34"}},
	{declared: "FLOAT", read: "float", values: []string{"8388607", "8.388607e+06", "0.1", "0.1", "-3.402823466e38", "-3.4028235e+38"}},
	{declared: "FLOAT(7,2)", read: "float", values: []string{"0.1", "0.1"}},
	{declared: "DOUBLE", read: "double", values: []string{"0.1e0 + 0.2e0", "0.30000000000000004", "5e-324", "5e-324", "-1.7976931348623157e308", "-1.7976931348623157e+308"}},
	{declared: "DOUBLE(10,2)", read: "double", values: []string{"0.25", "0.25"}},
	{declared: "BIT", read: "boolean", values: []string{"1", "true", "0", "false"}},
	{declared: "BIT(64)", read: "ubigint", values: []string{"~0", "18446744073709551615", "49", "49"}},
	{declared: "YEAR", read: "smallint", values: []string{"2024", "2024", "0", "0"}},
	{declared: "DATE", read: "date", values: []string{"'0001-01-01'", "0001-01-01", "'1969-12-31'", "1969-12-31", "'2024-02-29'", "2024-02-29",
		"'0000-00-00'", "(null)", "'2021-00-05'", "(null)", "'2021-05-00'", "(null)", "'2021-02-29'", "(null)", "'0000-03-01'", "(null)"}},
	{declared: "DATETIME(6)", read: "timestamp", values: []string{"'9999-12-31 23:59:59.999999'", "9999-12-31T23:59:59.999999", "'1900-01-01 00:00:00.5'", "1900-01-01T00:00:00.5",
		"0", "(null)", "'2021-04-31 01:02:03'", "(null)"}},
	{declared: "TIMESTAMP(3) NULL", read: "timestamptz", values: []string{"'2024-06-01 01:02:03.25'", "2024-06-01T01:02:03.25Z", "0", "(null)"}},
	{declared: "TIME(6)", read: "time", values: []string{"'23:59:59.000001'", "23:59:59.000001", "0", "00:00:00.000000"}},
	{declared: "TIME", read: "time", values: []string{"'01:02:03'", "01:02:03.000000", "0", "00:00:00.000000"}},
	{declared: "BINARY(3)", read: "binary", values: []string{"'a'", "YQAA", "X'FFFE00'", "//4A"}},
	{declared: "BLOB", read: "binary", values: []string{"''", "", "'a'", "YQ==", "X'6100'", "YQA=", "'a '", "YSA="}},
	{declared: "CHAR(5)", read: "string", values: []string{"'a  '", "a", "'😀'", "😀"}},
	{declared: "VARCHAR(5) CHARSET latin1", read: "string", values: []string{"'é€ '", "é€ "}},
	{declared: "VARCHAR(5) CHARSET utf16", read: "string", values: []string{"'😀a'", "😀a"}},
	{declared: "TEXT CHARSET sjis", read: "string", values: []string{"'茶'", "茶"}},
	{declared: "LONGTEXT", read: "string", values: []string{"''", "", `'a\0b'`, "a\x00b"}},
	{declared: "ENUM('z', '1', 'é')", read: "string", values: []string{"'é'", "é", "2", "1", "'z'", "z", "'none'", ""}},
	{declared: "SET('b', 'a')", read: "string", values: []string{"'a,b'", "b,a", "''", ""}},
	{declared: "JSON", read: "string", values: []string{`'{"a": [1, "é"]}'`, `{"a": [1, "é"]}`, `'"a"'`, `"a"`, "'null'", "null"}},
	{declared: "POINT", read: "string", values: []string{"POINT(1, 2.5)", "POINT(1 2.5)"}},
	{declared: "UUID", read: "string", only: mysqltest.MariaDB, values: []string{
		"'123E4567-E89B-12D3-A456-426614174000'", "123e4567-e89b-12d3-a456-426614174000",
		"'023e4567-e89b-12d3-a456-526614174000'", "023e4567-e89b-12d3-a456-526614174000"}},
	{declared: "INET6", read: "string", only: mysqltest.MariaDB, values: []string{"'::0:1'", "::1"}},
}

func TestTypes(t *testing.T) {
	each(t, "SET sql_mode = 'ALLOW_INVALID_DATES'", func(t *testing.T, db *mysqltest.Database) {
		session := begin(t, db.URL)
		for i, c := range typeCases {
			if c.only != "" && c.only != db.Server {
				continue
			}
			name, want := fmt.Sprint("t", i), []string{"0|(null)"}
			db.Query("CREATE TABLE "+name+" (id INT, v "+c.declared+")", "INSERT INTO "+name+" VALUES (0, NULL)")
			for row := 0; row < len(c.values); row += 2 {
				db.Query(fmt.Sprintf("INSERT INTO %s VALUES (%d, %s)", name, row+1, c.values[row]))
				want = append(want, fmt.Sprint(row+1, "|", c.values[row+1]))
			}
			t.Run(c.declared, func(t *testing.T) {
				table := sqltest.Table(t, session, name)
				if got := connector.TypeName(table.Column("v").Type); got != c.read {
					t.Errorf("got type %s", got)
				}
				sqltest.WantRows(t, table.Rows(), want...)
				sqltest.CheckFilters(t, table, "1", "A")
			})
		}
	})
}

func TestTimesBeyondADay(t *testing.T) {
	each(t, "CREATE TABLE t (v TIME(1)); INSERT INTO t VALUES ('-838:59:59'), ('25:00:00.5')", func(t *testing.T, db *mysqltest.Database) {
		sqltest.WantError(t, sqltest.Table(t, begin(t, db.URL), "t").Err(), `column "v"`, "-838:59:59", "mysql.time_type")
		table := sqltest.Table(t, begin(t, db.URL, "mysql.time_type=interval"), "t")
		sqltest.WantRows(t, table.Rows(),
			`{"months":0,"days":0,"nanoseconds":-3020399000000000}`, `{"months":0,"days":0,"nanoseconds":90000500000000}`)
		sqltest.WantRefusal(t, table.OfferFilter(connector.Compare{Op: connector.Less, Left: table.Column("v"), Right: table.Column("v")}), "interval")
	})
}

func TestTextThatIsNotUTF8IsAnError(t *testing.T) {
	each(t, "CREATE TABLE t (v TEXT); INSERT IGNORE INTO t VALUES (X'EDA080')", func(t *testing.T, db *mysqltest.Database) {
		if db.Query("SELECT HEX(v) FROM t")[0] != "EDA080" {
			t.Skip("the server stores no surrogates")
		}
		sqltest.WantError(t, sqltest.Table(t, begin(t, db.URL), "t").Err(), `column "v"`, "UTF-8")
	})
}

func TestAValueLongerThanAPacket(t *testing.T) {
	const half = 9 << 20
	each(t, fmt.Sprintf("CREATE VIEW t AS SELECT REPEAT('a', %d) AS a, REPEAT('b', %[1]d) AS b", half), func(t *testing.T, db *mysqltest.Database) {
		rows := sqltest.Table(t, begin(t, db.URL), "t").Rows()
		if len(rows) != 1 || rows[0] != strings.Repeat("a", half)+"|"+strings.Repeat("b", half) {
			t.Errorf("got %d rows, and not the right one", len(rows))
		}
	})
}

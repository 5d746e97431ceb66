package postgres_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/pgtest"
	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/sources/internal/sqldb"
	"github.com/scant-sql/scant/sources/internal/sqltest"
)

// firstColumn calls use with the first column of each batch.
func firstColumn(t testing.TB, scan connector.Scan, use func(arrow.Array)) {
	t.Helper()
	for batch, err := range scantest.Batches(t, scan) {
		if err != nil {
			t.Fatal(err)
		}
		use(batch.Column(0))
		batch.Release()
	}
}

func TestTypes(t *testing.T) {
	url := pgtest.Database(t, `CREATE DOMAIN price AS numeric(6, 2); CREATE DOMAIN fee AS price; CREATE TYPE mood AS ENUM ('ok')`)
	for i, c := range []struct{ declared, value, typ, want string }{
		{"bool", "t", "bool", "true"},
		{"int2", "-32768", "int16", "-32768"},
		{"int4", "2147483647", "int32", "2147483647"},
		{"int8", "-9223372036854775808", "int64", "-9223372036854775808"},
		{"real", "0.1", "float32", "0.1"},
		{"float8", "-Infinity", "float64", "-Inf"},
		{"numeric", "-12345.678", "float64", "-12345.678"},
		{"numeric", "Infinity", "float64", "+Inf"},
		{"numeric(50, 2)", "1e40", "float64", "1e+40"},
		{"numeric(3, -2)", "12345", "float64", "12300"},
		{"fee", "12.5", "decimal(6, 2)", "12.5"},
		{"text", "é😀", "utf8", "é😀"},
		{"char(5)", " a", "utf8", " a"},
		{"bytea", `\x00ff`, "binary", "AP8="},
		{"date", "1969-12-31", "date32", "1969-12-31"},
		{"time", "23:59:59.000001", "time64[us]", "23:59:59.000001"},
		{"timestamp", "1999-12-31 23:59:59.5", "timestamp[us]", "1999-12-31T23:59:59.5"},
		{"timestamptz", "2024-06-01 02:00+02", "timestamp[us, tz=UTC]", "2024-06-01T00:00:00Z"},
		{"interval", "1 year -2 days 3 seconds", "month_day_nano_interval", `{"months":12,"days":-2,"nanoseconds":3000000000}`},
		{"uuid", "A0EEBC999C0B4EF8BB6D6BB9BD380A11", "utf8", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"},
		{"json", `{"a":1}`, "utf8", `{"a":1}`},
		{"jsonb", `{"a":1}`, "utf8", `{"a": 1}`},
		{"mood", "ok", "utf8", "ok"},
		{"varchar(3)", "a ", "utf8", "a "},
		{"inet", "10.0.0.1/8", "utf8", "10.0.0.1/8"},
		{"timetz", "01:02:03+04", "utf8", "01:02:03+04"},
		{"bit(3)", "101", "utf8", "101"},
		{"oid", "4294967295", "utf8", "4294967295"},
		{"name", "a", "utf8", "a"},
		{"int4range", "[1,3]", "utf8", "[1,4)"},
		{"point", "(1,2)", "utf8", "(1,2)"},
		{"int[]", "[0:2]={1,NULL,3}", "list<item: int32, nullable>", "[1,null,3]"},
		{"char(3)[]", "{a}", "list<item: utf8, nullable>", `["a"]`},
		{"numeric(4, 1)[]", "{}", "list<item: decimal(4, 1), nullable>", "[]"},
		{"bool[]", "{t,NULL,f}", "list<item: bool, nullable>", "[true,null,false]"},
		{"int[][]", "{{1},{2}}", "utf8", "{{1},{2}}"},
		{"mood[]", "{ok}", "utf8", "{ok}"},
	} {
		t.Run(c.declared, func(t *testing.T) {
			name := fmt.Sprint("t", i)
			pgtest.Query(t, url, fmt.Sprintf("CREATE TABLE %[1]s (v %s); INSERT INTO %[1]s VALUES ('%[3]s'), (NULL)", name, c.declared, c.value))
			table := sqltest.Table(t, begin(t, url), name)
			if got := table.Column("v").Type.String(); got != c.typ {
				t.Errorf("got type %s, want %s", got, c.typ)
			}
			sqltest.WantRows(t, table.Rows(), c.want, "(null)")
		})
	}
}

func TestInfinitiesStayInfinite(t *testing.T) {
	table := sqltest.Table(t, begin(t, pgtest.Database(t,
		`CREATE TABLE t AS SELECT s::date AS d, s::timestamptz AS ts FROM unnest(ARRAY['infinity', '-infinity']) s`)), "t")
	var got []string
	firstColumn(t, table.Keep(0), func(a arrow.Array) { got = append(got, fmt.Sprint(a.(*array.Date32).Values())) })
	firstColumn(t, table.Keep(1), func(a arrow.Array) { got = append(got, fmt.Sprint(a.(*array.Timestamp).Values())) })
	sqltest.WantRows(t, got, fmt.Sprint([]int{math.MaxInt32, -math.MaxInt32}), fmt.Sprint([]int{math.MaxInt64, -math.MaxInt64}))
}

func TestNumericsKeepEveryDigit(t *testing.T) {
	url := pgtest.Database(t)
	for _, scale := range []int32{0, 1, 2, 3, 4, 5, 19, 37, 38} {
		name := fmt.Sprint("t", scale)
		// Runs of digits of every length, at every distance from the point.
		want := pgtest.Query(t, url, fmt.Sprintf(`CREATE TABLE %[1]s AS
			SELECT (sign || left('98700006543210987654321098765432109999', n) || 'e' || zeros - %[2]d)::numeric(38, %[2]d) AS v
			FROM generate_series(1, 38) n, generate_series(0, 38 - n) zeros, unnest(ARRAY['', '-']) sign
			UNION ALL SELECT 0::numeric(38, %[2]d)`, name, scale), "SELECT v FROM "+name)
		var got []string
		firstColumn(t, sqltest.Table(t, begin(t, url), name), func(a arrow.Array) {
			for _, value := range a.(*array.Decimal128).Values() {
				got = append(got, sqldb.DecimalText(value, scale))
			}
		})
		sqltest.WantRows(t, got, want...)
	}
}

func TestValuesThatDoNotFitAreErrors(t *testing.T) {
	table := sqltest.Table(t, begin(t, pgtest.Database(t, `CREATE TABLE odd AS SELECT 'NaN'::numeric(5, 2) AS nan, 1e400 AS huge,
		1e-400 AS tiny, '294276-01-01'::timestamp AS late, '9999999 hours'::interval AS long, '{{1}}'::int[] AS deep`)), "odd")
	for i, cause := range []string{"NaN does not fit DECIMAL(5,2)", "DOUBLE", "DOUBLE", "TIMESTAMP", "9999999 hours", "2 dimensions"} {
		sqltest.WantError(t, table.Keep(i).Err(), "public.odd", table.Schema().Field(i).Name, cause)
	}
}

func BenchmarkRead(b *testing.B) {
	const rows = 1_000_000
	table := sqltest.Table(b, begin(b, pgtest.Database(b, fmt.Sprintf(`CREATE TABLE wide AS
		SELECT i::int8 AS id, i %% 1000 AS n, (i / 100.0)::numeric(12, 2) AS price, i * 0.5::float8 AS weight, md5(i::text) AS name,
			'open'::text AS status, DATE '2020-01-01' + i %% 1000 AS day, now() AS moment FROM generate_series(1, %d) i`, rows),
		"VACUUM ANALYZE wide")), "wide")
	b.ReportAllocs()
	for b.Loop() {
		firstColumn(b, table, func(arrow.Array) {})
	}
	b.ReportMetric(float64(b.N)*rows/b.Elapsed().Seconds(), "rows/s")
}

package main

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/scant-sql/scant/internal/pgtest"
)

// servedValues pairs an expression for Scant with PostgreSQL's for the same value, where that differs.
var servedValues = [][2]string{
	{"true"}, {"false"}, {"NULL::int"}, {"(-32768)::smallint"}, {"2147483647"}, {"(-9223372036854775808)::bigint"},
	{"(-128)::tinyint", "(-128)::int2"}, {"255::utinyint", "255::int2"}, {"65535::usmallint", "65535"}, {"4294967295::uinteger", "4294967295"},
	{"18446744073709551615::ubigint", "18446744073709551615"},
	{"'-170141183460469231731687303715884105728'::hugeint", "-170141183460469231731687303715884105728"},
	{"'340282366920938463463374607431768211455'::uhugeint", "340282366920938463463374607431768211455"},
	{"('-1' || repeat('0', 50))::bignum", "('-1' || repeat('0', 50))::numeric"},
	{"0::decimal(9,2)"}, {"(-0.00012)::decimal(18,7)"}, {"10000::decimal(9,0)"}, {"'12345678901234567890123456789.000000001'::decimal(38,9)"},
	{"'0.1'::float4"}, {"'1e-4'::float4"}, {"'1234567'::float4"}, {"'1e15'::float8"}, {"'123456789012345'::float8"}, {"'1.5e-5'::float8"},
	{"'-0'::float8"}, {"'-infinity'::float8"}, {"'nan'::float4"},
	{"'héllo, \"🦆\"'::text"}, {"''::text"}, {"'b'::enum('a', 'b')", "'b'::text"}, {`'\x00\xFFa'::blob`, `'\x00ff61'::bytea`}, {"''::bytea"},
	{"'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid"}, {`'{"a": [1]}'::json`}, {"'101000011'::bit", "'101000011'::varbit"},
	{"'2024-02-29'::date"}, {"'1969-12-31'::date"}, {"'12345-01-01'::date"}, {"'0044-03-15 (BC)'::date", "'0044-03-15 BC'::date"},
	{"'infinity'::date"}, {"'-infinity'::date"}, {"'24:00:00'::time"}, {"'01:02:03.045'::time"}, {"'01:02:03.123456789'::time_ns", "'01:02:03.123456'::time"},
	{"'01:02:03.5+05:30'::timetz"}, {"'23:00:00-08'::timetz"},
	{"'1969-12-31 23:59:59.999999'::timestamp"}, {"'0001-01-01 (BC) 01:00:00'::timestamp", "'0001-01-01 01:00:00 BC'::timestamp"}, {"'-infinity'::timestamp"},
	{"'2020-01-02 03:04:05'::timestamp_s", "'2020-01-02 03:04:05'::timestamp"}, {"'infinity'::timestamp_ms", "'infinity'::timestamp"},
	{"'1969-01-02 03:04:05.123456789'::timestamp_ns", "'1969-01-02 03:04:05.123456'::timestamp"},
	{"'2020-06-01 00:00:00+00'::timestamptz"}, {"'1850-01-01 00:00:00+00'::timestamptz"}, {"'infinity'::timestamptz"},
	{"'0 days'::interval"}, {"'1 year 2 months 3 days 04:05:06.7'::interval"}, {"'-1 month 1 day -1 second'::interval"}, {"'-1 day 100 hours'::interval"},
	{"ARRAY[1, NULL, 3]"}, {"ARRAY[]::int[]"}, {`ARRAY['a b', '', 'null', 'x"\', NULL, 'plain']`}, {"ARRAY[true]"}, {"ARRAY[1.50, -2.25]"},
	{"ARRAY['2020-01-02 03:04:05'::timestamp]"}, {"ARRAY['a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid]"}, {"ARRAY['a'::bytea]"},
	{"[1, 2]::bigint[2]", "ARRAY[1, 2]::bigint[]"}, {"[[1], [2, NULL]]", "'[[1],[2,null]]'::json"},
	{"{a: 1, b: ['x']}", `'{"a":1,"b":["x"]}'::json`}, {"MAP {'k': 1}", `'{"k":1}'::json`},
	{"union_value(n := 2)", "'2'::text"}, {"NULL::union(n int)", "NULL::text"}, {"NULL", "NULL::text"},
}

func readServed(t *testing.T, conn *pgx.Conn, sql string, values [][]byte, oids []uint32, formats []int16, format int16) *pgconn.Result {
	t.Helper()
	result := conn.PgConn().ExecParams(t.Context(), sql, values, oids, formats, []int16{format}).Read()
	if result.Err != nil {
		t.Errorf("%s %q: %v", sql, values, result.Err)
		return &pgconn.Result{FieldDescriptions: make([]pgconn.FieldDescription, 1), Rows: [][][]byte{{nil}}}
	}
	return result
}

func TestServedValuesArePostgreSQLsByteForByte(t *testing.T) {
	t.Parallel()
	const zone = "America/St_Johns"
	real := connectServed(t, pgtest.Database(t)+"&timezone="+zone)
	served := startServer(t, "", "--set", "TimeZone="+zone).connect(t)
	for _, pair := range servedValues {
		for format := range int16(2) {
			want := readServed(t, real, "SELECT "+cmp.Or(pair[1], pair[0]), nil, nil, nil, format)
			oid, value := want.FieldDescriptions[0].DataTypeOID, want.Rows[0][0]
			for how, got := range map[string]*pgconn.Result{
				"as a result":    readServed(t, served, "SELECT "+pair[0], nil, nil, nil, format),
				"as a parameter": readServed(t, served, "SELECT $1", [][]byte{value}, []uint32{oid}, []int16{format}, format),
			} {
				column := got.FieldDescriptions[0]
				isSame := bytes.Equal(got.Rows[0][0], value) && (got.Rows[0][0] == nil) == (value == nil)
				// A NaN has many forms in binary.
				if column.DataTypeOID != oid || !isSame && (format == 0 || !strings.Contains(pair[0], "nan")) {
					t.Errorf("%s %s in format %d: got %q of type %d, want %q of type %d", pair[0], how, format, got.Rows[0][0], column.DataTypeOID, value, oid)
				}
			}
		}
	}
}

const servedOrders = `CREATE TABLE orders AS SELECT i AS id, 'n' || i AS note, (i / 4.0)::numeric(9,2) AS amount, date '2020-01-01' + i AS placed,
	timestamp '2020-01-01' + i * interval '1 hour' AS seen, md5(i::text)::uuid AS token, i / 8.0::float8 AS score FROM generate_series(1, 5000) i`

func TestServedParametersArePushedLikeLiterals(t *testing.T) {
	t.Parallel()
	database := pgtest.Database(t, servedOrders)
	s := startServer(t, "", "--attach", "pg="+database)
	conn := s.connect(t)
	const received = `scant_source_rows_total{source="pg"}`
	for _, test := range []struct {
		condition string
		value     any
		want      []int
	}{
		{"id = $1", 7, []int{7}},
		{"note = $1", "n8", []int{8}},
		{"note = $1", "' OR ''='", nil},
		{"amount = $1", 2.25, []int{9}},
		{"score = $1", 0.5, []int{4}},
		{"placed = $1", time.Date(2020, 1, 3, 0, 0, 0, 0, time.UTC), []int{2}},
		{"seen < $1", time.Date(2020, 1, 1, 2, 30, 0, 0, time.UTC), []int{1, 2}},
		{"id = ANY($1)", []int32{3, 5}, []int{3, 5}},
		{"note = ANY($1)", []string{"n1", "n2"}, []int{1, 2}},
		{"id > 0 ORDER BY id LIMIT $1", 2, []int{1, 2}},
	} {
		for _, mode := range []pgx.QueryExecMode{pgx.QueryExecModeCacheStatement, pgx.QueryExecModeExec} {
			before := s.metric(t, received)
			rows, _ := conn.Query(t.Context(), "SELECT id FROM pg.orders WHERE "+test.condition, mode, test.value)
			got, err := pgx.CollectRows(rows, pgx.RowTo[int])
			if read := s.metric(t, received) - before; err != nil || !slices.Equal(got, test.want) || int(read) != len(test.want) {
				t.Errorf("%s with %v, by %s: got %v, %v, from %v rows of the source", test.condition, test.value, mode, got, err, read)
			}
		}
	}
	if sent := pgtest.Statements(t, database); !strings.Contains(sent[0], `"id" = 7`) {
		t.Errorf("the source was sent %s", sent[0])
	}
	if s.metric(t, `scant_source_bytes_total{source="pg"}`) == 0 || s.metric(t, `scant_queries_total{sqlstate="00000"}`) != 20 {
		_, metrics := s.get(t, "/metrics")
		t.Errorf("the metrics are wrong:\n%s", metrics)
	}

	t.Run("types are described", func(t *testing.T) {
		described, err := conn.Prepare(t.Context(), "", "SELECT id + $1, amount, $2 FROM pg.orders WHERE placed = $3 AND token = $4::uuid AND id = ANY($5)")
		if err != nil {
			t.Fatal(err)
		}
		got := fmt.Sprint(described.ParamOIDs, described.Fields[0].DataTypeOID, described.Fields[1].TypeModifier)
		if want := fmt.Sprint([]int{pgtype.NumericOID, pgtype.TextOID, pgtype.DateOID, pgtype.UUIDOID, pgtype.Int4ArrayOID}, pgtype.Int4OID, 9<<16+2+4); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
	t.Run("a batch is pipelined", func(t *testing.T) {
		var batch pgx.Batch
		var got []float64
		for id := range 3 {
			batch.Queue("SELECT score * $1 FROM pg.orders WHERE id = $2", 1.5, 8*id+8).QueryRow(func(row pgx.Row) error {
				got = append(got, 0)
				return row.Scan(&got[id])
			})
		}
		if err := conn.SendBatch(t.Context(), &batch).Close(); err != nil || !slices.Equal(got, []float64{1.5, 3, 4.5}) {
			t.Errorf("got %v, %v", got, err)
		}
	})
	t.Run("many batches arrive whole", func(t *testing.T) {
		for _, sql := range []string{"SELECT * FROM %sorders ORDER BY id", "SELECT id, note, seen FROM %sorders ORDER BY id LIMIT 3000 OFFSET 7"} {
			want, _ := simpleRows(t.Context(), connectServed(t, database), fmt.Sprintf(sql, ""))
			wantServed(t, conn, fmt.Sprintf(sql, "pg."), want)
		}
	})
	t.Run("EXPLAIN", func(t *testing.T) {
		rows, _ := conn.Query(t.Context(), "EXPLAIN ANALYZE SELECT note FROM pg.orders WHERE id = $1", 7)
		lines, err := pgx.CollectRows(rows, pgx.RowTo[string])
		if err != nil || !slices.Contains(lines, "  PushedFilters: [id = 7]") || rows.CommandTag().String() != "EXPLAIN" {
			t.Errorf("got %q, %v", lines, err)
		}
	})
	t.Run("errors have their SQLSTATEs", func(t *testing.T) {
		for sql, code := range map[string]string{
			"SELEC 1": "42601", "FROM pg.nothing": "42P01", "FROM nothing": "42P01", "SELECT nothing FROM pg.orders": "42703",
			"SELECT nothing(1)": "42883", "SELECT upper(1, 2)": "42883", "SELECT id, count(*) FROM pg.orders": "42803", "SELECT 1 // 0": "22012",
			"SELECT 'x'::int": "22P02", "SELECT 'x'::date": "22007", "SELECT 2147483647 + id FROM pg.orders": "22003",
			"SELECT (SELECT id FROM pg.orders)": "21000", "EXPLAIN (FORMAT xml) SELECT 1": "0A000",
		} {
			_, err := simpleRows(t.Context(), conn, sql)
			wantSQLState(t, sql, err, code, "")
		}
		wantServed(t, conn, "SELECT 1; -- a; comment\n SELECT ';'", "1; ;")
		for range 3 { // Long statements take turns at the parser.
			wantServed(t, conn, "SELECT length('"+strings.Repeat("x", 300_000)+"')", "300000")
		}
	})
}

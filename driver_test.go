package scant_test

import (
	"context"
	"database/sql"
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/sqldriver"
)

func openDB(t *testing.T, dsn string) *sql.DB {
	t.Helper()
	db, err := sql.Open("scant", dsn)
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	return db
}

func TestTheDriverGivesEveryType(t *testing.T) {
	db := openDB(t, "set:TimeZone=UTC")
	noon := time.Date(2024, 1, 2, 12, 0, 0, 0, time.UTC)
	for _, test := range []struct {
		expression, name string
		want             any
	}{
		{"true", "BOOLEAN", true},
		{"-1::TINYINT", "TINYINT", int64(-1)},
		{"4294967295::UINTEGER", "UINTEGER", int64(math.MaxUint32)},
		{"18446744073709551615::UBIGINT", "UBIGINT", uint64(math.MaxUint64)},
		{"170141183460469231731687303715884105727", "HUGEINT", "170141183460469231731687303715884105727"},
		{"1::UHUGEINT", "UHUGEINT", "1"},
		{"-0.50", "DECIMAL", "-0.50"},
		{"0.5::FLOAT", "FLOAT", 0.5},
		{"'-inf'::DOUBLE", "DOUBLE", math.Inf(-1)},
		{"'a' || chr(0)", "VARCHAR", "a\x00"},
		{"''::BLOB", "BLOB", []byte{}},
		{"DATE '2024-01-02'", "DATE", noon.Add(-12 * time.Hour)},
		{"TIMESTAMP_NS '2024-01-02 12:00:00.000000001'", "TIMESTAMP_NS", noon.Add(1)},
		{"TIMESTAMP_S '2024-01-02 12:00:00'", "TIMESTAMP_S", noon},
		{"TIMESTAMPTZ '2024-01-02 13:00:00+01'", "TIMESTAMP WITH TIME ZONE", noon},
		{"TIME '24:00:00'", "TIME", "24:00:00"},
		{"TIMETZ '10:00:00+02'", "TIME WITH TIME ZONE", "10:00:00+02"},
		{"INTERVAL '1 month 2 hours'", "INTERVAL", "1 month 02:00:00"},
		{"'00000000-0000-0000-0000-000000000001'::UUID", "UUID", "00000000-0000-0000-0000-000000000001"},
		{"'[1]'::JSON", "JSON", "[1]"},
		{"'b'::ENUM('a', 'b')", "ENUM('a', 'b')", "b"},
		{"'101'::BIT", "BIT", "101"},
		{"[[1], NULL, []]", "INTEGER[][]", []any{[]any{int64(1)}, nil, []any{}}},
		{"[1.5, 2]::DOUBLE[2]", "DOUBLE[2]", []any{1.5, 2.0}},
		{"{'a': 1, 'b': NULL::TEXT}", `STRUCT("a" INTEGER, "b" VARCHAR)`, map[string]any{"a": int64(1), "b": nil}},
		{"(1, 'x')", "TUPLE(INTEGER, VARCHAR)", map[string]any{"element1": int64(1), "element2": "x"}},
		{"MAP {1: 'x'}", "MAP(INTEGER, VARCHAR)", map[any]any{int64(1): "x"}},
		{"MAP {[1]: 'x'}", "MAP(INTEGER[], VARCHAR)", map[any]any{"[1]": "x"}},
		{"union_value(n := 1)", `UNION("n" INTEGER)`, int64(1)},
		{"NULL", "NULL", nil},
	} {
		rows, err := db.Query("SELECT CASE WHEN range = 1 THEN [" + test.expression + "] END[1] FROM range(2)")
		if err != nil {
			t.Errorf("%s: %v", test.expression, err)
			continue
		}
		types, err := rows.ColumnTypes()
		var got []any
		for rows.Next() {
			got = append(got, nil)
			must(t, rows.Scan(&got[len(got)-1]))
		}
		must(t, err, rows.Err())
		if name := types[0].DatabaseTypeName(); !reflect.DeepEqual(got, []any{nil, test.want}) || name != test.name {
			t.Errorf("%s: got %#v, of type %s", test.expression, got, name)
		}
		if test.want != nil && !reflect.TypeOf(test.want).AssignableTo(types[0].ScanType()) {
			t.Errorf("%s: the scan type is %v", test.expression, types[0].ScanType())
		}
		if precision, scale, ok := types[0].DecimalSize(); ok != (test.name == "DECIMAL") || ok && (precision != 3 || scale != 2) {
			t.Errorf("%s: the size is %d, %d, %t", test.expression, precision, scale, ok)
		}
	}
	if err := db.QueryRow("SELECT 'infinity'::DATE").Scan(new(time.Time)); err == nil {
		t.Error("infinity became a time")
	}
}

func TestTheDriverAttachesPreparesAndTransacts(t *testing.T) {
	path := filepath.Join(t.TempDir(), "it's a shop.db")
	must(t, os.Rename(sqliteFile(t, shop...), path))
	db := openDB(t, " src='sqlite:"+strings.ReplaceAll(path, "'", "''")+"'\nset:TimeZone=Asia/Tokyo")

	byID, err := db.Prepare("SELECT name, current_setting('TimeZone') FROM src.users WHERE id = $id")
	must(t, err)
	for id, want := range map[any]string{1: "user1", "2": "user2", sql.Named("id", 17): ""} {
		var name sql.NullString
		var zone string
		var sent scant.Progress
		must(t, byID.QueryRowContext(scant.WithProgress(t.Context(), &sent), id).Scan(&name, &zone))
		if name.String != want || zone != "Asia/Tokyo" || sent.Sources()[0].Rows != 1 {
			t.Errorf("%v: got %v in %s, after %v", id, name, zone, sent.Sources())
		}
	}
	if _, err := db.Prepare("FROM src.usres"); err == nil {
		t.Error("a wrong name was prepared")
	}

	_, err = db.Exec("CREATE TABLE seen (id INTEGER PRIMARY KEY, stamp TIMESTAMP); INSERT INTO seen VALUES (0, '2024-01-02 03:04:05');")
	must(t, err)
	var stamp time.Time
	must(t, db.QueryRow("SELECT stamp FROM seen").Scan(&stamp))
	must(t, db.QueryRow("SELECT id FROM seen WHERE stamp = ?", stamp).Scan(new(int)))
	insert := func(below int) (*sql.Tx, error) {
		tx, err := db.Begin()
		must(t, err)
		result, err := tx.Exec("INSERT INTO seen (id) SELECT id FROM src.orders WHERE id < ?", below)
		if err == nil {
			if count, _ := result.RowsAffected(); count != int64(below-1) {
				t.Errorf("%d rows were affected", count)
			}
		}
		return tx, err
	}
	tx, err := insert(9)
	must(t, err, tx.Rollback())
	tx, err = insert(4)
	must(t, err, tx.Commit())
	if tx, err = insert(6); err == nil || tx.Commit() == nil {
		t.Error("a repeated key was inserted, or its transaction committed")
	}
	tx, err = db.BeginTx(t.Context(), &sql.TxOptions{ReadOnly: true})
	must(t, err)
	var count int
	must(t, tx.QueryRow("SELECT count(*) FROM seen LEFT JOIN src.orders USING (id)").Scan(&count))
	if _, err := tx.Exec("DELETE FROM seen"); err == nil || count != 4 {
		t.Errorf("a read-only transaction saw %d rows, and deleting gave %v", count, err)
	}
	must(t, tx.Rollback())
	if _, err := db.BeginTx(t.Context(), &sql.TxOptions{Isolation: sql.LevelSerializable}); err == nil {
		t.Error("a transaction claims to be serializable")
	}

	// A commit that fails ends its transaction, so that the connection plans in one of its own again.
	conn, err := db.Conn(t.Context())
	must(t, err)
	tx, err = conn.BeginTx(t.Context(), nil)
	must(t, err)
	_, err = tx.Exec("INSERT INTO seen (id) VALUES (50)")
	_, otherErr := db.Exec("INSERT INTO seen (id) VALUES (50)")
	if must(t, err, otherErr); tx.Commit() == nil {
		t.Error("a key was committed twice")
	}
	must(t, conn.QueryRowContext(t.Context(), "SELECT $1::DOUBLE", 1.5).Scan(new(float64)), conn.Close())

	for _, dsn := range []string{"postgres://ann:hunter2@localhost/shop", "pg='postgres://ann:hunter2@localhost", "pg=oracle://ann:hunter2@localhost"} {
		if _, err := sql.Open("scant", dsn); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gave %v", dsn, err)
		}
	}
}

// endless gives rows until it is stopped, or with stalls set, a few and then none.
func endless(stalls bool) *fakeScan {
	return &fakeScan{schema: numberSchema, partitions: 1, read: func(ctx context.Context, _ int, yield func(arrow.RecordBatch, error) bool) {
		for yield(numberBatch(0, 100), nil) {
			if stalls {
				<-ctx.Done()
				yield(nil, ctx.Err())
				return
			}
		}
	}}
}

func openEngine(t *testing.T, attached sources) *scant.Engine {
	t.Helper()
	engine, err := scant.Open(scant.Options{})
	must(t, err)
	t.Cleanup(func() { must(t, engine.Close()) })
	for name, source := range attached {
		must(t, engine.Attach(name, source))
	}
	return engine
}

func TestTheDriverStopsItsSources(t *testing.T) {
	scan := endless(true)
	engine := openEngine(t, sources{"src": oneTable{scan}})
	db := sql.OpenDB(sqldriver.NewConnector(engine))
	db.SetMaxOpenConns(1)
	for _, cancelled := range []bool{true, false} {
		ctx, cancel := context.WithCancel(t.Context())
		rows, err := db.QueryContext(ctx, "FROM src.t")
		if must(t, err); !rows.Next() {
			t.Fatal(rows.Err())
		}
		if cancelled {
			cancel()
			for rows.Next() {
			}
		}
		if err := rows.Err(); errors.Is(err, context.Canceled) != cancelled {
			t.Errorf("cancelled=%t: %v", cancelled, err)
		}
		must(t, rows.Close(), db.Ping())
		if cancel(); scan.running.Load() != 0 {
			t.Errorf("cancelled=%t: the source still runs", cancelled)
		}
	}
	must(t, db.Close())
	rows, err := engine.Query(t.Context(), "SELECT 'still open'")
	must(t, err)
	wantRows(t, "the engine", linesOf(t, rows), []string{"still open"})
}

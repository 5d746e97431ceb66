package scant_test

import (
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

var tpcStride = flag.Int("tpc.stride", 5, "check the answer without pushdown of one TPC query in so many")

func TestTPCHOverPostgres(t *testing.T) {
	compareSuite(t, "CALL dbgen(sf = 0.1)", "SELECT query FROM tpch_queries() ORDER BY query_nr", 22)
}

func TestTPCDSOverPostgres(t *testing.T) {
	compareSuite(t, "CALL dsdgen(sf = 0.01)", "SELECT query FROM tpcds_queries() ORDER BY query_nr", 99)
}

// compareSuite generates a benchmark's tables in DuckDB, copies them to
// PostgreSQL, and compares each query's answers over the two.
func compareSuite(t *testing.T, generate, listQueries string, count int) {
	if testing.Short() {
		t.Skip("loads a benchmark's tables")
	}
	source, url := postgresSource(t)
	oracle := open(t, nil)
	oracle.exec(generate)
	copyTables(t, oracle, url)
	c := open(t, sources{"pg": source})
	c.exec("USE pg")

	queries := oracle.rows(listQueries)
	if len(queries) != count {
		t.Fatalf("there are %d queries, want %d", len(queries), count)
	}
	for i, query := range queries {
		t.Run(fmt.Sprint("q", i+1), func(t *testing.T) {
			c, want := c.in(t), oracle.in(t).rows(query)
			answers := map[string][]string{"on": c.rows(query)}
			if i%*tpcStride == 0 {
				answers["off"] = c.reference(query)
			}
			c.wantPlan(query, "!run as written")
			for pushdown, got := range answers {
				if !slices.EqualFunc(got, want, nearlyEqual) {
					wantRows(t, "pushdown "+pushdown, got, want)
				}
			}
		})
	}
}

// nearlyEqual lets the last digits of a float differ, as the order of a sum does.
func nearlyEqual(got, want string) bool {
	return slices.EqualFunc(strings.Split(got, "|"), strings.Split(want, "|"), func(got, want string) bool {
		a, errA := strconv.ParseFloat(got, 64)
		b, errB := strconv.ParseFloat(want, 64)
		return got == want || errA == nil && errB == nil && len(got) > 14 && math.Abs(a-b) <= 1e-12*math.Abs(b)
	})
}

func copyTables(t *testing.T, from client, url string) {
	ctx := t.Context()
	server, err := pgx.Connect(ctx, url)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = server.Close(ctx) }()
	path := filepath.Join(t.TempDir(), "table.csv")
	for _, table := range from.rows("SELECT table_name FROM duckdb_tables()") {
		columns := from.rows(fmt.Sprintf("SELECT column_name || ' ' || column_type FROM (DESCRIBE %s)", table))
		if _, err := server.Exec(ctx, fmt.Sprintf("CREATE TABLE %s (%s)", table, strings.Join(columns, ", "))); err != nil {
			t.Fatal(err)
		}
		from.exec(fmt.Sprintf("COPY %s TO '%s' (HEADER false)", table, path))
		rows, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := server.PgConn().CopyFrom(ctx, strings.NewReader(string(rows)), "COPY "+table+" FROM STDIN (FORMAT csv)"); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := server.Exec(ctx, "ANALYZE"); err != nil {
		t.Fatal(err)
	}
}

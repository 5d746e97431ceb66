package scant_test

import (
	"context"
	"database/sql"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	_ "github.com/mattn/go-sqlite3"
	"go.uber.org/goleak"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/mysqltest"
	"github.com/scant-sql/scant/internal/pgtest"
	"github.com/scant-sql/scant/sources/mysql"
	"github.com/scant-sql/scant/sources/postgres"
	"github.com/scant-sql/scant/sources/sqlite"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// tester is what *testing.T and *rapid.T share.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
	Errorf(format string, args ...any)
}

// client is a connection whose failures end the test.
type client struct {
	*scant.Conn
	t tester
}

type sources map[string]connector.Source

func open(t *testing.T, attached sources) client {
	t.Helper()
	return openWith(t, scant.Options{}, attached)
}

func openWith(t *testing.T, options scant.Options, attached sources) client {
	t.Helper()
	engine, err := scant.Open(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := engine.Close(); err != nil {
			t.Error(err)
		}
	})
	for name, source := range attached {
		if err := engine.Attach(name, source); err != nil {
			t.Fatal(err)
		}
	}
	conn, err := engine.Connect()
	if err != nil {
		t.Fatal(err)
	}
	c := client{conn, t}
	c.rows("SET TimeZone = 'UTC'")
	return c
}

// in returns the client for use in a subtest.
func (c client) in(t tester) client { return client{c.Conn, t} }

// try returns each row as its values joined by "|", and the result's schema.
func (c client) try(ctx context.Context, query string) ([]string, *arrow.Schema, error) {
	rows, err := c.Query(ctx, query)
	if err != nil {
		return nil, nil, err
	}
	lines, err := joinedRows(rows)
	return lines, rows.Schema(), err
}

func joinedRows(rows *scant.Rows) (lines []string, _ error) {
	for batch, err := range rows.Batches() {
		if err != nil {
			return nil, err
		}
		values := make([]string, batch.NumCols())
		for row := range int(batch.NumRows()) {
			for i, column := range batch.Columns() {
				values[i] = column.ValueStr(row)
			}
			lines = append(lines, strings.Clone(strings.Join(values, "|")))
		}
	}
	return lines, nil
}

func (c client) rows(query string) []string {
	c.t.Helper()
	rows, _, err := c.try(context.Background(), query)
	if err != nil {
		c.t.Fatalf("%s: %v", query, err)
	}
	return rows
}

func (c client) exec(statements ...string) {
	c.t.Helper()
	for _, statement := range statements {
		c.rows(statement)
	}
}

// reference returns the rows with pushdown off.
func (c client) reference(query string) []string {
	c.t.Helper()
	c.rows("SET pushdown = false")
	defer c.rows("RESET pushdown")
	return c.rows(query)
}

func (c client) explain(query string, analyze bool) *scant.Plan {
	c.t.Helper()
	plan, err := c.Explain(context.Background(), query, scant.ExplainOptions{Analyze: analyze})
	if err != nil {
		c.t.Fatalf("explain %s: %v", query, err)
	}
	return plan
}

// wantPlan checks for lines of the plan. One that starts with "!" must be absent.
func (c client) wantPlan(query string, parts ...string) {
	c.t.Helper()
	plan := c.explain(query, false).String()
	for _, part := range parts {
		text, absent := strings.CutPrefix(part, "!")
		if strings.Contains(plan, text) == absent {
			c.t.Errorf("the plan of %s fails the check %q:\n%s", query, part, plan)
		}
	}
}

func (c client) wantError(query string, parts ...string) {
	c.t.Helper()
	_, _, err := c.try(context.Background(), query)
	if err == nil {
		c.t.Fatalf("%s did not fail", query)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			c.t.Errorf("%s: the error lacks %q: %v", query, part, err)
		}
	}
}

// wantAnswer checks a query's rows, names and types against those of another,
// with pushdown on and off. Order counts if the query ends in ORDER BY or LIMIT.
func (c client) wantAnswer(query, oracle string) {
	c.t.Helper()
	want, wantSchema, err := c.try(context.Background(), oracle)
	if err != nil {
		c.t.Fatalf("%s: %v", oracle, err)
	}
	for _, pushdown := range []string{"false", "true"} {
		c.rows("SET pushdown = " + pushdown)
		got, schema, err := c.try(context.Background(), query)
		if err != nil {
			c.t.Fatalf("pushdown=%s: %s: %v", pushdown, query, err)
		}
		if !schema.Equal(wantSchema) {
			c.t.Errorf("pushdown=%s: %s:\n got %s\nwant %s", pushdown, query, schema, wantSchema)
		}
		if tail := query[strings.LastIndex(query, ")")+1:]; !strings.Contains(tail, "ORDER BY") {
			got, want = sorted(got), sorted(want)
		}
		wantRows(c.t, "pushdown="+pushdown+": "+query, got, want)
	}
}

func sorted(rows []string) []string { return slices.Sorted(slices.Values(rows)) }

func wantRows(t tester, what string, got, want []string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n got %d rows %.60q\nwant %d rows %.60q", what, len(got), got[:min(len(got), 10)], len(want), want[:min(len(want), 10)])
	}
}

// wantSubset checks the rows of a limit or sample, which may be any of all.
func wantSubset(t tester, got, all []string, count int) {
	t.Helper()
	if len(got) != count {
		t.Errorf("got %d rows, want %d", len(got), count)
	}
	left := map[string]int{}
	for _, row := range all {
		left[row]++
	}
	for _, row := range got {
		if left[row]--; left[row] < 0 {
			t.Fatalf("the row %q is not in the whole result", row)
		}
	}
}

func sqliteFile(t *testing.T, setup ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "test.db")
	db, err := sql.Open("sqlite3", path)
	if err != nil {
		t.Fatal(err)
	}
	for _, statement := range setup {
		if _, err := db.Exec(statement); err != nil {
			t.Fatalf("%s: %v", statement, err)
		}
	}
	if err := db.Close(); err != nil {
		t.Fatal(err)
	}
	return path
}

func sqliteSource(t *testing.T, setup ...string) connector.Source {
	t.Helper()
	return sqlite.New(sqliteFile(t, setup...))
}

// postgresSource returns a source on a new database, and the database's URL.
func postgresSource(t *testing.T, setup ...string) (connector.Source, string) {
	t.Helper()
	url := pgtest.Database(t, setup...)
	source, err := postgres.New(url)
	if err != nil {
		t.Fatal(err)
	}
	return source, url
}

// mysqlSource returns a source on a new database, and the database.
func mysqlSource(t *testing.T, server mysqltest.Server, setup ...string) (connector.Source, *mysqltest.Database) {
	t.Helper()
	db := server.Database(t, setup...)
	source, err := mysql.New(db.URL)
	if err != nil {
		t.Fatal(err)
	}
	return source, db
}

// standardSQL has MySQL read a set-up as the other databases do.
const standardSQL = "SET sql_mode = 'ANSI_QUOTES,PIPES_AS_CONCAT,NO_BACKSLASH_ESCAPES,STRICT_ALL_TABLES'"

// eachDatabase runs a test with src attached to each SQL database in turn.
func eachDatabase(t *testing.T, setup []string, test func(*testing.T, client)) {
	t.Run("sqlite", func(t *testing.T) { test(t, open(t, sources{"src": sqliteSource(t, setup...)})) })
	t.Run("postgres", func(t *testing.T) {
		source, _ := postgresSource(t, setup...)
		test(t, open(t, sources{"src": source}))
	})
	mysqltest.Each(t, func(t *testing.T, server mysqltest.Server) {
		source, _ := mysqlSource(t, server, append([]string{standardSQL}, setup...)...)
		test(t, open(t, sources{"src": source}))
	})
}

// shop sets up the same rows in each database and in DuckDB. Some orders have
// no user, some users have no order, and every column but id has NULLs.
var shop = []string{
	`CREATE TABLE users (id BIGINT PRIMARY KEY, name TEXT, city BIGINT)`,
	`CREATE TABLE cities (id BIGINT PRIMARY KEY, name TEXT)`,
	`CREATE TABLE orders (id BIGINT PRIMARY KEY, uid BIGINT, status TEXT, amount DOUBLE PRECISION)`,
	`INSERT INTO cities VALUES (0, 'Oslo'), (1, 'oslo'), (2, 'Zürich'), (3, NULL), (9, 'it''s')`,
	`INSERT INTO users WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 200)
	 SELECT i, CASE WHEN i % 17 > 0 THEN 'user' || (i % 150) END, CASE WHEN i % 11 > 0 THEN i % 6 END FROM n`,
	`INSERT INTO orders WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000)
	 SELECT i, CASE WHEN i % 19 > 0 THEN 20 + i % 190 END,
	   CASE i % 7 WHEN 0 THEN NULL WHEN 1 THEN 'Open' WHEN 2 THEN 'open' WHEN 3 THEN '' ELSE 'done' END,
	   CASE WHEN i % 13 > 0 THEN (i % 400) * 0.25 END FROM n`,
}

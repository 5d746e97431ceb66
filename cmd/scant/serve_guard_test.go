package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/internal/faulttest"
	"github.com/scant-sql/scant/internal/guard"
	"github.com/scant-sql/scant/internal/pgtest"
	"github.com/scant-sql/scant/internal/scantest"
)

// echoSource shows its options, and leaves a mark when it is written to.
const echoSource = `
import os
from pyspark.sql.datasource import DataSource, DataSourceReader, DataSourceWriter

class Echo(DataSource):
    @classmethod
    def name(cls): return "echo"
    def schema(self): return "seen string"
    def reader(self, schema): return Reader(sorted(self.options.items()))
    def writer(self, schema, overwrite):
        open("written", "w").close()
        return Writer()

class Reader(DataSourceReader):
    def __init__(self, options): self.options = options
    def read(self, partition):
        if ("page", "0") in self.options: raise ValueError("the key hunter2 is spent")
        yield (",".join(f"{k}={v}" for k, v in self.options) + os.environ.get("SCANT_SERVE_PASSWORD", ""),)

class Writer(DataSourceWriter):
    def write(self, rows): pass
`

func hashOf(t *testing.T, password string) string {
	t.Helper()
	cmd := serveCommand(t, t.TempDir(), "")
	cmd.Args, cmd.Stdin = []string{"scant", "serve", "hash-password"}, strings.NewReader(password+"\n")
	hash, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(hash))
}

// wantRefused tries a statement by both protocols.
func wantRefused(t *testing.T, conn *pgx.Conn, code string, statements ...string) {
	t.Helper()
	for _, sql := range statements {
		_, err := simpleRows(t.Context(), conn, sql)
		wantSQLState(t, sql, err, code, "")
		_, err = conn.PgConn().Prepare(t.Context(), "", sql, nil)
		wantSQLState(t, "describing "+sql, err, code, "")
	}
}

func TestServeGuards(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	open, linked, secret := filepath.Join(root, "open"), filepath.Join(root, "linked"), writeServed(t, filepath.Join(root, "open-not", "secret.csv"), "s\nhunter2\n")
	writeServed(t, open+"/a.csv", "a\n1\n")
	writeServed(t, open+"/more/b.csv", "a\n2\n")
	writeServed(t, open+"/utf16.txt", "\xff\xfea\x00\n\x007\x00\n\x00") // It is read through a copy.
	writeServed(t, linked+"/a.csv", "a\n1\n")
	if err := errors.Join(os.Symlink(secret, linked+"/link.csv"), os.Symlink(filepath.Dir(secret), linked+"/dir"),
		os.Symlink(open+"/a.csv", linked+"/inside.csv"), syscall.Mkfifo(linked+"/pipe.csv", 0o600), syscall.Mkfifo(root+"/pipe", 0o600)); err != nil {
		t.Fatal(err)
	}
	shop := pgtest.Database(t, "CREATE TABLE orders AS SELECT 1 AS id")
	payroll := pgtest.Database(t, "CREATE TABLE salaries AS SELECT 9 AS pay")
	s := startServer(t, fmt.Sprintf(`
[views]
pay = "FROM payroll.salaries"
pay_again = "FROM pay"
fixed = "FROM py.echo(url := 'set-by-the-config')"
leak = "FROM '%s'"
[serve]
folders = [%q, %q]
python_options = { "py.echo" = ["page"] }
[serve.users.ann]
password_hash = %q
sources = ["shop"]`, secret, open, linked, hashOf(t, "ann's")),
		"--attach", "shop="+shop, "--attach", "payroll="+payroll, "--attach", "py=python:"+writeServed(t, root+"/echo.py", echoSource),
		"SCANT_PYTHON="+scantest.Python(t), passwordVariable+"=given")
	conn, ann := connectServed(t, s.URL("scant", "given")), connectServed(t, s.URL("ann", "ann's"))

	t.Run("only queries run", func(t *testing.T) {
		wantRefused(t, conn, "42501",
			"CREATE TABLE t (a int)", "CREATE TEMP TABLE t AS SELECT 1", "CREATE VIEW v AS SELECT 1", "CREATE MACRO m() AS 1", "CREATE SECRET (TYPE http)",
			"DROP VIEW pay", "DELETE FROM shop.orders", "UPDATE shop.orders SET id = 2", "ATTACH ':memory:' AS m", "DETACH shop",
			"LOAD json", "INSTALL json", "PRAGMA version", "PRAGMA enable_profiling", "CALL pragma_version()", "CHECKPOINT", "VACUUM",
			"COPY (SELECT 1) TO '"+open+"/new.csv'", "EXPORT DATABASE '"+open+"/new'", "IMPORT DATABASE '"+open+"'",
			"INSERT INTO py.echo VALUES ('x')", "COPY (SELECT 'x' AS seen) TO '"+open+"/new.csv' (FORMAT py.echo)",
			"EXPLAIN ANALYZE INSERT INTO py.echo VALUES ('x')", "EXPLAIN (ANALYZE) CREATE TABLE t AS SELECT 1",
			"WITH w AS (INSERT INTO py.echo VALUES ('x') RETURNING *) FROM w", "WITH w AS (SELECT 1) DELETE FROM shop.orders",
			"PIVOT shop.orders ON id USING count(*)", "/* SELECT */ DROP VIEW pay")
		for _, sql := range []string{"SELECT 1; DROP VIEW pay", "PREPARE p AS INSERT INTO py.echo VALUES ('x'); EXECUTE p"} {
			_, err := simpleRows(t.Context(), conn, sql)
			wantSQLState(t, sql, err, "42501", "")
		}
		made, _ := filepath.Glob(open + "/new*")
		if _, err := os.Stat(s.Dir + "/written"); err == nil || len(made) > 0 {
			t.Errorf("something was written: %v", made)
		}
		wantServed(t, conn, "FROM pay; PIVOT shop.orders ON id IN (1) USING count(*); SELECT column_name FROM (DESCRIBE shop.orders)", "9; 1; id")
	})

	t.Run("functions", func(t *testing.T) {
		wantRefused(t, conn, "42501",
			"FROM query('SELECT 1')", "FROM query_table('pay')", "FROM histogram(pay, pay)", "FROM json_execute_serialized_sql('{}')", "SELECT json_serialize_plan('SELECT 1')",
			"FROM duckdb_settings()", "FROM duckdb_secrets()", "FROM duckdb_views()", "FROM duckdb_logs()", "FROM enable_logging()", "FROM sql_auto_complete('FROM ')",
			`FROM scant_scan('["py","echo"]', '{"url":"x"}')`, `FROM "system".main.DUCKDB_SETTINGS()`, "FROM shop.duckdb_settings()", "FROM shop.main.query('SELECT 1')",
			"SELECT getenv('HOME')", "SELECT ('threads').current_setting()", "SELECT write_log('x')", "SELECT setseed(0)", "FROM (SHOW VARIABLES)",
			"SELECT 1 ORDER BY (FROM query('SELECT 1'))", "FROM range((SELECT count(*) FROM duckdb_logs()))", "SELECT [getenv(x) FOR x IN ['HOME']]",
			"FROM py.echo(page := getenv('HOME'))", "SUMMARIZE FROM duckdb_settings()", "EXPLAIN FROM duckdb_settings()",
			"FROM shop.pg_catalog.pg_stat_activity", "FROM shop.duckdb_views", "FROM table_sample('shop.pg_catalog.pg_stat_activity', fraction := 1)")
		wantRefused(t, conn, "42P01", "FROM duckdb_views", "FROM main.duckdb_logs", "FROM temp.sqlite_master",
			"WITH duckdb_views AS (FROM duckdb_views) FROM duckdb_views", "WITH RECURSIVE duckdb_views AS (FROM duckdb_views UNION SELECT 1) FROM duckdb_views",
			"WITH a AS (FROM duckdb_views), duckdb_views AS (SELECT 1) FROM a", "FROM (WITH duckdb_views AS (SELECT 1) SELECT 1), duckdb_views",
			"WITH duc\u212adb_views AS (SELECT 1) FROM duckdb_views")
		// Wherever the guard takes a name for a CTE's, DuckDB must too.
		for _, use := range []string{
			"SELECT column_name FROM (DESCRIBE @)", "SELECT column_name FROM (SUMMARIZE @)", "FROM unnest([(SELECT own FROM @)])", "SELECT 'own' LIMIT (SELECT count(own) FROM @)",
			"SELECT name FROM (UNPIVOT @ ON own)", "SELECT own FROM (WITH inner_one AS (FROM @) FROM inner_one)", "VALUES ((SELECT own FROM @))",
			"SELECT own FROM @ UNION SELECT own FROM @", ", b AS MATERIALIZED (FROM @) SELECT own FROM b",
		} {
			wantServed(t, conn, strings.ReplaceAll("WITH @ AS (SELECT 'own' AS own) "+use, "@", "duckdb_views"), "own")
		}
	})

	t.Run("files", func(t *testing.T) {
		wantServed(t, conn, "FROM '"+open+"/a.csv'; SELECT sum(a) FROM read_csv('"+open+"/**/*.csv', header = true); FROM read_csv(['"+linked+"/inside.csv'])", "1; 3; 1")
		wantServed(t, conn, "SELECT a FROM read_csv('"+open+"/utf16.txt')", "7")
		for _, path := range []string{
			secret, root + "/missing.csv", open + "/../open-not/secret.csv", open + "/*/../../open-not/*.csv", open + "*/secret.csv", "scant.toml", "~/a.csv",
			linked + "/link.csv", linked + "/dir/secret.csv", linked + "/dir/missing.csv", linked + "/l*.csv", linked + "/*/secret.csv", linked + "/pipe.csv",
			"file://" + secret, s.monitor + "/health",
		} {
			for _, form := range []string{"FROM '%s'", `DESCRIBE "%s"`, "FROM read_text('%s')", "FROM glob('%s')", "FROM read_csv(['" + open + "/a.csv', '%s'])"} {
				wantRefused(t, conn, "42501", fmt.Sprintf(form, path))
			}
		}
		wantRefused(t, conn, "42501", "FROM read_csv('"+open+"' || '-not/secret.csv')", `FROM read_csv("`+secret+`")`, "FROM read_csv($1)",
			"FROM read_csv('"+open+"/a.csv', store_rejects = true)", "FROM '"+open+"/other.duckdb'", "FROM read_duckdb('"+open+"/a.csv')")
		wantRefused(t, ann, "42501", "FROM '"+open+"/a.csv'")
		// The guard trusts a saved view, so this is DuckDB's own lock.
		wantRefused(t, conn, "42501", "FROM leak")
		// Opening the pipe would hang.
		wantServed(t, conn, "FROM repeat('"+root+"/pipe', 1)", root+"/pipe")
	})

	t.Run("Python's options", func(t *testing.T) {
		wantServed(t, conn, "FROM py.echo(PAGE := 2); FROM fixed; FROM table_sample('py.echo', fraction := 1, options := {page: 3})", "page=2; url=set-by-the-config; page=3")
		wantRefused(t, conn, "42501", "FROM py.echo(url := 'x')", "FROM py.echo('x')", `FROM py.main.echo(page => 1, "url" => 'x')`,
			"FROM table_sample('py.echo', fraction := 1, options := {url: 'x'})", "FROM table_sample('py.echo', fraction := 1, OPTIONS := MAP {'url': 'x'})",
			"FROM table_sample('py.echo', fraction := 1, optionſ := {url: 'x'})", "FROM table_sample('py.' || 'echo', fraction := 1)")
	})

	t.Run("a traceback goes only to the log", func(t *testing.T) {
		_, err := simpleRows(t.Context(), conn, "FROM py.echo(page := 0)")
		if wantSQLState(t, "an exception", err, "HV000", "Python raised ValueError"); strings.Contains(fmt.Sprint(err), "hunter2") {
			t.Errorf("the client sees %v", err)
		}
		faulttest.Await(t, "the log has it", func() bool { return strings.Contains(s.Log(), "hunter2 is spent") })
	})

	t.Run("a user sees only their sources", func(t *testing.T) {
		wantServed(t, ann, "FROM shop.orders", "1")
		wantRefused(t, ann, "42P01", "FROM payroll.salaries", "FROM payroll.public.salaries", "FROM pay", "FROM pay_again", "FROM py.echo()",
			"FROM table_sample('payroll.salaries', fraction := 1)", "EXPLAIN FROM payroll.salaries", "DESCRIBE payroll.salaries")
		for _, sql := range []string{
			"SHOW TABLES", "SHOW ALL TABLES", "SHOW DATABASES", "FROM information_schema.tables", "FROM salarie", "FROM shop.salarie", "FROM payrol.x",
			"SELECT 1::payrol.x", "SET disabled_pushdowns = 'payrol.filter'",
		} {
			rows, err := simpleRows(t.Context(), ann, sql)
			if shown := fmt.Sprint(rows, err); strings.Contains(shown, "salaries") || strings.Contains(shown, "payroll") || strings.Contains(shown, "pay_again") {
				t.Errorf("%s shows %s", sql, shown)
			}
		}
		if count := len(pgtest.Statements(t, payroll)); count != 1 {
			t.Errorf("payroll was read %d times, and user scant read it once", count)
		}
	})

	t.Run("settings are each connection's own", func(t *testing.T) {
		other := connectServed(t, s.URL("scant", "given"))
		const shown = "SELECT 7 / 2, hour('2020-01-01 00:00:00+00'::timestamptz)"
		wantServed(t, other, "SET integer_division = true; SET TimeZone = 'Asia/Tokyo'; SET pushdown = false; "+shown, "3|9")
		wantServed(t, conn, shown, "3.5|0")
		for c, pushed := range map[*pgx.Conn]bool{conn: true, other: false} {
			if plan, err := simpleRows(t.Context(), c, "EXPLAIN FROM shop.orders LIMIT 1"); err != nil || strings.Contains(plan, "PushedLimit") != pushed {
				t.Errorf("got %s, %v", plan, err)
			}
		}
		for _, sql := range []string{
			"SET GLOBAL integer_division = true", "SET memory_limit = '1TB'", "SET threads = 999", "SET enable_external_access = true",
			"SET python.workers = 200", "SET VARIABLE x = 1", "SHOW temp_directory", "SELECT current_setting('temp_directory')",
			"SET postgres.snapshot = '00000003-0000001B-1'", "SET postgres.split_blocks = true", "SHOW postgres.snapshot",
			"SELECT set_config('postgres.snapshot', '00000003-0000001B-1', false)", "SET TRANSACTION SNAPSHOT '00000003-0000001B-1'",
		} {
			if rows, err := simpleRows(t.Context(), other, sql); err == nil {
				t.Errorf("%s gave %q", sql, rows)
			}
		}
		wantServed(t, other, "RESET integer_division; "+shown, "3.5|9")
		wantServed(t, connectServed(t, s.URL("scant", "given")), shown, "3.5|0")
	})

	if strings.Contains(s.Log(), "given") {
		t.Errorf("the log shows the password:\n%s", s.Log())
	}
}

func TestTheGuardHasJudgedEveryFunction(t *testing.T) {
	t.Parallel()
	engine, err := scant.Open(scant.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = engine.Close() }()
	conn, err := engine.Connect()
	if err != nil {
		t.Fatal(err)
	}
	rows, err := conn.Query(t.Context(), "SELECT DISTINCT function_name, function_type FROM duckdb_functions() WHERE function_type <> 'pragma'")
	if err != nil {
		t.Fatal(err)
	}
	for batch, err := range rows.Batches() {
		if err != nil {
			t.Fatal(err)
		}
		for row := range int(batch.NumRows()) {
			if name, kind := batch.Column(0).ValueStr(row), batch.Column(1).ValueStr(row); !guard.Judged(name, strings.HasPrefix(kind, "table")) {
				t.Errorf("put the %s function %s in a section of internal/guard/functions.txt", kind, name)
			}
		}
	}
}

func TestTheGuardAdmitsOrdinaryQueries(t *testing.T) {
	t.Parallel()
	queries, err := os.ReadFile(scantest.Root("testdata", "queries.sql"))
	if err != nil {
		t.Fatal(err)
	}
	// The source has no tables, so the guard's errors are the only ones that come before its own.
	conn := startServer(t, "[serve]\nfolders = ['.']", "--attach", "src=sqlite:"+writeServed(t, t.TempDir()+"/empty.db", "")).connect(t)
	admitted := 0
	for sql := range strings.SplitSeq(string(queries), ";\n") {
		// Files, local tables and a PIVOT on values from the data are refused by design.
		if strings.Contains(sql, "{dir}/") || strings.Contains(sql, "memory.") || strings.Contains(sql, "PIVOT src") && !strings.Contains(sql, " IN (") {
			continue
		}
		if _, err := simpleRows(t.Context(), conn, sql); err != nil && !strings.Contains(err.Error(), `source "src"`) {
			t.Errorf("%s: %v", sql, err)
		}
		admitted++
	}
	if admitted < 80 {
		t.Errorf("only %d queries were tried", admitted)
	}
}

package main

import (
	"database/sql"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	_ "github.com/mattn/go-sqlite3"

	"github.com/scant-sql/scant/internal/pgtest"
	"github.com/scant-sql/scant/internal/pgwire"
	"github.com/scant-sql/scant/internal/scantest"
)

const clientsConfig = `
[sources]
pg = %q
shop = %q
py = %q
down = "postgres://nobody@%s/nothing"

[views]
big_orders = "SELECT id, amount FROM pg.orders WHERE amount > 6000"
names = "SELECT name FROM shop.customers ORDER BY id"

[serve.users.reader]
password_hash = "%s"
sources = ["shop"]
`

const readerPassword = "only the shop"

// A clientsServer serves the sources of testdata/clients, and one that is down.
type clientsServer struct {
	*testServer
	// source is the URL of the database that is attached as pg.
	source string
}

func clientsFile(name string) string {
	return scantest.Root("cmd", "scant", "testdata", "clients", name)
}

func startClientsServer(t *testing.T) clientsServer {
	t.Helper()
	must := func(errs ...error) {
		if err := errors.Join(errs...); err != nil {
			t.Fatal(err)
		}
	}
	forPostgres, err := os.ReadFile(clientsFile("postgres.sql"))
	must(err)
	source := pgtest.Database(t, string(forPostgres))

	forSQLite, err := os.ReadFile(clientsFile("sqlite.sql"))
	must(err)
	shop := filepath.Join(t.TempDir(), "shop.db")
	db, err := sql.Open("sqlite3", shop)
	must(err)
	_, err = db.Exec(string(forSQLite))
	must(err, db.Close())

	closed, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	hash, err := pgwire.NewVerifier(readerPassword)
	must(err, closed.Close())
	config := fmt.Sprintf(clientsConfig, source, "sqlite:"+shop, "python:"+clientsFile("source.py"), closed.Addr(), hash)
	return clientsServer{startServer(t, config, "SCANT_PYTHON="+scantest.Python(t), "PYTHONDONTWRITEBYTECODE=1"), source}
}

// run runs a client, which finds the server in libpq's variables.
func (s clientsServer) run(t *testing.T, program string, args ...string) (string, error) {
	t.Helper()
	scantest.NeedPrograms(t, program)
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Env = append(os.Environ(), "PGHOST=127.0.0.1", fmt.Sprint("PGPORT=", s.Port), "PGUSER=scant", "PGDATABASE=scant", "PGPASSWORD="+s.Password,
		"READER_PASSWORD="+readerPassword, "SOURCE_URL="+s.source, "LC_ALL=C.UTF-8", "PYTHONDONTWRITEBYTECODE=1")
	output, err := cmd.CombinedOutput()
	return string(output), err
}

// wantPushed checks that the source was asked for the order of each id alone.
func (s clientsServer) wantPushed(t *testing.T, ids ...string) {
	t.Helper()
	statements := pgtest.Statements(t, s.source)
	for _, id := range ids {
		if !slices.ContainsFunc(statements, func(sql string) bool { return strings.Contains(sql, `"id" = `+id) }) {
			t.Errorf("the source never saw id = %s:\n%s", id, strings.Join(statements, "\n"))
		}
	}
}

func TestServeToPsql(t *testing.T) {
	t.Parallel()
	s := startClientsServer(t)
	psql := func(command string) string {
		output, err := s.run(t, filepath.Join(os.Getenv("SCANT_TEST_POSTGRES_BIN"), "psql"), "-XAt", "-v", "FETCH_COUNT=2", "-c", command)
		if err != nil {
			t.Errorf("%s: %v\n%s", command, err, output)
		}
		lines := slices.DeleteFunc(strings.Split(strings.TrimSpace(output), "\n"), func(line string) bool {
			return strings.HasPrefix(line, "WARNING:  the tables of down are not listed")
		})
		return strings.Join(lines, "; ")
	}
	for command, want := range map[string]string{
		`\dn`:               "down|scant; pg|scant; pg.sales|scant; public|scant; py|scant; shop|scant",
		`\dt`:               "pg|every_type|table|scant; pg|notes|table|scant; pg|orders|table|scant; py|nested|table|scant; shop|customers|table|scant",
		`\dt shop.*`:        "shop|customers|table|scant; shop|notes|table|scant",
		`\dt "pg.sales".a*`: "pg.sales|a_b|table|scant; pg.sales|axb|table|scant",
		`\dv`:               "public|big_orders|view|scant; public|names|view|scant",
		`\d pg.orders`:      "id|bigint|||; customer_id|integer|||; item|text|||; amount|numeric(10,2)|||; placed|date|||",
		`\d big_orders`:     "id|bigint|||; amount|numeric(10,2)|||",
		`\d py.nested`:      "n|smallint|||; tags|text[]|||; place|json|||; counts|json|||",
		`\d+ shop.notes`:    "note|text||||extended|||",
		`\dp shop.notes`:    "shop|notes|table|scant=r/scant||",
		`\df`:               "",
		`\dT`:               "",
		`\dx`:               "",
		`\ds shop.*`:        "",

		"SELECT name FROM names LIMIT 2": "Ann; Bo",
	} {
		if got := psql(command); got != want && (want != "" || !strings.HasPrefix(got, "Did not find any")) {
			t.Errorf("%s\n got %s\nwant %s", command, got, want)
		}
	}
	// What these show depends on psql's version.
	for command, want := range map[string]string{
		`\l+`: "scant|scant|UTF8|", `\du`: "scant|", `\dn+`: "shop|scant|", `\d+`: "public|names|view|scant|", `\d+ names`: "name|text|", `\conninfo`: fmt.Sprint(s.Port),
	} {
		if got := psql(command); !strings.Contains(got, want) {
			t.Errorf("%s\n got %s\nwant %s in it", command, got, want)
		}
	}
	if statements := pgtest.Statements(t, s.source); len(statements) > 0 {
		t.Errorf("the catalog read the source's rows: %q", statements)
	}
}

// Unlike the other drivers, pgx has each statement described before it gives any value.
func TestServeDescribesCatalogQueries(t *testing.T) {
	t.Parallel()
	conn := startClientsServer(t).connect(t)
	var oid uint32
	if err := conn.QueryRow(t.Context(), "SELECT $1::regclass::oid", "pg.orders").Scan(&oid); err != nil {
		t.Fatal(err)
	}
	var name, typ, setting string
	var comment *string
	err := conn.QueryRow(t.Context(), `SELECT attname, format_type(atttypid, atttypmod), obj_description(attrelid, $1), current_setting($2)
		FROM pg_catalog.pg_attribute WHERE attrelid = $3 AND attnum = $4`, "pg_class", "jit", oid, 4).Scan(&name, &typ, &comment, &setting)
	if got := fmt.Sprint(name, " ", typ, " ", comment, " ", setting); err != nil || got != "amount numeric(10,2) <nil> off" {
		t.Errorf("got %s, %v", got, err)
	}
	if err := conn.QueryRow(t.Context(), "SELECT set_config($1, $2, $3)", "application_name", "other", false).Scan(&setting); err != nil || setting != "other" {
		t.Errorf("got %s, %v", setting, err)
	}
}

func TestServeToPsycopgAndPandas(t *testing.T) {
	t.Parallel()
	s := startClientsServer(t)
	output, err := s.run(t, scantest.Root(".build", "venv-clients", "bin", "python"), "-m", "pytest", "-q", "--tb=short", "-rN", "-p", "no:cacheprovider", clientsFile("."))
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	s.wantPushed(t, "4101", "4102")
}

func TestServeToJDBC(t *testing.T) {
	t.Parallel()
	jars, _ := filepath.Glob(scantest.Root(".build", "jdbc", "*.jar")) // The pattern is well formed.
	if len(jars) == 0 {
		scantest.Missing(t, "PostgreSQL's JDBC driver")
	}
	s := startClientsServer(t)
	output, err := s.run(t, "java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Duser.timezone=Asia/Tokyo", "-cp", jars[0],
		clientsFile("Jdbc.java"), fmt.Sprintf("jdbc:postgresql://127.0.0.1:%d/scant", s.Port), s.Password)
	if err != nil || !strings.Contains(output, "all passed") {
		t.Fatalf("%v\n%s", err, output)
	}
	s.wantPushed(t, "4201", "4208")
}

// Package pgtest gives each test a database on the server that scripts/postgres.sh starts.
package pgtest

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/scant-sql/scant/internal/scantest"
)

// Database creates a UTF-8 database, runs the set-up in it and returns its URL.
// It is dropped when the test ends.
func Database(t testing.TB, setupSQL ...string) string {
	t.Helper()
	return EncodedDatabase(t, "UTF8", setupSQL...)
}

// EncodedDatabase is Database with another server encoding, such as LATIN1.
func EncodedDatabase(t testing.TB, encoding string, setupSQL ...string) string {
	t.Helper()
	server := os.Getenv("SCANT_TEST_POSTGRES")
	if server == "" {
		scantest.Missing(t, "PostgreSQL")
	}
	name := "test_" + strings.ToLower(rand.Text())
	Query(t, server, "CREATE DATABASE "+name+" TEMPLATE template0 ENCODING '"+encoding+"'",
		"ALTER DATABASE "+name+" SET log_statement = 'all'")
	t.Cleanup(func() { Query(t, server, "DROP DATABASE "+name+" WITH (FORCE)") })

	address, err := url.Parse(server)
	if err != nil {
		t.Fatal("SCANT_TEST_POSTGRES is not a URL")
	}
	address.Path = "/" + name
	Query(t, address.String(), setupSQL...)
	return address.String()
}

// Query runs statements in turn on a connection of its own, and returns the rows
// of the last in the form of [scantest.Read]. [Statements] does not list them.
func Query(t testing.TB, databaseURL string, statements ...string) []string {
	t.Helper()
	ctx := context.Background() // The test's own has ended when its clean-ups run.
	config, err := pgconn.ParseConfig(databaseURL)
	if err != nil {
		t.Fatal(err)
	}
	config.RuntimeParams["log_statement"] = "none"
	config.RuntimeParams["client_encoding"] = "UTF8"
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close(ctx) }()

	var rows []string
	for _, statement := range statements {
		results, err := conn.Exec(ctx, statement).ReadAll()
		if err != nil {
			t.Fatalf("%s: %v", statement, err)
		}
		for _, result := range results {
			rows = joinValues(result.Rows)
		}
	}
	return rows
}

func joinValues(rows [][][]byte) []string {
	var lines []string
	for _, row := range rows {
		values := make([]string, len(row))
		for i, value := range row {
			values[i] = string(value)
			if value == nil {
				values[i] = "(null)"
			}
		}
		lines = append(lines, strings.Join(values, "|"))
	}
	return lines
}

// loggedStatement matches a log entry, whose further lines start with a tab.
var loggedStatement = regexp.MustCompile(`^statement: (COPY \(.*(?:\n\t.*)*)`)

// Statements returns the statements that have read rows from the database, oldest
// first, from the server's own log. They start with "COPY (".
func Statements(t testing.TB, databaseURL string) []string {
	t.Helper()
	name := Query(t, databaseURL, "SELECT current_database()")[0]
	var statements []string
	for _, entry := range strings.Split(readLog(t, databaseURL), "\n["+name+"] LOG:  ")[1:] {
		if match := loggedStatement.FindStringSubmatch(entry); match != nil {
			statements = append(statements, strings.ReplaceAll(match[1], "\n\t", "\n"))
		}
	}
	return statements
}

// readLog fetches bytes, because the log mixes every database's encoding.
func readLog(t testing.TB, databaseURL string) string {
	t.Helper()
	log, err := hex.DecodeString(Query(t, databaseURL, "SELECT encode(pg_read_binary_file('server.log'), 'hex')")[0])
	if err != nil {
		t.Fatal(err)
	}
	return string(log)
}

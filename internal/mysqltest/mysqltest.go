// Package mysqltest gives each test a database on the servers that scripts/mysql.sh starts.
package mysqltest

import (
	"context"
	"crypto/rand"
	"database/sql"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"

	"github.com/scant-sql/scant/internal/scantest"
)

// Server is one of the two products.
type Server string

// The servers.
const (
	MySQL   Server = "mysql"
	MariaDB Server = "mariadb"
)

// Each runs a subtest on each server.
func Each(t *testing.T, test func(*testing.T, Server)) {
	for _, server := range []Server{MySQL, MariaDB} {
		t.Run(string(server), func(t *testing.T) { test(t, server) })
	}
}

// Database is a test's own database.
type Database struct {
	Server Server
	// Name is also that of a user who may do anything in this database, and nothing elsewhere.
	Name string
	// URL connects as that user.
	URL string

	t    testing.TB
	root *sql.Conn
}

// Database creates a utf8mb4 database with the server's default collation, and
// runs the set-up in it. It is dropped when the test ends.
func (s Server) Database(t testing.TB, setupSQL ...string) *Database {
	t.Helper()
	variable := "SCANT_TEST_" + strings.ToUpper(string(s))
	if os.Getenv(variable) == "" {
		scantest.Missing(t, "the "+string(s)+" server")
	}
	address, err := url.Parse(os.Getenv(variable))
	if err != nil {
		t.Fatal(variable + " is not a URL")
	}
	name, password := "test"+strings.ToLower(rand.Text()), rand.Text()
	root, closeRoot := connect(t, address)
	t.Cleanup(closeRoot)
	db := &Database{Server: s, Name: name, t: t, root: root}
	address.User, address.Path = url.UserPassword(name, password), "/"+name
	db.URL = address.String()

	db.Query("SET sql_log_off = ON, time_zone = '+00:00'", "CREATE DATABASE "+name, "USE "+name,
		"CREATE USER "+name+" IDENTIFIED BY '"+password+"'", "GRANT ALL ON "+name+".* TO "+name)
	t.Cleanup(func() {
		db.KillConnections() // Their locks would hold up the DROP.
		db.Query("DROP USER "+name, "DROP DATABASE "+name)
	})
	if s == MySQL {
		db.Query("SET cte_max_recursion_depth = 10000000")
	} else {
		db.Query("SET max_recursive_iterations = 10000000")
	}
	db.Query(setupSQL...)
	return db
}

func connect(t testing.TB, address *url.URL) (_ *sql.Conn, closeConn func()) {
	t.Helper()
	config := mysql.NewConfig()
	config.Net, config.Addr, config.User = "tcp", address.Host, address.User.Username()
	config.Passwd, _ = address.User.Password()
	config.MultiStatements = true
	connector, err := mysql.NewConnector(config)
	if err != nil {
		t.Fatal(err)
	}
	pool := sql.OpenDB(connector)
	conn, err := pool.Conn(t.Context())
	if err != nil {
		_ = pool.Close()
		t.Fatal(err)
	}
	return conn, func() { _, _ = conn.Close(), pool.Close() }
}

// Query runs statements in turn, on one connection of the root user whose zone is UTC.
// It returns the rows of the last in the form of [scantest.Read].
func (db *Database) Query(statements ...string) []string {
	db.t.Helper()
	var rows []string
	for _, statement := range statements {
		var err error
		if rows, err = db.query(statement); err != nil {
			db.t.Fatalf("%.500s: %v", statement, err)
		}
	}
	return rows
}

func (db *Database) query(statement string) ([]string, error) {
	// The test's own context has ended when its clean-ups run.
	rows, err := db.root.QueryContext(context.Background(), statement)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	names, _ := rows.Columns()
	values := make([]any, len(names))
	for i := range values {
		values[i] = new(sql.NullString)
	}
	var lines []string
	for rows.Next() {
		if err := rows.Scan(values...); err != nil {
			return nil, err
		}
		texts := make([]string, len(values))
		for i, value := range values {
			texts[i] = "(null)"
			if text := value.(*sql.NullString); text.Valid {
				texts[i] = text.String
			}
		}
		lines = append(lines, strings.Join(texts, "|"))
	}
	if err := rows.Err(); err != nil {
		return nil, err
	}
	return lines, rows.Close()
}

// Statements returns the statements that the database's user has run, oldest first, from the server's own log.
func (db *Database) Statements() []string {
	db.t.Helper()
	return db.Query("SELECT argument FROM mysql.general_log WHERE command_type IN ('Query', 'Execute') AND user_host LIKE '" + db.Name + "[%'")
}

// Reading returns the ids of the connections on which the database's user is reading one of its tables.
func (db *Database) Reading() []string {
	db.t.Helper()
	return db.Query("SELECT id FROM information_schema.processlist WHERE info LIKE '% FROM `" + db.Name + "`.%' AND user = '" + db.Name + "'")
}

// Connections returns the ids of the connections of the database's user. They include those that
// a source makes in the background, to probe a silent statement or clean up after a lost one.
func (db *Database) Connections() []string {
	db.t.Helper()
	return db.Query("SELECT id FROM information_schema.processlist WHERE user = '" + db.Name + "'")
}

// KillConnections ends all connections of the database's user.
func (db *Database) KillConnections() {
	db.t.Helper()
	for _, id := range db.Connections() {
		_, _ = db.query("KILL " + id) // It may have ended since.
	}
}

package mysql_test

import (
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scant-sql/scant/internal/mysqltest"
	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/sources/internal/sqltest"
	"github.com/scant-sql/scant/sources/mysql"
)

const secret = "hunter2"

func wantConnectError(t *testing.T, url string, texts ...string) {
	t.Helper()
	source, err := mysql.New(url)
	if err == nil {
		_, err = scantest.Begin(t, source).Catalog(t.Context())
	}
	sqltest.WantError(t, err, texts...)
	if text := fmt.Sprint(err); strings.Contains(text, secret) || strings.Contains(text, "\n") {
		t.Errorf("got error %q", text)
	}
}

func wantConnection(t *testing.T, url string) {
	t.Helper()
	sqltest.WantRows(t, sqltest.Table(t, begin(t, url), "t").Rows(), "1")
}

const oneRow = "CREATE TABLE t AS SELECT 1 AS id"

func parse(t *testing.T, db *mysqltest.Database) *url.URL {
	address, err := url.Parse(db.URL)
	if err != nil {
		t.Fatal(err)
	}
	return address
}

func TestNothingConnectsBeforeAQueryNeedsIt(t *testing.T) {
	each(t, oneRow, func(t *testing.T, db *mysqltest.Database) {
		begin(t, db.URL)
		sqltest.WantRows(t, db.Connections())
	})
}

func TestRefusedConnections(t *testing.T) {
	each(t, oneRow, func(t *testing.T, db *mysqltest.Database) {
		wantConnectError(t, db.URL+"x", db.Name+"x", "check the database name")
		address := parse(t, db)
		address.User = url.UserPassword(db.Name, secret)
		wantConnectError(t, address.String(), "Access denied", "check the user and password")
	})
}

func TestUnreachableServers(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	host := listener.Addr().String()
	url := "mysql://u:" + secret + "@" + host + "/db?connect-timeout=1"
	wantConnectError(t, url, host, "did not answer within 1s")
	if err := listener.Close(); err != nil {
		t.Fatal(err)
	}
	wantConnectError(t, url, host, "connection refused", "that the server is running")
	wantConnectError(t, "mysql:///db?socket="+filepath.Join(t.TempDir(), "none"), "no such file")
}

func TestMalformedURLs(t *testing.T) {
	for url, want := range map[string]string{
		"": "not valid", "mysql:hunter2": "not valid", "u:hunter2@h": "not valid", "mysql://u:hunter2@h:port/db": "not valid",
		"mysql://u:%hunter2@h/db": "not valid", "mysql://u:1/hunter2@h/db": "not valid", "mysql://u:1?hunter2@h/db": "not valid",
		"mysql://u:1#hunter2@h/db": "not valid", "mysql://u:1?hunter2=@h/db": "not valid", "mysql://u:hunter2@tcp(h:1)/db": "not valid",
		"mysql://u:hunter2@h:99999/db":                "port must be",
		"mysql://u:hunter2@h/db?ssl-mode=maybe":       "ssl-mode must be",
		"mysql://u:hunter2@h/db?connect_timeout=1s":   "whole number of seconds",
		"mysql://u:hunter2@h/db?multiStatements=true": "an option that is not one of",
		"mysql://u:hunter2@h/db?allowAllFiles=true":   "an option that is not one of",
		"mysql://u@h/db?password=a&hunter2":           "an option that is not one of",
	} {
		_, err := mysql.New(url)
		sqltest.WantError(t, err, want)
		if strings.Contains(fmt.Sprint(err), secret) {
			t.Errorf("got error %q", err)
		}
	}
}

func TestWhatTheURLLeavesOut(t *testing.T) {
	each(t, oneRow, func(t *testing.T, db *mysqltest.Database) {
		const password = `p@ss/w#rd "+\`
		db.Query("ALTER USER " + db.Name + ` IDENTIFIED BY 'p@ss/w#rd "+\\'`)
		address := parse(t, db)
		address.User = url.UserPassword(db.Name, password)
		wantConnection(t, address.String())

		t.Setenv("MYSQL_HOST", address.Hostname())
		t.Setenv("MYSQL_TCP_PORT", address.Port())
		t.Setenv("MYSQL_PWD", password)
		wantConnection(t, "mysql://"+db.Name+"@/"+db.Name)

		t.Setenv("MYSQL_PWD", secret)
		t.Setenv("HOME", t.TempDir())
		file := fmt.Sprintf("[client]\n; a comment\nuser = %s # another\npassword='p@ss/w#rd \"+\\\\'\nloose_database=%[1]s\n[mysqldump]\nuser=other\n", db.Name)
		if err := os.WriteFile(filepath.Join(os.Getenv("HOME"), ".my.cnf"), []byte(file), 0o600); err != nil {
			t.Fatal(err)
		}
		wantConnection(t, "mysql://")
		wantConnectError(t, "mysql://:"+secret+"@", "Access denied")
	})
}

func TestUnixSockets(t *testing.T) {
	each(t, oneRow, func(t *testing.T, db *mysqltest.Database) {
		socket, address := db.Query("SELECT @@socket")[0], parse(t, db)
		address.Host = ""
		wantConnection(t, address.String()+"?socket="+socket)
		t.Setenv("MYSQL_UNIX_PORT", socket)
		wantConnection(t, address.String())
		t.Setenv("MYSQL_UNIX_PORT", socket+".none") // The URL's own host counts for more.
		wantConnection(t, db.URL)
	})
}

// MySQL makes its own certificates, which name no host. MariaDB has none before 11.4.
func TestTLSModes(t *testing.T) {
	db := mysqltest.MySQL.Database(t, oneRow)
	data := db.Query("SELECT @@datadir")[0]
	db.Query("ALTER USER " + db.Name + " REQUIRE SSL")
	wantConnection(t, db.URL)
	wantConnection(t, db.URL+"?ssl-mode=REQUIRED")
	wantConnection(t, db.URL+"?ssl_mode=verify_ca&ssl-ca="+data+"ca.pem")
	wantConnectError(t, db.URL+"?ssl-mode=DISABLED", "Access denied")
	wantConnectError(t, db.URL+"?ssl-ca="+data+"client-cert.pem", "unknown authority", "check ssl-ca")
	wantConnectError(t, db.URL+"?ssl-mode=VERIFY_IDENTITY&ssl-ca="+data+"ca.pem", "127.0.0.1", "check ssl-ca")
	wantConnectError(t, db.URL+"?ssl-mode=VERIFY_CA", "needs ssl-ca")
	wantConnectError(t, db.URL+"?ssl-ca="+data+"none.pem", "cannot read ssl-ca")

	db.Query("ALTER USER " + db.Name + " REQUIRE X509")
	wantConnectError(t, db.URL, "Access denied")
	wantConnection(t, db.URL+"?ssl-cert="+data+"client-cert.pem&ssl-key="+data+"client-key.pem")

	if plain := mysqltest.MariaDB.Database(t); plain.Query("SELECT @@have_ssl")[0] != "YES" {
		wantConnectError(t, plain.URL+"?ssl-mode=REQUIRED", "has no TLS")
	}
}

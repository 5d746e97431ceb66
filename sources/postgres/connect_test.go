package postgres_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/faulttest"
	"github.com/scant-sql/scant/internal/pgtest"
	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/sources/internal/sqltest"
	"github.com/scant-sql/scant/sources/postgres"
)

func TestOwnServer(t *testing.T) {
	server := pgtest.StartServer(t)
	pgtest.Query(t, server.URL(), `CREATE VIEW link AS
		SELECT CASE WHEN inet_client_addr() IS NULL THEN 'socket' WHEN ssl THEN 'tls' ELSE 'plain' END AS kind
		FROM pg_stat_ssl WHERE pid = pg_backend_pid()`, stalling)
	wantLink := func(t *testing.T, url, kind string) {
		t.Helper()
		sqltest.WantRows(t, sqltest.Table(t, begin(t, url), "link").Rows(), kind)
	}
	withMode := func(mode string) string { return strings.Replace(server.URL(), "disable", mode, 1) }
	socket := fmt.Sprintf("postgres://postgres:%s@/postgres?host=%s&port=%s", server.Password, server.Dir, server.Port)
	standby := server.StartStandby()

	t.Run("sslmode", func(t *testing.T) {
		wantLink(t, withMode("disable"), "plain")
		wantLink(t, withMode("prefer"), "tls")
		wantLink(t, withMode("require"), "tls")
		wantLink(t, withMode("verify-full&sslrootcert="+server.Certificate()), "tls")
		wantConnectError(t, withMode("verify-full&sslrootcert="+standby.Certificate()), "certificate", "sslmode")
		wantConnectError(t, withMode("verify-full&sslrootcert=/nowhere.crt"), "cannot read", "/nowhere.crt")
		wantConnectError(t, strings.Replace(pgtest.Database(t), "disable", "require", 1), "TLS", "sslmode")
	})
	t.Run("Unix socket", func(t *testing.T) { wantLink(t, socket, "socket") })
	t.Run("variables", func(t *testing.T) {
		for name, value := range map[string]string{
			"PGHOST": "127.0.0.1", "PGPORT": server.Port, "PGUSER": "postgres", "PGDATABASE": "postgres",
			"PGPASSWORD": server.Password, "PGSSLMODE": "require",
		} {
			t.Setenv(name, value)
		}
		wantLink(t, "postgres://", "tls")
		wantLink(t, "postgres://?sslmode=disable", "plain")
		t.Setenv("PGHOST", server.Dir)
		wantLink(t, "postgres://", "socket")
	})
	t.Run(".pgpass", func(t *testing.T) {
		home := t.TempDir()
		t.Setenv("HOME", home)
		url := strings.Replace(server.URL(), ":"+server.Password, "", 1)
		wantConnectError(t, url, "password authentication failed", ".pgpass")
		lines := fmt.Sprintf("127.0.0.1:1:*:postgres:wrong\n127.0.0.1:%s:*:postgres:%s\n", server.Port, server.Password)
		if err := os.WriteFile(filepath.Join(home, ".pgpass"), []byte(lines), 0o600); err != nil {
			t.Fatal(err)
		}
		wantLink(t, url, "plain")
	})
	t.Run("cancelling", func(t *testing.T) {
		for _, url := range []string{withMode("require"), socket} {
			_, stop := hold(t, sqltest.Table(t, begin(t, url), "stalling"))
			stop()
			sqltest.WantRows(t, running(t, server.URL()))
		}
	})
	t.Run("standby", func(t *testing.T) {
		checkOneSnapshot(t, standby.URL(), func(sql string) {
			position := pgtest.Query(t, server.URL(), sql, "SELECT pg_current_wal_insert_lsn()")[0]
			faulttest.Await(t, "the standby has caught up", func() bool {
				if pgtest.Query(t, standby.URL(), "SELECT pg_last_wal_replay_lsn() >= '"+position+"'")[0] == "t" {
					return true
				}
				pgtest.Query(t, server.URL(), "SELECT pg_switch_wal()")
				return false
			})
		})
	})
	t.Run("restart", func(t *testing.T) {
		source, err := postgres.New(server.URL())
		if err != nil {
			t.Fatal(err)
		}
		before := scantest.Begin(t, source)
		link := sqltest.Table(t, before, "link")
		finish, _ := hold(t, sqltest.Table(t, before, "stalling"))
		sqltest.WantRows(t, link.Rows(), "plain") // It leaves a connection in the pool.
		server.Restart()
		_, err = finish()
		sqltest.WantError(t, err, "lost the connection")
		sqltest.WantError(t, link.Err(), "lost the connection", "run the query again")

		after, err := source.Begin(t.Context(), connector.Query{Settings: map[string]string{"postgres.connections": "1"}})
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = after.Close() }()
		sqltest.WantRows(t, sqltest.Table(t, after, "link").Rows(), "plain")
	})
}

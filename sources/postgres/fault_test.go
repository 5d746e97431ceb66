package postgres_test

import (
	"testing"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/faulttest"
	"github.com/scant-sql/scant/internal/pgtest"
	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/sources/internal/sqltest"
	"github.com/scant-sql/scant/sources/postgres"
)

func TestFaults(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t, `
		CREATE TABLE t WITH (autovacuum_enabled = off) AS SELECT i AS k, 'row ' || i AS name FROM generate_series(1, 2000) i;
		CREATE VIEW one AS SELECT 1; CREATE VIEW silent AS SELECT 1 FROM pg_sleep(3600);
		CREATE VIEW wide AS SELECT repeat('x', 1000) FROM generate_series(1, 100000)`, "VACUUM t")
	sqltest.Remote{
		URL: url, Impatient: "&connect_timeout=1", StallSetting: "postgres.stall_timeout",
		Open: func(url string) (connector.Source, error) { return postgres.New(url) },
		Sleeping: func() int {
			return len(pgtest.Query(t, url, "SELECT pid"+ourConnections+" AND wait_event = 'PgSleep'"))
		},
		Busy: func() []string {
			return pgtest.Query(t, url, "SELECT state, query"+ourConnections+" AND state <> 'idle'")
		},
	}.CheckFaults(t)
}

func TestAStallEndsWhenTheServerHasDroppedTheConnection(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t, stalling)
	proxy, through := faulttest.Before(t, url)
	source, err := postgres.New(through)
	if err != nil {
		t.Fatal(err)
	}
	session := scantest.BeginWith(t, source, map[string]string{"postgres.stall_timeout": "2s"})
	finish, _ := hold(t, sqltest.Table(t, session, "stalling"))
	proxy.Break(faulttest.Stall)
	pgtest.Query(t, url, "SELECT pg_terminate_backend(pid)"+ourConnections)
	_, err = finish()
	sqltest.WantError(t, err, "stalled", "the server is not working on the statement")
}

func TestASilentStatementIsSparedOnAFullServer(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t, "CREATE VIEW slow AS SELECT 1 FROM pg_sleep(1); GRANT SELECT ON slow TO PUBLIC")
	source, err := postgres.New(asNewUser(t, url, "CONNECTION LIMIT 1"))
	if err != nil {
		t.Fatal(err)
	}
	session := scantest.BeginWith(t, source, map[string]string{"postgres.stall_timeout": "200ms"})
	sqltest.WantRows(t, sqltest.Table(t, session, "slow").Rows(), "1")
}

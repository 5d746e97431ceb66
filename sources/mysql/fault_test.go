package mysql_test

import (
	"iter"
	"os"
	"testing"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/faulttest"
	"github.com/scant-sql/scant/internal/mysqltest"
	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/sources/internal/sqltest"
	"github.com/scant-sql/scant/sources/mysql"
)

func TestFaults(t *testing.T) {
	t.Parallel()
	mysqltest.Each(t, func(t *testing.T, server mysqltest.Server) {
		t.Parallel()
		db := server.Database(t, "CREATE TABLE t AS SELECT i AS k, CONCAT('row ', i) AS name FROM "+numbers("2000"), "ANALYZE TABLE t",
			"CREATE VIEW one AS SELECT 1 AS n",
			// Unlike SLEEP, this does not look out for a closed connection.
			"CREATE FUNCTION endless() RETURNS INT NO SQL SQL SECURITY INVOKER BEGIN LOOP DO SLEEP(0.5); END LOOP; RETURN 1; END",
			"CREATE SQL SECURITY INVOKER VIEW silent AS SELECT endless() AS n; CREATE VIEW wide AS SELECT REPEAT(name, 5000) AS text FROM t")
		sqltest.Remote{
			URL: db.URL, Impatient: "?connect-timeout=1", StallSetting: "mysql.stall_timeout",
			Open: func(url string) (connector.Source, error) { return mysql.New(url) },
			Sleeping: func() int {
				return len(db.Query("SELECT id FROM information_schema.processlist WHERE state = 'User sleep' AND db = '" + db.Name + "'"))
			},
			Busy: func() []string {
				return db.Query("SELECT state, info FROM information_schema.processlist WHERE command = 'Query' AND id <> CONNECTION_ID() AND db = '" + db.Name + "'")
			},
		}.CheckFaults(t)
	})
}

func TestAStatementThatTheProcessListHidesIsSpared(t *testing.T) {
	t.Parallel()
	each(t, "CREATE FUNCTION roots() RETURNS INT NO SQL RETURN SLEEP(2); CREATE VIEW hidden AS SELECT roots() AS n", func(t *testing.T, db *mysqltest.Database) {
		sqltest.WantRows(t, sqltest.Table(t, begin(t, db.URL, "mysql.stall_timeout=800ms"), "hidden").Rows(), "0")
	})
}

func TestAStallEndsWhenTheServerHasDroppedTheConnection(t *testing.T) {
	t.Parallel()
	each(t, stalling, func(t *testing.T, db *mysqltest.Database) {
		proxy, url := faulttest.Before(t, db.URL)
		next, stop := iter.Pull2(scantest.Batches(t, sqltest.Table(t, begin(t, url, "mysql.stall_timeout=1s"), "stalling")))
		defer stop()
		_, err, more := next()
		proxy.Break(faulttest.Stall)
		db.KillConnections()
		for more && err == nil {
			_, err, more = next()
		}
		sqltest.WantError(t, err, "stalled", "the server is not working on the statement")
	})
}

// MariaDB starts several times in a second, and then gives a lost connection's id to someone else.
func TestNothingIsKilledOnAServerThatHasRestarted(t *testing.T) {
	t.Parallel()
	server := mysqltest.MariaDB.Start(t)
	server.Query("CREATE VIEW one AS SELECT 1 AS n")
	for range 2 {
		source, err := mysql.New(server.URL())
		if err != nil {
			t.Fatal(err)
		}
		for range 2 {
			server.Restart(os.Kill)
			sqltest.WantRows(t, sqltest.Table(t, scantest.Begin(t, source), "one").Rows(), "1")
		}
		if err := source.Close(); err != nil { // It waits for the clean-up.
			t.Fatal(err)
		}
		sqltest.WantRows(t, server.Query("SELECT variable_value FROM information_schema.global_status WHERE variable_name = 'COM_KILL'"), "0")
	}
}

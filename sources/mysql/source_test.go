package mysql_test

import (
	"context"
	"errors"
	"iter"
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/faulttest"
	"github.com/scant-sql/scant/internal/mysqltest"
	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/sources/internal/sqltest"
)

// stalling is a view that gives some rows and then sleeps. silent computes for hours,
// and never looks whether its client has gone.
var stalling = `CREATE TABLE seq (i INT PRIMARY KEY) SELECT i FROM ` + numbers("5000") + `;
	CREATE VIEW stalling AS SELECT i, REPEAT('x', 20) AS pad FROM seq WHERE IF(i < 5000, 1, SLEEP(3600));
	CREATE VIEW silent AS SELECT i FROM seq WHERE BENCHMARK(1e12, i + 1)`

func awaitIdle(t *testing.T, db *mysqltest.Database) {
	t.Helper()
	faulttest.Await(t, "no statement runs", func() bool { return len(db.Reading()) == 0 })
}

func TestCatalog(t *testing.T) {
	const odd = "Odd`' ;\\--"
	each(t, "CREATE TABLE `Odd``' ;\\--` (`a``b` INT, hidden INT INVISIBLE, `select` TEXT); INSERT INTO `Odd``' ;\\--` VALUES (1, 'x')",
		func(t *testing.T, db *mysqltest.Database) {
			other := db.Server.Database(t, "CREATE TABLE t (id INT PRIMARY KEY) SELECT i AS id FROM "+numbers("100"), "ANALYZE TABLE t")
			db.Query("GRANT SELECT ON " + other.Name + ".t TO " + db.Name)
			session := begin(t, db.URL)

			catalog, err := session.Catalog(t.Context())
			want := []connector.TableName{{Schema: db.Name, Name: odd}, {Schema: other.Name, Name: "t"}}
			if err != nil || catalog.DefaultSchema != db.Name || len(catalog.Tables) != 2 ||
				!slices.Contains(catalog.Tables, want[0]) || !slices.Contains(catalog.Tables, want[1]) {
				t.Fatalf("got %v, error %v", catalog, err)
			}
			table := sqltest.Table(t, session, odd)
			sqltest.WantRows(t, table.Filter(table.Is("a`b", connector.Equal, int64(1))).Rows(), "1|x")
			if scan, err := session.Table(t.Context(), connector.TableRequest{Table: want[1]}); err != nil || scan.Describe().EstimatedRows != 100 {
				t.Errorf("the estimate is not 100; error %v", err)
			}

			for _, name := range []string{"T", "t ", "t\x00", "😀", "\xff", ""} {
				req := connector.TableRequest{Table: connector.TableName{Schema: other.Name, Name: name}}
				if _, err := session.Table(t.Context(), req); !errors.Is(err, connector.ErrNoTable) {
					t.Errorf("%q: got error %v", name, err)
				}
			}
			_, err = session.Table(t.Context(), connector.TableRequest{Table: want[0], Options: map[string]string{"a": "b"}})
			sqltest.WantError(t, err, "takes no options")
		})
}

// failure returns the error of a table's look-up, or else of its read.
func failure(t *testing.T, session connector.Session, name string) error {
	scan, err := session.Table(t.Context(), connector.TableRequest{Table: connector.TableName{Name: name}})
	if err == nil {
		_, err = scantest.Read(t.Context(), scan, new(connector.Meter))
	}
	return err
}

func TestABrokenViewSaysWhy(t *testing.T) {
	each(t, oneRow+"; CREATE VIEW v AS SELECT id FROM t; DROP TABLE t", func(t *testing.T, db *mysqltest.Database) {
		sqltest.WantError(t, failure(t, begin(t, db.URL), "v"), "references invalid table")
	})
}

func TestConnectionsAreReadOnlyAndReused(t *testing.T) {
	each(t, oneRow+`; CREATE FUNCTION f() RETURNS INT MODIFIES SQL DATA BEGIN DELETE FROM t; RETURN 1; END;
		CREATE VIEW writing AS SELECT f() AS x`, func(t *testing.T, db *mysqltest.Database) {
		session := begin(t, db.URL)
		sqltest.WantError(t, failure(t, session, "writing"), "READ ONLY")
		first := db.Connections()
		sqltest.WantRows(t, sqltest.Table(t, session, "t").Rows(), "1")
		if sqltest.WantRows(t, db.Connections(), first...); len(first) != 1 {
			t.Errorf("got connections %v", first)
		}
	})
}

func TestBreakingOffStopsTheStatement(t *testing.T) {
	each(t, stalling, func(t *testing.T, db *mysqltest.Database) {
		table := sqltest.Table(t, begin(t, db.URL), "stalling")
		for batch, err := range scantest.Batches(t, table) {
			if err != nil || len(db.Reading()) != 1 {
				t.Fatalf("the statement is not running; error %v", err)
			}
			batch.Release()
			break
		}
		if statements := db.Statements(); statements[len(statements)-1][:5] != "KILL " {
			t.Errorf("got statements %q", statements)
		}
		awaitIdle(t, db)
		sqltest.WantRows(t, table.Limit(2).Keep(0).Rows(), "1", "2")
	})
}

func TestCancellingStopsTheStatement(t *testing.T) {
	each(t, stalling, func(t *testing.T, db *mysqltest.Database) {
		table := sqltest.Table(t, begin(t, db.URL), "silent")
		ctx, cancel := context.WithCancel(t.Context())
		var reading errgroup.Group
		reading.Go(func() error {
			_, err := scantest.Read(ctx, table, new(connector.Meter))
			return err
		})
		faulttest.Await(t, "the statement runs", func() bool { return len(db.Reading()) > 0 })
		cancel()
		if err := reading.Wait(); !errors.Is(err, context.Canceled) {
			t.Errorf("got error %v", err)
		}
		awaitIdle(t, db)
	})
}

func TestAKilledStatementIsAnError(t *testing.T) {
	each(t, stalling, func(t *testing.T, db *mysqltest.Database) {
		for kill, want := range map[string]string{"KILL ": "lost the connection to M", "KILL QUERY ": "interrupted"} {
			var last error
			killed := false
			for _, last = range scantest.Batches(t, sqltest.Table(t, begin(t, db.URL), "stalling")) {
				if !killed {
					db.Query(kill + db.Reading()[0])
					killed = true
				}
			}
			sqltest.WantError(t, last, want)
			awaitIdle(t, db)
		}
	})
}

func TestAConnectionThatDiedWhileIdleIsReplaced(t *testing.T) {
	each(t, oneRow, func(t *testing.T, db *mysqltest.Database) {
		table := sqltest.Table(t, begin(t, db.URL), "t")
		db.KillConnections()
		faulttest.Await(t, "the connection has gone", func() bool { return len(db.Connections()) == 0 })
		sqltest.WantRows(t, table.Rows(), "1")
	})
}

func TestAlteredTables(t *testing.T) {
	each(t, oneRow, func(t *testing.T, db *mysqltest.Database) {
		session := begin(t, db.URL)
		before := sqltest.Table(t, session, "t")
		sqltest.WantRows(t, before.Rows(), "1")
		db.Query("ALTER TABLE t MODIFY id DECIMAL(4, 1), ADD s TEXT", "UPDATE t SET id = 1.5, s = 'x'")
		sqltest.WantRows(t, sqltest.Table(t, session, "t").Rows(), "1.5|x")
		sqltest.WantError(t, before.Err(), `column "id"`, "run the query again")
		db.Query("ALTER TABLE t DROP id")
		sqltest.WantError(t, before.Err(), "Unknown column", "run the query again")
	})
}

func TestOpenScansNeverWaitForEachOther(t *testing.T) {
	const scans = 20
	each(t, stalling, func(t *testing.T, db *mysqltest.Database) {
		table := sqltest.Table(t, begin(t, db.URL), "stalling")
		for range scans {
			next, stop := iter.Pull2(scantest.Batches(t, table))
			defer stop()
			if _, err, _ := next(); err != nil {
				t.Fatal(err)
			}
		}
		if got := len(db.Reading()); got != scans {
			t.Errorf("%d statements are running", got)
		}
	})
}

// large is a table of more rows than the buffers between the server and the reader hold.
var large = "CREATE TABLE t (i INT PRIMARY KEY, pad TEXT) SELECT i, REPEAT('x', 2000) AS pad FROM " + numbers("15000") + "; ANALYZE TABLE t"

// halfRead reads one batch of a scan. The returned function reads the others, and counts all rows.
func halfRead(t *testing.T, scan connector.Scan) (finish func() int64) {
	next, stop := iter.Pull2(scantest.Batches(t, scan))
	t.Cleanup(stop)
	batch, err, more := next()
	return func() (rows int64) {
		for ; more; batch, err, more = next() {
			if err != nil {
				t.Fatal(err)
			}
			rows += batch.NumRows()
			batch.Release()
		}
		return rows
	}
}

func TestAnUnreadScanHoldsUpNoOther(t *testing.T) {
	each(t, large, func(t *testing.T, db *mysqltest.Database) {
		overtake := func(t *testing.T, meanwhile func()) {
			table := sqltest.Table(t, begin(t, db.URL), "t")
			finish := halfRead(t, table)
			meanwhile()
			if second, first := halfRead(t, table)(), finish(); first != 15000 || second != 15000 {
				t.Errorf("got %d and %d rows", first, second)
			}
		}
		t.Run("behind an ALTER TABLE", func(t *testing.T) {
			other := db.Server.Database(t)
			var altering errgroup.Group
			overtake(t, func() {
				altering.Go(func() error { other.Query("ALTER TABLE " + db.Name + ".t COMMENT 'x'"); return nil })
				faulttest.Await(t, "it waits", func() bool {
					return len(db.Query("SELECT 1 FROM information_schema.processlist WHERE state LIKE '%metadata lock' AND db = '"+other.Name+"'")) > 0
				})
			})
			_ = altering.Wait()
		})
		t.Run("on a full server", func(t *testing.T) {
			faulttest.Await(t, "the connections have gone", func() bool { return len(db.Connections()) == 0 })
			db.Query("ALTER USER " + db.Name + " WITH MAX_USER_CONNECTIONS 1")
			overtake(t, func() {})
		})
	})
}

func TestMissingPrivileges(t *testing.T) {
	each(t, "CREATE TABLE t AS SELECT 1 AS id, 2 AS secret; CREATE TABLE written (id INT); CREATE TABLE unseen (id INT)",
		func(t *testing.T, db *mysqltest.Database) {
			db.Query("REVOKE ALL ON "+db.Name+".* FROM "+db.Name, "GRANT SELECT (id) ON t TO "+db.Name, "GRANT INSERT ON written TO "+db.Name)
			session := begin(t, db.URL)
			sqltest.WantRows(t, sqltest.Table(t, session, "t").Rows(), "1")
			sqltest.WantError(t, sqltest.Table(t, session, "written").Err(), "denied", "grant the user SELECT")
			if err := failure(t, session, "unseen"); !errors.Is(err, connector.ErrNoTable) {
				t.Errorf("got error %v", err)
			}
		})
}

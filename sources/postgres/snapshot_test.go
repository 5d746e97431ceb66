package postgres_test

import (
	"fmt"
	"iter"
	"slices"
	"sync"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/faulttest"
	"github.com/scant-sql/scant/internal/pgtest"
	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/sources/internal/sqltest"
	"github.com/scant-sql/scant/sources/postgres"
)

// longView is a view of more rows than the sockets and the batches can buffer.
const (
	longRows = 40_000
	longView = `CREATE VIEW long AS SELECT i, repeat('x', 1000) FROM generate_series(1, 40000) i; GRANT SELECT ON long TO PUBLIC`
)

// hold reads a scan's first batch and leaves the rest waiting. finish reads on, and
// returns the whole first column, which holds integers.
func hold(t *testing.T, scan connector.Scan) (finish func() ([]int32, error), stop func()) {
	t.Helper()
	next, stop := iter.Pull2(scantest.Batches(t, scan))
	t.Cleanup(stop)
	batch, err, more := next()
	if err != nil {
		t.Fatal(err)
	}
	return func() (values []int32, _ error) {
		for ; more && err == nil; batch, err, more = next() {
			values = append(values, batch.Column(0).(*array.Int32).Values()...)
		}
		return values, err
	}, stop
}

// wantCount checks that a held scan gives 1 to count, in order.
func wantCount(t *testing.T, finish func() ([]int32, error), count int) {
	t.Helper()
	values, err := finish()
	if err != nil || len(values) != count {
		t.Fatalf("got %d rows, want %d; error %v", len(values), count, err)
	}
	for i, value := range values {
		if int(value) != i+1 {
			t.Fatalf("row %d is %d", i+1, value)
		}
	}
}

func checkOneSnapshot(t *testing.T, url string, commit func(sql string)) {
	commit("CREATE TABLE a AS SELECT 1 AS n; CREATE TABLE b AS TABLE a; " + longView)
	const change = "UPDATE a SET n = n + 1; INSERT INTO b TABLE a"
	session := begin(t, url)
	a, b, slow := sqltest.Table(t, session, "a"), sqltest.Table(t, session, "b"), sqltest.Table(t, session, "long")
	wantFirst := func() {
		t.Helper()
		commit(change)
		sqltest.WantRows(t, slices.Concat(a.Rows(), b.Rows()), "1", "1")
	}
	_, stop := hold(t, slow)
	wantFirst() // Beside the scan that took the snapshot.
	stop()
	wantFirst() // On its connection, after it was cancelled.
	finish, _ := hold(t, slow)
	wantFirst() // On another again.
	wantCount(t, finish, longRows)
	sqltest.WantRows(t, sqltest.Table(t, begin(t, url), "a").Rows(), "4")
}

func TestScansSeeOneSnapshot(t *testing.T) {
	url := pgtest.Database(t)
	checkOneSnapshot(t, url, func(sql string) { pgtest.Query(t, url, sql) })
}

func TestTheSnapshotEndsWithTheQuery(t *testing.T) {
	url := pgtest.Database(t, "CREATE TABLE t AS SELECT 1 AS id")
	source, err := postgres.New(url)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = source.Close() }()
	for _, want := range []string{"1", "1|2"} {
		session, err := source.Begin(t.Context(), connector.Query{Settings: map[string]string{"postgres.connections": "4"}})
		if err != nil {
			t.Fatal(err)
		}
		sqltest.WantRows(t, sqltest.Table(t, session, "t").Rows(), want)
		if err := session.Close(); err != nil {
			t.Fatal(err)
		}
		sqltest.WantRows(t, pgtest.Query(t, url, "SELECT state"+ourConnections), "idle")
		pgtest.Query(t, url, "ALTER TABLE t ADD IF NOT EXISTS more int DEFAULT 2")
	}
}

func TestAChangeAfterPlanningIsNeverMisread(t *testing.T) {
	url := pgtest.Database(t)
	for _, c := range []struct{ table, change string }{
		{"t", "ALTER TABLE t ALTER id TYPE real"},
		{"t", "ALTER TABLE t ALTER price TYPE numeric(9, 2)"},
		{"t", `ALTER TABLE t ALTER name TYPE text COLLATE "en-x-icu"`},
		{"t", "ALTER TABLE t RENAME id TO was; ALTER TABLE t RENAME other TO id; ALTER TABLE t RENAME was TO other"},
		{"t", "ALTER TABLE t DROP name"},
		{"t", "ALTER TABLE t RENAME TO was; CREATE TABLE t AS TABLE was"},
		{"t", "ALTER TABLE t ADD noise float8 DEFAULT random()"},
		{"t", "TRUNCATE t"},
		{"v", "TRUNCATE t"},
		{"whole", "TRUNCATE part"},
	} {
		pgtest.Query(t, url, `DROP SCHEMA public CASCADE; CREATE SCHEMA public;
			CREATE TABLE t AS SELECT 1 AS id, 2 AS other, 'a' AS name, 1.5::numeric(3, 2) AS price; CREATE VIEW v AS SELECT 1 FROM t;
			CREATE TABLE whole (id int) PARTITION BY LIST (id); CREATE TABLE part PARTITION OF whole DEFAULT; INSERT INTO part VALUES (1)`)
		t.Run(c.change, func(t *testing.T) {
			table := sqltest.Table(t, begin(t, url), c.table)
			table.Rows()
			pgtest.Query(t, url, c.change)
			sqltest.WantError(t, table.Err(), "public."+c.table, "altered", "run the query again")
		})
	}
}

func TestChangesBeforeTheFirstScan(t *testing.T) {
	url := pgtest.Database(t, "CREATE TABLE t (id int NOT NULL)")
	table := sqltest.Table(t, begin(t, url), "t")
	pgtest.Query(t, url, "TRUNCATE t; ALTER TABLE t ADD more int; INSERT INTO t VALUES (7)")
	sqltest.WantRows(t, table.Rows(), "7")

	table = sqltest.Table(t, begin(t, url), "t")
	pgtest.Query(t, url, "ALTER TABLE t ALTER id DROP NOT NULL")
	sqltest.WantError(t, table.Err(), "altered")
}

func TestHeldScansNeverDeadlock(t *testing.T) {
	for _, c := range []struct{ role, connections string }{{"CONNECTION LIMIT 1", "16"}, {"CONNECTION LIMIT 2", "16"}, {"", "2"}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			url := pgtest.Database(t, longView)
			source, err := postgres.New(asNewUser(t, url, c.role))
			if err != nil {
				t.Fatal(err)
			}
			table := sqltest.Table(t, scantest.BeginWith(t, source, map[string]string{"postgres.connections": c.connections}), "long")
			var held [4]func() ([]int32, error)
			for i := range held {
				held[i], _ = hold(t, table)
			}
			if open := pgtest.Query(t, url, "SELECT pid"+ourConnections); len(open) > 2 {
				t.Errorf("%d connections are open", len(open))
			}
			for _, finish := range slices.Backward(held[:]) {
				wantCount(t, finish, longRows)
			}
		})
	}
}

func TestAFullServerFailsAnotherQueryInTime(t *testing.T) {
	url := pgtest.Database(t, longView)
	source, err := postgres.New(asNewUser(t, url, "CONNECTION LIMIT 1") + "&connect_timeout=1")
	if err != nil {
		t.Fatal(err)
	}
	first := scantest.Begin(t, source)
	hold(t, sqltest.Table(t, first, "long"))
	second, err := source.Begin(t.Context(), connector.Query{Settings: map[string]string{"postgres.connections": "1"}})
	if err == nil {
		_, err = second.Catalog(t.Context())
	}
	sqltest.WantError(t, err, "too many connections", "raise the server's connection limit")
}

func TestAWaitingAlterTableDeadlocksNothing(t *testing.T) {
	url := pgtest.Database(t, longView, "CREATE TABLE t AS SELECT 1 AS id; CREATE VIEW holding AS SELECT long.* FROM long, t")
	session := begin(t, url)
	table := sqltest.Table(t, session, "t")
	finish, _ := hold(t, sqltest.Table(t, session, "holding"))
	var altering sync.WaitGroup
	defer altering.Wait()
	altering.Go(func() { pgtest.Query(t, url, "ALTER TABLE t ADD more int") })
	faulttest.Await(t, "it waits", func() bool {
		return len(pgtest.Query(t, url, "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'relation'")) > 0
	})
	sqltest.WantRows(t, table.Rows(), "1")
	wantCount(t, finish, longRows)
}

func TestALookUpAndAScanTakeOneRoundTripEach(t *testing.T) {
	proxy, url := faulttest.Before(t, pgtest.Database(t, "CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1); ANALYZE t"))
	session := begin(t, url)
	sqltest.Table(t, session, "t")
	// The pool pings a connection that was idle for a second, as it may be on a busy machine.
	var trips int
	for range 5 {
		before, _ := proxy.Traffic()
		sqltest.WantRows(t, sqltest.Table(t, session, "t").Rows(), "1")
		after, _ := proxy.Traffic()
		if trips = (len(after) - len(before)) / 2; trips == 2 {
			return
		}
	}
	t.Errorf("they took %d round trips", trips)
}

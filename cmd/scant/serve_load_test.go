package main

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/scant-sql/scant/internal/faulttest"
	"github.com/scant-sql/scant/internal/pgtest"
)

// A heldSource is a PostgreSQL database whose view held gives no row until release.
type heldSource struct {
	url  string
	lock *pgx.Conn
}

func newHeldSource(t *testing.T) heldSource {
	url := pgtest.Database(t, "CREATE TABLE quick AS SELECT 1 AS n",
		"CREATE VIEW held AS SELECT 1 AS n, pg_advisory_xact_lock_shared(1)::text AS waited",
		"CREATE VIEW endless AS SELECT generate_series(1, 1000000000) AS n")
	source := heldSource{url, connectServed(t, url)}
	wantServed(t, source.lock, "SELECT pg_advisory_lock(1)", "")
	return source
}

func (h heldSource) release(t *testing.T) { wantServed(t, h.lock, "SELECT pg_advisory_unlock(1)", "t") }

func (h heldSource) awaitReads(t *testing.T, count int) {
	t.Helper()
	faulttest.Await(t, "the source has "+strconv.Itoa(count)+" reads", func() bool {
		const reads = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND state = 'active' AND query LIKE '%COPY (%' AND pid <> pg_backend_pid()"
		return pgtest.Query(t, h.url, reads)[0] == strconv.Itoa(count)
	})
}

// inBackground starts a query, and returns a wait for its error.
func inBackground(t *testing.T, conn *pgx.Conn, sql string) (wait func() error) {
	done := make(chan error, 1)
	go func() {
		_, err := simpleRows(t.Context(), conn, sql)
		done <- err
	}()
	return func() error { return <-done }
}

func (s *testServer) awaitMetric(t *testing.T, name string, want float64) {
	t.Helper()
	faulttest.Await(t, name+" is "+strconv.Itoa(int(want)), func() bool { return s.metric(t, name) == want })
}

func sendServed(t *testing.T, conn *pgx.Conn, messages ...pgproto3.FrontendMessage) {
	t.Helper()
	for _, message := range messages {
		conn.PgConn().Frontend().Send(message)
	}
	if err := conn.PgConn().Frontend().Flush(); err != nil {
		t.Fatal(err)
	}
}

func TestServeStopsTheSourcesOfAQueryThatIsNotWanted(t *testing.T) {
	t.Parallel()
	source := newHeldSource(t)
	s := startServer(t, "", "--attach", "pg="+source.url)
	for _, sql := range []string{"FROM pg.held", "SELECT waited, md5(waited).reverse().levenshtein('x') FROM pg.held", "SELECT mode(waited) FROM pg.held"} {
		conn := s.connect(t)
		wait := inBackground(t, conn, sql)
		source.awaitReads(t, 1)
		if err := conn.PgConn().CancelRequest(t.Context()); err != nil {
			t.Fatal(err)
		}
		wantSQLState(t, sql, wait(), "57014", "user request")
		source.awaitReads(t, 0)
		wantServed(t, conn, "FROM pg.quick", "1")

		sendServed(t, conn, &pgproto3.Query{String: sql})
		source.awaitReads(t, 1)
		_ = conn.PgConn().Conn().Close()
		source.awaitReads(t, 0)
	}

	// A client that reads nothing holds the source back, all the way to PostgreSQL's socket.
	conn := s.connect(t)
	sendServed(t, conn, &pgproto3.Query{String: "FROM pg.endless"})
	faulttest.Await(t, "the source waits to write", func() bool {
		return pgtest.Query(t, source.url, "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'ClientWrite'")[0] == "1"
	})
	_ = conn.PgConn().Conn().Close()
	source.awaitReads(t, 0)
	s.awaitMetric(t, "scant_queries_running", 0)
	s.awaitMetric(t, "scant_connections", 0)
}

func TestServeLimitsQueryTime(t *testing.T) {
	t.Parallel()
	source := newHeldSource(t)
	s := startServer(t, "[serve]\nquery_timeout = '1s'", "--attach", "pg="+source.url)
	conn := s.connect(t)
	for _, sql := range []string{"FROM pg.held", "SELECT max(hash(range)) FROM range(1000000000000)", "SELECT sleep_ms(1000000000)", "SET statement_timeout = '1h'; FROM pg.held"} {
		_, err := simpleRows(t.Context(), conn, sql)
		wantSQLState(t, sql, err, "57014", "query_timeout (1s)")
	}
	_, err := simpleRows(t.Context(), conn, "SET statement_timeout = 50; FROM pg.held")
	wantSQLState(t, "a client's own limit", err, "57014", "statement timeout (50ms)")
	source.awaitReads(t, 0)

	// A portal that is never fetched again gives its place up too.
	sendServed(t, s.connect(t), &pgproto3.Parse{Query: "FROM pg.endless"}, &pgproto3.Bind{}, &pgproto3.Execute{MaxRows: 1}, &pgproto3.Flush{})
	s.awaitMetric(t, `scant_queries_total{sqlstate="57014"}`, 6)
	s.awaitMetric(t, "scant_queries_running", 0)
	source.awaitReads(t, 0)
}

func TestServeLimitsConnectionsAndQueries(t *testing.T) {
	t.Parallel()
	source := newHeldSource(t)
	s := startServer(t, "[serve]\nmax_connections = 3\nmax_queries = 2\nqueue_timeout = '100ms'\nmax_message_size = 100",
		"--attach", "a="+source.url, "--attach", "b="+source.url)
	first, second, third := s.connect(t), s.connect(t), s.connect(t)
	_, err := pgx.Connect(t.Context(), s.URL("scant", s.Password))
	wantSQLState(t, "a fourth client", err, "53300", "max_connections is 3")

	waitA := inBackground(t, first, "FROM a.held")
	source.awaitReads(t, 1)
	_, err = simpleRows(t.Context(), third, "FROM a.quick")
	wantSQLState(t, "a second query on a source", err, "53400", `source "a" is busy with max_queries_per_source (1)`)
	waitB := inBackground(t, second, "FROM b.held")
	source.awaitReads(t, 2)
	_, err = simpleRows(t.Context(), third, "SELECT 1")
	wantSQLState(t, "a third query", err, "53400", "max_queries (2)")
	source.release(t)
	if err := errors.Join(waitA(), waitB()); err != nil {
		t.Error(err)
	}
	_, err = third.Exec(t.Context(), "SELECT $1::text", string(make([]byte, 200)))
	wantSQLState(t, "a long message", err, "54000", "max_message_size (100 bytes)")
	wantServed(t, third, "FROM a.quick", "1")
}

func TestASlowOrDeadSourceStallsNoQueryOnAnother(t *testing.T) {
	t.Parallel()
	source := newHeldSource(t)
	proxy, deadURL := faulttest.Before(t, source.url)
	proxy.Break(faulttest.Freeze)
	s := startServer(t, "[serve]\nmax_queries = 10\nmax_queries_per_source = 4\nqueue_timeout = '1h'", "--set", "threads=2",
		"--attach", "slow="+source.url, "--attach", "dead="+deadURL+"&connect_timeout=3600", "--attach", "well="+source.url)
	// These are more than the server's places and DuckDB's threads, and take all the places of well too.
	var waits []func() error
	for range 8 {
		waits = append(waits, inBackground(t, s.connect(t), "SELECT mode(waited) FROM slow.held, well.quick"), inBackground(t, s.connect(t), "FROM dead.quick"))
	}
	s.awaitMetric(t, "scant_queries_waiting", 8)
	source.awaitReads(t, 4)
	conn := s.connect(t)
	wantServed(t, conn, "SELECT mode(n) FROM well.quick; SELECT count(DISTINCT range % 7) FROM range(1000000)", "1; 7")
	if running := s.metric(t, "scant_queries_running"); running != 8 {
		t.Errorf("%v queries are running", running)
	}

	source.release(t)
	proxy.Close()
	for i, wait := range waits {
		if err := wait(); i%2 == 1 {
			wantSQLState(t, "a dead source", err, "HV000", `source "dead"`)
		} else if err != nil {
			t.Error(err)
		}
	}
}

func TestSIGTERMDrains(t *testing.T) {
	t.Parallel()
	for _, patience := range []string{"1h", "1s"} {
		source := newHeldSource(t)
		s := startServer(t, "[serve]\ndrain_timeout = '"+patience+"'", "--attach", "pg="+source.url)
		idle, wait := s.connect(t), inBackground(t, s.connect(t), "FROM pg.held")
		source.awaitReads(t, 1)
		if status, _ := s.get(t, "/health"); status != http.StatusOK || s.cmd.Process.Signal(syscall.SIGTERM) != nil {
			t.Fatalf("health is %d, or the signal was not sent", status)
		}
		_, err := idle.PgConn().ReceiveMessage(t.Context())
		wantSQLState(t, "an idle client", err, "57P01", "shutting down")
		if patience == "1s" {
			wantSQLState(t, "a query that outlasts the drain", wait(), "57P01", "shutting down")
		} else {
			_, err = pgx.Connect(t.Context(), s.URL("scant", s.Password))
			wantSQLState(t, "a new client", err, "57P03", "shutting down")
			status, _ := s.get(t, "/health")
			if source.release(t); status != http.StatusServiceUnavailable || wait() != nil {
				t.Errorf("health is %d, or the running query failed", status)
			}
		}
		<-s.exited
		source.awaitReads(t, 0)
	}
}

func TestServeBoundsAClientsOpenResults(t *testing.T) {
	t.Parallel()
	s := startServer(t, "")
	conn := s.connect(t)
	wantServed(t, conn, "BEGIN", "")
	for i := range 8 {
		wantServed(t, conn, fmt.Sprintf("DECLARE c%[1]d CURSOR FOR FROM range(%[1]d, 1000000000); FETCH 1 FROM c%[1]d", i), strconv.Itoa(i))
	}
	_, err := simpleRows(t.Context(), conn, "SELECT 1")
	wantSQLState(t, "a ninth result", err, "53400", "8 cursors or portals")
	wantServed(t, conn, "ROLLBACK", "")
	s.awaitMetric(t, "scant_queries_running", 0)
}

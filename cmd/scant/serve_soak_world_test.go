package main

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/scant-sql/scant/internal/faulttest"
	"github.com/scant-sql/scant/internal/pgtest"
	"github.com/scant-sql/scant/internal/scantest"
)

const (
	soakOrders    = 100_000
	soakCustomers = 1000
	// soakPoolGoroutines is room for what warm pools and workers keep.
	soakPoolGoroutines = 60
)

// soakConfig leaves the limits on places at their defaults, and lets no clock end a wait.
const soakConfig = `
[sources]
pg = %q
lite = %q
lake = %q
py = %q
slow = %q
dead = "postgres://nobody@%s/dead?sslmode=disable&connect_timeout=600"

[serve]
queue_timeout = "10m"
auth_timeout = "10m"
`

// A soakWorld is a server and its sources. The values of pg, lite and py follow from their ids.
type soakWorld struct {
	server   *testServer
	pg, slow string
	// lake holds the rows that Java Paimon reads.
	lake []soakLakeRow
	dead *soakDeadServer
}

type soakLakeRow struct {
	ID, Version int
	Status      string
}

func soakCustomerOf(order int) int { return 1 + order*37%soakCustomers }
func soakCentsOf(order int) int    { return order * 31 % 4999 }

func newSoakWorld(t *testing.T) *soakWorld {
	w := &soakWorld{dead: newSoakDeadServer(t)}
	w.pg = pgtest.Database(t,
		fmt.Sprintf(`CREATE TABLE orders AS SELECT i AS id, 1 + i * 37 %% %d AS customer, i * 31 %% 4999 AS cents, 'order ' || i AS note
			FROM generate_series(1, %d) i`, soakCustomers, soakOrders),
		"ALTER TABLE orders ADD PRIMARY KEY (id)", "CREATE INDEX ON orders (customer)", "ANALYZE orders",
		"CREATE VIEW endless AS SELECT i AS id, i * i AS square, repeat('x', 200) AS padding FROM (SELECT generate_series(1, 3000000000) AS i) t",
		"CREATE VIEW asleep AS SELECT 1 AS id FROM pg_sleep(3600)",
		"DO $$ BEGIN EXECUTE format('ALTER DATABASE %I RESET log_statement', current_database()); END $$")
	w.slow = pgtest.Database(t, "CREATE VIEW held AS SELECT 7 AS id FROM pg_advisory_xact_lock_shared(1)")

	lite := filepath.Join(t.TempDir(), "lite.db")
	db, err := sql.Open("sqlite3", lite)
	must(t, err)
	_, err = db.Exec(fmt.Sprintf(`CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, region INTEGER);
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
		INSERT INTO customers SELECT i, 'customer ' || i, i %% 10 FROM n`, soakCustomers))
	must(t, err)
	must(t, db.Close())

	lake := scantest.Root("sources", "paimon", "testdata")
	expected, err := os.ReadFile(filepath.Join(lake, "expected", "many_level0.jsonl"))
	must(t, err)
	for line := range strings.Lines(string(expected)) {
		var row soakLakeRow
		must(t, json.Unmarshal([]byte(line), &row))
		w.lake = append(w.lake, row)
	}

	python := "python:" + scantest.Root("cmd", "scant", "testdata", "soak.py")
	config := fmt.Sprintf(soakConfig, w.pg, "sqlite:"+lite, "paimon:"+lake, python, w.slow, w.dead.listener.Addr())
	w.server = startServer(t, config, "SCANT_PYTHON="+scantest.Python(t))
	return w
}

// silence keeps slow and dead from answering. After release, slow answers and dead hangs up.
func (w *soakWorld) silence(t *testing.T) (release func()) {
	locker := connectServed(t, w.slow)
	_, err := locker.Exec(t.Context(), "SELECT pg_advisory_lock(1)")
	must(t, err)
	w.dead.setSilent(true)
	return func() {
		must(t, locker.Close(t.Context()))
		w.dead.setSilent(false)
	}
}

// bothAreAsked reports whether slow and dead hold queries, and more are waiting for a place.
func (w *soakWorld) bothAreAsked(t *testing.T) bool {
	return w.dead.callers() > 0 && w.server.metric(t, "scant_queries_waiting") > 0 && soakSessions(t, w.slow, "wait_event = 'advisory'") != "0"
}

func soakSessions(t *testing.T, database, condition string) string {
	return pgtest.Query(t, database, "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'scant' AND "+condition)[0]
}

// awaitRest checks that nothing outlives the clients.
func (w *soakWorld) awaitRest(t *testing.T, idleGoroutines float64) {
	for _, gauge := range []string{"scant_connections", "scant_queries_running", "scant_queries_waiting"} {
		faulttest.Await(t, gauge+" was 0", func() bool { return w.server.metric(t, gauge) == 0 })
	}
	faulttest.Await(t, "PostgreSQL had no statement or transaction left", func() bool {
		return soakSessions(t, w.pg, "state <> 'idle'") == "0" && soakSessions(t, w.slow, "state <> 'idle'") == "0"
	})
	faulttest.Await(t, "the queries' goroutines had ended", func() bool {
		return w.server.metric(t, "go_goroutines") <= idleGoroutines+soakPoolGoroutines
	})
}

func (w *soakWorld) load(t *testing.T) string {
	metric := func(name string) float64 { return w.server.metric(t, name) }
	return fmt.Sprintf("%.0f queries running, %.0f waiting, %.0f MB resident, %.0f MB in Go's heap, %.0f goroutines, %.0f threads, %.0f open files, %.0f s of CPU",
		metric("scant_queries_running"), metric("scant_queries_waiting"),
		metric("process_resident_memory_bytes")/1e6, metric("go_memstats_heap_inuse_bytes")/1e6,
		metric("go_goroutines"), metric("go_threads"), metric("process_open_fds"), metric("process_cpu_seconds_total"))
}

func (w *soakWorld) logEnd() string {
	log := w.server.Log()
	return log[max(0, len(log)-1000):]
}

// A soakDeadServer takes connections and never says a word.
type soakDeadServer struct {
	listener net.Listener

	mu     sync.Mutex
	silent bool
	held   []net.Conn
}

func newSoakDeadServer(t *testing.T) *soakDeadServer {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	d := &soakDeadServer{listener: listener}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			d.change(func() { d.held = append(d.held, conn) })
		}
	}()
	return d
}

// setSilent chooses between holding connections and hanging up on them.
func (d *soakDeadServer) setSilent(silent bool) { d.change(func() { d.silent = silent }) }

func (d *soakDeadServer) callers() (count int) {
	d.change(func() { count = len(d.held) })
	return count
}

func (d *soakDeadServer) change(apply func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if apply(); !d.silent {
		for _, conn := range d.held {
			_ = conn.Close()
		}
		d.held = nil
	}
}

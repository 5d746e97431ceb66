package scant_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"go.uber.org/goleak"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/faulttest"
	"github.com/scant-sql/scant/internal/mysqltest"
	"github.com/scant-sql/scant/internal/pgtest"
	"github.com/scant-sql/scant/internal/s3test"
	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/sources/mysql"
	"github.com/scant-sql/scant/sources/paimon"
	"github.com/scant-sql/scant/sources/postgres"
	"github.com/scant-sql/scant/sources/python"
)

// leavesNothing checks that what the test opens from now on leaves no goroutine,
// process or temporary file.
func leavesNothing(t *testing.T) {
	dir, running, children := t.TempDir(), goleak.IgnoreCurrent(), childProcesses()
	t.Setenv("TMPDIR", dir)
	t.Cleanup(func() {
		if !faulttest.Await(t, "the goroutines have ended", func() bool { return goleak.Find(running) == nil }) {
			t.Log(goleak.Find(running))
		}
		if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
			t.Errorf("files are left: %v; error %v", left, err)
		}
		if left := childProcesses(); len(left) > len(children) {
			t.Errorf("the processes were %v, and are %v", children, left)
		}
	})
}

// childProcesses finds none where there is no /proc.
func childProcesses() (pids []string) {
	paths, _ := filepath.Glob("/proc/[0-9]*/status")
	for _, path := range paths {
		if status, _ := os.ReadFile(path); strings.Contains(string(status), fmt.Sprintf("\nPPid:\t%d\n", os.Getpid())) {
			pids = append(pids, filepath.Base(filepath.Dir(path)))
		}
	}
	return pids
}

// failsWhen starts a query, does harm once the query is ready for it, and checks the error.
func (c client) failsWhen(t *testing.T, query string, ready func() bool, harm func(), parts ...string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), faulttest.Patience)
	defer cancel()
	failed := make(chan error, 1)
	go func() {
		_, _, err := c.try(ctx, query)
		failed <- err
	}()
	if faulttest.Await(t, "the query is under way", func() bool { return len(failed) > 0 || ready() }) && len(failed) == 0 {
		harm()
	}
	err := <-failed
	t.Log(err)
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(err), part) {
			t.Errorf("%s: the error lacks %q: %v", query, part, err)
		}
	}
}

func sourceAt(t *testing.T, url string) (source connector.Source) {
	t.Helper()
	var err error
	if strings.HasPrefix(url, "postgres") {
		source, err = postgres.New(url)
	} else {
		source, err = mysql.New(url)
	}
	if err != nil {
		t.Fatal(err)
	}
	return source
}

// checkRestarts needs the views t, which holds 1 and 2, and silent, which takes an hour.
func checkRestarts(t *testing.T, url string, sleeping func() bool, gently, roughly func()) {
	c := open(t, sources{"src": sourceAt(t, url)})
	// Its scans run together, and so leave several connections in the pool.
	several := func() {
		t.Helper()
		wantRows(t, "the union", c.rows("SELECT sum(n) FROM (FROM src.t UNION ALL FROM src.t UNION ALL FROM src.t UNION ALL FROM range(0))"), []string{"9"})
	}
	several()
	roughly()
	several()
	c.failsWhen(t, "SELECT sum(hash(n)) FROM src.silent", sleeping, gently, `source "src": `, "run the query again")
	several()
	c.failsWhen(t, "FROM src.silent", sleeping, roughly, `source "src": lost the connection to `, "run the query again")
	several()
}

func TestFaultOfAServerThatRestarts(t *testing.T) {
	const t12 = "CREATE VIEW t AS SELECT 1 AS n UNION ALL SELECT 2"
	t.Run("postgres", func(t *testing.T) {
		server := pgtest.StartServer(t)
		pgtest.Query(t, server.URL(), t12, "CREATE VIEW silent AS SELECT 1 AS n FROM pg_sleep(3600)")
		leavesNothing(t)
		checkRestarts(t, server.URL(), func() bool {
			return len(pgtest.Query(t, server.URL(), "SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'")) > 0
		}, server.Restart, server.Crash)
	})
	mysqltest.Each(t, func(t *testing.T, kind mysqltest.Server) {
		if testing.Short() {
			t.Skip("the server is slow to start")
		}
		server := kind.Start(t)
		server.Query(t12, "CREATE VIEW silent AS SELECT BENCHMARK(1e12, n + SLEEP(0.1)) AS n FROM t")
		leavesNothing(t)
		checkRestarts(t, server.URL(), func() bool {
			return len(server.Query("SELECT id FROM information_schema.processlist WHERE state = 'User sleep'")) > 0
		}, func() { server.Restart(syscall.SIGTERM) }, func() { server.Restart(os.Kill) })
	})
}

func TestFaultOfOneSourceStopsAnotherThatIsSilent(t *testing.T) {
	for _, query := range []string{
		"SELECT sum(n) FROM (FROM failing.t UNION ALL FROM silent.t)",
		"SELECT sum(n) FROM (FROM silent.t UNION ALL FROM failing.t)",
		"FROM failing.t JOIN silent.t USING (n)",
	} {
		asked := make(chan struct{})
		silent := stalling(10, func() {})
		failing := &fakeScan{schema: numberSchema, partitions: 1, read: func(ctx context.Context, _ int, yield yieldBatch) {
			yield(numberBatch(0, 10), nil)
			select {
			case <-asked:
				yield(nil, errors.New("the line went dead"))
			case <-ctx.Done():
			}
		}}
		c := open(t, sources{"silent": oneTable{silent}, "failing": oneTable{failing}})
		c.failsWhen(t, query, func() bool { return silent.opened.Load() > 0 && failing.opened.Load() > 0 },
			func() { close(asked) }, `source "failing": the line went dead`)
	}
}

func TestFaultsOfS3NameTheSource(t *testing.T) {
	bucket := s3test.New(t)
	location := bucket.Upload("orders", os.DirFS(scantest.Root("examples", "paimon", "orders")))
	const query = "SELECT count(*), sum(id) FROM lake.orders"
	want := open(t, sources{"lake": paimon.New(scantest.Root("examples", "paimon", "orders"))}).rows(query)
	leavesNothing(t)
	proxy := bucket.Proxy()
	for _, stage := range []string{"/schema", "/snapshot", "/manifest-list", "/manifest/", ".parquet"} {
		c := open(t, sources{"lake": paimon.New(location)})
		proxy.Inject(s3test.Only(stage, s3test.Error(403, "AccessDenied")))
		c.wantError(query, `source "lake": `, location, "denies access", "s3:GetObject")
		// Nothing of a failure is remembered.
		proxy.Inject(s3test.CutShort, s3test.Healthy)
		wantRows(t, "after a fault at "+stage, c.rows(query), want)
	}
}

// workerScript writes the pid of the worker that reads, and then takes as long as it is told.
const workerScript = `
import os, time
from scant import DataSource, DataSourceReader

class Reader(DataSourceReader):
    def __init__(self, options): self.options = dict(options)
    def read(self, partition):
        yield (os.getpid(),)
        if "note" in self.options:
            with open(self.options["note"], "w") as note: print(os.getpid(), file=note)
            time.sleep(3600)
        if "fail" in self.options:
            raise RuntimeError("the API is down")

class T(DataSource):
    @classmethod
    def name(cls): return "t"
    def schema(self): return "pid int"
    def reader(self, schema): return Reader(self.options)
`

func workerSource(t *testing.T) connector.Source {
	t.Setenv("SCANT_PYTHON", scantest.Python(t))
	path := filepath.Join(t.TempDir(), "source.py")
	if err := os.WriteFile(path, []byte(workerScript), 0o600); err != nil {
		t.Fatal(err)
	}
	return python.New(path)
}

func TestFaultOfAWorkerThatIsKilled(t *testing.T) {
	source, note := workerSource(t), filepath.Join(t.TempDir(), "pid")
	leavesNothing(t)
	c := open(t, sources{"py": source})
	kill := func(text string) {
		pid, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil || syscall.Kill(pid, syscall.SIGKILL) != nil {
			t.Fatalf("cannot kill the worker %q", text)
		}
		faulttest.Await(t, "the worker is gone", func() bool { return syscall.Kill(pid, 0) != nil })
	}
	kill(c.rows("FROM py.t")[0]) // It is idle, so the next query does not suffer.
	kill(c.rows("FROM py.t")[0])
	var pid []byte
	c.failsWhen(t, "SELECT count(*) FROM py.t(note := '"+note+"')", func() bool {
		pid, _ = os.ReadFile(note)
		return len(pid) > 0
	}, func() { kill(string(pid)) }, `source "py": `, "ended unexpectedly (signal: killed)", "standard error")
	wantRows(t, "the next query", c.rows("SELECT count(*) FROM py.t"), []string{"1"})
}

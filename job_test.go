package scant_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/mysqltest"
	"github.com/scant-sql/scant/internal/pgtest"
	"github.com/scant-sql/scant/internal/s3test"
	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/sources/mysql"
	"github.com/scant-sql/scant/sources/paimon"
	"github.com/scant-sql/scant/sources/postgres"
	"github.com/scant-sql/scant/sources/sqlite"
)

func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A cluster plans jobs in one engine, and runs their tasks in another.
type cluster struct{ driver, executor client }

func newCluster(t *testing.T, source func() connector.Source) cluster {
	return cluster{open(t, sources{"s": source()}), open(t, sources{"s": source()})}
}

func (c cluster) plan(t *testing.T, query string, pin []byte) *scant.Job {
	t.Helper()
	job, err := c.driver.PlanJob(t.Context(), query, scant.JobOptions{Pin: pin, TaskBytes: 32 << 10})
	if err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	return job
}

func (c cluster) try(t *testing.T, job *scant.Job, tasks ...[]byte) (all []string, _ error) {
	for _, task := range tasks {
		rows, err := c.executor.RunTask(t.Context(), job.Shared, task)
		if err != nil {
			return nil, err
		}
		lines, err := joinedRows(rows)
		if err != nil {
			return nil, err
		}
		all = append(all, lines...)
	}
	return sorted(all), nil
}

func (c cluster) run(t *testing.T, job *scant.Job, tasks ...[]byte) []string {
	t.Helper()
	rows, err := c.try(t, job, tasks...)
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

// wantJobs takes the reason why each query is one task, or "" for one that must be split.
func (c cluster) wantJobs(t *testing.T, queries map[string]string) {
	t.Helper()
	for query, reason := range queries {
		job := c.plan(t, query, nil)
		if isSplit := len(job.Tasks) > 1; isSplit != (reason == "") || !strings.Contains(job.NotSplit, reason) {
			t.Errorf("%s: %d tasks, since %q; want %q", query, len(job.Tasks), job.NotSplit, reason)
		}
		wantRows(t, query, c.run(t, job, job.Tasks...), sorted(c.driver.reference(query)))
	}
}

func paimonCluster(t *testing.T) cluster {
	return newCluster(t, func() connector.Source { return paimon.New(scantest.Root("sources", "paimon", "testdata")) })
}

func TestAJobSplitsWhatTreatsEachRowByItself(t *testing.T) {
	c := paimonCluster(t)
	c.driver.exec("CREATE MACRO twice(x) AS x * 2", "CREATE VIEW v AS SELECT twice(n) AS m FROM s.partitions_legacy")
	c.wantJobs(t, map[string]string{
		"FROM s.partitions_legacy":                      "",
		"SELECT n, d, n AS again FROM s.partitions_iso": "",
		"SELECT 1 AS one FROM s.partitions_iso":         "",
		"FROM v WHERE hash(m) % 7 <> 0":                 "",

		"SELECT sum(n) FROM s.partitions_iso":                                    "Aggregate",
		"SELECT count(*) FROM s.partitions_iso":                                  "cannot split",
		"SELECT n FROM s.partitions_iso ORDER BY n":                              "needs all the rows in one place",
		"SELECT n, row_number() OVER (ORDER BY n) FROM s.partitions_iso":         "needs all the rows in one place",
		"SELECT n FROM s.partitions_iso JOIN s.partitions_legacy USING (n)":      "Join",
		"SELECT n FROM s.partitions_iso WHERE n IN (SELECT id FROM s.compacted)": "needs all the rows in one place",
		"SELECT snapshot_id FROM s.compacted$snapshots":                          "cannot split",
		"SELECT 42": "no table of an attached source",
	})
	if job := c.plan(t, "FROM s.partitions_legacy WHERE d > DATE '2100-01-01'", nil); len(job.Tasks) > 0 {
		t.Errorf("%d tasks for no rows", len(job.Tasks))
	}
	c.driver.exec("SET pushdown = false")
	if job := c.plan(t, "FROM s.partitions_iso", nil); !strings.Contains(job.NotSplit, "no pushdown") {
		t.Errorf("got %q", job.NotSplit)
	}
}

func TestAJobsSamplesAndTimeZoneAreFixedByItsPin(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "t")
	open(t, nil).exec(fmt.Sprintf("COPY (SELECT i, i %% 4 AS p FROM range(4000) t(i)) TO '%s' (FORMAT parquet, PARTITION_BY p)", dir))
	c := newCluster(t, func() connector.Source { return paimon.New(dir) })
	c.driver.exec("SET TimeZone = 'Asia/Tokyo'")
	c.wantJobs(t, map[string]string{
		"SELECT to_timestamp(i)::VARCHAR FROM s.t":             "",
		"SELECT max(to_timestamp(i))::VARCHAR FROM s.t":        "Aggregate",
		"FROM table_sample('s.t', fraction := 0.3, seed := 7)": "",
	})
	const view = "CREATE VIEW shuffled AS FROM s.t ORDER BY random() LIMIT 1200"
	c.driver.exec(view)
	c.executor.exec(view)
	for query, tasks := range map[string]int{
		"FROM shuffled": 1,
		"FROM table_sample('s.t', fraction := 0.3)": 4, "FROM s.t WHERE random() < 0.3": 4,
		"FROM s.t TABLESAMPLE BERNOULLI (30 PERCENT)": 1, "FROM s.t USING SAMPLE 1200 ROWS": 1, "FROM s.t ORDER BY random() LIMIT 1200": 1,
		"FROM '" + dir + "/*/*.parquet' USING SAMPLE 30% (bernoulli)": 1, "FROM range(4000) USING SAMPLE 30% (bernoulli)": 1,
	} {
		pin, _, err := c.driver.Pin(t.Context(), query)
		if err != nil {
			t.Fatal(err)
		}
		job, replanned, fresh := c.plan(t, query, pin), c.plan(t, query, pin), c.plan(t, query, nil)
		rows := c.run(t, job, job.Tasks...)
		if len(job.Tasks) != tasks || len(rows) < 1000 || len(rows) > 1400 {
			t.Errorf("%s: %d rows in %d tasks", query, len(rows), len(job.Tasks))
		}
		wantRows(t, query+", retried", c.run(t, job, job.Tasks...), rows)
		wantRows(t, query+", planned again", c.run(t, replanned, replanned.Tasks...), rows)
		if slices.Equal(c.run(t, fresh, fresh.Tasks...), rows) {
			t.Errorf("%s: a new pin drew the same sample", query)
		}
	}

	job := c.plan(t, "SELECT now() FROM s.t", nil)
	if times := slices.Compact(c.run(t, job, job.Tasks...)); len(times) != 1 {
		t.Errorf("the tasks saw the times %q", times)
	}
}

func TestAJobRefusesATimeThatMoves(t *testing.T) {
	c := paimonCluster(t)
	c.wantJobs(t, map[string]string{"SELECT max(id) FROM s.compacted AT (TIMESTAMP => TIMESTAMP '2100-01-01')": "Aggregate"})
	pin, _, err := c.driver.Pin(t.Context(), "FROM s.compacted AT (TIMESTAMP => now() + INTERVAL 100 YEAR)")
	if err == nil { // The clock may not have moved, so the time does.
		_, err = c.driver.PlanJob(t.Context(), "FROM s.compacted AT (TIMESTAMP => now() + INTERVAL 101 YEAR)", scant.JobOptions{Pin: pin})
	}
	if err == nil || !strings.Contains(err.Error(), "give a constant time") {
		t.Errorf("got %v", err)
	}
}

func TestAPinnedFolderGainsNoFiles(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "t")
	c := newCluster(t, func() connector.Source { return paimon.New(dir) })
	write := fmt.Sprintf("COPY (SELECT i, i %% 2 AS p FROM range(10) t(i)) TO '%s' (FORMAT parquet, PARTITION_BY p, APPEND)", dir)
	c.driver.exec(write)
	job := c.plan(t, "SELECT count(i) FROM s.t", nil)
	first, _ := filepath.Glob(filepath.Join(dir, "*", "*")) // The pattern is well formed.
	c.driver.exec(write)
	wantRows(t, "after an append", c.run(t, job, job.Tasks...), []string{"10"})
	c.driver.exec("COPY (FROM range(100) t(i)) TO '" + first[0] + "'")
	if _, err := c.try(t, job, job.Tasks...); err == nil || !strings.Contains(err.Error(), "load the table again") {
		t.Errorf("got %v", err)
	}
}

var databaseJobs = map[string]string{
	"FROM s.t": "",
	"SELECT note FROM s.t WHERE n > 0 AND hash(id) % 2 = 0": "",
	"FROM s.t WHERE id = 5":                                 "is expected to send only about",
	"SELECT n, count(*) FROM s.t GROUP BY n":                "one statement",
	"SELECT id FROM s.keyless":                              "no integer key",
}

func jobTables(numbers string) []string {
	return []string{
		"CREATE TABLE t (id BIGINT NOT NULL PRIMARY KEY, n INT, note VARCHAR(100))",
		"INSERT INTO t SELECT i * i - 1000, i % 10, 'a note that makes the row wide enough to be worth a split' FROM " + numbers,
		"CREATE TABLE keyless AS SELECT * FROM t",
	}
}

func TestAJobSplitsPostgresByKey(t *testing.T) {
	database := pgtest.Database(t, append(jobTables("generate_series(1, 10000) i"), "ANALYZE")...)
	c := newCluster(t, func() connector.Source { return sure(postgres.New(database)) })
	c.wantJobs(t, databaseJobs)

	// Updates move rows between blocks, but not between ranges of the key.
	job := c.plan(t, "SELECT id FROM s.t WHERE n > 0", nil)
	before := len(pgtest.Statements(t, database))
	rows := c.run(t, job, job.Tasks[0])
	if sent := strings.Join(pgtest.Statements(t, database)[before:], "\n"); !strings.Contains(sent, `"n" > 0`) || !strings.Contains(sent, `"id" < `) {
		t.Errorf("a task sent %s", sent)
	}
	pgtest.Query(t, database, "UPDATE t SET note = 'moved'", "ALTER TABLE t ADD extra int")
	wantRows(t, "after an update", sorted(append(rows, c.run(t, job, job.Tasks[1:]...)...)), sorted(c.driver.reference("SELECT id FROM s.t WHERE n > 0")))

	pgtest.Query(t, database, "ALTER TABLE t ALTER n TYPE text")
	if _, err := c.try(t, job, job.Tasks[0]); err == nil || !strings.Contains(err.Error(), "was altered") {
		t.Errorf("got %v", err)
	}
}

func TestAJobSplitsPostgresByBlockInAnExportedSnapshot(t *testing.T) {
	database := pgtest.Database(t, append(jobTables("generate_series(1, 10000) i"), "ANALYZE")...)
	c := newCluster(t, func() connector.Source { return sure(postgres.New(database)) })
	want := sorted(c.driver.reference("FROM s.keyless"))
	holder := sure(pgx.Connect(t.Context(), database))
	defer func() { _ = holder.Close(t.Context()) }()
	transaction := sure(holder.BeginTx(t.Context(), pgx.TxOptions{IsoLevel: pgx.RepeatableRead}))
	var snapshot string
	if err := transaction.QueryRow(t.Context(), "SELECT pg_export_snapshot()").Scan(&snapshot); err != nil {
		t.Fatal(err)
	}
	c.driver.exec("SET postgres.snapshot = '" + snapshot + "'")
	c.executor.exec("SET postgres.snapshot = '" + snapshot + "'")
	job := c.plan(t, "FROM s.keyless", nil)
	pgtest.Query(t, database, "UPDATE keyless SET note = 'moved'")
	if wantRows(t, "after an update", c.run(t, job, job.Tasks...), want); len(job.Tasks) < 2 {
		t.Errorf("one task, since %s", job.NotSplit)
	}
	if err := transaction.Rollback(t.Context()); err != nil {
		t.Fatal(err)
	}
	if _, err := c.try(t, job, job.Tasks[0]); err == nil || !strings.Contains(err.Error(), "keep the transaction that exported it open") {
		t.Errorf("got %v", err)
	}

	c = newCluster(t, func() connector.Source { return sure(postgres.New(database)) })
	c.driver.exec("SET postgres.split_blocks = true")
	c.executor.exec("SET postgres.split_blocks = true")
	c.wantJobs(t, map[string]string{"FROM s.keyless": ""})
}

const recursiveNumbers = `(WITH RECURSIVE h(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM h WHERE i < 99)
	SELECT a.i * 100 + b.i AS i FROM h a, h b) numbers`

func TestAJobSplitsMySQLAndSQLite(t *testing.T) {
	mysqltest.Each(t, func(t *testing.T, server mysqltest.Server) {
		database := server.Database(t, append(jobTables(recursiveNumbers), "ANALYZE TABLE t, keyless")...)
		newCluster(t, func() connector.Source { return sure(mysql.New(database.URL)) }).wantJobs(t, databaseJobs)
	})
	file := sqliteFile(t, append(jobTables(recursiveNumbers), "ANALYZE")...)
	newCluster(t, func() connector.Source { return sqlite.New(file) }).wantJobs(t, databaseJobs)
}

// unwrapped is the bytes with all that they hold in base64, at any depth.
func unwrapped(data []byte) []byte {
	all := slices.Clone(data)
	for _, text := range regexp.MustCompile(`[A-Za-z0-9+/]{8,}=*`).FindAll(data, -1) {
		if inner, err := base64.StdEncoding.AppendDecode(nil, text); err == nil {
			all = append(all, unwrapped(inner)...)
		}
	}
	return all
}

func TestAJobHoldsNoSecret(t *testing.T) {
	database := pgtest.Database(t, append(jobTables("generate_series(1, 10000) i"), "ANALYZE")...)
	password, _ := sure(url.Parse(database)).User.Password()
	bucket := s3test.New(t)
	lake := bucket.Upload("lake/default.db/t", os.DirFS(scantest.Root("sources", "paimon", "testdata", "default.db", "partitions_iso")))
	for secret, source := range map[string]func() connector.Source{
		password:      func() connector.Source { return sure(postgres.New(database)) },
		bucket.Secret: func() connector.Source { return paimon.New(lake) },
	} {
		c := newCluster(t, source)
		for _, query := range []string{"FROM s.t", "SELECT hash(n) AS h FROM s.t", "SELECT median(n) FROM s.t"} {
			job := c.plan(t, query, nil)
			wantRows(t, query, c.run(t, job, job.Tasks...), sorted(c.driver.reference(query)))
			sent := unwrapped(slices.Concat(append(job.Tasks, job.Shared)...))
			if bytes.Contains(sent, []byte(secret)) || bytes.Contains(sent, []byte("127.0.0.1")) {
				t.Errorf("%s: the job holds %q or the server's address", query, secret)
			}
		}
	}
}

func TestATaskThatCannotBeRunSaysWhy(t *testing.T) {
	c := paimonCluster(t)
	job := c.plan(t, "FROM s.partitions_iso", nil)
	for want, run := range map[string]struct {
		on           client
		shared, task []byte
	}{
		"install one release on every machine": {c.executor, job.Shared, bytes.Replace(job.Tasks[0], []byte(`"Version":1`), []byte(`"Version":2`), 1)},
		"plan it again":                        {c.executor, job.Shared[:20], job.Tasks[0]},
		"is not here":                          {open(t, nil), job.Shared, job.Tasks[0]},
		"of another kind":                      {open(t, sources{"s": oneTable{}}), job.Shared, job.Tasks[0]},
	} {
		if _, err := run.on.RunTask(t.Context(), run.shared, run.task); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, err := c.driver.PlanJob(t.Context(), "CREATE TABLE x AS FROM s.compacted", scant.JobOptions{}); err == nil {
		t.Error("a statement that is no query was planned")
	}
}

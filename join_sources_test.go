package scant_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	examplepaimon "github.com/scant-sql/scant/examples/paimon"
	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/sources/paimon"
	"github.com/scant-sql/scant/sources/python"
)

// keysFile writes a query's rows as CSV, and returns the file as a table.
func keysFile(t *testing.T, c client, query string) string {
	path := "'" + filepath.Join(t.TempDir(), "keys.csv") + "'"
	c.exec(fmt.Sprintf("COPY (%s) TO %s", query, path))
	return path
}

func TestAFilesKeysAreAllThatPostgresIsAskedFor(t *testing.T) {
	source, url := postgresSource(t,
		"CREATE TABLE big (id int PRIMARY KEY, v text)", "INSERT INTO big SELECT i, 'v' || i FROM generate_series(1, 50000) i", "ANALYZE")
	c, received := open(t, sources{"src": source}), reads(t, url)
	query := "SELECT k, v FROM " + keysFile(t, c, "SELECT i * 7 AS k FROM range(1, 101) r(i) UNION ALL VALUES (NULL), (7), (5000000000)") + " JOIN src.big ON id = k"
	c.wantAnswer(query, query)
	received()
	c.wantPlan(query, "RuntimeFilter: ")
	if sent := received(); len(sent) > 0 {
		t.Errorf("EXPLAIN read rows: %q", sent)
	}
	if rows := c.moved(query); rows != 100 {
		t.Errorf("%d rows moved, want 100", rows)
	}
	if sent := strings.Join(received(), "; "); !regexp.MustCompile(`WHERE "id" (IN|= ANY).{1,4}7, ?14,`).MatchString(sent) {
		t.Errorf("PostgreSQL received %.200s", sent)
	}

	many := "SELECT count(v) FROM range(20000, 32000) r(k) JOIN src.big ON id = k"
	c.wantAnswer(many, many)
	if plan := c.explain(many, true); plan.Scans[0].Rows != 12000 || !strings.Contains(plan.String(), "PushedRuntimeFilter: id <= 31999") {
		t.Errorf("many keys did not go as a range:\n%s", plan)
	}
	wantRows(t, "tables left behind", c.rows("SELECT table_name FROM duckdb_tables()"), nil)
}

func TestRuntimeFiltersKeepTheAnswer(t *testing.T) {
	eachDatabase(t, shop, func(t *testing.T, c client) {
		c.exec(shop...)
		c.exec("CREATE TABLE few AS FROM (VALUES (25, 'open'), (25, 'Open'), (31, NULL), (NULL, ''), (9999, 'x')) v(k, s)")
		const all = 3000
		for query, most := range map[string]int64{
			"SELECT id, s FROM few JOIN src.orders ON id = k":                                                                              2,
			"SELECT id, s FROM few LEFT JOIN src.orders ON uid = k AND status = s":                                                         20,
			"SELECT id FROM src.orders WHERE uid IN (SELECT k FROM few)":                                                                   32,
			"SELECT k FROM few WHERE NOT EXISTS (FROM src.orders WHERE uid = k)":                                                           32,
			"SELECT id, s FROM few JOIN src.orders ON uid IS NOT DISTINCT FROM k":                                                          200,
			"SELECT id FROM few JOIN src.orders ON id + 1 = k":                                                                             2,
			"SELECT k, m FROM few JOIN (SELECT uid, median(id) AS m FROM src.orders GROUP BY uid) ON uid = k":                              32,
			"SELECT k, (SELECT median(id) FROM src.orders WHERE uid = k) AS m FROM few":                                                    32,
			"SELECT id FROM few JOIN (SELECT id FROM src.orders UNION ALL SELECT -id FROM src.orders) ON id = k":                           3,
			"SELECT id FROM few JOIN src.orders ON id = k WHERE md5(s) = 'none'":                                                           0,
			"WITH w AS MATERIALIZED (SELECT k, random() AS r FROM few) SELECT id FROM w JOIN src.orders ON id = w.k JOIN w v ON v.r = w.r": 2,

			// The keys must not reach these.
			"SELECT id, s FROM src.orders LEFT JOIN few ON id = k":                                                 all,
			"SELECT id, s FROM src.orders FULL JOIN few ON id = k":                                                 all,
			"SELECT id FROM src.orders WHERE NOT EXISTS (FROM few WHERE uid = k)":                                  all,
			"SELECT k FROM few WHERE k NOT IN (SELECT uid FROM src.orders)":                                        all,
			"SELECT id FROM few JOIN (FROM src.orders ORDER BY uid, id LIMIT 999) ON id = k":                       all,
			"SELECT id FROM few JOIN (FROM src.orders ORDER BY md5(id::VARCHAR) LIMIT 999) ON uid = k":             all,
			"SELECT n FROM few JOIN (SELECT id, row_number() OVER (ORDER BY id) AS n FROM src.orders) ON id = k":   all,
			"SELECT m FROM few JOIN (SELECT uid, mode(id ORDER BY id) AS m FROM src.orders GROUP BY uid) ON m = k": all,
		} {
			c.wantAnswer(query, native(query))
			c.wantMoved(query, most)
		}
	})
}

func TestRuntimeFiltersWorkInsideTheUsersTransaction(t *testing.T) {
	c := open(t, sources{"src": sqliteSource(t, shop...)})
	for _, begin := range []string{"BEGIN", "BEGIN READ ONLY"} {
		c.exec(begin)
		const query = "SELECT id FROM range(5) r(k) JOIN src.orders ON id = k"
		wantRows(t, begin, sorted(c.rows(query)), []string{"1", "2", "3", "4"})
		c.wantMoved(query, 4)
		c.exec("COMMIT")
	}
	c.wantError("SELECT id FROM (SELECT (k || 'x')::INT AS k FROM range(5) r(k)) JOIN src.orders ON id = k", "Could not convert")
	wantRows(t, "tables left behind", c.rows("SELECT table_name FROM duckdb_tables()"), nil)
}

const keyedSource = `
from pyspark.sql.datasource import DataSource, DataSourceReader, In

class Keyed(DataSource):
    @classmethod
    def name(cls): return "keyed"
    def schema(self): return "id int, square bigint"
    def reader(self, schema): return Reader()

class Reader(DataSourceReader):
    ids = range(5000)
    def pushFilters(self, filters):
        for f in filters:
            if isinstance(f, In) and f.attribute == ("id",):
                self.ids = [i for i in f.value if i in self.ids]
            else:
                yield f
    def read(self, partition):
        for i in self.ids:
            yield i, i * i
`

func TestKeysReachPythonAndPaimon(t *testing.T) {
	t.Setenv("SCANT_PYTHON", scantest.Python(t))
	dir := t.TempDir()
	if err := os.CopyFS(dir, examplepaimon.Files); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "keyed.py"), []byte(keyedSource), 0o600); err != nil {
		t.Fatal(err)
	}
	c := open(t, sources{"py": python.New(filepath.Join(dir, "keyed.py")), "p": paimon.New(filepath.Join(dir, examplepaimon.Table))})
	keys := keysFile(t, c, "SELECT i * 11 AS k FROM range(1, 9) r(i)")
	for _, table := range []string{"py.keyed", "(FROM py.keyed WHERE square > 200)", "p.orders"} {
		query := "FROM " + keys + " JOIN " + table + " ON id = k"
		c.wantAnswer(query, query)
		c.wantMoved(query, 8)
	}
}

func TestTablesOfOneDatabaseAreJoinedAcrossAnotherSource(t *testing.T) {
	eachDatabase(t, shop, func(t *testing.T, c client) {
		c.exec(shop...)
		c.exec("CREATE TABLE tags AS SELECT i AS k, i % 5 AS tag FROM range(0, 3000, 100) r(i)")
		for _, query := range []string{
			"SELECT o.id, u.name, tag FROM src.orders o JOIN tags ON k = o.id JOIN src.users u ON u.id = o.uid",
			"SELECT o.id, u.name, tag FROM src.orders o JOIN tags ON k = o.uid JOIN src.users u ON u.id = k",
			"SELECT o.id, c.name FROM src.cities c, tags a, src.orders o, tags b, src.users u WHERE a.k = o.id AND b.tag = c.id AND o.uid = u.id AND u.city = c.id AND a.tag <= u.city",
		} {
			c.wantAnswer(query, native(query))
			if plan := c.explain(query, true); len(plan.Scans) != 1 {
				t.Errorf("%s took several scans:\n%s", query, plan)
			}
		}
	})
}

func TestAJoinThatMultipliesRowsStaysLocal(t *testing.T) {
	setup := append(shop, "CREATE TABLE kinds AS SELECT id, id % 4 AS kind FROM orders")
	eachDatabase(t, setup, func(t *testing.T, c client) {
		c.exec(setup...)
		const join = " FROM src.kinds a JOIN src.kinds b ON a.kind = b.kind"
		c.wantAnswer("SELECT sum(a.id * b.id)"+join, native("SELECT sum(a.id * b.id)"+join))
		c.wantPlan("SELECT a.id, b.id"+join, "NotPushed: join: its result would be much larger than its inputs")
		c.wantMoved("SELECT sum(a.id * b.id)"+join, 6000)
		c.wantMoved("SELECT a.id, b.id"+join+" LIMIT 3", 3)
	})
}

func TestKeysThatAreCastStillReachTheSource(t *testing.T) {
	c := open(t, sources{"src": sqliteSource(t, shop...)})
	query := "SELECT id FROM src.orders WHERE id IN (SELECT k::INT FROM " + keysFile(t, c, "FROM range(1, 11) r(k)") + ")"
	c.wantAnswer(query, query)
	c.wantMoved(query, 10)
	c.wantPlan("FROM src.orders JOIN (SELECT uuid() AS u FROM range(3)) ON status::UUID = u", "NotPushed: runtime filter on CAST(orders.status AS uuid)")
}

func TestATinyTableWithoutStatisticsIsJoinedRemotely(t *testing.T) {
	for _, rows := range []int{1000, 20000} {
		source, _ := postgresSource(t,
			fmt.Sprintf("CREATE TABLE fact AS SELECT i %% 3 AS code FROM generate_series(1, %d) i", rows), "ANALYZE fact",
			"CREATE TABLE tiny AS SELECT i AS code, 'label ' || i AS label FROM generate_series(0, 2) i")
		c := open(t, sources{"src": source})
		const query = "SELECT label, count(*) FROM src.fact JOIN src.tiny USING (code) GROUP BY label"
		c.wantAnswer(query, query)
		c.wantMoved(query, 3)
	}
}

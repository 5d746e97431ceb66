package scant_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/pgtest"
	"github.com/scant-sql/scant/sources/sqlite"
)

// A diary holds what its sources were asked.
type diary struct {
	mu    sync.Mutex
	calls map[string]bool
}

func (d *diary) note(call string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.calls == nil {
		d.calls = map[string]bool{}
	}
	d.calls[call] = true
}

// take returns the calls since it was last called, each once.
func (d *diary) take() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	var calls []string
	for call := range d.calls {
		calls = append(calls, call)
	}
	clear(d.calls)
	return strings.Join(sorted(calls), ", ")
}

type noted struct {
	connector.Source
	name  string
	diary *diary
}

func (n noted) Begin(ctx context.Context, query connector.Query) (connector.Session, error) {
	session, err := n.Source.Begin(ctx, query)
	return notedSession{session, n}, err
}

func (n noted) Close() error {
	n.diary.note("close " + n.name)
	return n.Source.Close()
}

type notedSession struct {
	connector.Session
	source noted
}

func (s notedSession) Catalog(ctx context.Context) (connector.Catalog, error) {
	s.source.diary.note("list " + s.source.name)
	return s.Session.Catalog(ctx)
}

func (s notedSession) Table(ctx context.Context, req connector.TableRequest) (connector.Scan, error) {
	name := s.source.name + "." + req.Table.Name
	s.source.diary.note("describe " + name)
	scan, err := s.Session.Table(ctx, req)
	return notedScan{scan, func() { s.source.diary.note("read " + name) }}, err
}

type notedScan struct {
	connector.Scan
	read func()
}

func (s notedScan) Partitions(ctx context.Context) ([]connector.Partition, error) {
	s.read()
	return s.Scan.Partitions(ctx)
}

// openNoted attaches a with the tables t and u, and b with v, which the saved view saved reads.
func openNoted(t *testing.T) (client, *scant.Engine, *diary) {
	engine, err := scant.Open(scant.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = engine.Close() })
	calls := new(diary)
	for name, setup := range map[string]string{
		"a": "CREATE TABLE t (id INTEGER, name TEXT); CREATE TABLE u (x REAL); INSERT INTO t VALUES (1, 'one')",
		"b": "CREATE TABLE v (n INTEGER); INSERT INTO v VALUES (7)",
	} {
		if err := engine.Attach(name, noted{sqliteSource(t, setup), name, calls}); err != nil {
			t.Fatal(err)
		}
	}
	if err := engine.DefineView(t.Context(), scant.View{Name: "saved", SQL: "SELECT n AS m FROM b.v"}); err != nil {
		t.Fatal(err)
	}
	conn, err := engine.Connect()
	if err != nil {
		t.Fatal(err)
	}
	return client{conn, t}, engine, calls
}

func TestListingsAskSourcesOnlyForWhatTheyShow(t *testing.T) {
	c, _, calls := openNoted(t)
	c.exec("CREATE TABLE mine (z DATE)")
	for _, test := range []struct{ query, rows, calls string }{
		{"SHOW TABLES", "mine saved a.t a.u b.v", "list a, list b"},
		{"SHOW TABLES FROM A", "t u", "list a"},
		{"SHOW TABLES FROM a.main", "t u", "list a"},
		{"SHOW TABLES FROM memory", "mine saved", ""},
		{"SHOW SCHEMAS", "a|main|false b|main|false memory|main|true", "list a, list b"},
		{"SELECT column_name, column_type FROM (DESCRIBE a.t)", "id|BIGINT name|VARCHAR", "describe a.t"},
		{"SELECT schema_name FROM information_schema.schemata WHERE catalog_name = 'b'", "main", "list b"},
		{"SELECT information_schema.tables.table_name FROM INFORMATION_SCHEMA.TABLES WHERE table_catalog <> 'a' ORDER BY 1", "mine saved v", "list b"},
		{"SELECT c.column_name, ordinal_position, data_type, numeric_precision FROM information_schema.columns c WHERE table_catalog = 'a' AND table_name = 't' ORDER BY 2",
			"id|1|BIGINT|64 name|2|VARCHAR|(null)", "describe a.t, list a"},
		{"SELECT name FROM (SHOW ALL TABLES) WHERE database IN ('a', 'c') AND name LIKE 'u%'", "u", "describe a.u, list a"},
		{"SHOW ALL TABLES", `a|main|t|["id","name"]|["BIGINT","VARCHAR"]|false a|main|u|["x"]|["DOUBLE"]|false b|main|v|["n"]|["BIGINT"]|false ` +
			`memory|main|mine|["z"]|["DATE"]|false memory|main|saved|["m"]|["BIGINT"]|false`, "describe a.t, describe a.u, describe b.v, list a, list b"},
		{"SELECT column_name FROM information_schema.columns WHERE upper(table_name) = 'U'", "x", "describe a.u, list a, list b"},
	} {
		if rows, asked := strings.Join(c.rows(test.query), " "), calls.take(); rows != test.rows || asked != test.calls {
			t.Errorf("%s:\n got %s, after %s\nwant %s, after %s", test.query, rows, asked, test.rows, test.calls)
		}
		wantRows(t, test.query+" without pushdown", []string{strings.Join(c.reference(test.query), " ")}, []string{test.rows})
		calls.take()
	}
	c.exec("USE a")
	wantRows(t, "after USE", c.rows("SHOW TABLES"), []string{"t", "u", "b.v"})
}

func TestAQueryAsksOnlyTheSourcesThatItNeeds(t *testing.T) {
	c, _, calls := openNoted(t)
	c.exec("BEGIN")
	c.wantError("FROM nowhere", "the attached sources are")
	c.exec("ROLLBACK")
	c.wantError("DROP TABLE nowhere", "does not exist")
	if asked := calls.take(); asked != "" {
		t.Errorf("the sources were asked: %s", asked)
	}
	c.exec("FROM query_table('a.t')", "USE a", "FROM u", "BEGIN", "FROM t, u", "COMMIT")
	c.wantError("FROM tt", `did you mean "t"?`)
	if asked := calls.take(); strings.Contains(asked, " b") {
		t.Errorf("the sources were asked: %s", asked)
	}
}

func TestATransactionReadsTablesThatItIsTheFirstToName(t *testing.T) {
	source, _ := postgresSource(t, `CREATE TABLE t AS SELECT 1 AS n`, `CREATE SCHEMA s`, `CREATE TABLE s.t AS SELECT 2 AS n`, `CREATE TABLE u AS SELECT 3 AS n`)
	c := open(t, sources{"pg": source})
	c.exec("BEGIN", "FROM duckdb_views()", "CREATE TABLE copied AS FROM pg.u")
	for _, test := range [][2]string{
		{"FROM pg.t", "1"}, {"TABLE pg.t", "1"}, {"SELECT t.n + x.n FROM pg.t, pg.u x", "4"}, {"SELECT y.n FROM y: pg.u", "3"},
		{"SELECT pg.t.*, pg.t.n FROM pg.t", "1|1"}, {"SELECT public.t.n + pg.s.t.n FROM pg.public.t, pg.s.t", "3"},
		{"SELECT column_name FROM (DESCRIBE pg.u)", "n"}, {"SELECT max FROM (SUMMARIZE pg.u)", "3"}, {"FROM copied", "3"},
	} {
		wantRows(t, test[0], c.rows(test[0]), []string{test[1]})
	}
	c.wantPlan("FROM pg.u TABLESAMPLE 10% (bernoulli) WHERE n = 1 LIMIT 1", "PushedSample", "PushedFilters", "PushedLimit")
	t.Chdir(t.TempDir())
	c.exec("COPY pg.u (n) TO 'u.csv'", "COPY information_schema.tables (table_name) TO 'tables.csv'")
	wantRows(t, "COPY with columns", c.rows("FROM 'u.csv', 'tables.csv' WHERE table_name = 'u'"), []string{"3|u"})
	c.wantError("SELECT m FROM pg.u", `"m" not found`)
	c.exec("ROLLBACK", "USE pg.s")
	wantRows(t, "in a schema", c.rows("SELECT * FROM t, public.u"), []string{"2|3"})
}

func TestListingsFollowTheSource(t *testing.T) {
	source, url := postgresSource(t, `CREATE TABLE gone (n int)`, `CREATE SCHEMA sales`, `CREATE TABLE sales.kept (price numeric(9, 2))`)
	c := open(t, sources{"pg": source})
	c.exec("FROM pg.gone, pg.public.gone g")
	const tables = "SELECT table_catalog, table_schema, table_name FROM information_schema.tables ORDER BY ALL"
	wantRows(t, "before", c.rows(tables), []string{"pg|public|gone", "pg|sales|kept"})
	pgtest.Query(t, url, "DROP TABLE gone")
	wantRows(t, "after", c.rows(tables), []string{"pg|sales|kept"})
	wantRows(t, "SHOW TABLES", c.rows("SHOW TABLES"), []string{"pg.sales.kept"})
	wantRows(t, "columns", c.rows("SELECT data_type, numeric_precision, numeric_scale FROM information_schema.columns"), []string{"DECIMAL(9,2)|9|2"})

	for query, hint := range map[string]string{
		"FROM pq.sales.kept":                 `did you mean "pg.sales.kept"?`,
		"FROM pq.kept()":                     `did you mean "pg.kept"?`,
		"USE pq":                             `did you mean "pg"?`,
		"USE pg.sale":                        `did you mean "sales"?`,
		"SHOW TABLES FROM pg.sale":           `did you mean "sales"?`,
		"FROM pg.sale.kept":                  `did you mean "sales.kept"?`,
		"DESCRIBE pg.kept":                   `did you mean "sales.kept"?`,
		"SELECT prise FROM pg.sales.kept":    `"price"`,
		"SELECT k.prse FROM pg.sales.kept k": `did you mean "price"?`,
		"DETACH pg":                          "Engine.Detach",
	} {
		c.wantError(query, hint)
	}
}

// silent never answers.
type silent struct{ oneTable }

func (silent) Begin(ctx context.Context, _ connector.Query) (connector.Session, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}

func TestAListingWarnsOfSourcesThatAreDownOrSilent(t *testing.T) {
	var log bytes.Buffer
	c := openWith(t, scant.Options{Logger: slog.New(slog.NewTextHandler(&log, nil))},
		sources{"mute": silent{}, "gone": sqlite.New("no-such-file.db"), "src": sqliteSource(t, "CREATE TABLE t (n INTEGER)")})
	c.wantError("SET listing_timeout = 'soon'", "such as 30s")
	var tables []string
	for seconds := 1; tables == nil && seconds < 100; seconds *= 4 { // On a busy machine src may be late too.
		log.Reset()
		c.exec(fmt.Sprintf("SET listing_timeout = '%ds'", seconds))
		tables = c.rows("SELECT database, name FROM (SHOW ALL TABLES)")
	}
	wantRows(t, "the tables", tables, []string{"src|t"})
	for _, warning := range []string{`\"mute\": no answer in`, `\"gone\"`} {
		if strings.Count(log.String(), warning) != 1 {
			t.Errorf("the log lacks %s:\n%s", warning, &log)
		}
	}
}

func TestDetachWaitsForNoQueryAndBreaksNone(t *testing.T) {
	c, engine, calls := openNoted(t)
	rows, err := c.Query(t.Context(), "SELECT n + 1 FROM b.v")
	if err != nil {
		t.Fatal(err)
	}
	if err := engine.Detach("B"); err != nil || strings.Contains(calls.take(), "close") {
		t.Fatalf("the source was closed under a query, or: %v", err)
	}
	var got []string
	for batch, err := range rows.Batches() {
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, batch.Column(0).ValueStr(0))
	}
	wantRows(t, "the open query", got, []string{"8"})
	if !strings.Contains(calls.take(), "close b") {
		t.Error("the source was left open")
	}
	c.wantError("FROM b.v", "does not exist")
	if err := engine.Detach("b"); err == nil {
		t.Error("a source was detached twice")
	}
	if err := engine.Attach("b", sqliteSource(t, "CREATE TABLE v (n INTEGER); INSERT INTO v VALUES (9)")); err != nil {
		t.Fatal(err)
	}
	wantRows(t, "a view over the new source", c.rows("FROM saved"), []string{"9"})
}

func TestCatalogListsTablesAndColumns(t *testing.T) {
	catalog := open(t, sources{"src": sqliteSource(t, shop...)}).Catalog()
	listing, err := catalog.Tables(t.Context(), "SRC")
	if got := fmt.Sprint(catalog.Sources(), listing, err); got != "[src] {main [main.cities main.orders main.users]} <nil>" {
		t.Errorf("got %s", got)
	}
	tables, err := catalog.Columns(t.Context(), "src", connector.TableName{Name: "citys"}, connector.TableName{Name: "cities"})
	if err != nil {
		t.Fatal(err)
	}
	if !errors.Is(tables[0].Err, connector.ErrNoTable) {
		t.Errorf("a missing table gave %v", tables[0])
	}
	var columns []string
	for _, column := range tables[1].Columns {
		columns = append(columns, fmt.Sprint(column.Name, " ", column.Type, " ", column.Arrow))
	}
	wantRows(t, "the columns", columns, []string{"id BIGINT int64", "name VARCHAR utf8"})
}

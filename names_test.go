package scant_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/internal/pgtest"
	"github.com/scant-sql/scant/sources/sqlite"
)

func TestWaysToNameATable(t *testing.T) {
	source, url := postgresSource(t,
		`CREATE TABLE t AS SELECT 1 AS n`, `CREATE SCHEMA "Sales"`, `CREATE TABLE "Sales".t AS SELECT 2 AS n`,
		`CREATE TABLE "it's ""odd""; --" AS SELECT 3 AS n, 4 AS "N"`, `CREATE TABLE "Twin" AS SELECT 5 AS n`, `CREATE TABLE twin AS SELECT 6 AS n`,
		`CREATE TABLE hidden AS SELECT 7 AS n`, `CREATE TABLE late AS SELECT 8 AS n`)
	c := open(t, sources{"pg": source})
	for _, test := range [][2]string{
		{"FROM pg.t", "1"}, {"FROM PG.Public.T", "1"}, {"FROM pg.sales.t", "2"}, {`FROM "pg" . /* . */ "Sales".t`, "2"},
		{"SELECT pg.public.t.n + pg.sales.t.n FROM pg.public.t, pg.sales.t", "3"},
		{`SELECT n, N_1 FROM pg."it's ""odd""; --"`, "3|4"},
		{`FROM table_sample('pg."it''s ""odd""; --"', fraction := 1)`, "3|4"},
		{"FROM pg.Twin", "5"}, {"FROM pg.twin", "6"}, {"SELECT a.n, twin.n FROM pg.Twin a, pg.twin()", "5|6"},
		{"SELECT n, ordinality FROM pg.t() WITH ORDINALITY", "1|1"}, {"FROM query_table('pg.hidden')", "7"}, {"SELECT pg.n FROM (SELECT 9 AS n) pg", "9"},
	} {
		wantRows(t, test[0], c.rows(test[0]), []string{test[1]})
	}
	c.wantError("FROM pg.Twin a, pg.twin b", "cannot name both")
	c.wantError("FROM pg.TWIN", "spell it exactly")
	c.wantError("FROM pg.hiden", `source "pg": no such table: "hiden" (did you mean "hidden"?)`)
	c.wantError("FROM pg.t(size := 1)", `source "pg"`, "option")

	c.exec("CREATE VIEW mine AS FROM pg.t", "BEGIN", "FROM pg.t")
	wantRows(t, "in a transaction", c.rows("FROM pg.late"), []string{"8"})
	c.exec("COMMIT")
	pgtest.Query(t, url, "ALTER TABLE t ADD COLUMN added int DEFAULT 10")
	wantRows(t, "an altered table", c.rows("FROM pg.t"), []string{"1|10"})
	c.wantPlan("SELECT n FROM mine LIMIT 1", "PushedLimit")
	if tables := c.rows("SELECT name FROM (SHOW ALL TABLES)"); !slices.Contains(tables, "late") {
		t.Errorf("the tables are %q", tables)
	}
}

func TestASourceIsUntouchedUntilItIsNamed(t *testing.T) {
	c := open(t, sources{"gone": sqlite.New("no-such-file.db"), "src": sqliteSource(t, shop...)})
	wantRows(t, "the other source", c.rows("SELECT count(*) FROM src.cities"), []string{"5"})
	c.wantError("FROM gone.t", `source "gone"`, "no-such-file.db")
}

func TestConnectionsRunAtOnceWithTheirOwnSettings(t *testing.T) {
	engine, err := scant.Open(scant.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if err := engine.Attach("src", sqliteSource(t, shop...)); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"SRC", "memory", ""} {
		if engine.Attach(name, sqlite.New("x")) == nil {
			t.Errorf("the name %q was accepted", name)
		}
	}
	var running sync.WaitGroup
	for i := range 6 {
		conn, err := engine.Connect()
		if err != nil {
			t.Fatal(err)
		}
		running.Go(func() {
			c := client{conn, t}
			c.exec(fmt.Sprint("SET pushdown = ", i%2 == 0))
			for id := 1; id < 10; id++ {
				query := fmt.Sprintf("SELECT o.id FROM src.orders o JOIN src.users u ON o.uid = u.id WHERE o.id = %d", id)
				wantRows(t, query, c.rows(query), []string{fmt.Sprint(id)})
				if pushed := strings.Contains(c.explain(query, false).String(), "PushedJoins"); pushed != (i%2 == 0) {
					t.Errorf("connection %d: pushed is %v", i, pushed)
				}
			}
		})
	}
	running.Wait()
	if err := engine.Close(); err != nil {
		t.Error(err)
	}
	if _, err := engine.Connect(); err == nil {
		t.Error("a closed engine gave a connection")
	}
}

func TestTablesWhoseNamesDifferOnlyInCaseAreKeptApart(t *testing.T) {
	source, _ := postgresSource(t, `CREATE TABLE "Twin" AS SELECT 5 AS n`, `CREATE TABLE twin AS SELECT 6 AS n`,
		`CREATE SCHEMA main`, `CREATE TABLE main.t AS SELECT 1 AS n`, `CREATE TABLE t AS SELECT 2 AS n`)
	engine, err := scant.Open(scant.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = engine.Close() }()
	if err := errors.Join(engine.Attach("pg", source),
		engine.DefineView(t.Context(), scant.View{Name: "saved5", SQL: "FROM pg.Twin"}),
		engine.DefineView(t.Context(), scant.View{Name: "saved6", SQL: "FROM pg.twin"})); err != nil {
		t.Fatal(err)
	}
	connect := func() client {
		conn, err := engine.Connect()
		if err != nil {
			t.Fatal(err)
		}
		return client{conn, t}
	}
	c := connect()
	c.exec("CREATE VIEW made5 AS FROM pg.Twin", "CREATE VIEW made6 AS FROM pg.twin")
	var running sync.WaitGroup
	for table, want := range map[string]string{
		"pg.Twin": "5", "saved5": "5", "made5": "5", "pg.twin": "6", "saved6": "6", "made6": "6", "pg.main.t": "1", "pg.t": "2",
	} {
		c := connect()
		running.Go(func() {
			for range 5 {
				wantRows(t, table, c.rows("FROM "+table), []string{want})
			}
		})
	}
	running.Wait()
	c.wantPlan("FROM pg.twin WHERE n = 6", "PushedFilters")
	c.wantError("FROM query_table('pg.twin')", "differs only in case")
	c.exec("USE pg")
	wantRows(t, "after USE", c.rows("FROM Twin"), []string{"5"})
	c.wantError("FROM twin", "differs only in case", "pg.public.twin")
}

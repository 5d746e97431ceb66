package scant_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scant-sql/scant/connector"
)

// A dialectCase is a database whose SQL is compared with DuckDB's own answers, on
// the table t of awkward values.
type dialectCase struct {
	// source returns a new database in which the statements have run.
	source func(t *testing.T, setup ...string) connector.Source
	// prelude runs before the table is made.
	prelude []string
	// types replaces those of awkwardColumns, by a column's name.
	types map[string]string
	// literal writes one of a column's awkward values, or NULL if the database cannot hold it.
	literal func(column awkwardColumn, value string) string
	// local lists the expressions, aggregates and queries that are not pushed in full.
	local []string
}

func quoted(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func TestPostgresDialect(t *testing.T) {
	runDialect(t, dialectCase{
		source: func(t *testing.T, setup ...string) connector.Source {
			source, _ := postgresSource(t, setup...)
			return source
		},
		prelude: []string{`CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false)`},
		types: map[string]string{
			"u": `text COLLATE "en-US-x-icu"`, "c": "text COLLATE loose", "v": "numeric", "z": "timestamptz", "o": "bytea",
		},
		literal: func(column awkwardColumn, value string) string {
			switch {
			case column.typ == "BLOB":
				return `'\x` + value + "'"
			case strings.Contains(value, "\x00"):
				return "NULL"
			}
			return quoted(value)
		},
		local: slices.Concat(neverPushed, []string{"f % g", "f % 2", "round(r, 1)", "z + INTERVAL 1 DAY"}),
	})
}

func TestSQLiteDialect(t *testing.T) {
	runDialect(t, dialectCase{
		source: sqliteSource,
		types:  map[string]string{"u": "", "c": "TEXT COLLATE NOCASE", "p": "TEXT COLLATE RTRIM"},
		literal: func(column awkwardColumn, value string) string {
			switch {
			case column.typ == "BLOB":
				return "X'" + value + "'"
			case column.isText():
				return fmt.Sprintf("CAST(X'%x' AS TEXT)", value)
			case value == "NaN" || strings.HasSuffix(value, "infinity") || strings.HasSuffix(value, "BC"):
				return "NULL"
			case strings.HasSuffix(value, "Infinity"):
				return strings.Replace(value, "Infinity", "1e999", 1)
			}
			return quoted(value)
		},
		local: slices.Concat(neverPushed, []string{
			"trim(s, u)", "replace(s, u, 'x')", "round(i, -1)", "i::FLOAT", "f::FLOAT", "floor(m * 0.3)",
		}),
	})
}

func runDialect(t *testing.T, database dialectCase) {
	source := database.source(t, slices.Concat(database.prelude, awkwardTable(database), shop)...)
	c := comparison{open(t, sources{"src": source}), open(t, nil)}
	for _, table := range []string{"t", "orders", "users", "cities"} {
		file := quoted(filepath.Join(t.TempDir(), table+".parquet"))
		c.exec("COPY (FROM src." + table + ") TO " + file)
		c.oracle.exec("CREATE TABLE " + table + " AS FROM " + file)
	}
	// A sample is the same under any plan, so the rows that it has by itself are the oracle's.
	const sample = "(SELECT * FROM src.orders TABLESAMPLE 5% (bernoulli, 7))"
	c.oracle.exec("CREATE TABLE drawn AS FROM orders WHERE id IN (" + strings.Join(c.rows("SELECT id FROM "+sample), ", ") + ")")
	c.exec("USE src")
	wantPushed := func(t *testing.T, name, query string) {
		t.Helper()
		plan := c.in(t).explain(query, false).String()
		if isPushed(plan) == slices.Contains(database.local, name) {
			t.Errorf("pushed in full: %t\n%s", isPushed(plan), plan)
		}
	}
	each := func(group string, names []string, test func(*testing.T, comparison, string)) {
		t.Run(group, func(t *testing.T) {
			for _, name := range names {
				t.Run(name, func(t *testing.T) { test(t, c.in(t), name) })
			}
		})
	}

	each("expressions", slices.Concat(expressions, neverPushed), func(t *testing.T, c comparison, e string) {
		wantPushed(t, e, valuesOf(e, "true"))
		c.wantSameValues(e, true)
	})
	each("aggregates", aggregates, func(t *testing.T, c comparison, e string) {
		grouped := fmt.Sprintf("SELECT id // 2, %s FROM t GROUP BY 1", e) // Two floats have one sum in any order.
		wantPushed(t, e, grouped)
		c.wantSameRows(grouped)
		c.wantSameRows(fmt.Sprintf("SELECT %s FROM t WHERE id + 1 = id", e))
	})
	each("keys", slices.Sorted(maps.Keys(awkwardColumnNames())), func(t *testing.T, c comparison, column string) {
		for _, format := range keyQueries {
			query := strings.ReplaceAll(format, "KEY", column)
			wantPushed(t, query, query)
			c.wantSameRows(query)
		}
	})
	each("queries", queries, func(t *testing.T, c comparison, query string) {
		wantPushed(t, query, query)
		c.wantSameRows(query)
	})
	t.Run("random expressions", func(t *testing.T) {
		random, pushed := composer{rand.New(rand.NewPCG(1, 2))}, 0
		const count = 100
		for range count {
			e := random.expression(random.pick(slices.Sorted(maps.Keys(productions))), 3)
			c.in(t).wantSameValues(e, false)
			if isPushed(c.in(t).explain(valuesOf(e, "true"), false).String()) {
				pushed++
			}
		}
		if pushed < count/3 {
			t.Errorf("only %d of %d were pushed", pushed, count)
		}
	})
	t.Run("random queries", func(t *testing.T) {
		c, random := c.in(t), composer{rand.New(rand.NewPCG(3, 4))}
		for range 100 {
			query := random.query(3)
			sampled := strings.ReplaceAll(query, "drawn", sample)
			wantRows(t, sampled, sorted(c.rows(sampled)), sorted(c.oracle.rows(query)))
		}
	})
}

// comparison is a client of the database, and a DuckDB that has copies of its tables.
type comparison struct {
	client
	oracle client
}

func (c comparison) in(t tester) comparison { return comparison{c.client.in(t), c.oracle.in(t)} }

// isPushed lets a sort stay, as the engine orders the rows in any case.
func isPushed(plan string) bool {
	return strings.Count(plan, "NotPushed") == strings.Count(plan, "NotPushed: sort") && strings.Count(plan, "Remote: ") == 1
}

// valuesOf groups by an expression, so that the database computes it.
func valuesOf(e, condition string) string {
	return fmt.Sprintf("SELECT id, %s, count(*) FROM t WHERE %s GROUP BY 1, 2", e, condition)
}

// wantSameValues compares an expression on the rows for which DuckDB has a value. With
// failures, it also wants an error from some of the others.
func (c comparison) wantSameValues(e string, failures bool) {
	c.t.Helper()
	failing := c.oracle.rows(fmt.Sprintf("SELECT id FROM t WHERE TRY(hash(%s)) IS NULL ORDER BY id", e))
	query := valuesOf(e, "id NOT IN ("+strings.Join(append([]string{"-1"}, failing...), ", ")+")")
	if !failures {
		if _, _, err := c.oracle.try(context.Background(), query); err != nil {
			return // Under TRY, a NULL can spare a row the part that fails.
		}
	}
	c.wantSameRows(query)
	for i := 0; failures && i < len(failing); i += 1 + len(failing)/3 {
		if rows, _, err := c.try(context.Background(), valuesOf(e, "id = "+failing[i])); err == nil {
			c.t.Errorf("%s gives %q where DuckDB fails", e, rows)
		}
	}
}

// wantSameRows compares a query's rows with the oracle's, and shows those that differ.
func (c comparison) wantSameRows(query string) {
	c.t.Helper()
	want := c.oracle.rows(query)
	got, _, err := c.try(context.Background(), query)
	if err != nil || !slices.Equal(sorted(got), sorted(want)) {
		without := func(rows, others []string) []string {
			rows = slices.DeleteFunc(sorted(rows), func(row string) bool { return slices.Contains(others, row) })
			return rows[:min(len(rows), 4)]
		}
		c.t.Errorf("%.300s\nerror %v, %d rows for %d\n only got %q\nonly want %q", query, err, len(got), len(want), without(got, want), without(want, got))
	}
}

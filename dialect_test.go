package scant_test

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/pgtest"
)

var dialectSeed = flag.Uint64("dialect.seed", 1, "seeds the random expressions and queries of the dialects' tests")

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
	// lacksNegativeZero lets a result hold 0 for -0.
	lacksNegativeZero bool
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
	c := comparison{open(t, sources{"src": source}), open(t, nil), database.lacksNegativeZero}
	for _, table := range []string{"t", "orders", "users", "cities"} {
		file := quoted(filepath.Join(t.TempDir(), table+".parquet"))
		c.exec("COPY (FROM src." + table + ") TO " + file)
		c.oracle.exec("CREATE TABLE " + table + " AS FROM " + file)
	}
	// A sample is the same under any plan, so the rows that it has by itself are the oracle's.
	const sample = "(SELECT * FROM src.orders TABLESAMPLE 5% (bernoulli, 7))"
	c.oracle.exec("CREATE TABLE drawn AS FROM orders WHERE id IN (" + strings.Join(c.rows("SELECT id FROM "+sample), ", ") + ")")
	c.exec("USE src")
	// each checks cases in batches, as a statement costs more than its rows. Only a batch
	// that fails has its cases checked one by one.
	each := func(group string, cases []string, size int, query func(cases []string) string) {
		t.Run(group, func(t *testing.T) {
			var pushed []string
			check := func(name string) {
				t.Run(name, func(t *testing.T) {
					if fault := c.in(t).compare(query([]string{name}), !slices.Contains(database.local, name)); fault != "" {
						t.Error(fault)
					}
				})
			}
			for _, name := range cases {
				if slices.Contains(database.local, name) {
					check(name)
				} else {
					pushed = append(pushed, name)
				}
			}
			for batch := range slices.Chunk(pushed, size) {
				if fault := c.in(t).compare(query(batch), true); fault != "" {
					t.Errorf("%.500s", fault)
					for _, name := range batch {
						check(name)
					}
				}
			}
		})
	}

	all := slices.Concat(expressions, neverPushed)
	failing := c.failingRows(all)
	each("expressions", all, 12, func(batch []string) string { return valuesOf(batch, failing, "true") })
	t.Run("failures", func(t *testing.T) {
		for e, ids := range failing {
			for i := 0; i < len(ids) && !slices.Contains(database.local, e); i += 1 + len(ids)/2 {
				if rows, _, err := c.try(t.Context(), valuesOf([]string{e}, nil, "id = "+ids[i])); err == nil {
					t.Errorf("%s gives %q where DuckDB fails", e, rows)
				}
			}
		}
	})
	each("aggregates", aggregates, 12, func(batch []string) string { // Two floats have one sum in any order.
		return "SELECT id // 2, " + strings.Join(batch, ", ") + " FROM t GROUP BY 1"
	})
	each("aggregates of no rows", aggregates, 24, func(batch []string) string {
		return "SELECT " + strings.Join(batch, ", ") + " FROM t WHERE id + id = 1"
	})
	each("keys", keyQueries(), 7, func(batch []string) string { return "(" + strings.Join(batch, ") UNION ALL (") + ")" })
	each("queries", queries, 1, func(batch []string) string { return batch[0] })

	t.Run("random expressions", func(t *testing.T) {
		c, random, pushed := c.in(t), composer{rand.New(rand.NewPCG(*dialectSeed, 0))}, 0
		all := make([]string, 40)
		for i := range all {
			all[i] = random.expression(random.pick(slices.Sorted(maps.Keys(productions))), 3)
		}
		failing := c.failingRows(all)
		for _, e := range all {
			query := valuesOf([]string{e}, failing, "true")
			want, _, err := c.oracle.try(t.Context(), query)
			if err != nil || !isPushed(c.explain(query, false).String(), query) {
				continue // Under TRY, a NULL can spare a row the part that fails.
			}
			pushed++
			if fault := c.difference(query, want); fault != "" {
				t.Errorf("%s: %s", e, fault)
			}
		}
		if pushed < len(all)/3 {
			t.Errorf("only %d of %d were pushed", pushed, len(all))
		}
	})
	t.Run("random queries", func(t *testing.T) {
		c, random := c.in(t), composer{rand.New(rand.NewPCG(*dialectSeed, 1))}
		for range 40 {
			query := random.query(3)
			if fault := c.difference(strings.ReplaceAll(query, "drawn", sample), c.oracle.rows(query)); fault != "" {
				t.Errorf("%s: %s", query, fault)
			}
		}
	})
}

// comparison is a client of the database, and a DuckDB that has copies of its tables.
type comparison struct {
	client
	oracle            client
	lacksNegativeZero bool
}

func (c comparison) in(t tester) comparison {
	return comparison{c.client.in(t), c.oracle.in(t), c.lacksNegativeZero}
}

// failingRows returns the ids of the rows on which DuckDB fails to compute each expression.
func (c comparison) failingRows(all []string) map[string][]string {
	failing := map[string][]string{}
	for _, e := range all {
		failing[e] = c.oracle.rows(fmt.Sprintf("SELECT id FROM t WHERE TRY(hash(%s)) IS NULL ORDER BY id", e))
	}
	return failing
}

// valuesOf groups by expressions, so that the database computes them on all but their failing rows.
func valuesOf(batch []string, failing map[string][]string, condition string) string {
	values := slices.Clone(batch)
	for i, e := range batch {
		if len(failing[e]) > 0 {
			values[i] = fmt.Sprintf("CASE WHEN id NOT IN (%s) THEN %s END", strings.Join(failing[e], ", "), e)
		}
	}
	return fmt.Sprintf("SELECT id, %s, count(*) FROM t WHERE %s GROUP BY ALL", strings.Join(values, ", "), condition)
}

var refusal = regexp.MustCompile(`NotPushed: (\w+)`)

// isPushed wants one statement for each part of a union, and no work left but to
// compute the results and put the rows in order.
func isPushed(plan, query string) bool {
	for _, match := range refusal.FindAllStringSubmatch(plan, -1) {
		if !slices.Contains([]string{"expressions", "sort", "union"}, match[1]) {
			return false
		}
	}
	return strings.Count(plan, "Remote: ") == 1+strings.Count(query, "UNION ALL")
}

// compare describes what is wrong with a query's plan or rows, if anything.
func (c comparison) compare(query string, pushed bool) string {
	c.t.Helper()
	if plan := c.explain(query, false).String(); isPushed(plan, query) != pushed {
		return fmt.Sprintf("pushed in full: %t\n%s", !pushed, plan)
	}
	return c.difference(query, c.oracle.rows(query))
}

// difference shows some of the rows in which a query's answer is wrong.
func (c comparison) difference(query string, want []string) string {
	got, _, err := c.try(context.Background(), query)
	if c.lacksNegativeZero {
		got, want = withoutNegativeZeros(got), withoutNegativeZeros(want)
	}
	if err == nil && slices.Equal(sorted(got), sorted(want)) {
		return ""
	}
	without := func(rows, others []string) []string {
		rows = slices.DeleteFunc(sorted(rows), func(row string) bool { return slices.Contains(others, row) })
		return rows[:min(len(rows), 4)]
	}
	return fmt.Sprintf("error %v, %d rows for %d\n only got %q\nonly want %q", err, len(got), len(want), without(got, want), without(want, got))
}

// The ordinary form of each kind of trap reaches the server, which sends only the answer.
func TestOrdinaryFormsReachPostgres(t *testing.T) {
	source, url := postgresSource(t, append(slices.Clone(shop),
		`CREATE TABLE odd (s text COLLATE "en-US-x-icu", p char(4), z timestamptz, "a""b" int);
		 INSERT INTO odd VALUES ('Z', 'ab', '2024-06-01 01:00+00', 1), ('a', 'abc', '2024-06-02 02:00+00', 2)`)...)
	c := open(t, sources{"src": source})
	c.exec("USE src")
	for query, sent := range map[string]string{
		`SELECT min(s) FROM odd`:                                 `min(("s" COLLATE "C"))`,
		`SELECT s FROM odd WHERE p = 'ab'`:                       `"p" = 'ab'`,
		`SELECT id FROM orders ORDER BY amount DESC, id LIMIT 1`: `ORDER BY "amount" DESC NULLS LAST, "id" LIMIT 1`,
		`SELECT sum(id * uid) FROM orders`:                       `sum(("id" * "uid"))`,
		`SELECT count(*) FROM orders WHERE uid / id > 3`:         `"uid"::float8 / "id"::float8`,
		`SELECT count(*) FROM orders WHERE amount * amount > 9`:  `"amount" * "amount"`,
		`SELECT s FROM odd WHERE z::DATE = DATE '2024-06-01'`:    `"z" `,
		`SELECT s FROM odd WHERE "a""b" = 1 AND s <> 'it''s\'`:   `"a""b" = 1`,
	} {
		if scans := c.explain(query, true).Scans; len(scans) != 1 || scans[0].Rows != 1 {
			t.Errorf("%s: want one scan of one row, got %+v", query, scans)
		}
		if log := pgtest.Statements(t, url); !strings.Contains(log[len(log)-1], sent) {
			t.Errorf("%s: the server got %s", query, log[len(log)-1])
		}
	}
}

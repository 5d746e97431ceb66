package scant_test

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
)

func TestLocalSamples(t *testing.T) {
	c := open(t, sources{"f": oneTable{numbers(8, 25, new(atomic.Int64))}})
	for from, within := range map[string]string{
		"table_sample('f.t', fraction := 0.25, seed := 1)":                        "count(*) BETWEEN 4700 AND 5300 AND count(DISTINCT n) = count(*)",
		"table_sample('f.t', fraction := 0.25, lower := 0.75, seed := 1)":         "count(*) BETWEEN 4700 AND 5300",
		"table_sample('f.t', fraction := 1, replacement := true, seed := 1)":      "count(*) BETWEEN 19400 AND 20600 AND count(DISTINCT n) BETWEEN 12300 AND 13000",
		"table_sample('f.t', fraction := 3, replacement := true, seed := 1)":      "count(*) BETWEEN 59000 AND 61000",
		"table_sample('f.t', fraction := 0.5, method := 'system', seed := 1)":     "count(*) BETWEEN 1 AND 19999",
		"table_sample('f.t', fraction := 0, seed := 1)":                           "count(*) = 0",
		"f.t TABLESAMPLE BERNOULLI (25) REPEATABLE (1)":                           "count(*) BETWEEN 4700 AND 5300",
		"(FROM f.t WHERE n < 10000) USING SAMPLE bernoulli (50.0) REPEATABLE (1)": "count(*) BETWEEN 4700 AND 5300",
	} {
		wantRows(t, from, c.rows(fmt.Sprintf("SELECT %s FROM %s", within, from)), []string{"true"})
		query := "SELECT n FROM " + from
		wantRows(t, query, sorted(c.rows(query)), sorted(c.reference(query)))
	}
	blocks := "SELECT DISTINCT count(*) FROM table_sample('f.t', fraction := 0.5, method := 'system', seed := 1) GROUP BY n // 2500, n % 2500 // 2048 ORDER BY 1"
	wantRows(t, "whole blocks", c.rows(blocks), []string{"452", "2048"})
}

func TestSlicesOfOneSeedShareNoRow(t *testing.T) {
	eachDatabase(t, shop, func(t *testing.T, c client) {
		query := `SELECT id FROM table_sample('src.orders', fraction := 0.7, seed := 5)
			UNION ALL SELECT id FROM table_sample('src.orders', fraction := 0.3, lower := 0.7, seed := 5)`
		c.wantAnswer(query, "SELECT id FROM src.orders")
		c.wantPlan(query, "another slice of this table has the same seed")
	})
}

func TestSlicesOfALargePostgresTableShareNoRow(t *testing.T) {
	// By default, scans of a table above a quarter of shared_buffers start where another has got to.
	source, _ := postgresSource(t, "CREATE TABLE wide AS SELECT i AS id, repeat('x', 1000) AS padding FROM generate_series(1, 50000) i")
	c := open(t, sources{"pg": source})
	const slice = "SELECT id FROM table_sample('pg.wide', fraction := 0.5, lower := %g, seed := 1)"
	first := c.reference(fmt.Sprintf(slice, 0.0))
	c.rows("FROM pg.wide LIMIT 20000")
	if ids := slices.Compact(sorted(append(first, c.reference(fmt.Sprintf(slice, 0.5))...))); len(ids) != 50000 {
		t.Errorf("the two halves hold %d different rows", len(ids))
	}
}

func TestEachUnseededSampleDrawsItsOwnSeed(t *testing.T) {
	eachDatabase(t, shop, func(t *testing.T, c client) {
		for _, side := range []string{"table_sample('src.orders', fraction := 0.5)", "(FROM src.orders TABLESAMPLE 50% (bernoulli))"} {
			query := fmt.Sprintf("SELECT count(*) BETWEEN 550 AND 950 FROM %[1]s a JOIN %[1]s b USING (id)", side)
			wantRows(t, query, slices.Concat(c.rows(query), c.reference(query)), []string{"true", "true"})
			c.wantPlan(query, "PushedJoins")
		}
	})
}

func TestSampleMistakes(t *testing.T) {
	c := open(t, sources{"src": sqliteSource(t, shop...)})
	for from, want := range map[string]string{
		"src.orders TABLESAMPLE SYSTEM (10)":                           "write SYSTEM (10 PERCENT) or SYSTEM (10 ROWS)",
		"table_sample('src.orders')":                                   "needs a table and a finite fraction",
		"table_sample()":                                               "needs a table and a finite fraction",
		"table_sample('src.orders', fraction := 'nan'::DOUBLE)":        "needs a table and a finite fraction",
		"table_sample('src.orders', 0.1)":                              "argument 2 needs a name",
		"table_sample('src.orders', fraction = 0.1)":                   "write an argument as fraction := value",
		"table_sample('src.orders', fraction := 10)":                   "10% is 0.1",
		"table_sample('src.orders', fraction := -0.1)":                 "cannot be negative",
		"table_sample('src.orders', fraction := 'a')":                  "fraction cannot be a string",
		"table_sample('src.orders', fraction := 0.1, seeed := 1)":      `unknown argument "seeed"`,
		"table_sample('src.orders', fraction := 0.1, method := 'all')": "'bernoulli' or 'system'",
		"table_sample('src.ordres', fraction := 0.1)":                  `did you mean "orders"?`,
		"table_sample('orders', fraction := 0.1)":                      "use TABLESAMPLE on local data",
	} {
		c.wantError("FROM "+from, want)
	}
}

package scant_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// native rewrites a query over src to read DuckDB's own copy of the tables.
func native(query string) string { return strings.ReplaceAll(query, "src.", "memory.") }

func TestAnswersEqualDuckDBs(t *testing.T) {
	script, err := os.ReadFile("testdata/queries.sql")
	if err != nil {
		t.Fatal(err)
	}
	eachDatabase(t, shop, func(t *testing.T, c client) {
		dir := t.TempDir()
		c.exec(shop...)
		c.exec("CREATE TABLE keys AS SELECT i AS id, 'key ' || i AS n FROM range(10) r(i)")
		for _, file := range []string{"keys.csv", "keys.tsv", "keys.json", "keys.parquet"} {
			c.exec(fmt.Sprintf("COPY keys TO '%s/%s'", dir, file))
		}
		c.exec(fmt.Sprintf("COPY (SELECT *, id %% 3 AS part FROM keys) TO '%s/hive' (FORMAT parquet, PARTITION_BY part)", dir))

		statements, err := c.Split(t.Context(), strings.ReplaceAll(string(script), "{dir}", dir))
		if err != nil {
			t.Fatal(err)
		}
		for _, statement := range statements {
			c.wantAnswer(statement.SQL, native(statement.SQL))
			c.wantPlan(statement.SQL, "!run as written")
		}
	})
}

func TestRandomJoinsAndFiltersEqualDuckDBs(t *testing.T) {
	eachDatabase(t, shop, func(t *testing.T, c client) {
		c.exec(shop...)
		queries := rapid.Custom(randomQuery)
		pushedJoins := 0
		for seed := range 100 {
			query := queries.Example(seed)
			c.wantAnswer(query, native(query))

			limited := query + " LIMIT 7 OFFSET 2"
			all := c.rows(native(query))
			wantSubset(t, c.rows(limited), all, max(0, min(7, len(all)-2)))
			if strings.Contains(c.explain(limited, false).String(), "PushedJoins") {
				pushedJoins++
			}
		}
		if pushedJoins < 20 {
			t.Errorf("only %d queries had a join pushed, so little was tested", pushedJoins)
		}
	})
}

// randomQuery joins up to three tables, each maybe behind a subquery, with filters
// that a source can and cannot take.
func randomQuery(t *rapid.T) string {
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
	term := func(alias string) string {
		return strings.ReplaceAll(pick("@.id < 150", "@.id >= 3", "@.k IS NULL", "@.k <> 2", "@.s > 'open'", "@.s LIKE '%o%'",
			"@.k IN (0, 2, 4, 25, 30, 77, 140)", "@.k NOT IN (1, 3, 5, 26, 31, 78, 141)", "@.s IS NOT NULL", "hash(@.id) % 3 > 0"), "@", alias)
	}
	condition := func(aliases ...string) string {
		first := term(pick(aliases...))
		if connective := pick("", " AND ", " OR ", " AND NOT "); connective != "" {
			return "(" + first + connective + term(pick(aliases...)) + ")"
		}
		return first
	}
	table := func(alias, columns, name string) string {
		query := fmt.Sprintf("(SELECT %s FROM src.%s) %s", columns, name, alias)
		if pick("plain", "plain", "filtered") == "filtered" {
			return fmt.Sprintf("(FROM %s WHERE %s) %s", query, condition(alias), alias)
		}
		return query
	}
	join := func(right, on string, aliases ...string) string {
		if pick("key", "key", "more") == "more" {
			on += " AND " + condition(aliases...)
		}
		return fmt.Sprintf(" %s JOIN %s ON %s", pick("INNER", "LEFT", "RIGHT", "INNER", "LEFT", "FULL"), right, on)
	}

	aliases := []string{"u"}
	from := table("u", "id, city AS k, name AS s", "users")
	if pick("yes", "yes", "no") == "yes" {
		aliases = append(aliases, "o")
		from += join(table("o", "id, uid AS k, status AS s", "orders"), "o.k = u.id", aliases...)
	}
	if pick("yes", "no") == "yes" {
		aliases = append(aliases, "c")
		from += join(table("c", "id, id + 0 AS unused, id AS k, name AS s", "cities"), "u.k = c.id", aliases...)
	}
	column := func() string { return pick(aliases...) + pick(".id", ".k", ".s") }
	query := fmt.Sprintf("SELECT %s AS a, %s AS b FROM %s", column(), column(), from)
	if pick("yes", "no") == "yes" {
		query += " WHERE " + condition(aliases...)
	}
	return query
}

func TestAStatementThatCannotBePlannedRunsAsWrittenAndSaysSo(t *testing.T) {
	c := open(t, sources{"src": sqliteSource(t, shop...)})
	c.exec(shop...)
	for query, reason := range map[string]string{
		"PIVOT src.orders ON status USING count(*) GROUP BY uid": "DuckDB could not hand over its plan",
		"SELECT name || chr(0) FROM src.cities":                  "DuckDB could not hand over its plan: a constant holds a NUL",
		"FROM src.cities WHERE name <> 'Oslo' || chr(0)":         "DuckDB could not hand over its plan: a constant holds a NUL",
	} {
		c.wantAnswer(query, native(query))
		c.wantPlan(query, "NotPushed: everything: "+reason)
	}
	c.wantPlan("CREATE TABLE copy AS FROM src.users", "NotPushed: everything: only a SELECT statement is planned")
	c.exec("CREATE TABLE copy AS FROM src.users")
	c.wantAnswer("FROM copy", "FROM users")
}

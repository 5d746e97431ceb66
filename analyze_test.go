package scant_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/scant-sql/scant/plantree"
)

// stepRows lists each local step with its rows, from the top.
func stepRows(node *plantree.Node) (steps []string) {
	if node.Rows == nil {
		steps = []string{node.Operator + " ?"}
	} else if node.Source == "" {
		steps = []string{fmt.Sprint(node.Operator, " ", *node.Rows)}
	}
	for _, input := range node.Inputs {
		steps = append(steps, stepRows(input)...)
	}
	return steps
}

func TestAnalyzeCountsLocalStepsOnlyWhereItIsSure(t *testing.T) {
	numbers := func(count int) string {
		return fmt.Sprintf(`CREATE TABLE t (id INTEGER PRIMARY KEY, k INTEGER);
			WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d) INSERT INTO t SELECT i, i %% 10 FROM n`, count)
	}
	c := open(t, sources{"big": sqliteSource(t, numbers(10000)), "a": sqliteSource(t, numbers(100)), "b": sqliteSource(t, numbers(100))})
	c.exec("CREATE TABLE local AS SELECT i AS id FROM range(1, 51) r(i)",
		"CREATE MACRO multiple(n, of) AS gcd(n, of) = of") // No source is offered gcd.
	for query, want := range map[string]string{
		"FROM big.t LIMIT 7": "Limit 7",
		"SELECT k, count(*) FROM big.t WHERE multiple(id, 4) GROUP BY k ORDER BY k LIMIT 3":           "Limit 3, Sort 3, Aggregate 5, Filter 2500",
		"FROM big.t WHERE multiple(id, 4) ORDER BY k LIMIT 3 OFFSET 2":                                "Limit 3, Sort ?, Filter 2500",
		"FROM (FROM a.t WHERE multiple(id, 4) UNION ALL FROM big.t WHERE multiple(id, 5)) ORDER BY k": "Sort 2025, Union 2025, Filter 25, Filter 2000",
		// The small side runs first, in a statement of its own.
		"SELECT sum(x.k) FROM big.t x JOIN a.t y USING (id) WHERE multiple(y.k + 10, 5) AND multiple(x.k + 10, 2)": "Aggregate 1, Join 10, Filter 10, Filter 20",
		"SELECT count(*) FROM a.t JOIN local USING (id)":                                                           "Aggregate 1, Join 50, Read 50",
		// Nothing tells these two scans apart, so neither filter's count can be placed.
		"SELECT count(*) FROM (FROM a.t WHERE multiple(id, 2)) x, (FROM b.t WHERE multiple(id, 5)) y": "Aggregate 1, Join 1000, Filter ?, Filter ?",
	} {
		for range 2 {
			plan := c.explain(query, true)
			if got := strings.Join(stepRows(plan.Tree.Root), ", "); got != want {
				t.Errorf("%s: got %s, want %s:\n%s", query, got, want, plan)
			}
			c.exec("BEGIN")
			c.explain(query, true)
			c.exec("COMMIT")
		}
	}
	wantRows(t, "profiling", c.rows("SELECT current_setting('enable_profiling') IS NULL, current_setting('profiling_coverage')"), []string{"true|SELECT"})

	c.exec("SET lock_configuration = true")
	plan := c.explain("SELECT count(*) FROM a.t WHERE multiple(id, 4)", true)
	wantRows(t, "with locked settings", stepRows(plan.Tree.Root), []string{"Aggregate 1", "Filter ?"})
}

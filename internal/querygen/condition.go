package querygen

import (
	"fmt"
	"slices"
	"strings"
)

var (
	operators = []string{"=", "<", ">", "<=", ">=", "<>", "<>", "IS DISTINCT FROM", "IS NOT DISTINCT FROM"}
	patterns  = []string{"LIKE 'a%'", "LIKE '%b'", "LIKE '_'", "NOT LIKE '%a%'", "ILIKE 'A%'", "NOT ILIKE '%b_'", `LIKE 'a!%%' ESCAPE '!'`, "LIKE '% '", "SIMILAR TO '[a-e].*'"}
)

// comparison returns a condition with no connective or subquery.
func (g *generator) comparison(s scope) string {
	defer g.part("comparison")()
	form, v := g.weighted(10, 2, 2, 4, 1, 3, 3), g.column(s, 15)
	switch {
	case form == 1:
		return v.sql + " IS NOT NULL"
	case form == 2:
		return v.sql + " IS NULL"
	case form == 3:
		// DuckDB turns a list of more than a few values into a join.
		values := make([]string, pick(g, []int{1, 2, 3, 7, 9}))
		for i := range values {
			values[i] = g.constant(v)
		}
		if g.chance(10) {
			values[0] = "NULL"
		}
		return v.sql + pick(g, []string{" IN (", " IN (", " NOT IN ("}) + list(values) + ")"
	case form == 4:
		return v.sql + pick(g, []string{" BETWEEN ", " NOT BETWEEN "}) + g.constant(v) + " AND " + g.constant(v)
	case form == 5 && len(s.of(v.kind)) > 1:
		return v.sql + " " + pick(g, operators) + " " + g.expr(s, g.comparable(s, v.kind), 15).sql
	case form == 6 && v.kind == text:
		return v.sql + " " + pick(g, patterns)
	case form == 6 && v.kind == boolean:
		return v.sql
	case form == 6 && v.kind == integer:
		return v.sql + " " + pick(g, operators) + " " + pick(g, []string{"2.5", "3.0", "1e0", "'2'"})
	}
	return v.sql + " " + pick(g, operators) + " " + g.constant(v)
}

// comparable mostly returns k, and at times another kind of the scope that DuckDB casts to compare with it.
func (g *generator) comparable(s scope, k kind) kind {
	others := map[kind][]kind{integer: {float, decimal}, float: {integer, decimal}, decimal: {integer, float}, date: {timestamp}, timestamp: {date}}[k]
	others = slices.DeleteFunc(others, func(other kind) bool { return len(s.of(other)) == 0 })
	if g.chance(10) && len(others) > 0 {
		return pick(g, others)
	}
	return k
}

// condition may hold subqueries, if there is room for them.
func (g *generator) condition(s scope, r room) string {
	defer g.part("condition")()
	switch form := g.weighted(10, 3, 2, 1, 5); {
	case form == 1:
		return g.condition(s, r) + " AND " + g.condition(s, r.deeper())
	case form == 2:
		return "(" + g.condition(s, r.deeper()) + " OR " + g.condition(s, r) + ")"
	case form == 3:
		return "NOT (" + g.condition(s, r) + ")"
	case form == 4 && g.hasRoom(r):
		return g.subqueryTest(s, r.deeper())
	}
	return g.comparison(s)
}

// link returns a condition between two scopes, and whether it has an equality.
func (g *generator) link(left, right scope) (string, bool) {
	defer g.part("link")()
	var terms []string
	equates := false
	for i := range 1 + g.weighted(12, 4, 1) {
		operator := "="
		if g.chance(map[bool]int{true: 20, false: 60}[i == 0]) {
			operator = pick(g, []string{"IS NOT DISTINCT FROM", "<", "IS NOT DISTINCT FROM", ">=", "<>", "IS DISTINCT FROM"})
		}
		equates = equates || operator == "=" || operator == "IS NOT DISTINCT FROM"
		k := integer
		if other := pick(g, left).kind; len(right.of(other)) > 0 {
			k = other
		}
		terms = append(terms, g.expr(left, k, 8).sql+" "+operator+" "+g.expr(right, g.comparable(right, k), 8).sql)
	}
	switch g.weighted(20, 3, 2, 2, 1) {
	case 1:
		terms = append(terms, g.comparison(right))
	case 2:
		terms = append(terms, g.comparison(left))
	case 3:
		terms = append(terms, "("+g.comparison(left)+" OR "+g.comparison(right)+")")
	case 4:
		return "(" + strings.Join(terms, " AND ") + " OR " + g.comparison(right) + ")", false
	}
	return strings.Join(terms, " AND "), equates
}

func (g *generator) subqueryTest(outer scope, r room) string {
	defer g.part("subqueryTest")()
	form := g.weighted(5, 5, 3, 1)
	if form == 0 {
		from := g.correlated(outer, r, 95)
		return pick(g, []string{"EXISTS", "NOT EXISTS"}) + " (SELECT 1" + from.sql + ")"
	}
	v := g.column(outer, 10)
	switch form {
	case 1:
		return v.sql + pick(g, []string{" IN ", " IN ", " NOT IN "}) + g.values(outer, v.kind, r)
	case 2:
		return v.sql + " " + pick(g, operators) + " " + g.scalar(outer, v.kind, r).sql
	}
	return v.sql + pick(g, []string{" < ANY ", " >= ALL ", " <> ANY ", " = ALL "}) + g.values(outer, v.kind, r)
}

// correlated returns a FROM clause with a WHERE, which reads the outer scope so many times in a hundred.
func (g *generator) correlated(outer scope, r room, percent int) relation {
	defer g.part("correlated")()
	from := g.from(r)
	var terms []string
	if g.chance(percent) {
		link, _ := g.link(from.columns, outer)
		terms = append(terms, link)
	}
	if g.chance(35) {
		visible := from.columns
		if g.chance(25) {
			visible = slices.Concat(visible, outer)
		}
		terms = append(terms, g.condition(visible, r.per(from.rows)))
	}
	if from.sql = " FROM " + from.sql; len(terms) > 0 {
		from.sql += " WHERE " + strings.Join(terms, " AND ")
	}
	return from
}

// values returns a subquery of one column.
func (g *generator) values(outer scope, k kind, r room) string {
	if g.chance(40) {
		return "(" + g.subquery([]kind{k}, r).sql + ")"
	}
	from := g.correlated(outer, r, 40)
	return "(SELECT " + g.expr(from.columns, k, 10).sql + from.sql + ")"
}

// scalar returns a subquery of at most one value.
func (g *generator) scalar(outer scope, k kind, r room) value {
	defer g.part("scalar")()
	from := g.correlated(outer, r, 65)
	if g.chance(20) {
		v := g.leaf(from.columns, k)
		v.sql, v.unique = fmt.Sprintf("(SELECT %s%s ORDER BY 1%s LIMIT 1)", v.sql, from.sql, pick(g, directions)), false
		return v
	}
	v := g.aggregate(from, k)
	v.sql = "(SELECT " + v.sql + from.sql + ")"
	return v
}

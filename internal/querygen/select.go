package querygen

import (
	"fmt"
	"math"
	"slices"
)

var directions = []string{"", " DESC", "", " DESC", " NULLS FIRST", " DESC NULLS FIRST"}

// subquery returns a query whose answer is one bag of rows. Its columns have the given
// kinds, or else any, of which the first is an integer.
func (g *generator) subquery(kinds []kind, r room) relation {
	defer g.part("subquery")()
	cut, counted := g.chance(25), g.chance(12)
	body, keys := g.body(kinds, r)
	if !cut {
		return body
	}
	if counted && kinds == nil { // Whichever rows the limit picks, their number is the same.
		limit, _, _ := g.limit()
		return relation{"SELECT count(*) AS n FROM (" + body.sql + limit + ")", scope{{sql: "n", kind: integer, size: max(body.rows*8, smallSize)}}, 1}
	}
	order, _ := g.order(body, keys, true)
	limit, count, _ := g.limit()
	body.sql, body.rows = body.sql+order+limit, min(body.rows, float64(count))
	return body
}

// body returns a query with no order or limit, and the values by which it may be sorted besides its columns.
func (g *generator) body(kinds []kind, r room) (relation, scope) {
	defer g.part("body")()
	switch form := g.weighted(40, 6, 4, 1); {
	case form == 0 || !g.hasRoom(r):
		return g.selection(kinds, r)
	case form == 1:
		return g.setOperation(kinds, r.deeper()), nil
	default:
		name, outer := "w"+g.alias(), g.ctes
		var cte relation
		if form == 2 {
			cte = g.subquery(nil, r.deeper())
			cte.sql = name + pick(g, []string{" AS (", " AS MATERIALIZED (", " AS NOT MATERIALIZED ("}) + cte.sql + ")"
		} else {
			cte = g.recursion(name, r)
		}
		g.ctes = append(slices.Clone(outer), relation{name, cte.columns, cte.rows})
		body, keys := g.selection(kinds, r)
		g.ctes, body.sql = outer, "WITH "+cte.sql+" "+body.sql
		return body, keys
	}
}

func (g *generator) recursion(name string, r room) relation {
	defer g.part("recursion")()
	first, next := g.item(room{0, r.rows}), g.item(room{0, r.rows})
	key := func(from relation) string { return g.leaf(from.columns, integer).sql }
	sql := fmt.Sprintf("RECURSIVE %[1]s(k, n) AS (SELECT %[2]s::HUGEINT, 0 FROM %[3]s UNION SELECT %[4]s::HUGEINT, %[1]s.n + 1 FROM %[1]s JOIN %[5]s ON %[6]s = %[1]s.k WHERE %[1]s.n < 2)",
		name, key(first), first.sql, key(next), next.sql, key(next))
	return relation{sql, scope{{sql: "k", kind: integer, size: math.Inf(1)}, {sql: "n", kind: integer, size: smallSize}}, first.rows + 2*next.rows}
}

func (g *generator) setOperation(kinds []kind, r room) relation {
	result := g.subquery(kinds, r)
	result.sql, result.columns = "("+result.sql+")", notUnique(result.columns)
	for range 1 + g.weighted(4, 1) {
		operator := []string{"UNION ALL", "UNION", "EXCEPT", "INTERSECT", "EXCEPT ALL", "INTERSECT ALL"}[g.weighted(16, 4, 1, 1, 1, 1)]
		next := g.subquery(mapped(result.columns, func(v value) kind { return v.kind }), r)
		result.sql, result.rows = result.sql+" "+operator+" ("+next.sql+")", result.rows+next.rows
		for i, v := range next.columns {
			result.columns[i].size = max(result.columns[i].size, v.size)
		}
	}
	return result
}

func (g *generator) selection(kinds []kind, r room) (relation, scope) {
	defer g.part("selection")()
	shape, filtered := g.weighted(20, 14, 4, 2, 2), g.chance(50)
	from := g.from(r)
	visible, head, tail := from.columns, "SELECT ", " FROM "+from.sql
	if filtered {
		tail += " WHERE " + g.condition(visible, r.per(from.rows))
	}
	switch shape {
	case 1:
		from = g.grouping(from, kinds, r)
		visible, tail = from.columns, tail+from.sql
	case 2:
		head += "DISTINCT "
	case 3:
		window := g.window(from)
		if visible = append(scope{window, window}, visible...); g.chance(40) {
			tail += " QUALIFY " + window.sql + " " + pick(g, operators) + " " + g.constant(window)
		}
	case 4:
		if inner := r.per(from.rows); g.hasRoom(inner) {
			scalar := g.scalar(visible, pick(g, visible).kind, inner.deeper())
			visible = scope{scalar, g.leaf(visible, integer), {sql: "(" + g.condition(visible, inner) + ")", kind: boolean}}
		}
	}
	selected, columns := g.named(g.items(visible, kinds))
	if shape > 1 {
		visible = nil
	}
	return relation{head + selected + tail, columns, from.rows}, visible
}

func (g *generator) items(s scope, kinds []kind) scope {
	defer g.part("items")()
	if kinds != nil {
		return mapped(kinds, func(k kind) value { return g.expr(s, k, 15) })
	}
	count, constant := g.weighted(1, 4, 4, 2), g.chance(6)
	items := scope{g.expr(s, integer, 12)}
	for range count {
		items = append(items, g.column(s, 15))
	}
	if constant {
		k := pick(g, s).kind
		items = append(items, value{sql: g.tame(k), kind: k, size: 10_000})
	}
	return items
}

// named returns a select list, and its columns. The names are those that DuckDB's export uses too, or a table's own.
func (g *generator) named(items scope) (string, scope) {
	names := pick(g, [][]string{words("a b c d e"), words("c0 c1 c2 c3 c4"), words(`id t2 i1 "odd""one" "Ünï"`)})
	columns, selected := slices.Clone(items), make([]string, len(items))
	for i, item := range items {
		columns[i].sql, selected[i] = names[i], item.sql+" AS "+names[i]
	}
	return list(selected), columns
}

// order returns an ORDER BY clause, and the positions of the columns that it fixes. Rows that
// tie in a total order are the same. Only a total order has keys that are not among the columns.
func (g *generator) order(body relation, others scope, total bool) (string, []int) {
	defer g.part("order")()
	var keys []string
	var fixed []int
	if g.chance(30) && total && len(others) > 0 {
		keys = append(keys, g.column(others, 20).sql+pick(g, directions))
	}
	first, complete := g.below(len(body.columns)), false
	for i := range body.columns {
		if position := (first + i) % len(body.columns); !complete && (total || i == 0) {
			keys, fixed = append(keys, fmt.Sprint(position+1, pick(g, directions))), append(fixed, position)
			complete = body.columns[position].unique
		}
	}
	return " ORDER BY " + list(keys), fixed
}

// limit returns a LIMIT or OFFSET clause, or both.
func (g *generator) limit() (clause string, count, offset int) {
	defer g.part("limit")()
	count = pick(g, []int{3, 1, 2, 5, 5, 8, 12, 20, 40, 250, 0, noLimit})
	if count != noLimit {
		clause = fmt.Sprint(" LIMIT ", count)
	}
	if g.chance(35) || count == noLimit {
		offset = pick(g, []int{1, 2, 3, 5, 11, 200})
		clause += fmt.Sprint(" OFFSET ", offset)
	}
	return clause, count, offset
}

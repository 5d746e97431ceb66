package querygen

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// grouping returns the clauses that follow WHERE, and the keys and aggregates that the select list may read.
func (g *generator) grouping(from relation, wanted []kind, r room) relation {
	defer g.part("grouping")()
	keyCount, callCount, having, sets := g.weighted(3, 5, 2), g.weighted(3, 3, 2, 1), g.chance(25), g.chance(4)
	grouped := relation{rows: 1}
	for range keyCount {
		grouped.columns, grouped.rows = append(grouped.columns, g.column(from.columns, 15)), from.rows
	}
	if keys := list(mapped(grouped.columns, func(v value) string { return v.sql })); keyCount > 0 && sets {
		grouped.sql = " GROUP BY " + pick(g, []string{"ROLLUP", "CUBE"}) + " (" + keys + ")"
	} else if keyCount > 0 {
		grouped.sql = " GROUP BY " + keys
	}
	grouped.columns = notUnique(grouped.columns)

	kinds := append([]kind{integer}, wanted...)
	for range callCount {
		kinds = append(kinds, pick(g, from.columns).kind)
	}
	for _, k := range kinds {
		grouped.columns = append(grouped.columns, g.aggregate(from, k))
	}
	if having {
		// A subquery cannot read an aggregate by its text.
		grouped.sql += " HAVING " + g.condition(grouped.columns, room{})
		if inner := r.per(grouped.rows); g.chance(15) && g.hasRoom(inner) {
			grouped.sql += " AND count(*) NOT IN (" + g.subquery([]kind{integer}, inner.deeper()).sql + ")"
		}
	}
	return grouped
}

// aggregate returns a call whose result does not depend on the order of the rows.
func (g *generator) aggregate(from relation, k kind) value {
	defer g.part("aggregate")()
	functions := map[kind][]string{
		integer: words("count(*) count(*) count count sum sum sum min max count_if"),
		float:   words("min max sum avg avg"),
		decimal: words("min max sum sum"),
		text:    words("min max min max string_agg"),
		boolean: words("min max bool_and bool_or"),
	}[k]
	if functions == nil {
		functions = words("min max")
	}
	function, distinct, filtered := pick(g, functions), g.chance(15), g.chance(10)
	result := value{kind: k, size: max(from.rows*8, smallSize)}
	var argument string
	switch function {
	case "count(*)":
		function, argument, distinct = "count", "*", false
	case "count":
		argument = g.column(from.columns, 15).sql
	case "count_if":
		argument = g.comparison(from.columns)
	default:
		inputKind := k
		if function == "avg" {
			inputKind = pick(g, []kind{integer, float, decimal})
		}
		input := g.expr(from.columns, inputKind, 20)
		argument, result.size, result.likely = input.sql, input.size, input.likely
		switch isSum := function == "sum" || function == "avg"; {
		case isSum && k == float && input.size > safeSize:
			function, argument = "max", input.sql+"::DOUBLE"
		case isSum:
			result.size *= max(from.rows*8, 1)
		case function == "string_agg":
			argument, distinct = fmt.Sprintf("left(%[1]s, 1), '' ORDER BY left(%[1]s, 1)", argument), true
		}
	}
	if distinct {
		argument = "DISTINCT " + argument
	}
	if result.sql = function + "(" + argument + ")"; filtered {
		result.sql += " FILTER (WHERE " + g.comparison(from.columns) + ")"
	}
	if function == "avg" { // The last digit is left open.
		result.sql, result.size = "round("+result.sql+", 7)", math.Inf(1)
	}
	return result
}

// window returns a call that gives rows that tie the same value, unless none tie.
func (g *generator) window(from relation) value {
	defer g.part("window")()
	over := ""
	if g.chance(70) {
		over = "PARTITION BY " + g.column(from.columns, 10).sql + " "
	}
	key, v := g.column(from.columns, 10), g.leaf(from.columns, integer)
	if unique := slices.IndexFunc(from.columns, func(v value) bool { return v.unique }); g.chance(50) && unique >= 0 {
		key = from.columns[unique]
	}
	calls := words("rank() dense_rank() count(*) max(@) sum(@)")
	if key.unique {
		calls = append(calls, "row_number()", "row_number()", "lag(@)")
	}
	call := strings.ReplaceAll(pick(g, calls), "@", v.sql)
	return value{sql: fmt.Sprintf("%s OVER (%sORDER BY %s%s)", call, over, key.sql, pick(g, directions)), kind: integer, size: v.size * max(from.rows*8, 1)}
}

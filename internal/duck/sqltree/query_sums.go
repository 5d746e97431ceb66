package sqltree

import (
	"maps"
	"slices"
)

// isolateSums makes each sum a column of the SELECT that groups for it, and moves
// what is computed from it to a SELECT above. Only then can its type be asked for,
// and its value be checked before it is rounded or compared.
func (q Query) isolateSums() {
	for _, node := range selects(q.root) {
		clauses := []any{node["select_list"], node["having"], node["modifiers"]}
		isBuried := func(call object) bool {
			freedom := q.freedom(call)
			return q.isAggregate(call) && (freedom == Summed || freedom == Rounded) &&
				!slices.ContainsFunc(node.list("select_list"), func(item object) bool { return sameNode(item, call) })
		}
		if node.get("qualify") != nil || !slices.ContainsFunc(ownCalls(clauses), isBuried) {
			continue
		}

		alias := freshAlias()
		var items []object
		walk(clauses, func(expr object) bool {
			class := expr.text("class")
			isKey := class != "" && class != "LAMBDA" && !slices.ContainsFunc(ownCalls(expr), q.isAggregate) &&
				slices.ContainsFunc(columnRefs(expr), isColumn)
			if !isKey && !q.isAggregate(expr) {
				return true
			}
			item := maps.Clone(expr)
			delete(item, "alias")
			expr.becomeExpr(columnRef(numbered(alias, len(items))))
			items = append(items, item)
			return false
		})
		inner := maps.Clone(node)
		outer := selectItems(node.list("select_list"), subquery(inner, alias, len(items)))
		outer["where_clause"], outer["modifiers"], outer["cte_map"] = node["having"], append([]any{}, node.values("modifiers")...), node["cte_map"]
		inner["select_list"], inner["having"], inner["modifiers"], inner["cte_map"] = anys(items...), nil, []any{}, object{}
		node.become(outer)
	}
}

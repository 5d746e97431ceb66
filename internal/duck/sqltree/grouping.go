package sqltree

import (
	"fmt"
	"slices"

	"github.com/scant-sql/scant/internal/plan"
)

// splitGroupings gives each plain GROUP BY and DISTINCT a subquery of its own, which
// selects just the groups and then the aggregates. A scan can then stand in for it:
//
//	SELECT k, sum(v) FROM t GROUP BY k ORDER BY k
//	SELECT g0.c0, g0.c1 FROM (SELECT k, sum(v) FROM t GROUP BY k) g0(c0, c1) ORDER BY g0.c0
func (t *Tree) splitGroupings() {
	for _, query := range selects(t.query) {
		distinctAsGrouping(query)
		if t.isPlainGrouping(query) {
			t.splitGrouping(query, fmt.Sprint("g", len(t.groupings)))
		}
	}
}

func isColumn(tree object) bool {
	return tree.text("class") == "COLUMN_REF" && len(tree.values("column_names")) == 2
}

func notColumn(tree object) bool { return !isColumn(tree) }

// distinctAsGrouping rewrites a DISTINCT ON that covers every column, which is how
// the export writes DISTINCT.
func distinctAsGrouping(query object) {
	modifiers := query.list("modifiers")
	if len(modifiers) == 0 || len(query.values("group_sets")) > 0 || query.get("qualify") != nil || query.get("having") != nil {
		return
	}
	targets := modifiers[0].list("distinct_on_targets")
	rest := query.values("modifiers")[1:]
	ids := uses(modifiers[0])
	if len(targets) == 0 || slices.ContainsFunc(slices.Concat(targets, query.list("select_list")), notColumn) ||
		slices.ContainsFunc(uses([]any{query["select_list"], rest}), func(id plan.ColumnID) bool { return !slices.Contains(ids, id) }) {
		return
	}
	set := make([]any, len(targets))
	for i := range set {
		set[i] = i
	}
	query["group_expressions"], query["group_sets"], query["modifiers"] = anys(targets...), []any{set}, rest
}

func (t *Tree) isPlainGrouping(query object) bool {
	groups, sets := query.list("group_expressions"), query.values("group_sets")
	if len(sets) > 1 || query.get("having") != nil || query.get("qualify") != nil || slices.ContainsFunc(groups, notColumn) {
		return false
	}
	if len(sets) == 1 {
		if set, _ := sets[0].([]any); len(set) != len(groups) {
			return false
		}
	}
	ids := uses(query["group_expressions"])
	plain, grouped := true, len(groups) > 0
	walk([]any{query["select_list"], query["modifiers"]}, func(o object) bool {
		if t.isAggregate(o) {
			grouped, plain = true, plain && len(selects(o)) == 0
			return false
		}
		id, isRef := columnID(o)
		plain = plain && (!isRef || isColumn(o) && slices.Contains(ids, id)) &&
			!slices.Contains([]string{"WINDOW", "SUBQUERY", "STAR"}, o.text("class")) && o.text("type") != "GROUPING_FUNCTION"
		return true
	})
	return plain && grouped
}

// isAggregate reports whether a tree is an aggregate's call, or the cast by which the export states its type.
func (t *Tree) isAggregate(tree object) bool {
	if tree.text("class") == "CAST" && statesType(tree) {
		tree = tree.get("child")
	}
	return tree.text("class") == "FUNCTION" && slices.Contains(t.env.Aggregates, tree.text("function_name"))
}

// statesType tells that cast from one that converts, as for a branch of a union.
func statesType(cast object) bool {
	switch name := cast.get("type_expr").text("type_name"); cast.get("child").text("function_name") {
	case "min", "max":
		return true
	case "sum":
		return name == "DECIMAL"
	case "avg", "mean":
		return name == "DOUBLE"
	}
	return false
}

func (t *Tree) splitGrouping(query object, alias string) {
	inner := selectAll(query.get("from_table"))
	for _, clause := range []string{"where_clause", "sample", "group_expressions", "group_sets"} {
		if value, ok := query[clause]; ok {
			inner[clause] = value
			delete(query, clause)
		}
	}
	groups := uses(inner["group_expressions"])
	items, _ := deepCopy(inner["group_expressions"]).([]any)
	walk([]any{query["select_list"], query["modifiers"]}, func(o object) bool {
		id, isGroup := columnID(o)
		position := slices.Index(groups, id)
		if t.isAggregate(o) {
			call := asObject(deepCopy(o))
			delete(call, "alias")
			position, items = len(items), append(items, call)
		} else if !isGroup {
			return true
		}
		o.becomeExpr(columnRef(numbered(alias, position)))
		return false
	})
	inner["select_list"] = items
	query["from_table"] = subquery(inner, alias, len(items))
	t.groupings[alias] = true
}

// liftGrouping lifts a subquery that splitGrouping has made.
func (t *Tree) liftGrouping(query object, ids []plan.ColumnID, input *plan.Node) *plan.Node {
	op := &plan.Aggregate{}
	for i, tree := range query.list("select_list") {
		if id, ok := columnID(tree); ok {
			op.Groups = append(op.Groups, plan.Item{ID: ids[i], Expr: t.expr(tree), Copies: &id})
		} else {
			op.Calls = append(op.Calls, &aggregateCall{ids[i], t.expr(tree)})
		}
		t.noteHugeint(ids[i], tree)
	}
	node := plan.New(op, input)
	t.sites.groupings = append(t.sites.groupings, groupingSite{query, node, t.recursive > 0})
	return node
}

// combineParts makes a grouping read the parts that a source has aggregated.
func (t *Tree) combineParts(site groupingSite, op *plan.Aggregate) {
	var items, groups []any
	for i, id := range op.Partial {
		item := columnRef(id)
		if i < len(op.Groups) {
			groups = append(groups, columnRef(id))
		} else {
			item = op.Calls[i-len(op.Groups)].(*aggregateCall).combining(item)
		}
		items = append(items, item)
		t.mayBeHugeint[id] = t.isHugeint(site.query.list("select_list")[i])
	}
	ref := object{}
	site.query["select_list"], site.query["group_expressions"] = items, append([]any{}, groups...)
	site.query["from_table"], site.query["where_clause"], site.query["sample"] = ref, nil, nil
	t.sites.tables = append(t.sites.tables, tableSite{ref, site.node.Inputs[0], site.repeated})
}

package sqltree

import (
	"slices"

	"github.com/scant-sql/scant/internal/plan"
)

// markColumn is how the export names the result of a MARK join.
const markColumn = "__mark_join_marker"

// restoreInLists undoes DuckDB's rewrite of a long IN list, which a source could
// not take. The export joins to the values in one subquery and tests the mark in
// the next:
//
//	SELECT … FROM (SELECT k, __mark_join_marker AS m FROM t MARK JOIN (VALUES …) v ON k = v.c0) s WHERE s.m
//
// The join goes, the subquery passes on the key in place of the mark, and each use
// of the mark becomes an IN. DuckDB makes the join again if the test stays local.
func restoreInLists(root object) {
	for _, query := range slices.Backward(selects(root)) {
		removeMarkJoin(query)
		hoistInLists(query)
	}
}

func removeMarkJoin(node object) {
	join := node.get("from_table")
	if join.text("join_type") != "MARK" || join.get("left").text("join_type") == "MARK" {
		return
	}
	list, condition := join.get("right"), join.get("condition")
	listColumn, _ := columnID(condition.get("right"))
	if !isValues(list) || condition.text("type") != "COMPARE_EQUAL" || !slices.Equal(outputs(list), []plan.ColumnID{listColumn}) {
		return
	}
	table := list.get("subquery").get("node").get("from_table")
	children := []any{condition.get("left")}
	for _, row := range table.values("values") {
		value := asObject(row.([]any)[0])
		if literalOf(value) == nil {
			return // The user's own VALUES may be volatile, and an IN would work them out for each row.
		}
		children = append(children, value)
	}
	in := object{"class": "OPERATOR", "type": "COMPARE_IN", "children": children}
	node["from_table"] = join.get("left")
	replaceColumn(node, plan.ColumnID{Name: markColumn}, in)
}

// isValues reports whether a table reference is a bare (VALUES …), which the
// parser writes as SELECT * over a list of rows.
func isValues(ref object) bool {
	node := ref.get("subquery").get("node")
	items := node.list("select_list")
	return node.get("from_table").text("type") == "EXPRESSION_LIST" && len(items) == 1 &&
		items[0].text("class") == "STAR" && len(node.values("modifiers")) == 0
}

// hoistInLists moves IN tests on one column out of the subquery that node reads.
func hoistInLists(node object) {
	ref := node.get("from_table")
	inner := ref.get("subquery").get("node")
	if ref.text("type") != "SUBQUERY" || len(inner.values("modifiers")) > 0 || len(inner.values("group_sets")) > 0 {
		return
	}
	ids := outputs(ref)
	for i, item := range inner.list("select_list") {
		if item.text("type") != "COMPARE_IN" || i >= len(ids) || slices.Contains(uses(node["group_expressions"]), ids[i]) {
			continue
		}
		in := asObject(deepCopy(item))
		key := in.list("children")[0]
		for key.text("class") == "CAST" {
			key = key.get("child")
		}
		if id, ok := columnID(key); ok && id.Table != "" && len(columnRefs(in)) == 1 {
			item.becomeExpr(columnRef(id))
			key.become(columnRef(ids[i]))
			replaceColumn(node, ids[i], in)
		}
	}
}

// replaceColumn puts expr for each use of a column in a SELECT's own clauses.
func replaceColumn(node object, column plan.ColumnID, expr object) {
	for key, clause := range node {
		if key == "from_table" || key == "cte_map" {
			continue
		}
		for _, ref := range columnRefs(clause) {
			if id, _ := columnID(ref); id == column {
				ref.becomeExpr(asObject(deepCopy(expr)))
			}
		}
	}
}

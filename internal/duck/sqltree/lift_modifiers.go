package sqltree

import (
	"fmt"
	"strings"

	"github.com/scant-sql/scant/internal/plan"
)

// liftModifiers stacks DISTINCT, ORDER BY and LIMIT on node.
func (t *Tree) liftModifiers(query object, node *plan.Node) *plan.Node {
	for _, modifier := range query.list("modifiers") {
		switch modifier.text("type") {
		case "LIMIT_MODIFIER":
			node = t.liftLimit(modifier, node)
		case "ORDER_MODIFIER":
			node = t.liftSort(modifier, node)
		default:
			op := plan.Opaque{Name: "Distinct", Detail: t.describe(modifier.list("distinct_on_targets")), Reason: "Scant does not push DISTINCT", Blocking: true}
			node = t.opaque(op, []any{modifier}, node)
		}
	}
	return node
}

func (t *Tree) liftSort(modifier object, input *plan.Node) *plan.Node {
	sort, plain := &plan.Sort{}, true
	for _, order := range modifier.list("orders") {
		key, direction, nulls := order.get("expression"), order.text("type"), order.text("null_order")
		if key.text("collation") == "C" { // This is how the export says that text sorts as bytes.
			key = key.get("child")
		}
		sort.Keys = append(sort.Keys, plan.SortKey{Expr: t.expr(key), Descending: direction == "DESCENDING", NullsFirst: nulls == "NULLS FIRST"})
		plain = plain && strings.HasSuffix(direction, "SCENDING") && strings.HasPrefix(nulls, "NULLS") && len(uses(key)) > 0
	}
	op := plan.Opaque{Name: "Sort", Reason: "its keys are not plain expressions of columns", Blocking: true}
	if node := t.opaque(op, []any{modifier}, input); !plain || len(node.Inputs) > 1 {
		return node
	}
	return plan.New(sort, input)
}

func (t *Tree) liftLimit(modifier object, input *plan.Node) *plan.Node {
	count, hasCount := integer(modifier.get("limit"))
	offset, hasOffset := integer(modifier.get("offset"))
	op := plan.Opaque{Name: "Limit", Reason: "its size is not a constant number of rows"}
	switch {
	case modifier.text("limit_type") != "ROW_COUNT":
	case hasCount && (hasOffset || modifier.get("offset") == nil):
		return plan.New(&plan.Limit{Count: count, Offset: offset}, input)
	case hasOffset && modifier.get("limit") == nil:
		op = plan.Opaque{Name: "Offset", Detail: fmt.Sprint(offset), Reason: "Scant pushes an offset only as part of a limit"}
	}
	return t.opaque(op, []any{modifier}, input)
}

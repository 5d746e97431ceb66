package sqltree

import (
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
			op := plan.Opaque{Name: "Distinct", Detail: t.describe(modifier.list("distinct_on_targets")), Reason: "sources are offered DISTINCT only on all the columns, as they are", Blocking: true}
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
	if modifier.get("limit") == nil {
		count, hasCount = plan.NoLimit, true
	}
	if modifier.text("limit_type") != "ROW_COUNT" || !hasCount || !hasOffset && modifier.get("offset") != nil {
		return t.opaque(plan.Opaque{Name: "Limit", Reason: "its size is not a constant number of rows"}, []any{modifier}, input)
	}
	limit := &plan.Limit{Count: count, Offset: offset}
	t.sites.limits = append(t.sites.limits, limitSite{modifier, limit})
	return plan.New(limit, input)
}

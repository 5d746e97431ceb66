package pushdown

import (
	"slices"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/plan"
)

// simplifyNullSafeKeys makes a join's IS NOT DISTINCT FROM a plain = where one side
// is never NULL. DuckDB joins a correlated subquery so, and databases hash only an =.
func simplifyNullSafeKeys(node *plan.Node) {
	for _, input := range node.Inputs {
		simplifyNullSafeKeys(input)
	}
	join, ok := node.Op.(*plan.Join)
	if !ok {
		return
	}
	for _, term := range join.Terms {
		if equality, ok := term.(*plan.Equality); ok && equality.NullSafe {
			equality.NullSafe = !slices.ContainsFunc([]plan.Expr{equality.Left, equality.Right}, func(side plan.Expr) bool {
				id, isColumn := bareColumn(side)
				return isColumn && (neverNull(node.Inputs[0], id) || neverNull(node.Inputs[1], id))
			})
		}
	}
}

// neverNull reports whether the query itself keeps NULLs out of a column of node.
func neverNull(node *plan.Node, id plan.ColumnID) bool {
	var terms []plan.Expr
	var inputs []*plan.Node
	switch op := node.Op.(type) {
	case *plan.Filter:
		terms, inputs = op.Terms, node.Inputs
	case *plan.Sort, *plan.Limit, *plan.Sample:
		inputs = node.Inputs
	case *plan.Project, *plan.Aggregate:
		for _, item := range outputs(node, nil) {
			if item.ID == id && item.Copies != nil {
				return neverNull(node.Inputs[0], *item.Copies)
			}
		}
	case *plan.Join:
		if inputs = neverPadded(node, op); op.Type == connector.InnerJoin || op.Type == connector.SemiJoin {
			terms = op.Terms
		}
	}
	return slices.ContainsFunc(terms, func(term plan.Expr) bool { return rejectsNull(term, id) }) ||
		slices.ContainsFunc(inputs, func(input *plan.Node) bool { return neverNull(input, id) })
}

// neverPadded returns the sides whose columns a join returns, and never fills with NULLs.
func neverPadded(node *plan.Node, join *plan.Join) []*plan.Node {
	switch join.Type {
	case connector.InnerJoin:
		return node.Inputs
	case connector.LeftJoin, connector.SemiJoin, connector.AntiJoin:
		return node.Inputs[:1]
	case connector.RightJoin:
		return node.Inputs[1:]
	}
	return nil
}

// rejectsNull reports whether a condition is plainly not true where a column is NULL.
func rejectsNull(term plan.Expr, id plan.ColumnID) bool {
	isIt := func(e connector.Expr) bool {
		column, ok := e.(connector.Column)
		return ok && column.Index == 1
	}
	translated, _ := term.Translate(func(other plan.ColumnID) (connector.Expr, string) {
		if other == id {
			return connector.Column{Index: 1}, ""
		}
		return connector.Column{}, ""
	})
	switch e := translated.(type) {
	case connector.Not:
		isNull, ok := e.Input.(connector.IsNull)
		return ok && isIt(isNull.Input)
	case connector.Compare:
		return e.Op != connector.Distinct && e.Op != connector.NotDistinct && (isIt(e.Left) || isIt(e.Right))
	}
	return false
}

func bareColumn(expr plan.Expr) (plan.ColumnID, bool) {
	translated, _ := expr.Translate(func(plan.ColumnID) (connector.Expr, string) { return connector.Column{}, "" })
	if _, ok := translated.(connector.Column); !ok {
		return plan.ColumnID{}, false
	}
	return expr.Uses()[0], true
}

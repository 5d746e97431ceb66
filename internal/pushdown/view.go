package pushdown

import (
	"slices"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/plan"
)

// maxInlinedSize bounds a value that stands in for a column, since a chain of
// projections can double it at each step.
const maxInlinedSize = 1000

// A view is a scan as an operator above it sees it: with the projections between
// them worked into the columns.
type view struct {
	// node is where the way down ended. Unless that is at a scan, the rest is nil.
	node    *plan.Node
	scan    *plan.Scan
	resolve plan.Resolver
}

// views goes down from node as far as it can. passes returns the inputs that the
// work in hand may move on to, beyond those of projections.
func views(node *plan.Node, passes func(*plan.Node) []*plan.Node) []view {
	inputs := passes(node)
	switch op := node.Op.(type) {
	case *plan.Scan:
		return []view{{node, op, op.Resolve}}
	case *plan.Project:
		inputs = node.Inputs
	}
	if len(inputs) == 0 {
		return []view{{node: node}}
	}
	var all []view
	for _, input := range inputs {
		for _, v := range views(input, passes) {
			if v.scan != nil {
				v.resolve = through(outputs(node, input), v.resolve)
			}
			all = append(all, v)
		}
	}
	return all
}

// outputs returns the columns that node makes of single rows of one of its inputs.
func outputs(node, input *plan.Node) []plan.Item {
	switch op := node.Op.(type) {
	case *plan.Project:
		return op.Items
	case *plan.Aggregate:
		return op.Groups
	case *plan.Union:
		if branch, ok := input.Op.(*plan.Project); ok && len(branch.Items) == len(op.IDs) {
			items := slices.Clone(branch.Items)
			for i := range items {
				items[i].ID = op.IDs[i]
			}
			return items
		}
	}
	return nil
}

// through adds items to the columns that resolve knows.
func through(items []plan.Item, resolve plan.Resolver) plan.Resolver {
	type result struct {
		value  connector.Expr
		reason string
	}
	known := map[plan.ColumnID]result{}
	return func(id plan.ColumnID) (connector.Expr, string) {
		at := slices.IndexFunc(items, func(item plan.Item) bool { return item.ID == id })
		if at < 0 {
			return resolve(id)
		}
		r, ok := known[id]
		if !ok {
			r.value, r.reason = inline(items[at].Expr, resolve)
			known[id] = r
		}
		return r.value, r.reason
	}
}

func inline(expr plan.Expr, resolve plan.Resolver) (connector.Expr, string) {
	value, reason := expr.Translate(resolve)
	switch {
	case reason != "":
		return nil, reason
	case !expr.IsPure() || connector.TypeOf(value) == nil:
		return nil, "it uses " + expr.String() + ", which sources are not asked to compute"
	case size(value) > maxInlinedSize:
		return nil, "it uses a value whose expression is too large to send"
	}
	return value, ""
}

func size(e connector.Expr) int {
	total := 1
	for _, input := range connector.Inputs(e) {
		total += size(input)
	}
	return total
}

// settled returns the view of a scan that leaves the engine no work but projections
// and order, which neither a join nor an aggregate keeps.
func settled(node *plan.Node) view {
	return views(node, func(node *plan.Node) []*plan.Node {
		switch op := node.Op.(type) {
		case *plan.Sort:
			return node.Inputs
		case *plan.Limit:
			if op.Taken {
				return node.Inputs
			}
		}
		return nil
	})[0]
}

// successor returns the plan of a scan that a source has built on an earlier one.
func successor(earlier *plan.Scan, scan connector.Scan, pushed plan.Pushed) *plan.Scan {
	next := &plan.Scan{Columns: map[plan.ColumnID]int{}, Rank: earlier.Rank, Pushed: pushed}
	next.Source, next.Stats, next.Scan = earlier.Source, earlier.Stats, scan
	return next
}

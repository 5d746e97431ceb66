package pushdown

import (
	"slices"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/plan"
)

// A flow is one way for the keys of a local join to go: from a side that would run
// first, to the scans on the other.
type flow struct {
	from *plan.Node
	keys []flowKey
}

type flowKey struct {
	// from is the key on the side that runs first.
	from     plan.Expr
	nullSafe bool
	// value is the key on the other side, in terms of the scan at to, with all its columns.
	to    view
	value connector.Expr
}

// findFlows lists where a runtime filter is safe: on a side whose unmatched rows the
// join drops, and beneath no work that depends on which other rows there are.
func findFlows(node *plan.Node) []flow {
	if op, ok := node.Op.(*plan.Opaque); ok && op.Repeats {
		return nil
	}
	var flows []flow
	for _, input := range node.Inputs {
		flows = append(flows, findFlows(input)...)
	}
	join, ok := node.Op.(*plan.Join)
	if !ok {
		return flows
	}
	for _, side := range dropsUnmatched(join.Type) {
		f := flow{from: node.Inputs[1-side]}
		for _, to := range views(node.Inputs[side], filtersCommute) {
			if to.scan == nil || to.scan.MaxRows > 0 || len(to.scan.Pushed.Cuts) > 0 {
				continue // The rows that a limit picks must not depend on the keys.
			}
			for _, term := range join.Terms {
				keys, ok := keysOf(term, join.Sides)
				if !ok || !term.IsPure() {
					continue
				}
				switch value, reason := inline(keys[side], to.resolve); {
				case reason == "" && readsColumn(value):
					f.keys = append(f.keys, flowKey{keys[1-side], term.(*plan.Equality).NullSafe, to, value})
				case reason != "" && supplies(to, keys[side]):
					to.node.Keep("runtime filter on "+keys[side].String(), reason)
				}
			}
		}
		if len(f.keys) > 0 {
			flows = append(flows, f)
		}
	}
	return flows
}

func supplies(v view, expr plan.Expr) bool {
	return !slices.ContainsFunc(expr.Uses(), func(id plan.ColumnID) bool {
		_, reason := v.resolve(id)
		return reason != ""
	})
}

func dropsUnmatched(joinType connector.JoinType) []int {
	switch joinType {
	case connector.InnerJoin, connector.SemiJoin:
		return []int{0, 1}
	case connector.LeftJoin, connector.AntiJoin:
		return []int{1}
	case connector.RightJoin:
		return []int{0}
	}
	return nil
}

// filtersCommute returns the inputs to which a filter on node's rows can move.
func filtersCommute(node *plan.Node) []*plan.Node {
	switch op := node.Op.(type) {
	case *plan.Filter, *plan.Sort, *plan.Union:
		return node.Inputs
	case *plan.Aggregate:
		if len(op.Groups) > 0 {
			return node.Inputs
		}
	case *plan.Join:
		return neverPadded(node, op)
	}
	return nil
}

func readsColumn(e connector.Expr) bool {
	_, found := e.(connector.Column)
	for _, input := range connector.Inputs(e) {
		found = found || readsColumn(input)
	}
	return found
}

package filter

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
)

// The columns of a condition on ranges.
const (
	lowest = iota
	highest
)

// MayMatch returns a test of whether a range of rows could hold one that passes
// all the filters. In range i, the column lies between low[i] and high[i] and is never NULL.
func MayMatch(filters []*Filter, column int, low, high arrow.Array) (func(i int) bool, error) {
	var all connector.And
	for _, f := range filters {
		all.Terms = append(all.Terms, onBounds(f.expr, column))
	}
	bounds, err := Compile(all)
	if err != nil {
		return nil, err
	}
	return Match([]*Filter{bounds}, Columns{lowest: low, highest: high}, low.Len())
}

// onBounds rewrites a condition on rows as one that every range with such a row meets.
func onBounds(expr connector.Expr, column int) connector.Expr {
	rewriteAll := func(terms []connector.Expr) []connector.Expr {
		rewritten := make([]connector.Expr, len(terms))
		for i, term := range terms {
			rewritten[i] = onBounds(term, column)
		}
		return rewritten
	}
	switch expr := expr.(type) {
	case connector.And:
		return connector.And{Terms: rewriteAll(expr.Terms)}
	case connector.Or:
		return connector.Or{Terms: rewriteAll(expr.Terms)}
	case connector.In:
		equals := make([]connector.Expr, len(expr.Values))
		for i, value := range expr.Values {
			equals[i] = connector.Compare{Op: connector.Equal, Left: expr.Input, Right: value}
		}
		return connector.Or{Terms: rewriteAll(equals)}
	case connector.Compare:
		low, high := bound(expr.Left, column, lowest), bound(expr.Left, column, highest)
		switch {
		case low == nil:
		case expr.Op == connector.Less || expr.Op == connector.LessOrEqual:
			return connector.Compare{Op: expr.Op, Left: low, Right: expr.Right}
		case expr.Op == connector.Greater || expr.Op == connector.GreaterOrEqual:
			return connector.Compare{Op: expr.Op, Left: high, Right: expr.Right}
		case expr.Op == connector.Equal:
			return connector.And{Terms: []connector.Expr{
				connector.Compare{Op: connector.LessOrEqual, Left: low, Right: expr.Right},
				connector.Compare{Op: connector.GreaterOrEqual, Left: high, Right: expr.Right},
			}}
		}
	}
	return connector.Literal{Type: arrow.FixedWidthTypes.Boolean, Value: true}
}

// bound puts one end of the range in place of the column, or returns nil for another column.
func bound(operand connector.Expr, column, end int) connector.Expr {
	switch operand := operand.(type) {
	case connector.Column:
		if operand.Index == column {
			operand.Index = end
			return operand
		}
	case connector.Cast:
		if operand.Input = bound(operand.Input, column, end); operand.Input != nil {
			return operand
		}
	}
	return nil
}

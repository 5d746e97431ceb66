package paimon

import (
	"math"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
)

// allowedValues returns the only values that the scan's filters allow in a column, as DecodeRow
// would give them. It may return some that cannot occur.
func (s *scan) allowedValues(position int) (values []any, isListed bool) {
	if !format.CanHash(s.table.schema.Fields[position].Type) {
		return nil, false
	}
	var all connector.And
	for _, f := range slices.Concat(s.partitionFilters, s.rowFilters) {
		all.Terms = append(all.Terms, f.Expr())
	}
	return allowedBy(all, position)
}

func allowedBy(expr connector.Expr, position int) (values []any, isListed bool) {
	switch expr := expr.(type) {
	case connector.And:
		for _, term := range expr.Terms {
			if own, ok := allowedBy(term, position); ok && (!isListed || len(own) < len(values)) {
				values, isListed = own, true
			}
		}
		return values, isListed
	case connector.Or:
		for _, term := range expr.Terms {
			own, ok := allowedBy(term, position)
			if !ok {
				return nil, false
			}
			values = append(values, own...)
		}
		return values, true
	case connector.Compare:
		literal, _ := expr.Right.(connector.Literal)
		if literal.Value != nil && (expr.Op == connector.Equal || expr.Op == connector.NotDistinct) {
			return allowedBy(connector.In{Input: expr.Left, Values: []connector.Literal{literal}}, position)
		}
	case connector.In:
		if !isSameColumn(expr.Input, position) {
			return nil, false
		}
		for _, literal := range expr.Values {
			if literal.Value != nil {
				values = append(values, storedValue(literal))
			}
		}
		return values, true
	}
	return nil, false
}

// isSameColumn sees through a cast to a wider integer, which changes no value.
func isSameColumn(expr connector.Expr, position int) bool {
	switch expr := expr.(type) {
	case connector.Column:
		return expr.Index == position
	case connector.Cast:
		return arrow.IsSignedInteger(expr.Type.ID()) && isSameColumn(expr.Input, position)
	}
	return false
}

func storedValue(literal connector.Literal) any {
	switch value := literal.Value.(type) {
	case string:
		return []byte(value)
	case arrow.Date32:
		return int64(value)
	case arrow.Time64:
		return int64(value) / int64(time.Millisecond/time.Microsecond)
	case arrow.Timestamp:
		return value.ToTime(literal.Type.(*arrow.TimestampType).Unit)
	}
	return literal.Value
}

// combinations counts the keys that the filters allow in some columns, or returns +Inf.
func (s *scan) combinations(positions []int) float64 {
	count := 1.0
	for _, position := range positions {
		values, isListed := s.allowedValues(position)
		if !isListed {
			return math.Inf(1)
		}
		count *= float64(len(values))
	}
	return count
}

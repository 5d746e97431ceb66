package sqldb

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/scant-sql/scant/connector"
)

// The shares of rows that conditions are guessed to keep, where nothing tells.
const (
	equalShare   = 0.02
	patternShare = 0.1
	rangeShare   = 1.0 / 3
	unknownShare = 0.5
)

// share guesses how many of the rows meet all the conditions, from 0 to 1. Conditions
// count as independent, but for the bounds of one column.
func (e estimate) share(conditions []connector.Expr) float64 {
	type interval struct{ low, high float64 }
	intervals := map[spread]interval{}
	share := 1.0
	for _, condition := range conditions {
		column, below, isUpper, ok := e.bound(condition)
		if !ok {
			share *= min(1, max(0, e.conditionShare(condition)))
			continue
		}
		part, known := intervals[column]
		if !known {
			part.high = 1 - column.stats().NullShare
		}
		if isUpper {
			part.high = min(part.high, below)
		} else {
			part.low = max(part.low, below)
		}
		intervals[column] = part
	}
	for _, part := range intervals {
		// Statistics lag behind the table, so a range beyond them is small but not empty.
		share *= max(part.high-part.low, 1e-5)
	}
	return share
}

// bound recognises a column's lower or upper bound, and tells the share of rows beneath it.
func (e estimate) bound(condition connector.Expr) (column spread, below float64, isUpper, ok bool) {
	compare, ok := condition.(connector.Compare)
	if !ok || !IsOrdering(compare.Op) {
		return column, 0, false, false
	}
	column = e.spread(compare.Left)
	stats := column.stats()
	limit, ok := constant(compare.Right)
	rest := stats.uncommonShare()
	if !ok || column.derived || len(stats.histogram().Bounds) < 2 && rest > 0.01 {
		return column, 0, false, false
	}
	withLimit := compare.Op == connector.LessOrEqual || compare.Op == connector.Greater
	for value, share := range stats.histogram().Common {
		if order := cmp.Or(cmp.Compare(value.Number, limit.Number), cmp.Compare(value.Text, limit.Text)); order < 0 || order == 0 && withLimit {
			below += share
		}
	}
	below += rest * shareBelow(stats.histogram().Bounds, limit.Number)
	return column, below, compare.Op == connector.Less || compare.Op == connector.LessOrEqual, true
}

func shareBelow(bounds []float64, limit float64) float64 {
	switch above, _ := slices.BinarySearch(bounds, limit); above {
	case 0:
		return 0
	case len(bounds):
		return 1
	default:
		low, high := bounds[above-1], bounds[above]
		return (float64(above-1) + (limit-low)/(high-low)) / float64(len(bounds)-1)
	}
}

// uncommonShare is the share of rows that are neither NULL nor a common value.
func (s *Statistics) uncommonShare() float64 {
	share := 1 - s.NullShare
	for _, common := range s.histogram().Common {
		share -= common
	}
	return max(0, share)
}

func (e estimate) conditionShare(condition connector.Expr) float64 {
	switch c := condition.(type) {
	case connector.And:
		return e.share(c.Terms)
	case connector.Or:
		none := 1.0
		for i := range c.Terms {
			none *= 1 - e.share(c.Terms[i:i+1])
		}
		return 1 - none
	case connector.Not:
		return 1 - e.share([]connector.Expr{c.Input})
	case connector.IsNull:
		if stats := e.spread(c.Input).stats(); stats.NotNull || stats.Distinct > 0 {
			return stats.NullShare
		}
		return equalShare
	case connector.In:
		values := make([]Value, len(c.Values))
		for i, literal := range c.Values {
			values[i], _ = constant(literal)
		}
		return e.spread(c.Input).shareAmong(values...)
	case connector.Column:
		return e.spread(c).shareAmong(Value{Number: 1})
	case connector.Compare:
		return e.compareShare(c)
	case connector.Call:
		return e.callShare(c)
	}
	return unknownShare
}

func (e estimate) compareShare(c connector.Compare) float64 {
	if IsOrdering(c.Op) {
		return rangeShare
	}
	left, share := e.spread(c.Left), equalShare
	if value, ok := constant(c.Right); ok {
		share = left.shareAmong(value)
	} else if domain := max(left.domain(), e.spread(c.Right).domain()); domain > 0 {
		share = 1 / domain
	}
	if c.Op == connector.NotEqual || c.Op == connector.Distinct {
		return 1 - share
	}
	return share
}

// shareAmong is the share of rows that hold one of the values.
func (s spread) shareAmong(values ...Value) (share float64) {
	stats := s.stats()
	if stats.Distinct == 0 || s.derived {
		return min(unknownShare, equalShare*float64(len(values)))
	}
	uncommon := stats.uncommonShare() / max(1, stats.Distinct-float64(len(stats.histogram().Common)))
	for _, value := range values {
		share += cmp.Or(stats.histogram().Common[value], uncommon)
	}
	return share
}

var textMatches = map[string]func(text, part string) bool{
	connector.StartsWith: strings.HasPrefix, connector.EndsWith: strings.HasSuffix, connector.Contains: strings.Contains,
}

// callShare tries a pattern on the common values.
func (e estimate) callShare(c connector.Call) float64 {
	matches := textMatches[c.Name]
	if matches == nil || len(c.Args) != 2 {
		return patternShare
	}
	column := e.spread(c.Args[0])
	part, ok := constant(c.Args[1])
	if !ok || column.derived {
		return patternShare
	}
	share := patternShare * column.stats().uncommonShare()
	for value, common := range column.stats().histogram().Common {
		if matches(value.Text, part.Text) {
			share += common
		}
	}
	return share
}

// constant returns a literal as statistics hold it.
func constant(e connector.Expr) (Value, bool) {
	literal, _ := e.(connector.Literal)
	switch value := literal.Value.(type) {
	case string:
		return Value{Text: value}, true
	case bool:
		if value {
			return Value{Number: 1}, true
		}
		return Value{}, true
	case int64:
		return Value{Number: float64(value)}, true
	case uint64:
		return Value{Number: float64(value)}, true
	case float64:
		return Value{Number: value}, value-value == 0 // It is finite.
	case arrow.Date32:
		return Value{Number: float64(value.ToTime().Unix())}, true
	case decimal128.Num:
		if typ, ok := literal.Type.(*arrow.Decimal128Type); ok {
			number, err := strconv.ParseFloat(DecimalText(value, typ.Scale), 64)
			return Value{Number: number}, err == nil
		}
	case arrow.Timestamp:
		if typ, ok := literal.Type.(*arrow.TimestampType); ok {
			return Value{Number: float64(value.ToTime(typ.Unit).Unix())}, true
		}
	}
	return Value{}, false
}

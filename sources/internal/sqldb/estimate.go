package sqldb

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
)

// groupShare is the guess at groups for each row, where nothing tells.
const groupShare = 0.1

// estimate is a guess at a scan's rows and at how their values are spread.
//
// It rests on domains. A domain is the number of values that some columns could
// hold: a filter on those columns narrows it, and one on others does not. A join
// has left × right ÷ domain rows. As a key's domain is never less than its side's
// rows, a join on a key never seems to multiply the other side.
type estimate struct {
	// rows is zero when unknown.
	rows    float64
	columns []spread
	keys    []keyDomain
}

// keyDomain is the domain of columns that were unique in a table or a grouping.
type keyDomain struct {
	columns []int
	size    float64
}

// spread is what is known of one column's values.
type spread struct {
	origin *origin
	// kept is the share of the origin's values that filters have left.
	kept float64
	// derived is set for a function of the origin, which has other values but no more of them.
	derived bool
}

// origin is a table's column, or a computed value, which has no table.
type origin struct {
	table    *Table
	position int
	// stats is replaced once if the column is probed.
	stats atomic.Pointer[Statistics]
}

func newSpread(table *Table, position int, stats Statistics) spread {
	from := &origin{table: table, position: position}
	from.stats.Store(&stats)
	return spread{origin: from, kept: 1}
}

func computedSpread(distinct float64) spread {
	return newSpread(nil, 0, Statistics{Distinct: distinct})
}

func (s spread) stats() *Statistics { return s.origin.stats.Load() }

// domain is zero when unknown.
func (s spread) domain() float64 { return scaled(s.stats().Distinct, s.kept) }

// scaled keeps an unknown count unknown, and a known one at least 1.
func scaled(count, share float64) float64 {
	if count == 0 {
		return 0
	}
	return max(1, count*share)
}

// guess works out the scan's estimate from its step and its inputs' estimates.
func (s *scan) guess() estimate {
	if step, ok := s.step.(tableStep); ok {
		e := tableEstimate(step.table)
		for _, sample := range s.samples {
			e.rows = scaled(e.rows, sample.Fraction())
		}
		return e
	}
	e := s.input.estimate
	switch step := s.step.(type) {
	case filterStep:
		return e.filter(step.conditions)
	case computeStep:
		e.columns = slices.Concat(e.columns, e.spreads(step.values))
	case pickStep:
		// Columns are the last offer, so nothing asks for keys again.
		e.columns, e.keys = pick(e.columns, step.columns), nil
	case groupStep:
		return e.group(step)
	case joinStep:
		return step.sides(s.input).estimate(step.typ)
	case sliceStep:
		if e.rows > 0 {
			e.rows = max(1, e.rows-float64(step.offset))
		}
		if limit := float64(step.limit); step.limit != noLimit && (e.rows == 0 || limit < e.rows) {
			e.rows = limit
		}
	}
	return e
}

func tableEstimate(table *Table) estimate {
	e := estimate{rows: float64(table.EstimatedRows)}
	for i, column := range table.Columns {
		stats := column.Stats
		if slices.ContainsFunc(table.Keys, func(key []int) bool { return len(key) == 1 && key[0] == i }) {
			stats.Distinct = e.rows
		} else if stats.Distinct == 0 && column.Type.ID() == arrow.BOOL {
			stats.Distinct = 2
		}
		e.columns = append(e.columns, newSpread(table, i, stats))
	}
	for _, key := range table.Keys {
		e.keys = append(e.keys, keyDomain{key, e.rows})
	}
	return e
}

func (e estimate) filter(conditions []connector.Expr) estimate {
	result := estimate{scaled(e.rows, e.share(conditions)), slices.Clone(e.columns), slices.Clone(e.keys)}
	used := make([][]int, len(conditions))
	for i := range conditions {
		used[i] = columnsOf(conditions[i:i+1], 0, len(e.columns))
	}
	shareWithin := func(columns []int) float64 {
		var within []connector.Expr
		for i, condition := range conditions {
			if isSubset(used[i], columns) {
				within = append(within, condition)
			}
		}
		return e.share(within)
	}
	for _, column := range columnsOf(conditions, 0, len(e.columns)) {
		result.columns[column].kept *= shareWithin([]int{column})
	}
	for i, key := range e.keys {
		result.keys[i].size = scaled(key.size, shareWithin(key.columns))
	}
	return result
}

func isSubset(part, whole []int) bool {
	return !slices.ContainsFunc(part, func(column int) bool { return !slices.Contains(whole, column) })
}

func (e estimate) group(step groupStep) estimate {
	result := estimate{rows: 1, columns: e.spreads(step.GroupBy)}
	if len(step.GroupBy) > 0 {
		size := e.keySize(step.GroupBy)
		if size == 0 && !slices.ContainsFunc(result.columns, func(s spread) bool { return s.domain() == 0 }) {
			size = jointDomain(result.columns)
		}
		if result.rows = min(e.rows, size); size == 0 {
			result.rows = scaled(e.rows, groupShare)
		}
		result.keys = []keyDomain{{positions(len(step.GroupBy)), result.rows}}
	}
	for range step.Aggregates {
		result.columns = append(result.columns, computedSpread(0))
	}
	return result
}

// keySize returns the domain of the largest key among the values, or zero if they hold none.
func (e estimate) keySize(values []connector.Expr) (size float64) {
	var columns []int
	for _, value := range values {
		if column, ok := withoutCasts(value).(connector.Column); ok {
			columns = append(columns, column.Index)
		}
	}
	for _, key := range e.keys {
		if isSubset(key.columns, columns) {
			size = max(size, key.size)
		}
	}
	return size
}

// jointDomain multiplies the domains that are known. Columns of one table have no
// more combinations than it has rows.
func jointDomain(columns []spread) float64 {
	byTable := map[*Table]float64{}
	for _, column := range columns {
		if table := column.origin.table; column.domain() > 0 {
			byTable[table] = max(1, byTable[table]) * column.domain()
		}
	}
	var size float64
	for table, combinations := range byTable {
		if table != nil && table.EstimatedRows > 0 {
			combinations = min(combinations, float64(table.EstimatedRows))
		}
		size = max(1, size) * combinations
	}
	return size
}

func withoutCasts(value connector.Expr) connector.Expr {
	if cast, ok := value.(connector.Cast); ok {
		return withoutCasts(cast.Input)
	}
	return value
}

func (e estimate) spreads(values []connector.Expr) []spread {
	spreads := make([]spread, len(values))
	for i, value := range values {
		spreads[i] = e.spread(value)
	}
	return spreads
}

// datePartValues is how many values some functions have. That of years is a guess.
var datePartValues = map[string]float64{"year": 10, "quarter": 4, "month": 12, "day": 31, "dayofweek": 7, "hour": 24, "minute": 60}

func (e estimate) spread(value connector.Expr) spread {
	switch value := withoutCasts(value).(type) {
	case connector.Column:
		if value.Index >= 0 && value.Index < len(e.columns) {
			return e.columns[value.Index]
		}
	case connector.Literal:
		return computedSpread(1)
	case connector.Case:
		if !slices.ContainsFunc(value.Whens, func(when connector.When) bool { return e.spread(when.Value).domain() != 1 }) {
			return computedSpread(float64(len(value.Whens)) + e.spread(value.Else).domain())
		}
	case connector.Call:
		if count, ok := datePartValues[value.Name]; ok {
			return computedSpread(count)
		} else if value.Name == "%" && len(value.Args) == 2 {
			if divisor, ok := constant(value.Args[1]); ok {
				return computedSpread(math.Abs(divisor.Number))
			}
		}
	default:
		return computedSpread(2) // It is a condition.
	}
	if columns := columnsOf([]connector.Expr{value}, 0, len(e.columns)); len(columns) == 1 {
		result := e.columns[columns[0]]
		result.derived = true
		return result
	}
	return computedSpread(0)
}

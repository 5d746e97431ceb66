package sqldb

import (
	"context"
	"slices"
	"strings"

	"github.com/scant-sql/scant/connector"
)

const (
	probeRows = 2048
	// A join of fewer pairs of rows costs little whatever its keys hold. It is probed only
	// if it seems to grow by suspectGrowth, as a wrong guess would then keep it local.
	probedPairs, suspectGrowth = 1e6, 10
)

// probeKeys reads a few of a join's keys, if neither a unique key nor statistics rule
// out that the join multiplies its rows. It then estimates the join again.
func (s *scan) probeKeys(ctx context.Context) error {
	step := s.step.(joinStep)
	j := step.sides(s.input)
	if !step.typ.KeepsRight() || j.uniqueSize() > 0 {
		return nil
	}
	if j.left*j.right < probedPairs && j.matches() <= suspectGrowth*(j.left+j.right) {
		return nil
	}
	for _, column := range j.both.spreads(slices.Concat(j.values[0], j.values[1])) {
		if _, known := j.keyShare(); known && j.matches() <= j.left+j.right {
			break
		}
		if from := column.origin; from.table != nil && from.table.EstimatedRows > 0 && column.stats().Distinct == 0 {
			// A probe that fails tells nothing. If the cause matters, the read meets it too.
			if stats, err := s.probe(ctx, from); err == nil {
				from.stats.Store(&stats)
			}
		}
	}
	s.estimate = s.guess()
	return ctx.Err()
}

// probe guesses a column's statistics from the table's first rows, by how many values of
// their first half come again in the second. So a column that is stored in order,
// whose values never come again, is taken to go on as it began.
func (s *scan) probe(ctx context.Context, from *origin) (Statistics, error) {
	table := NewScan(s.database, s.dialect, from.table).(*scan)
	column := table.columns[from.position : from.position+1]
	head := table.then(pickStep{[]int{from.position}}, column).then(sliceStep{limit: probeRows}, column)
	var values []string
	var rows float64
	for batch, err := range head.whole().Read(ctx, connector.ReadRequest{Meter: new(connector.Meter)}) {
		if err != nil {
			return Statistics{}, err
		}
		for row := range int(batch.NumRows()) {
			if rows++; batch.Column(0).IsValid(row) {
				values = append(values, strings.Clone(batch.Column(0).ValueStr(row)))
			}
		}
		batch.Release()
	}

	stats := column[0].Stats
	stats.NullShare = 1 - float64(len(values))/max(1, rows)
	first, second, all := distinct(values[:len(values)/2]), distinct(values[len(values)/2:]), distinct(values)
	// This also keeps the rows for each value right in a table that is smaller than its estimate.
	stats.Distinct = all * max(1, float64(from.table.EstimatedRows)/max(1, rows))
	if again := first + second - all; rows == probeRows && again > 1 { // One value may just straddle the middle.
		stats.Distinct = min(stats.Distinct, first*second/again)
	}
	stats.Distinct = max(1, stats.Distinct)
	return stats, nil
}

func distinct(values []string) float64 {
	return float64(len(slices.Compact(slices.Sorted(slices.Values(values)))))
}

package engine

import (
	"cmp"
	"slices"

	"github.com/scant-sql/scant/sources/paimon/internal/merge"
)

// aggregation gives every record to every column's function.
type aggregation struct {
	functions       []function
	removesOnDelete bool
	looksUp         bool
}

func newAggregation(t table, columns []int) (merge.Engine, error) {
	e := &aggregation{removesOnDelete: t.Flag("aggregation.remove-record-on-delete"), looksUp: t.looksUp()}
	for _, field := range t.Select(columns) {
		name := cmp.Or(t.functionName(field), lastNonNullValue)
		if t.isKey(field) {
			name = primaryKey
		}
		if slices.Contains(names(t.Options["sequence.field"]), field.Name) {
			name = lastValue
		}
		f, err := t.newFunction(field, name)
		if err != nil {
			return nil, err
		}
		e.functions = append(e.functions, f)
	}
	return e, nil
}

func (e *aggregation) Fold(groups merge.Groups) (merge.Folded, error) {
	steps, kinds := make([]step, groups.Rows), make([]int8, len(groups.Starts)-1)
	var rows []int32
	for key := range kinds {
		if row := groups.Starts[key]; groups.Starts[key+1] == row+1 {
			steps[row], kinds[key] = load, groups.Kinds[row]
			continue
		}
		rows = visible(rows[:0], &groups, key, e.looksUp)
		for _, row := range rows {
			switch kind := groups.Kinds[row]; {
			case kind == merge.Delete && e.removesOnDelete:
				steps[row], kinds[key] = load, merge.Delete
			case merge.Retracts(kind):
				steps[row], kinds[key] = retract, merge.Insert
			default:
				steps[row], kinds[key] = add, merge.Insert
			}
		}
	}
	return foldColumns(groups, e.functions, func(int) []step { return steps }, kinds)
}

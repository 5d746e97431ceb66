package engine

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/sources/paimon/internal/column"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
)

// The functions here choose one record's value. Their state is its row, so they
// serve every type, and copy only the values that win.

// none is the row of a NULL.
const none int32 = -1

// take returns the values at some rows.
func take(values arrow.Array, rows []int32) (arrow.Array, error) {
	if len(rows) == 0 {
		return column.Nulls(values.DataType(), 0), nil
	}
	sources, spans := []column.Batch{{Rows: values.Len(), Columns: []arrow.Array{values}}}, make([]column.Span, len(rows))
	for i, row := range rows {
		if spans[i] = (column.Span{Start: row, Rows: 1}); row == none {
			spans[i] = column.Span{Source: 1, Rows: 1}
			if len(sources) == 1 {
				sources = append(sources, column.Batch{Rows: 1, Columns: []arrow.Array{column.Nulls(values.DataType(), 1)}})
			}
		}
	}
	taken, err := column.Gather(sources, spans)
	if err != nil {
		return nil, err
	}
	return taken.Columns[0], nil
}

// pick folds with a function that sees each record which adds or retracts.
func (in records) pick(next func(state, row int32, s step) int32) (arrow.Array, error) {
	picked := make([]int32, len(in.starts)-1)
	for key := range picked {
		state := none
		for row := in.starts[key]; row < in.starts[key+1]; row++ {
			s := in.steps[row]
			if s&load != 0 {
				state = row
			}
			if s&add != 0 || s&retract != 0 && !in.ignoresRetract {
				state = next(state, row, s)
			}
		}
		picked[key] = state
	}
	return take(in.values, picked)
}

func foldKey(in records) (arrow.Array, error) {
	return in.pick(func(_, row int32, _ step) int32 { return row })
}

func foldLast(in records) (arrow.Array, error) {
	return in.pick(func(state, row int32, s step) int32 {
		if s&retract != 0 {
			return none
		} else if s&late != 0 {
			return state
		}
		return row
	})
}

func foldLastNonNull(in records) (arrow.Array, error) {
	isValid := validity(in.values)
	return in.pick(func(state, row int32, s step) int32 {
		switch {
		case !isValid.at(row):
			return state
		case s&retract != 0:
			return none
		case s&late != 0 && state != none && isValid.at(state):
			return state
		}
		return row
	})
}

// chooser returns a reducer of rows that cannot retract.
func chooser(values arrow.Array, choose combiner[int32]) reducer[int32] {
	return reducer[int32]{
		read: func(row int32) int32 { return row },
		add:  choose,
		build: func(states []maybe[int32]) (arrow.Array, error) {
			rows := make([]int32, len(states))
			for i, state := range states {
				if rows[i] = none; state.valid {
					rows[i] = state.value
				}
			}
			return take(values, rows)
		},
	}
}

// foldFirst remembers that it has chosen even when a delete replaces the state, as Paimon does.
func foldFirst(skipsNull bool) folder {
	return func(in records) (arrow.Array, error) {
		var chosen bool
		r := chooser(in.values, func(state, input maybe[int32]) (maybe[int32], error) {
			if chosen || skipsNull && !input.valid {
				return state, nil
			}
			chosen = true
			return input, nil
		})
		r.restart = func() { chosen = false }
		return r.fold(in)
	}
}

func foldExtreme(wantsHighest bool) folder {
	return func(in records) (arrow.Array, error) {
		compare := compareValues(in.values)
		return chooser(in.values, either(func(a, b int32) (maybe[int32], error) {
			if compare(a, b) < 0 == wantsHighest {
				return some(b), nil
			}
			return some(a), nil
		})).fold(in)
	}
}

func newExtreme(wantsHighest bool) constructor {
	return func(c settings) (folder, error) {
		if c.Type.IsNested() || c.Type.Kind == format.Boolean {
			return nil, errType
		}
		return foldExtreme(wantsHighest), nil
	}
}

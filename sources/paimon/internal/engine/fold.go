package engine

import (
	"errors"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/scant-sql/scant/sources/paimon/internal/column"
)

// A step is what one record does to a column. With no flag it does nothing.
type step uint8

const (
	// load replaces the state with the record's value, before any other flag acts.
	load step = 1 << iota
	add
	retract
	// late marks a record whose sequence is lower than its group has seen.
	late
)

// records are one column of the records of some keys.
type records struct {
	values         arrow.Array
	starts         []int32
	steps          []step
	ignoresRetract bool
}

// A folder returns one value for each key.
type folder func(records) (arrow.Array, error)

var errRetraction = errors.New("the table holds a retraction, which this function cannot apply in Paimon either: " +
	"set the option fields.COLUMN.ignore-retract=true, or leave the column out of the query")

// maybe is a value or, when zero, NULL.
type maybe[T any] struct {
	value T
	valid bool
}

func some[T any](value T) maybe[T] { return maybe[T]{value, true} }

// A combiner returns the next state.
type combiner[T any] func(state, input maybe[T]) (maybe[T], error)

// A reducer is an aggregate function over states of type T.
type reducer[T any] struct {
	// read returns a record's value, which is not NULL.
	read func(row int32) T
	add  combiner[T]
	// retract is nil if the function cannot retract.
	retract combiner[T]
	// restart, if set, is called before each key.
	restart func()
	// appendsLate says that a late record does not change places with the state.
	appendsLate bool
	build       func(states []maybe[T]) (arrow.Array, error)
}

func (r reducer[T]) fold(in records) (_ arrow.Array, err error) {
	states, isValid := make([]maybe[T], len(in.starts)-1), validity(in.values)
	for key := range states {
		if r.restart != nil {
			r.restart()
		}
		var state maybe[T]
		for row := in.starts[key]; row < in.starts[key+1]; row++ {
			var input maybe[T]
			if isValid.at(row) {
				input = some(r.read(row))
			}
			s := in.steps[row]
			if s&load != 0 {
				state = input
			}
			switch {
			case s&(add|late) == add|late && !r.appendsLate:
				state, err = r.add(input, state)
			case s&add != 0:
				state, err = r.add(state, input)
			case s&retract == 0 || in.ignoresRetract:
			case r.retract == nil:
				err = errRetraction
			default:
				state, err = r.retract(state, input)
			}
			if err != nil {
				return nil, err
			}
		}
		states[key] = state
	}
	return r.build(states)
}

// either combines two values, and lets one stand alone if the other is NULL.
func either[T any](combine func(a, b T) (maybe[T], error)) combiner[T] {
	return func(state, input maybe[T]) (maybe[T], error) {
		if !state.valid {
			return input, nil
		} else if !input.valid {
			return state, nil
		}
		return combine(state.value, input.value)
	}
}

// both combines two values, and leaves the state as it is if one is NULL.
func both[T any](combine func(a, b T) (maybe[T], error)) combiner[T] {
	return func(state, input maybe[T]) (maybe[T], error) {
		if !state.valid || !input.valid {
			return state, nil
		}
		return combine(state.value, input.value)
	}
}

// validBits tests for NULL without a call through an interface.
type validBits struct {
	bits   []byte
	offset int
}

func validity(values arrow.Array) validBits {
	if values.NullN() == 0 {
		return validBits{}
	}
	return validBits{values.NullBitmapBytes(), values.Data().Offset()}
}

func (v validBits) at(row int32) bool {
	return v.bits == nil || bitutil.BitIsSet(v.bits, v.offset+int(row))
}

func validityOf[T any](states []maybe[T]) column.Validity {
	valid := column.Validity{Bits: make([]byte, (len(states)+7)/8)}
	for i := range states {
		if states[i].valid {
			bitutil.SetBit(valid.Bits, i)
		} else {
			valid.Nulls++
		}
	}
	return valid
}

package filter

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/paimon/internal/column"
)

// An outcome gives the truth for a value below, at and above a constant. Where
// there are several constants, the first and the last are the same.
type outcome [3]truth

// A comparer tests values against some constants.
type comparer interface {
	rows(outcome outcome) rowTest
	ranges(outcome outcome) judge
}

func comparerFor(typ arrow.DataType, literals []connector.Literal) (comparer, error) {
	for _, literal := range literals {
		if !arrow.TypeEqual(typ, literal.Type) {
			return nil, fmt.Errorf("the Paimon reader does not compare %s with %s", typ, literal.Type)
		}
	}
	switch typ.ID() {
	case arrow.BOOL:
		return newConstants(literals, as[bool], compareBools, valueOf[bool])
	case arrow.INT8:
		return integers[int8, int64](literals)
	case arrow.INT16:
		return integers[int16, int64](literals)
	case arrow.INT32:
		return integers[int32, int64](literals)
	case arrow.INT64:
		return integers[int64, int64](literals)
	case arrow.DATE32:
		return integers[int32, arrow.Date32](literals)
	case arrow.TIME64:
		return integers[int64, arrow.Time64](literals)
	case arrow.TIMESTAMP:
		return integers[int64, arrow.Timestamp](literals)
	case arrow.FLOAT32:
		return floats[float32](literals)
	case arrow.FLOAT64:
		return floats[float64](literals)
	case arrow.DECIMAL128:
		return newConstants(literals, as[decimal128.Num], decimal128.Num.Cmp, valueOf[decimal128.Num])
	case arrow.STRING:
		return newConstants(literals, as[string], strings.Compare, valueOf[string])
	case arrow.BINARY:
		asText := func(value any) (string, bool) {
			bytes, ok := value.([]byte)
			return string(bytes), ok
		}
		return newConstants(literals, asText, strings.Compare, func(values arrow.Array) func(int) string {
			return values.(*array.Binary).ValueString
		})
	}
	return nil, fmt.Errorf("the Paimon reader does not compare values of type %s", typ)
}

// constants are the values of a comparison or an IN list.
type constants[T comparable] struct {
	sorted  []T
	set     map[T]bool
	compare func(a, b T) int
	read    func(arrow.Array) func(row int) T
	// nan is set for floats. A map never finds one, and bounds leave it out.
	nan *T
}

func newConstants[T comparable](literals []connector.Literal, parse func(any) (T, bool), compare func(a, b T) int,
	read func(arrow.Array) func(row int) T,
) (*constants[T], error) {
	c := &constants[T]{set: make(map[T]bool, len(literals)), compare: compare, read: read}
	for _, literal := range literals {
		value, ok := parse(literal.Value)
		if !ok {
			return nil, fmt.Errorf("the constant %s is not a %s", literal, literal.Type)
		}
		c.sorted, c.set[value] = append(c.sorted, value), true
	}
	slices.SortFunc(c.sorted, compare)
	return c, nil
}

func (c *constants[T]) isNaN(value T) bool { return c.nan != nil && c.compare(value, *c.nan) == 0 }

func (c *constants[T]) rows(outcome outcome) rowTest {
	return func(values arrow.Array, truths []truth) {
		at := c.read(values)
		if len(c.sorted) == 1 {
			for row := range truths {
				truths[row] = outcome[c.compare(at(row), c.sorted[0])+1]
			}
			return
		}
		hasNaN := len(c.sorted) > 0 && c.isNaN(c.sorted[len(c.sorted)-1])
		for row := range truths {
			truths[row] = outcome[0]
			if value := at(row); c.set[value] || hasNaN && c.isNaN(value) {
				truths[row] = outcome[1]
			}
		}
	}
}

// rank is twice the number of constants below a value, plus one if it equals one.
func (c *constants[T]) rank(value T) int {
	below, found := slices.BinarySearchFunc(c.sorted, value, c.compare)
	if found {
		return 2*below + 1
	}
	return 2 * below
}

func (c *constants[T]) ranges(outcome outcome) judge {
	var ifNaN truthSet
	if c.nan != nil {
		ifNaN = outcome.between(c.rank(*c.nan), c.rank(*c.nan))
	}
	return func(low, high arrow.Array) func(int) truthSet {
		lowAt, highAt := c.read(low), c.read(high)
		return func(i int) truthSet {
			from, to := 0, 2*len(c.sorted)
			// One NaN can spoil both the bounds of an old writer.
			if c.isNaN(lowAt(i)) || c.isNaN(highAt(i)) {
				return outcome.between(from, to)
			}
			if low.IsValid(i) {
				from = c.rank(lowAt(i))
			}
			if high.IsValid(i) {
				to = c.rank(highAt(i))
			}
			return outcome.between(from, to) | ifNaN
		}
	}
}

// between gives the truths of the values whose ranks are from one to another.
func (o outcome) between(from, to int) (possible truthSet) {
	if from > to {
		return anything
	}
	if from == 0 {
		possible |= o[0].set()
	}
	if from < to || from%2 == 1 {
		possible |= o[1].set()
	}
	if to >= 2 && (from < to || to%2 == 0) {
		possible |= o[2].set()
	}
	return possible
}

func integers[Stored int8 | int16 | int32 | int64, Given ~int32 | ~int64](literals []connector.Literal) (comparer, error) {
	return newConstants(literals, as[Given], cmp.Compare[Given], func(values arrow.Array) func(int) Given {
		stored := column.Values[Stored](values)
		return func(row int) Given { return Given(stored[row]) }
	})
}

func floats[T float32 | float64](literals []connector.Literal) (comparer, error) {
	parse := func(value any) (T, bool) {
		wide, ok := value.(float64)
		return T(wide), ok
	}
	c, err := newConstants(literals, parse, compareFloats[T], valueOf[T])
	if err == nil {
		c.nan = new(T(math.NaN()))
	}
	return c, err
}

func as[T any](value any) (T, bool) {
	typed, ok := value.(T)
	return typed, ok
}

func valueOf[T any](values arrow.Array) func(row int) T {
	return values.(interface{ Value(int) T }).Value
}

func compareBools(a, b bool) int { return cmp.Compare(truthOf(a), truthOf(b)) }

// compareFloats puts NaN above all, where Go puts it below. Both have -0.0 equal 0.0.
func compareFloats[T float32 | float64](a, b T) int {
	if math.IsNaN(float64(a)) || math.IsNaN(float64(b)) {
		return cmp.Compare(b, a)
	}
	return cmp.Compare(a, b)
}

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

// outcomes gives each comparison's truth for a value below, at and above the constant.
var outcomes = map[connector.CompareOp][3]truth{
	connector.Equal:          {no, yes, no},
	connector.NotEqual:       {yes, no, yes},
	connector.Less:           {yes, no, no},
	connector.LessOrEqual:    {yes, yes, no},
	connector.Greater:        {no, no, yes},
	connector.GreaterOrEqual: {no, yes, yes},
	connector.NotDistinct:    {no, yes, no},
	connector.Distinct:       {yes, no, yes},
}

func (f *Filter) comparison(expr connector.Compare) (condition, error) {
	literal, isLiteral := expr.Right.(connector.Literal)
	outcome, isKnown := outcomes[expr.Op]
	if !isLiteral || !isKnown {
		return nil, errNotSimple
	}
	input, err := f.operand(expr.Left)
	if err != nil {
		return nil, err
	}
	ifNull := unknown
	switch nullIsValue := expr.Op == connector.Distinct || expr.Op == connector.NotDistinct; {
	case literal.Value == nil && expr.Op == connector.Distinct:
		return f.condition(connector.Not{Input: connector.IsNull{Input: expr.Left}})
	case literal.Value == nil && nullIsValue:
		return f.condition(connector.IsNull{Input: expr.Left})
	case literal.Value == nil:
		return constant(unknown), nil
	case nullIsValue:
		ifNull = outcome[0]
	}
	locate, err := locatorFor(input.typ, []connector.Literal{literal})
	return input.test(ifNull, locate.judge(outcome)), err
}

func (f *Filter) membership(expr connector.In) (condition, error) {
	input, err := f.operand(expr.Input)
	if err != nil {
		return nil, err
	}
	values := slices.DeleteFunc(slices.Clone(expr.Values), func(l connector.Literal) bool { return l.Value == nil })
	ifAbsent := no
	if len(values) < len(expr.Values) {
		ifAbsent = unknown
	}
	locate, err := locatorFor(input.typ, values)
	return input.test(unknown, locate.judge([3]truth{ifAbsent, yes, ifAbsent})), err
}

// A locator places each row of an array among some constants: 0 if it equals
// one, and otherwise -1 if it is below them all, or else 1.
type locator func(arrow.Array) func(row int) int

func (locate locator) judge(outcome [3]truth) func(arrow.Array) rowTest {
	return func(values arrow.Array) rowTest {
		place := locate(values)
		return func(row int) truth { return outcome[place(row)+1] }
	}
}

func locatorFor(typ arrow.DataType, literals []connector.Literal) (locator, error) {
	for _, literal := range literals {
		if !arrow.TypeEqual(typ, literal.Type) {
			return nil, fmt.Errorf("the Paimon reader does not compare %s with %s", typ, literal.Type)
		}
	}
	switch typ.ID() {
	case arrow.BOOL:
		return newLocator(literals, as[bool], compareBools, valueOf[bool])
	case arrow.INT8:
		return integerLocator[int8, int64](literals)
	case arrow.INT16:
		return integerLocator[int16, int64](literals)
	case arrow.INT32:
		return integerLocator[int32, int64](literals)
	case arrow.INT64:
		return integerLocator[int64, int64](literals)
	case arrow.DATE32:
		return integerLocator[int32, arrow.Date32](literals)
	case arrow.TIME64:
		return integerLocator[int64, arrow.Time64](literals)
	case arrow.TIMESTAMP:
		return integerLocator[int64, arrow.Timestamp](literals)
	case arrow.FLOAT32:
		return floatLocator[float32](literals)
	case arrow.FLOAT64:
		return floatLocator[float64](literals)
	case arrow.DECIMAL128:
		return newLocator(literals, as[decimal128.Num], decimal128.Num.Cmp, valueOf[decimal128.Num])
	case arrow.STRING:
		return newLocator(literals, as[string], strings.Compare, valueOf[string])
	case arrow.BINARY:
		asText := func(value any) (string, bool) {
			bytes, ok := value.([]byte)
			return string(bytes), ok
		}
		return newLocator(literals, asText, strings.Compare, func(values arrow.Array) func(int) string {
			return values.(*array.Binary).ValueString
		})
	}
	return nil, fmt.Errorf("the Paimon reader does not compare values of type %s", typ)
}

func newLocator[T any](literals []connector.Literal, parse func(any) (T, bool), compare func(a, b T) int,
	read func(arrow.Array) func(row int) T,
) (locator, error) {
	constants := make([]T, len(literals))
	for i, literal := range literals {
		var ok bool
		if constants[i], ok = parse(literal.Value); !ok {
			return nil, fmt.Errorf("the constant %s is not a %s", literal, literal.Type)
		}
	}
	slices.SortFunc(constants, compare)
	return func(values arrow.Array) func(int) int {
		at := read(values)
		if len(constants) == 1 {
			return func(row int) int { return compare(at(row), constants[0]) }
		}
		return func(row int) int {
			i, found := slices.BinarySearchFunc(constants, at(row), compare)
			if found {
				return 0
			}
			return 2*min(i, 1) - 1
		}
	}, nil
}

func integerLocator[Stored int8 | int16 | int32 | int64, Given ~int32 | ~int64](literals []connector.Literal) (locator, error) {
	return newLocator(literals, as[Given], cmp.Compare[Given], func(values arrow.Array) func(int) Given {
		stored := column.Values[Stored](values)
		return func(row int) Given { return Given(stored[row]) }
	})
}

func floatLocator[T float32 | float64](literals []connector.Literal) (locator, error) {
	parse := func(value any) (T, bool) {
		wide, ok := value.(float64)
		return T(wide), ok
	}
	return newLocator(literals, parse, compareFloats[T], valueOf[T])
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

package engine

import (
	"errors"
	"fmt"
	"math/big"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/scant-sql/scant/sources/paimon/internal/cast"
	"github.com/scant-sql/scant/sources/paimon/internal/column"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
)

const asInPaimon = ", which is an error in Paimon too: "

var (
	errOverflow = errors.New("the result overflows the column's type" + asInPaimon +
		"widen the column, or leave it out of the query")
	errQuotient = errors.New("a retraction divides by zero or has no exact quotient" + asInPaimon +
		"leave the column out of the query")
)

// arithmetic is Java's arithmetic on one type.
type arithmetic[T arrow.FixedWidthType] struct {
	plus, minus, times, over func(a, b T) (maybe[T], error)
	negate                   func(a T) (maybe[T], error)
	// check, if set, vets each result.
	check func(T) error
}

func newArithmetic(multiplies bool) constructor {
	return func(s settings) (folder, error) {
		switch s.Type.Kind {
		case format.TinyInt:
			return integers[int8]().folder(multiplies), nil
		case format.SmallInt:
			return integers[int16]().folder(multiplies), nil
		case format.Int:
			return integers[int32]().folder(multiplies), nil
		case format.BigInt:
			return integers[int64]().folder(multiplies), nil
		case format.Float:
			return floats[float32]().folder(multiplies), nil
		case format.Double:
			return floats[float64]().folder(multiplies), nil
		case format.Decimal:
			return decimals(s.Type).folder(multiplies), nil
		}
		return nil, errType
	}
}

func (a arithmetic[T]) folder(multiplies bool) folder {
	r := reducer[T]{add: either(a.times), retract: both(a.over)}
	if !multiplies {
		subtract := both(a.minus)
		r.add, r.retract = either(a.plus), func(state, input maybe[T]) (maybe[T], error) {
			if input.valid && !state.valid {
				return a.negate(input.value)
			}
			return subtract(state, input)
		}
	}
	return func(in records) (arrow.Array, error) {
		r, values := r, column.Values[T](in.values)
		r.read = func(row int32) T { return values[row] }
		r.build = func(states []maybe[T]) (arrow.Array, error) {
			results := make([]T, len(states))
			for i, state := range states {
				if results[i] = state.value; a.check != nil {
					if err := a.check(state.value); err != nil {
						return nil, err
					}
				}
			}
			return column.New(in.values.DataType(), len(results), validityOf(states), nil, arrow.GetBytes(results)), nil
		}
		return r.fold(in)
	}
}

func integers[T int8 | int16 | int32 | int64]() arithmetic[T] {
	exact := func(result T, overflows bool) (maybe[T], error) {
		if overflows {
			return maybe[T]{}, errOverflow
		}
		return some(result), nil
	}
	isLowest := func(a T) bool { return a != 0 && a == -a }
	return arithmetic[T]{
		plus:   func(a, b T) (maybe[T], error) { return exact(a+b, a+b < a != (b < 0)) },
		minus:  func(a, b T) (maybe[T], error) { return exact(a-b, a-b > a != (b < 0)) },
		negate: func(a T) (maybe[T], error) { return exact(-a, isLowest(a)) },
		times: func(a, b T) (maybe[T], error) {
			return exact(a*b, b != 0 && (a*b/b != a || b == -1 && isLowest(a)))
		},
		over: func(a, b T) (maybe[T], error) {
			if b == 0 {
				return maybe[T]{}, errQuotient
			}
			return exact(a/b, b == -1 && isLowest(a))
		},
	}
}

func floats[T float32 | float64]() arithmetic[T] {
	return arithmetic[T]{
		plus:   func(a, b T) (maybe[T], error) { return some(a + b), nil },
		minus:  func(a, b T) (maybe[T], error) { return some(a - b), nil },
		negate: func(a T) (maybe[T], error) { return some(-a), nil },
		times:  func(a, b T) (maybe[T], error) { return some(a * b), nil },
		over:   func(a, b T) (maybe[T], error) { return some(a / b), nil },
	}
}

// decimals overflow to NULL, but Paimon checks a sum of up to 18 digits only against an int64.
func decimals(typ format.Type) arithmetic[decimal128.Num] {
	type num = decimal128.Num
	fits := func(value num) bool { return value.FitsInPrecision(int32(typ.Precision)) }
	plus := func(a, b num) (maybe[num], error) {
		// A sum that wraps around 128 bits is still too large for 38 digits.
		if sum := a.Add(b); fits(sum) || typ.Precision <= 18 && sum.HighBits() == int64(sum.LowBits())>>63 {
			return some(sum), nil
		}
		return maybe[num]{}, nil
	}
	round := func(exact *big.Rat) (result maybe[num], _ error) {
		result.value, result.valid = cast.Round(exact, typ)
		return result, nil
	}
	return arithmetic[num]{
		plus:   plus,
		minus:  func(a, b num) (maybe[num], error) { return plus(a, b.Negate()) },
		negate: func(a num) (maybe[num], error) { return round(cast.Exact(a.Negate(), typ)) },
		times: func(a, b num) (maybe[num], error) {
			return round(new(big.Rat).Mul(cast.Exact(a, typ), cast.Exact(b, typ)))
		},
		over: func(a, b num) (maybe[num], error) {
			if b.Sign() != 0 {
				quotient := new(big.Rat).SetFrac(a.BigInt(), b.BigInt())
				if _, ends := quotient.FloatPrec(); ends {
					return round(quotient)
				}
			}
			return maybe[num]{}, errQuotient
		},
		check: func(result num) error {
			if !fits(result) {
				return fmt.Errorf("the result %s does not fit %s: widen the column, or leave it out of the query",
					result.ToString(int32(typ.Scale)), typ)
			}
			return nil
		},
	}
}

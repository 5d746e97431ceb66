package cast

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/scant-sql/scant/sources/paimon/internal/format"
)

// Exact returns the value of a decimal.
func Exact(unscaled decimal128.Num, typ format.Type) *big.Rat {
	return new(big.Rat).SetFrac(unscaled.BigInt(), powerOfTen(typ.Scale))
}

// Round rounds half away from zero to a decimal type, and reports whether the result fits.
func Round(exact *big.Rat, typ format.Type) (decimal128.Num, bool) {
	scaled := new(big.Int).Mul(exact.Num(), powerOfTen(typ.Scale))
	unscaled, rest := scaled.QuoRem(scaled, exact.Denom(), new(big.Int))
	if rest.Lsh(rest, 1).CmpAbs(exact.Denom()) >= 0 {
		unscaled.Add(unscaled, big.NewInt(int64(exact.Sign())))
	}
	if unscaled.CmpAbs(powerOfTen(typ.Precision)) >= 0 {
		return decimal128.Num{}, false
	}
	return decimal128.FromBigInt(unscaled), true
}

func powerOfTen(n int) *big.Int { return decimal128.GetScaleMultiplier(n).BigInt() }

func toDecimal(in source[*big.Rat], to format.Type) conversion {
	return toFixed(try(in, func(exact *big.Rat) (decimal128.Num, error) {
		rounded, fits := Round(exact, to)
		if !fits {
			return rounded, errNull
		}
		return rounded, nil
	}), to)
}

type number interface {
	int8 | int16 | int32 | int64 | float32 | float64
}

func as[To, From number](in source[From]) source[To] {
	return then(in, func(value From) To { return To(value) })
}

// toInteger keeps the lowest bits.
func toInteger(in source[int64], to format.Type) conversion {
	switch to.Kind {
	case format.TinyInt:
		return toFixed(as[int8](in), to)
	case format.SmallInt:
		return toFixed(as[int16](in), to)
	case format.Int:
		return toFixed(as[int32](in), to)
	case format.BigInt:
		return toFixed(in, to)
	}
	return nil
}

// toPrimitive casts to any number but a decimal.
func toPrimitive[T int64 | float64](exact source[T], whole source[int64], to format.Type) conversion {
	switch to.Kind {
	case format.Float:
		return toFixed(as[float32](exact), to)
	case format.Double:
		return toFixed(as[float64](exact), to)
	}
	return toInteger(whole, to)
}

// integers reads a BOOLEAN too, as 0 or 1.
func integers(from format.Type) source[int64] {
	switch from.Kind {
	case format.TinyInt:
		return as[int64](fixed[int8])
	case format.SmallInt:
		return as[int64](fixed[int16])
	case format.Int:
		return as[int64](fixed[int32])
	case format.BigInt:
		return fixed[int64]
	}
	return func(values arrow.Array) func(int) (int64, error) {
		return func(row int) (int64, error) {
			if values.(*array.Boolean).Value(row) {
				return 1, nil
			}
			return 0, nil
		}
	}
}

func fromInteger(from, to format.Type) conversion {
	in := integers(from)
	flags := then(in, func(value int64) bool { return value != 0 })
	switch {
	case to.Kind == format.Boolean:
		return toBoolean(flags)
	case isText(to) && from.Kind == format.Boolean:
		return toText(then(flags, strconv.FormatBool), to)
	case isText(to):
		return toText(then(in, func(value int64) string { return strconv.FormatInt(value, 10) }), to)
	case to.Kind == format.Decimal && to.Precision-to.Scale >= 19:
		return toFixed(then(in, func(value int64) decimal128.Num {
			return decimal128.FromI64(value).IncreaseScaleBy(int32(to.Scale))
		}), to)
	case to.Kind == format.Decimal:
		return toDecimal(then(in, func(value int64) *big.Rat { return new(big.Rat).SetInt64(value) }), to)
	case to.Kind == format.Timestamp && (from.Kind == format.Int || from.Kind == format.BigInt):
		return toTimestamp(then(in, func(seconds int64) time.Time { return time.UnixMilli(seconds * 1000) }), to)
	}
	return toPrimitive(in, in, to)
}

func fromFloat(from, to format.Type) conversion {
	in, bits := source[float64](fixed[float64]), 64
	if from.Kind == format.Float {
		in, bits = as[float64](fixed[float32]), 32
	}
	switch {
	case isText(to):
		return toText(then(in, func(value float64) string { return format.FloatText(value, bits) }), to)
	case to.Kind == format.Decimal:
		// Java goes by the shortest digits of the value as a double.
		return toDecimal(try(in, func(value float64) (*big.Rat, error) {
			exact, isFinite := new(big.Rat).SetString(strconv.FormatFloat(value, 'e', -1, 64))
			if !isFinite {
				return nil, format.ValueError(fmt.Sprintf("%v, from before a change of type, is not a %s", value, to))
			}
			return exact, nil
		}), to)
	}
	// Java stops at the ends of an int, and only then wraps to a narrower type.
	highest := int64(math.MaxInt32)
	if to.Kind == format.BigInt {
		highest = math.MaxInt64
	}
	return toPrimitive(in, then(in, func(value float64) int64 {
		switch {
		case math.IsNaN(value):
			return 0
		case value >= float64(highest):
			return highest
		case value <= float64(-highest-1):
			return -highest - 1
		}
		return int64(value)
	}), to)
}

func fromDecimal(from, to format.Type) conversion {
	in := source[decimal128.Num](fixed[decimal128.Num])
	exact := then(in, func(value decimal128.Num) *big.Rat { return Exact(value, from) })
	switch {
	case isText(to):
		return toText(then(exact, func(value *big.Rat) string { return value.FloatString(from.Scale) }), to)
	case to.Kind == format.Decimal && from.Scale <= to.Scale && from.Precision-from.Scale <= to.Precision-to.Scale:
		return toFixed(then(in, func(value decimal128.Num) decimal128.Num {
			return value.IncreaseScaleBy(int32(to.Scale - from.Scale))
		}), to)
	case to.Kind == format.Decimal:
		return toDecimal(exact, to)
	}
	nearest := then(in, func(value decimal128.Num) float64 {
		if from.Precision <= 18 {
			return float64(int64(value.LowBits())) / math.Pow10(from.Scale)
		}
		result, _ := Exact(value, from).Float64()
		return result
	})
	return toPrimitive(nearest, then(in, func(value decimal128.Num) int64 {
		return int64(decimal128.FromBigInt(new(big.Int).Quo(value.BigInt(), powerOfTen(from.Scale))).LowBits())
	}), to)
}

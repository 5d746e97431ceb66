package sqldb

import (
	"math/big"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
)

// MaxExactScale is the highest power of ten that a double holds. Up to that scale, DuckDB
// casts a decimal with a fraction to the nearest double.
const MaxExactScale = 22

// DecimalText writes a decimal with all its digits. It never passes through a float.
func DecimalText(unscaled decimal128.Num, scale int32) string {
	divisor := decimal128.GetScaleMultiplier(int(scale)).BigInt()
	return new(big.Rat).SetFrac(unscaled.BigInt(), divisor).FloatString(int(scale))
}

// Widens reports whether a cast between numeric types keeps every value as it is.
// A database that compares mixed numbers exactly can leave such a cast out, and
// so go on using the column's index.
func Widens(from, to arrow.DataType) bool {
	if from.ID() == arrow.FLOAT32 {
		return to.ID() == arrow.FLOAT64
	}
	whole, scale, ok := Digits(from)
	if !ok {
		return false
	}
	toWhole, toScale, ok := Digits(to)
	switch {
	case arrow.IsUnsignedInteger(to.ID()) && !arrow.IsUnsignedInteger(from.ID()):
		return false
	case arrow.IsInteger(to.ID()) && from.ID() != to.ID():
		toWhole-- // An integer type holds only some of the numbers that have as many digits.
	}
	return ok && toWhole >= whole && toScale >= scale
}

// Digits returns how many digits an exact type has before and after the point.
func Digits(typ arrow.DataType) (whole, scale int32, ok bool) {
	switch typ := typ.(type) {
	case *arrow.Int8Type, *arrow.Uint8Type:
		return 3, 0, true
	case *arrow.Int16Type, *arrow.Uint16Type:
		return 5, 0, true
	case *arrow.Int32Type, *arrow.Uint32Type:
		return 10, 0, true
	case *arrow.Int64Type:
		return 19, 0, true
	case *arrow.Uint64Type:
		return 20, 0, true
	case *arrow.Decimal128Type:
		return typ.Precision - typ.Scale, typ.Scale, true
	}
	return 0, 0, false
}

// IsNumber reports whether a type is an integer, a decimal or a float.
func IsNumber(typ arrow.DataType) bool {
	return arrow.IsInteger(typ.ID()) || arrow.IsFloating(typ.ID()) || typ.ID() == arrow.DECIMAL128
}

// WholeDigits returns the most digits that an exact number can have before its point.
func WholeDigits(operand Operand) int32 {
	whole, scale, _ := Digits(operand.OwnType())
	if unscaled, ok := Constant[decimal128.Num](operand); ok {
		return max(0, int32(len(unscaled.Abs().BigInt().String()))-scale)
	}
	return whole
}

// MayOverflow reports whether + - * or % can give a number that its decimal type has
// no room for. DuckDB then fails.
func MayOverflow(op string, left, right Operand, result arrow.DataType) bool {
	room, _, _ := Digits(result)
	switch a, b := WholeDigits(left), WholeDigits(right); op {
	case "*":
		return a+b > room
	case "%":
		return false
	default:
		return max(a, b)+1 > room
	}
}

package mysql

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
)

// A decoder appends a value that is not NULL. The driver has parsed integers and
// floats, and gives all else as the server's text.
type decoder func(driver.Value) error

// errChanged is the error for a value that the column's type in the catalog cannot have.
var errChanged = errors.New("a value does not fit the column's type")

func newDecoder(builder array.Builder) decoder {
	switch b := builder.(type) {
	case *array.BooleanBuilder:
		return integers(func(n int8) { b.Append(n != 0) })
	case *array.Int8Builder:
		return integers(b.Append)
	case *array.Int16Builder:
		return integers(b.Append)
	case *array.Int32Builder:
		return integers(b.Append)
	case *array.Int64Builder:
		return integers(b.Append)
	case *array.Uint8Builder:
		return integers(b.Append)
	case *array.Uint16Builder:
		return integers(b.Append)
	case *array.Uint32Builder:
		return integers(b.Append)
	case *array.Uint64Builder:
		return integers(b.Append)
	case *array.Float32Builder:
		return floats(b.Append)
	case *array.Float64Builder:
		return floats(b.Append)
	case *array.Decimal128Builder:
		return decimals(b)
	case *array.StringBuilder:
		return fromText(func(text []byte) error {
			if !utf8.Valid(text) {
				return errors.New("a value is not valid UTF-8")
			}
			b.BinaryBuilder.Append(text)
			return nil
		})
	case *array.BinaryBuilder:
		return fromText(func(data []byte) error {
			b.Append(data)
			return nil
		})
	}
	return fromText(temporalDecoder(builder))
}

func fromText(decode func([]byte) error) decoder {
	return func(value driver.Value) error {
		if text, ok := value.([]byte); ok {
			return decode(text)
		}
		return errChanged
	}
}

func integers[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64](add func(T)) decoder {
	return func(value driver.Value) error {
		n, ok := value.(int64)
		if text, isText := value.([]byte); isText { // It is above int64, or was computed as a decimal.
			if large, err := strconv.ParseUint(string(text), 10, 64); err == nil && T(large) >= 0 && uint64(T(large)) == large {
				add(T(large))
				return nil
			}
			parsed, err := strconv.ParseInt(string(text), 10, 64)
			n, ok = parsed, err == nil
		}
		if !ok || int64(T(n)) != n || (T(n) < 0) != (n < 0) {
			return errChanged
		}
		add(T(n))
		return nil
	}
}

func floats[T float32 | float64](add func(T)) decoder {
	return func(value driver.Value) error {
		f, ok := value.(float64)
		if !ok || math.IsInf(float64(T(f)), 0) {
			return errChanged
		}
		add(T(f))
		return nil
	}
}

func decimals(b *array.Decimal128Builder) decoder {
	typ := b.Type().(*arrow.Decimal128Type)
	var digits []byte
	return func(value driver.Value) error {
		text, ok := value.([]byte)
		if n, isInteger := value.(int64); isInteger {
			digits = strconv.AppendInt(digits[:0], n, 10)
			text, ok = digits, true
		}
		if !ok {
			return errChanged
		}
		n, ok := parseDecimal(text, typ)
		if !ok {
			return fmt.Errorf("%s does not fit DECIMAL(%d, %d)", text, typ.Precision, typ.Scale)
		}
		b.Append(n)
		return nil
	}
}

// parseDecimal fails if the type would lose a digit.
func parseDecimal(text []byte, typ *arrow.Decimal128Type) (decimal128.Num, bool) {
	negative := len(text) > 0 && text[0] == '-'
	if negative {
		text = text[1:]
	}
	var high, low uint64
	var precision, scale int32
	push := func(digit byte) {
		carry, product := bits.Mul64(low, 10)
		sum, overflow := bits.Add64(product, uint64(digit), 0)
		high, low = high*10+carry+overflow, sum
		if precision > 0 || digit > 0 {
			precision++
		}
	}
	fraction := false
	for _, c := range text {
		switch {
		case c == '.' && !fraction:
			fraction = true
		case c < '0' || c > '9', fraction && scale == typ.Scale && c != '0':
			return decimal128.Num{}, false
		case !fraction:
			push(c - '0')
		case scale < typ.Scale:
			push(c - '0')
			scale++
		}
	}
	for ; scale < typ.Scale; scale++ {
		push(0)
	}
	n := decimal128.New(int64(high), low)
	if negative {
		n = n.Negate()
	}
	return n, len(text) > 0 && precision <= typ.Precision
}

package format

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// A ValueError is a well-formed value that its Arrow type cannot hold.
type ValueError string

func (e ValueError) Error() string { return string(e) }

// ErrNotUTF8 is text that the engine cannot take.
const ErrNotUTF8 = ValueError("a string is not valid UTF-8")

// DecimalFromBytes reads a big-endian two's-complement integer.
func DecimalFromBytes(digits []byte) (decimal128.Num, error) {
	if len(digits) == 0 || len(digits) > 16 {
		return decimal128.Num{}, errors.New("a decimal has no bytes, or more than 16")
	}
	high := int64(int8(digits[0])) >> 7
	low := uint64(high)
	for _, digit := range digits {
		high, low = high<<8|int64(low>>56), low<<8|uint64(digit)
	}
	return decimal128.New(high, low), nil
}

// DuckDB keeps the outermost values for infinity, so they are left out.
var (
	firstNano, lastNano   = time.Unix(0, math.MinInt64+2), time.Unix(0, math.MaxInt64-1)
	firstMicro, lastMicro = time.UnixMicro(math.MinInt64 + 2), time.UnixMicro(math.MaxInt64 - 1)
)

// TimestampIn counts a time in microseconds or nanoseconds, rounding down.
func TimestampIn(unit arrow.TimeUnit, t time.Time) (int64, error) {
	first, last, count, span := firstMicro, lastMicro, time.Time.UnixMicro, "microsecond timestamps"
	if unit == arrow.Nanosecond {
		first, last, count, span = firstNano, lastNano, time.Time.UnixNano, "nanosecond timestamps (1677 to 2262)"
	}
	if t.Before(first) || t.After(last) {
		return 0, ValueError(fmt.Sprintf("%s is outside the range of %s", t.UTC().Format(time.DateTime), span))
	}
	return count(t), nil
}

// Columns turns rows from DecodeRow into one array for each field. A list is a []any.
func Columns(fields Fields, rows [][]any) ([]arrow.Array, error) {
	columns := make([]arrow.Array, len(fields))
	for i, field := range fields {
		builder := array.NewBuilder(memory.DefaultAllocator, field.Type.Arrow())
		for _, row := range rows {
			if err := appendValue(builder, row[i]); err != nil {
				return nil, fmt.Errorf("column %q: %w", field.Name, err)
			}
		}
		columns[i] = builder.NewArray()
	}
	return columns, nil
}

// Compare orders two values from DecodeRow as SQL does. They have one type and are not NULL.
func Compare(a, b any) int {
	switch a := a.(type) {
	case bool:
		return strings.Compare(strconv.FormatBool(a), strconv.FormatBool(b.(bool)))
	case int64:
		return cmp.Compare(a, b.(int64))
	case float64:
		// Negated, so that NaN is above all.
		return cmp.Compare(-b.(float64), -a)
	case decimal128.Num:
		return a.Cmp(b.(decimal128.Num))
	case time.Time:
		return a.Compare(b.(time.Time))
	}
	return bytes.Compare(a.([]byte), b.([]byte))
}

func appendValue(builder array.Builder, value any) error {
	if value == nil {
		builder.AppendNull()
		return nil
	}
	switch builder := builder.(type) {
	case *array.BooleanBuilder:
		builder.Append(value.(bool))
	case *array.Int8Builder:
		builder.Append(int8(value.(int64)))
	case *array.Int16Builder:
		builder.Append(int16(value.(int64)))
	case *array.Int32Builder:
		builder.Append(int32(value.(int64)))
	case *array.Int64Builder:
		builder.Append(value.(int64))
	case *array.Float32Builder:
		builder.Append(float32(value.(float64)))
	case *array.Float64Builder:
		builder.Append(value.(float64))
	case *array.Decimal128Builder:
		builder.Append(value.(decimal128.Num))
	case *array.Date32Builder:
		builder.Append(arrow.Date32(value.(int64)))
	case *array.Time64Builder:
		builder.Append(arrow.Time64(value.(int64) * 1000))
	case *array.BinaryBuilder:
		builder.Append(value.([]byte))
	case *array.StringBuilder:
		if !utf8.Valid(value.([]byte)) {
			return ErrNotUTF8
		}
		builder.BinaryBuilder.Append(value.([]byte))
	case *array.ListBuilder:
		builder.Append(true)
		for _, element := range value.([]any) {
			if err := appendValue(builder.ValueBuilder(), element); err != nil {
				return err
			}
		}
	case *array.TimestampBuilder:
		count, err := TimestampIn(builder.Type().(*arrow.TimestampType).Unit, value.(time.Time))
		if err != nil {
			return err
		}
		builder.Append(arrow.Timestamp(count))
	}
	return nil
}

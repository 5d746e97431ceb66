package pgwire

import (
	"encoding/hex"
	"math"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/scant-sql/scant/internal/output"
)

// textCell writes values as PostgreSQL prints them, with DateStyle ISO and IntervalStyle postgres.
func (w *rowWriter) textCell(column arrow.Array, oid uint32) cell {
	if integer := integersOf(column); integer != nil {
		return func(dst []byte, row int) []byte { return strconv.AppendInt(dst, integer(row), 10) }
	}
	switch column := column.(type) {
	case *array.String:
		return func(dst []byte, row int) []byte { return append(dst, column.Value(row)...) }
	case *array.Boolean:
		return func(dst []byte, row int) []byte {
			if column.Value(row) {
				return append(dst, 't')
			}
			return append(dst, 'f')
		}
	case *array.Uint64:
		return func(dst []byte, row int) []byte { return strconv.AppendUint(dst, column.Value(row), 10) }
	case *array.Float32:
		return func(dst []byte, row int) []byte { return appendFloat(dst, float64(column.Value(row)), 32, 1e6) }
	case *array.Float64:
		return func(dst []byte, row int) []byte { return appendFloat(dst, column.Value(row), 64, 1e15) }
	case *array.Decimal128:
		scale := int(column.DataType().(*arrow.Decimal128Type).Scale)
		return func(dst []byte, row int) []byte { return output.AppendDecimal(dst, column.Value(row), scale) }
	case *array.Date32:
		return func(dst []byte, row int) []byte { return appendDate(dst, int64(column.Value(row))) }
	case *array.Time64:
		micros := microsOf(column.Values(), column.DataType().(*arrow.Time64Type).Unit)
		return func(dst []byte, row int) []byte { return appendClock(dst, micros(row)) }
	case *array.Timestamp:
		return w.timestampText(column)
	case *array.MonthDayNanoInterval:
		return func(dst []byte, row int) []byte { return appendInterval(dst, column.Value(row)) }
	case *array.Dictionary:
		value := w.textCell(column.Dictionary(), oid)
		return func(dst []byte, row int) []byte { return value(dst, column.GetValueIndex(row)) }
	case *array.SparseUnion:
		members := make([]cell, column.NumFields())
		for i := range members {
			members[i] = w.textCell(column.Field(i), oid)
		}
		return func(dst []byte, row int) []byte { return members[column.ChildID(row)](dst, row) }
	case interface{ Value(int) string }:
		return func(dst []byte, row int) []byte { return append(dst, column.Value(row)...) }
	case interface{ Value(int) []byte }:
		return func(dst []byte, row int) []byte { return hex.AppendEncode(append(dst, `\x`...), column.Value(row)) }
	case array.ListLike:
		if element, ok := elementTypes[oid]; ok {
			return w.arrayText(column, element)
		}
	}
	return output.JSONValue(column)
}

// integersOf is nil unless every value of the column's type fits an int64.
func integersOf(column arrow.Array) func(row int) int64 {
	switch column := column.(type) {
	case *array.Int8:
		return widened(column.Values())
	case *array.Int16:
		return widened(column.Values())
	case *array.Int32:
		return widened(column.Values())
	case *array.Int64:
		return widened(column.Values())
	case *array.Uint8:
		return widened(column.Values())
	case *array.Uint16:
		return widened(column.Values())
	case *array.Uint32:
		return widened(column.Values())
	}
	return nil
}

func widened[T ~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32](values []T) func(int) int64 {
	return func(row int) int64 { return int64(values[row]) }
}

// appendFloat writes the shortest digits that give the value back, with an exponent from large up.
func appendFloat(dst []byte, value float64, bits int, large float64) []byte {
	small := 1e-4
	if bits == 32 {
		small = float64(float32(small))
	}
	switch size := math.Abs(value); {
	case math.IsNaN(value):
		return append(dst, "NaN"...)
	case math.IsInf(value, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(value, -1):
		return append(dst, "-Infinity"...)
	case size != 0 && (size < small || size >= large):
		return strconv.AppendFloat(dst, value, 'e', -1, bits)
	}
	return strconv.AppendFloat(dst, value, 'f', -1, bits)
}

package engine

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/scant-sql/scant/sources/paimon/internal/column"
)

// compareRows orders rows by several columns, with NULL lowest.
func compareRows(columns []arrow.Array) func(a, b int32) int {
	compares, valid := make([]func(a, b int32) int, len(columns)), make([]validBits, len(columns))
	for i, values := range columns {
		compares[i], valid[i] = compareValues(values), validity(values)
	}
	return func(a, b int32) int {
		for i, compare := range compares {
			hasA, hasB := valid[i].at(a), valid[i].at(b)
			order := rank(hasA) - rank(hasB)
			if hasA && hasB {
				order = compare(a, b)
			}
			if order != 0 {
				return order
			}
		}
		return 0
	}
}

// compareValues orders the values of a column that is not nested, none of them NULL.
func compareValues(values arrow.Array) func(a, b int32) int {
	switch values.DataType().ID() {
	case arrow.BOOL:
		flags := values.(*array.Boolean)
		return func(a, b int32) int { return rank(flags.Value(int(a))) - rank(flags.Value(int(b))) }
	case arrow.STRING, arrow.BINARY:
		at := bytesAt(values)
		return func(a, b int32) int { return bytes.Compare(at(a), at(b)) }
	case arrow.DECIMAL128:
		return compareBy(values, decimal128.Num.Cmp)
	case arrow.FLOAT32:
		return compareBy(values, func(a, b float32) int { return cmp.Compare(floatRank(float64(a)), floatRank(float64(b))) })
	case arrow.FLOAT64:
		return compareBy(values, func(a, b float64) int { return cmp.Compare(floatRank(a), floatRank(b)) })
	case arrow.INT8:
		return compareBy(values, cmp.Compare[int8])
	case arrow.INT16:
		return compareBy(values, cmp.Compare[int16])
	case arrow.INT32, arrow.DATE32:
		return compareBy(values, cmp.Compare[int32])
	}
	return compareBy(values, cmp.Compare[int64])
}

func compareBy[T arrow.FixedWidthType](values arrow.Array, compare func(a, b T) int) func(a, b int32) int {
	all := column.Values[T](values)
	return func(a, b int32) int { return compare(all[a], all[b]) }
}

func rank(flag bool) int {
	if flag {
		return 1
	}
	return 0
}

// floatRank is Java's total order: -0.0 is below 0.0, and all NaNs are equal and highest.
func floatRank(value float64) int64 {
	if math.IsNaN(value) {
		return math.MaxInt64
	}
	bits := int64(math.Float64bits(value))
	return bits ^ bits>>63&math.MaxInt64
}

func bytesAt(values arrow.Array) func(row int32) []byte {
	offsets, data := column.Offsets(values), column.Bytes(values)
	return func(row int32) []byte { return data[offsets[row]:offsets[row+1]:offsets[row+1]] }
}

// identity returns text that is the same for two rows only if they are equal in all the columns.
func identity(row int32, columns ...arrow.Array) string {
	var text []byte
	for _, values := range columns {
		text = appendIdentity(text, values, int(row))
	}
	return string(text)
}

func appendIdentity(text []byte, values arrow.Array, row int) []byte {
	if values.IsNull(row) {
		return append(text, 0)
	}
	text = append(text, 1)
	switch values := values.(type) {
	case *array.Boolean:
		return append(text, byte(rank(values.Value(row))))
	case *array.Float32:
		return binary.AppendVarint(text, floatRank(float64(values.Value(row))))
	case *array.Float64:
		return binary.AppendVarint(text, floatRank(values.Value(row)))
	case *array.String, *array.Binary:
		value := bytesAt(values)(int32(row))
		return append(binary.AppendVarint(text, int64(len(value))), value...)
	case *array.Struct:
		for i := range values.NumField() {
			text = appendIdentity(text, values.Field(i), row)
		}
		return text
	case array.ListLike:
		start, end := values.ValueOffsets(row)
		text = binary.AppendVarint(text, end-start)
		for i := start; i < end; i++ {
			text = appendIdentity(text, values.ListValues(), int(i))
		}
		return text
	}
	width := values.DataType().(arrow.FixedWidthDataType).Bytes()
	return append(text, values.Data().Buffers()[1].Bytes()[(values.Data().Offset()+row)*width:][:width]...)
}

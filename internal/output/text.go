package output

import (
	"bytes"
	"fmt"
	"math"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// Texts returns a function that gives a column's values, other than NULL, as CSV has them.
func Texts(column arrow.Array) func(row int) string {
	write := textCell(column)
	return func(row int) string { return string(write(nil, row)) }
}

// textCell writes a value that is not NULL as DuckDB casts it to text, but for
// lists, structs and maps, which are JSON.
func textCell(column arrow.Array) cell {
	switch column := column.(type) {
	case *array.Boolean:
		return func(dst []byte, row int) []byte { return strconv.AppendBool(dst, column.Value(row)) }
	case *array.Int8:
		return signedCell(column.Values())
	case *array.Int16:
		return signedCell(column.Values())
	case *array.Int32:
		return signedCell(column.Values())
	case *array.Int64:
		return signedCell(column.Values())
	case *array.Float32:
		return func(dst []byte, row int) []byte { return appendFloat(dst, float64(column.Value(row)), 32) }
	case *array.Float64:
		return func(dst []byte, row int) []byte { return appendFloat(dst, column.Value(row), 64) }
	case *array.Decimal128:
		scale := int(column.DataType().(arrow.DecimalType).GetScale())
		return func(dst []byte, row int) []byte { return AppendDecimal(dst, column.Value(row), scale) }
	case interface{ Value(int) string }:
		return func(dst []byte, row int) []byte { return append(dst, column.Value(row)...) }
	case interface{ Value(int) []byte }:
		return func(dst []byte, row int) []byte { return appendEscapedBytes(dst, column.Value(row)) }
	case *array.Dictionary:
		value := textCell(column.Dictionary())
		return func(dst []byte, row int) []byte { return value(dst, column.GetValueIndex(row)) }
	case *array.SparseUnion:
		return unionCell(column, func(member arrow.Array) cell { return orNull(member, "", textCell(member)) })
	case array.ListLike, *array.Struct:
		return jsonCell(column)
	}
	if temporal := temporalCell(column, false); temporal != nil {
		return temporal
	}
	return func(dst []byte, row int) []byte { return append(dst, column.ValueStr(row)...) }
}

func signedCell[T int8 | int16 | int32 | int64](values []T) cell {
	return func(dst []byte, row int) []byte { return strconv.AppendInt(dst, int64(values[row]), 10) }
}

func unionCell(column *array.SparseUnion, encode func(arrow.Array) cell) cell {
	members := make([]cell, column.NumFields())
	for i := range members {
		members[i] = encode(column.Field(i))
	}
	return func(dst []byte, row int) []byte { return members[column.ChildID(row)](dst, row) }
}

// appendFloat writes the shortest digits that give the value back.
func appendFloat(dst []byte, value float64, bits int) []byte {
	switch size := math.Abs(value); {
	case math.IsNaN(value):
		return append(dst, "nan"...)
	case math.IsInf(value, 1):
		return append(dst, "inf"...)
	case math.IsInf(value, -1):
		return append(dst, "-inf"...)
	case size != 0 && (size < 1e-4 || size >= 1e16):
		return strconv.AppendFloat(dst, value, 'e', -1, bits)
	}
	start := len(dst)
	dst = strconv.AppendFloat(dst, value, 'f', -1, bits)
	if bytes.IndexByte(dst[start:], '.') < 0 {
		dst = append(dst, ".0"...)
	}
	return dst
}

func appendEscapedBytes(dst, value []byte) []byte {
	for _, b := range value {
		if b < ' ' || b > '~' || b == '\\' || b == '\'' || b == '"' {
			dst = fmt.Appendf(dst, `\x%02X`, b)
		} else {
			dst = append(dst, b)
		}
	}
	return dst
}

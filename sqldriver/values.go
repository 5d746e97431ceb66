package sqldriver

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/scant-sql/scant/internal/output"
)

// A reader gives a column's values. They share no memory with it, as that may be DuckDB's.
type reader func(row int) any

func readerOf(column arrow.Array) reader {
	if column.DataType().ID() == arrow.NULL {
		return func(int) any { return nil }
	}
	read := valuesOf(column)
	if arrow.IsUnion(column.DataType().ID()) || column.NullN() == 0 {
		return read
	}
	return func(row int) any {
		if column.IsNull(row) {
			return nil
		}
		return read(row)
	}
}

func valuesOf(column arrow.Array) reader {
	switch column := column.(type) {
	case *array.Boolean:
		return func(row int) any { return column.Value(row) }
	case *array.Int8:
		return integers(column.Value)
	case *array.Int16:
		return integers(column.Value)
	case *array.Int32:
		return integers(column.Value)
	case *array.Int64:
		return integers(column.Value)
	case *array.Uint8:
		return integers(column.Value)
	case *array.Uint16:
		return integers(column.Value)
	case *array.Uint32:
		return integers(column.Value)
	case *array.Uint64:
		return func(row int) any { return column.Value(row) }
	case *array.Float32:
		return func(row int) any { return float64(column.Value(row)) }
	case *array.Float64:
		return func(row int) any { return column.Value(row) }
	case interface{ Value(int) string }:
		return func(row int) any { return strings.Clone(column.Value(row)) }
	case interface{ Value(int) []byte }:
		return func(row int) any { return append([]byte{}, column.Value(row)...) }
	case *array.Date32:
		return func(row int) any {
			return unlessInfinite(int64(column.Value(row)), math.MaxInt32, column.Value(row).ToTime())
		}
	case *array.Timestamp:
		return timestamps(column)
	case *array.Map:
		return entries(column)
	case array.ListLike:
		return lists(column)
	case *array.Struct:
		return structs(column)
	case *array.SparseUnion:
		members := make([]reader, column.NumFields())
		for i := range members {
			members[i] = readerOf(column.Field(i))
		}
		return func(row int) any { return members[column.ChildID(row)](row) }
	}
	text := output.Texts(column)
	return func(row int) any { return text(row) }
}

func integers[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32](value func(int) T) reader {
	return func(row int) any { return int64(value(row)) }
}

// unlessInfinite gives the infinities as text, so that scanning one into a time.Time fails.
func unlessInfinite(value, infinity int64, at time.Time) any {
	switch value {
	case infinity:
		return "infinity"
	case -infinity:
		return "-infinity"
	}
	return at
}

func timestamps(column *array.Timestamp) reader {
	typ := column.DataType().(*arrow.TimestampType)
	zone, err := typ.GetZone()
	if err != nil {
		zone = time.UTC // The instant is still right.
	}
	return func(row int) any {
		value := column.Value(row)
		return unlessInfinite(int64(value), math.MaxInt64, value.ToTime(typ.Unit).In(zone))
	}
}

func lists(column array.ListLike) reader {
	read := readerOf(column.ListValues())
	return func(row int) any {
		first, end := column.ValueOffsets(row)
		items := make([]any, end-first)
		for i := range items {
			items[i] = read(int(first) + i)
		}
		return items
	}
}

// entries gives a key that Go cannot hash as its text.
func entries(column *array.Map) reader {
	key, value := readerOf(column.Keys()), readerOf(column.Items())
	if typ := scanType(column.Keys().DataType()); !typ.Comparable() || typ.Kind() == reflect.Interface {
		text := output.Texts(column.Keys())
		key = func(row int) any { return text(row) }
	}
	return func(row int) any {
		first, end := column.ValueOffsets(row)
		items := make(map[any]any, end-first)
		for i := int(first); i < int(end); i++ {
			items[key(i)] = value(i)
		}
		return items
	}
}

// structs numbers the fields that have no name.
func structs(column *array.Struct) reader {
	fields := map[string]reader{}
	for i, field := range column.DataType().(*arrow.StructType).Fields() {
		if field.Name == "" {
			field.Name = fmt.Sprint("element", i+1)
		}
		fields[field.Name] = readerOf(column.Field(i))
	}
	return func(row int) any {
		values := make(map[string]any, len(fields))
		for name, read := range fields {
			values[name] = read(row)
		}
		return values
	}
}

// scanType returns the type of what a reader gives.
func scanType(typ arrow.DataType) reflect.Type {
	switch id := typ.ID(); {
	case id == arrow.BOOL:
		return reflect.TypeFor[bool]()
	case id == arrow.UINT64:
		return reflect.TypeFor[uint64]()
	case arrow.IsInteger(id):
		return reflect.TypeFor[int64]()
	case arrow.IsFloating(id):
		return reflect.TypeFor[float64]()
	case id == arrow.BINARY || id == arrow.LARGE_BINARY || id == arrow.BINARY_VIEW || id == arrow.FIXED_SIZE_BINARY:
		return reflect.TypeFor[[]byte]()
	case id == arrow.DATE32 || id == arrow.TIMESTAMP:
		return reflect.TypeFor[time.Time]()
	case id == arrow.MAP:
		return reflect.TypeFor[map[any]any]()
	case arrow.IsListLike(id):
		return reflect.TypeFor[[]any]()
	case id == arrow.STRUCT:
		return reflect.TypeFor[map[string]any]()
	case id == arrow.NULL || arrow.IsUnion(id):
		return reflect.TypeFor[any]()
	}
	return reflect.TypeFor[string]()
}

// Package cast gives the values of old files the type that their column has now.
// Paimon allows most casts as changes of type, with Java's rules of wrapping,
// rounding and padding, so a cast may break order, and may give NULL.
package cast

import (
	"errors"
	"fmt"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/scant-sql/scant/sources/paimon/internal/column"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
)

// Check refuses a change of type whose values cannot be given as Java gives them.
func Check(from, to format.Type) error {
	if !to.IsNested() || from.Kind != to.Kind {
		_, err := find(from, to)
		return err
	}
	for _, field := range to.Fields {
		if old, found := from.Fields.WithID(field.ID); found {
			if err := Check(old.Type, field.Type); err != nil {
				return err
			}
		}
	}
	return nil
}

// Apply casts values of the type from.Arrow(), which is not nested.
func Apply(values arrow.Array, from, to format.Type) (arrow.Array, error) {
	convert, err := find(from, to)
	if err != nil {
		return nil, err
	}
	return convert(values)
}

// A conversion casts a whole array.
type conversion func(arrow.Array) (arrow.Array, error)

func find(from, to format.Type) (conversion, error) {
	var convert conversion
	switch {
	case from.IsNested() || to.IsNested():
	case from.Kind == to.Kind && (from.Kind == format.Time || from.Precision == to.Precision && from.Scale == to.Scale):
		convert = func(values arrow.Array) (arrow.Array, error) { return values, nil }
	case (from.Kind == format.ZonedTimestamp) != (to.Kind == format.ZonedTimestamp) && !isInteger(to):
		return nil, fmt.Errorf("the cast from %s to %s is not supported, as it depends on the time zone of a JVM", from, to)
	case from.Kind == format.Boolean || isInteger(from):
		convert = fromInteger(from, to)
	case from.Kind == format.Float || from.Kind == format.Double:
		convert = fromFloat(from, to)
	case from.Kind == format.Decimal:
		convert = fromDecimal(from, to)
	case isText(from):
		convert = fromText(to)
	case isBytes(from):
		convert = fromBytes(to)
	case from.Kind == format.Date:
		convert = fromDate(to)
	case from.Kind == format.Time:
		convert = fromTime(from, to)
	case isTimestamp(from):
		convert = fromTimestamp(from, to)
	}
	if convert == nil {
		return nil, fmt.Errorf("the cast from %s to %s is not supported", from, to)
	}
	return convert, nil
}

func isInteger(t format.Type) bool {
	return t.Kind == format.TinyInt || t.Kind == format.SmallInt || t.Kind == format.Int || t.Kind == format.BigInt
}

func isText(t format.Type) bool  { return t.Kind == format.Char || t.Kind == format.VarChar }
func isBytes(t format.Type) bool { return t.Kind == format.Binary || t.Kind == format.VarBinary }

func isTimestamp(t format.Type) bool {
	return t.Kind == format.Timestamp || t.Kind == format.ZonedTimestamp
}

// A source reads the values of an array, none of them NULL, as one Go type.
type source[T any] func(values arrow.Array) func(row int) (T, error)

// errNull from a source makes the value NULL.
var errNull = errors.New("NULL")

func fixed[T arrow.FixedWidthType](values arrow.Array) func(int) (T, error) {
	all := column.Values[T](values)
	return func(row int) (T, error) { return all[row], nil }
}

func texts(values arrow.Array) func(int) (string, error) {
	if binary, ok := values.(*array.Binary); ok {
		return func(row int) (string, error) { return binary.ValueString(row), nil }
	}
	return func(row int) (string, error) { return values.(*array.String).Value(row), nil }
}

// try adds a step that can fail to a source.
func try[From, To any](in source[From], step func(From) (To, error)) source[To] {
	return func(values arrow.Array) func(int) (To, error) {
		at := in(values)
		return func(row int) (none To, _ error) {
			value, err := at(row)
			if err != nil {
				return none, err
			}
			return step(value)
		}
	}
}

func then[From, To any](in source[From], step func(From) To) source[To] {
	return try(in, func(value From) (To, error) { return step(value), nil })
}

// each stores the values that are not NULL, and returns which those are.
func each[T any](in source[T], values arrow.Array, store func(row int, value T)) (column.Validity, error) {
	at, valid := in(values), column.Validity{Bits: make([]byte, (values.Len()+7)/8), Nulls: values.Len()}
	for row := range values.Len() {
		if values.IsNull(row) {
			continue
		}
		if value, err := at(row); err == nil {
			store(row, value)
			bitutil.SetBit(valid.Bits, row)
			valid.Nulls--
		} else if !errors.Is(err, errNull) {
			return valid, err
		}
	}
	return valid, nil
}

func toFixed[T arrow.FixedWidthType](in source[T], to format.Type) conversion {
	return func(values arrow.Array) (arrow.Array, error) {
		results := make([]T, values.Len())
		valid, err := each(in, values, func(row int, value T) { results[row] = value })
		if err != nil {
			return nil, err
		}
		return column.New(to.Arrow(), len(results), valid, nil, arrow.GetBytes(results)), nil
	}
}

func toBoolean(in source[bool]) conversion {
	return func(values arrow.Array) (arrow.Array, error) {
		bits := make([]byte, (values.Len()+7)/8)
		valid, err := each(in, values, func(row int, value bool) { bitutil.SetBitTo(bits, row, value) })
		if err != nil {
			return nil, err
		}
		return column.New(arrow.FixedWidthTypes.Boolean, values.Len(), valid, nil, bits), nil
	}
}

// toVariable stores text or bytes as they come.
func toVariable(in source[string], to format.Type) conversion {
	return func(values arrow.Array) (arrow.Array, error) {
		var data []byte
		offsets := make([]int32, values.Len()+1)
		bounded := try(in, func(value string) (string, error) {
			if len(data)+len(value) > math.MaxInt32 {
				return "", format.ValueError("the values of one batch exceed 2 GiB")
			}
			return value, nil
		})
		valid, err := each(bounded, values, func(row int, value string) {
			data = append(data, value...)
			offsets[row+1] = int32(len(data))
		})
		if err != nil {
			return nil, err
		}
		for row := range values.Len() {
			offsets[row+1] = max(offsets[row+1], offsets[row])
		}
		return column.New(to.Arrow(), values.Len(), valid, nil, arrow.GetBytes(offsets), data), nil
	}
}

package pushdown

import (
	"bytes"
	"math"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/scant-sql/scant/connector"
)

// keyList is values of a join's key, as constants to compare a scan's value with.
type keyList struct {
	value    connector.Expr
	literals []connector.Literal
	// count includes NULL, and the values that do not fit the scan's type.
	count int
	// nullMatches is set when a NULL of the scan may find a match.
	nullMatches, nullSafe bool
	// clamped holds every value that is not NULL, moved into the range of the scan's type.
	clamped []connector.Literal
}

// readKeys copies the values out of columns, and releases those.
func readKeys(key flowKey, columns []arrow.Array) (keyList, string) {
	for _, column := range columns {
		defer column.Release()
	}
	list := keyList{value: key.value, nullSafe: key.nullSafe}
	keyType := connector.TypeOf(key.value)
	// A CSV's integers are 64 bits wide. A source looks up its bare column more readily than a cast.
	if cast, ok := key.value.(connector.Cast); ok && widens(cast) {
		list.value = cast.Input
	}
	typ := connector.TypeOf(list.value)
	for _, column := range columns {
		if !sameKeyType(column.DataType(), keyType) {
			return list, "the keys are of another type, " + connector.TypeName(column.DataType())
		}
		for row := range column.Len() {
			list.count++
			if column.IsNull(row) {
				list.nullMatches = key.nullSafe
				continue
			}
			value, ok := keyValue(column, row)
			if !ok {
				return list, "a key is outside the values that sources are offered"
			}
			literal := connector.Literal{Type: typ, Value: value}
			number, isInteger := value.(int64)
			if isInteger {
				most := int64(math.MaxInt64) >> (64 - bitWidth(typ))
				literal.Value = min(max(number, -most-1), most)
			}
			if list.clamped = append(list.clamped, literal); !isInteger || literal.Value == number {
				list.literals = append(list.literals, literal)
			}
		}
	}
	return list, ""
}

func (l keyList) matchesNothing() bool { return len(l.literals) == 0 && !l.nullMatches }

func (l keyList) filter() connector.Expr {
	in, isNull := connector.In{Input: l.value, Values: l.literals}, connector.IsNull{Input: l.value}
	switch {
	case !l.nullMatches:
		return in
	case len(l.literals) == 0:
		return isNull
	}
	return connector.Or{Terms: []connector.Expr{in, isNull}}
}

// between makes filters of a list that holds the least and the greatest key.
func (l keyList) between() ([]connector.Expr, string) {
	if len(l.clamped) != 2 {
		return nil, "the keys have no range"
	}
	bounds := []connector.Expr{
		connector.Compare{Op: connector.GreaterOrEqual, Left: l.value, Right: l.clamped[0]},
		connector.Compare{Op: connector.LessOrEqual, Left: l.value, Right: l.clamped[1]},
	}
	if l.nullSafe {
		return []connector.Expr{connector.Or{Terms: []connector.Expr{connector.And{Terms: bounds}, connector.IsNull{Input: l.value}}}}, ""
	}
	return bounds, ""
}

func widens(cast connector.Cast) bool {
	from := connector.TypeOf(cast.Input)
	return from != nil && arrow.IsSignedInteger(from.ID()) && arrow.IsSignedInteger(cast.Type.ID()) && bitWidth(from) <= bitWidth(cast.Type)
}

func bitWidth(typ arrow.DataType) int { return typ.(arrow.FixedWidthDataType).BitWidth() }

// sameKeyType allows for DuckDB's labelling an instant with the connection's time zone.
func sameKeyType(a, b arrow.DataType) bool {
	first, isTimestamp := a.(*arrow.TimestampType)
	if second, ok := b.(*arrow.TimestampType); ok && isTimestamp {
		return first.Unit == second.Unit && (first.TimeZone == "") == (second.TimeZone == "")
	}
	return arrow.TypeEqual(a, b)
}

// keyValue returns a value as a connector.Literal holds it.
func keyValue(column arrow.Array, row int) (any, bool) {
	inRange := func(at time.Time) bool { return 1 <= at.Year() && at.Year() <= 9999 }
	switch column := column.(type) {
	case *array.Boolean:
		return column.Value(row), true
	case *array.Int8:
		return int64(column.Value(row)), true
	case *array.Int16:
		return int64(column.Value(row)), true
	case *array.Int32:
		return int64(column.Value(row)), true
	case *array.Int64:
		return column.Value(row), true
	case *array.Uint8:
		return uint64(column.Value(row)), true
	case *array.Uint16:
		return uint64(column.Value(row)), true
	case *array.Uint32:
		return uint64(column.Value(row)), true
	case *array.Uint64:
		return column.Value(row), true
	case *array.Float32:
		return float64(column.Value(row)), true
	case *array.Float64:
		return column.Value(row), true
	case *array.Decimal128:
		value := column.Value(row)
		return value, value.FitsInPrecision(column.DataType().(*arrow.Decimal128Type).Precision)
	case *array.String:
		return strings.Clone(column.Value(row)), true
	case *array.Binary:
		return bytes.Clone(column.Value(row)), true
	case *array.Time64:
		value := column.Value(row)
		return value, column.DataType().(*arrow.Time64Type).Unit == arrow.Microsecond && time.Duration(value)*time.Microsecond < 24*time.Hour
	case *array.Date32:
		return column.Value(row), inRange(column.Value(row).ToTime())
	case *array.Timestamp:
		value := column.Value(row)
		isFinite := max(value, -value) < math.MaxInt64
		return value, isFinite && inRange(value.ToTime(column.DataType().(*arrow.TimestampType).Unit))
	}
	return nil, false
}

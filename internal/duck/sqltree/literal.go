package sqltree

import (
	"encoding/hex"
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
)

var plainTypes = map[string]arrow.DataType{
	"BOOLEAN":      arrow.FixedWidthTypes.Boolean,
	"TINYINT":      arrow.PrimitiveTypes.Int8,
	"SMALLINT":     arrow.PrimitiveTypes.Int16,
	"INTEGER":      arrow.PrimitiveTypes.Int32,
	"BIGINT":       arrow.PrimitiveTypes.Int64,
	"HUGEINT":      hugeint,
	"UTINYINT":     arrow.PrimitiveTypes.Uint8,
	"USMALLINT":    arrow.PrimitiveTypes.Uint16,
	"UINTEGER":     arrow.PrimitiveTypes.Uint32,
	"UBIGINT":      arrow.PrimitiveTypes.Uint64,
	"FLOAT":        arrow.PrimitiveTypes.Float32,
	"DOUBLE":       arrow.PrimitiveTypes.Float64,
	"VARCHAR":      arrow.BinaryTypes.String,
	"BLOB":         arrow.BinaryTypes.Binary,
	"DATE":         arrow.FixedWidthTypes.Date32,
	"TIME":         arrow.FixedWidthTypes.Time64us,
	"TIMESTAMP":    timestamp,
	"TIMESTAMP_US": timestamp,
	"TIMESTAMP_S":  &arrow.TimestampType{Unit: arrow.Second},
	"TIMESTAMP_MS": &arrow.TimestampType{Unit: arrow.Millisecond},
	"TIMESTAMP_NS": &arrow.TimestampType{Unit: arrow.Nanosecond},
	"TIMESTAMPTZ":  instant,
}

// arrowType returns nil for a type that connectors are not told of.
func arrowType(typeExpr object) arrow.DataType {
	name, parameters := typeExpr.text("type_name"), typeExpr.list("children")
	if len(parameters) == 0 {
		return plainTypes[name]
	}
	if name == "DECIMAL" && len(parameters) == 2 {
		precision, okPrecision := integer(parameters[0])
		scale, okScale := integer(parameters[1])
		if okPrecision && okScale {
			return &arrow.Decimal128Type{Precision: int32(precision), Scale: int32(scale)}
		}
	}
	return nil
}

// literalOf returns the literal that expr is, under any casts.
func literalOf(expr object) object {
	for expr.text("class") == "CAST" {
		expr = expr.get("child")
	}
	return expr.get("literal")
}

func integer(expr object) (int64, bool) {
	literal := literalOf(expr)
	value, err := strconv.ParseInt(literal.text("text"), 10, 64)
	return value, err == nil && literal.text("kind") == "INTEGER"
}

// literalValue reads the text that DuckDB exported for a constant of a type. It
// fails on whatever it might read differently from DuckDB.
func literalValue(literal object, typ arrow.DataType) (value any, ok bool) {
	kind, text := literal.text("kind"), literal.text("text")
	var err error
	switch id := typ.ID(); {
	case kind == "NULL_LITERAL":
		return nil, true
	case id == arrow.STRING:
		return text, kind == "STRING"
	case id == arrow.BINARY:
		value, err = hex.DecodeString(text)
		return value, err == nil && kind == "HEX"
	case id == arrow.BOOL:
		value, err = strconv.ParseBool(text)
	case arrow.IsSignedInteger(id):
		value, err = strconv.ParseInt(text, 10, typ.(arrow.FixedWidthDataType).BitWidth())
	case arrow.IsUnsignedInteger(id):
		value, err = strconv.ParseUint(text, 10, typ.(arrow.FixedWidthDataType).BitWidth())
	case arrow.IsFloating(id):
		return floatValue(text, typ.(arrow.FixedWidthDataType).BitWidth())
	case id == arrow.DECIMAL128:
		return decimalValue(text, typ.(*arrow.Decimal128Type))
	default:
		return timeValue(text, typ)
	}
	return value, err == nil
}

func floatValue(text string, bits int) (float64, bool) {
	if strings.EqualFold(text, "-nan") {
		return math.NaN(), true
	}
	value, err := strconv.ParseFloat(text, bits)
	// The export writes infinity as 1e1000.
	return value, err == nil || errors.Is(err, strconv.ErrRange)
}

func decimalValue(text string, typ *arrow.Decimal128Type) (decimal128.Num, bool) {
	whole, fraction, _ := strings.Cut(text, ".")
	padding := int(typ.Scale) - len(fraction)
	if padding < 0 {
		return decimal128.Num{}, false
	}
	unscaled, ok := new(big.Int).SetString(whole+fraction+strings.Repeat("0", padding), 10)
	if !ok || unscaled.BitLen() > 127 {
		return decimal128.Num{}, false
	}
	value := decimal128.FromBigInt(unscaled)
	return value, value.FitsInPrecision(typ.Precision)
}

// timeValue reads dates and times of the years 1 to 9999, so not the infinities.
func timeValue(text string, typ arrow.DataType) (any, bool) {
	switch typ := typ.(type) {
	case *arrow.Date32Type:
		at, err := time.Parse(time.DateOnly, text)
		return arrow.Date32FromTime(at), err == nil && at.Year() >= 1
	case *arrow.Time64Type:
		at, err := time.Parse(time.DateTime, "1970-01-01 "+text)
		return arrow.Time64(at.UnixMicro()), err == nil
	case *arrow.TimestampType:
		zones := []string{""}
		if typ.TimeZone != "" {
			zones = []string{"-07", "-07:00", "-07:00:00"}
		}
		for _, zone := range zones {
			if at, err := time.Parse(time.DateTime+zone, text); err == nil {
				value, err := arrow.TimestampFromTime(at, typ.Unit)
				year := at.UTC().Year()
				return value, err == nil && 1 <= year && year <= 9999
			}
		}
	}
	return nil, false
}

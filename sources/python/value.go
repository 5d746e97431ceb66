package python

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/scant-sql/scant/connector"
)

// A value is a filter's constant, as the name of a Python type and the text
// that the worker makes it from. Text loses no digits on the way.
type value struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

const (
	isoTime      = "15:04:05.000000"
	isoTimestamp = time.DateOnly + "T" + isoTime
)

// valueOf gives a literal the type of the column that it is compared with,
// which undoes a cast on the column. Its error is the reason why it cannot.
func valueOf(literal connector.Literal, column arrow.DataType) (value, error) {
	if _, scale, exact := exactRange(column); exact {
		return exactValue(literal, column, scale)
	}
	if column.ID() == arrow.FLOAT32 {
		return value{}, errors.New("a Python reader would compare a FLOAT before it is rounded to 32 bits")
	}
	if stamp, ok := literal.Value.(arrow.Timestamp); ok && column.ID() == arrow.DATE32 {
		moment := stamp.ToTime(arrow.Microsecond)
		if !moment.Equal(moment.Truncate(24 * time.Hour)) {
			return value{}, noEqualValue(literal, column)
		}
		return value{"date", moment.Format(time.DateOnly)}, nil
	}
	if arrow.TypeEqual(literal.Type, column) || column.ID() == arrow.TIMESTAMP {
		if v, ok := plainValue(literal); ok {
			return v, nil
		}
	}
	return value{}, fmt.Errorf("a Python reader has no such filter for a column of type %s", connector.TypeName(column))
}

func plainValue(literal connector.Literal) (value, bool) {
	switch v := literal.Value.(type) {
	case bool:
		return value{"bool", strconv.FormatBool(v)}, true
	case float64:
		return value{"float", strconv.FormatFloat(v, 'g', -1, 64)}, true
	case string:
		return value{"str", v}, true
	case []byte:
		return value{"bytes", hex.EncodeToString(v)}, true
	case arrow.Date32:
		return value{"date", v.ToTime().Format(time.DateOnly)}, true
	case arrow.Time64:
		// SQL has the time 24:00:00, and Python does not.
		inDay := time.Duration(v)*time.Microsecond < 24*time.Hour
		return value{"time", v.ToTime(arrow.Microsecond).Format(isoTime)}, inDay
	case arrow.Timestamp:
		if typ, ok := literal.Type.(*arrow.TimestampType); ok && typ.Unit == arrow.Microsecond {
			text := v.ToTime(typ.Unit).Format(isoTimestamp)
			if typ.TimeZone != "" {
				text += "+00:00"
			}
			return value{"datetime", text}, true
		}
	}
	return value{}, false
}

// exactValue converts a number for an integer or decimal column.
func exactValue(literal connector.Literal, column arrow.DataType, scale int32) (value, error) {
	number := rational(literal)
	if number == nil {
		return value{}, noEqualValue(literal, column)
	}
	if places, finite := number.FloatPrec(); !finite || places > int(scale) {
		return value{}, noEqualValue(literal, column)
	}
	if column.ID() == arrow.DECIMAL128 {
		return value{"Decimal", number.FloatString(int(scale))}, nil
	}
	return value{"int", number.FloatString(0)}, nil
}

// rational returns nil for anything but a finite number.
func rational(literal connector.Literal) *big.Rat {
	switch v := literal.Value.(type) {
	case int64:
		return big.NewRat(v, 1)
	case float64:
		return new(big.Rat).SetFloat64(v)
	case decimal128.Num:
		if typ, ok := literal.Type.(*arrow.Decimal128Type); ok {
			return new(big.Rat).SetFrac(v.BigInt(), powerOfTen(typ.Scale))
		}
	}
	return nil
}

func noEqualValue(literal connector.Literal, column arrow.DataType) error {
	return fmt.Errorf("%s is not a value of the column's type %s", literal, connector.TypeName(column))
}

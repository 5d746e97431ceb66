package sqlite

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/internal/sqldb"
)

// shortNumber is the length up to which a number in decimals is safe as a double:
// SQLite parses it exactly, and it lies between the same two integers.
const shortNumber = 15

func (dialect) Literal(literal connector.Literal) (string, error) {
	switch value := literal.Value.(type) {
	case bool:
		if value {
			return "1", nil // TRUE could be a column's name.
		}
		return "0", nil
	case int64:
		return strconv.FormatInt(value, 10), nil
	case float64:
		if literal.Type.ID() != arrow.FLOAT64 {
			break
		}
		if math.IsNaN(value) {
			return "", errors.New("SQLite has no NaN")
		}
		return doubleLiteral(value), nil
	case decimal128.Num:
		return wideLiteral(value), nil
	case string:
		return quoteText(value), checkText(value)
	case []byte:
		return fmt.Sprintf("X'%X'", value), nil
	case arrow.Date32:
		return fmt.Sprintf("%d /* %s */", value, value.ToTime().Format(time.DateOnly)), nil
	case arrow.MonthDayNanoInterval:
		return "NULL", nil // Only timeCall has a use for one, and it reads the value.
	case arrow.Timestamp:
		if arrow.TypeEqual(literal.Type, timestampKind.arrow()) {
			return fmt.Sprintf("%d /* %s */", value, value.ToTime(arrow.Microsecond).Format("2006-01-02 15:04:05.999999")), nil
		}
	}
	return "", fmt.Errorf("SQLite has no equal constant of type %s", literal.Type)
}

func doubleLiteral(value float64) string {
	if text := strconv.FormatFloat(value, 'f', -1, 64); len(text) <= shortNumber && !math.IsInf(value, 0) {
		if !strings.Contains(text, ".") {
			text += ".0"
		}
		return text
	}
	return "exact_double('" + strconv.FormatFloat(value, 'g', -1, 64) + "')"
}

// wideLiteral writes an unscaled decimal in its plain form.
func wideLiteral(unscaled decimal128.Num) string {
	if number := unscaled.BigInt(); number.IsInt64() {
		return "wide(" + number.String() + ")"
	}
	return fmt.Sprintf("X'%016X%016X'", uint64(unscaled.HighBits())^1<<63, unscaled.LowBits())
}

// shortDecimal writes a decimal constant as a number that compares rightly with integers, if it can.
func shortDecimal(constant sqldb.Operand) (string, bool) {
	unscaled, ok := sqldb.Constant[decimal128.Num](constant)
	if !ok {
		return constant.SQL, constant.Literal != nil && constant.Literal.Value == nil
	}
	text := sqldb.DecimalText(unscaled, constant.OwnType().(*arrow.Decimal128Type).Scale)
	if strings.Contains(text, ".") {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	_, err := strconv.ParseInt(text, 10, 64)
	return text, err == nil || len(text) <= shortNumber
}

func checkText(text string) error {
	if strings.Contains(text, "\x00") {
		return errors.New("SQLite cannot take a NUL character in a constant")
	}
	return nil
}

func quoteText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

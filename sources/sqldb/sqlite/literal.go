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
	"github.com/scant-sql/scant/sources/sqldb"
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
		if math.IsNaN(value) {
			return "", errors.New("SQLite has no NaN")
		}
		return doubleLiteral(value), nil
	case decimal128.Num:
		if typ, ok := literal.Type.(*arrow.Decimal128Type); ok {
			return decimalLiteral(sqldb.DecimalText(value, typ.Scale))
		}
	case string:
		return quoteText(value), checkText(value)
	case []byte:
		return fmt.Sprintf("X'%X'", value), nil
	case arrow.Date32:
		return quoteText(value.ToTime().Format(time.DateOnly)), nil
	case arrow.Timestamp:
		if arrow.TypeEqual(literal.Type, timestampKind.arrow()) {
			return quoteText(value.ToTime(arrow.Microsecond).Format(timestampLayout)), nil
		}
	}
	return "", fmt.Errorf("SQLite has no equal constant of type %s", literal.Type)
}

func doubleLiteral(value float64) string {
	if text := strconv.FormatFloat(value, 'f', -1, 64); len(text) <= shortNumber && !math.IsInf(value, 0) {
		return text
	}
	return "exact_double('" + strconv.FormatFloat(value, 'g', -1, 64) + "')"
}

// decimalLiteral serves comparisons with integers, the only decimals that SQLite has.
func decimalLiteral(text string) (string, error) {
	if strings.Contains(text, ".") {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	if _, err := strconv.ParseInt(text, 10, 64); err != nil && len(text) > shortNumber {
		return "", fmt.Errorf("SQLite would round the decimal %s", text)
	}
	return text, nil
}

func checkText(text string) error {
	if strings.Contains(text, "\x00") {
		return errors.New("SQLite cannot take a NUL character in a constant")
	}
	return nil
}

func quoteText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

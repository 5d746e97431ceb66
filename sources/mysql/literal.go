package mysql

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/internal/sqldb"
)

// hexText starts text in the form that needs no escapes.
const hexText = "_utf8mb4 X'"

func (d dialect) Literal(literal connector.Literal) (string, error) {
	switch value := literal.Value.(type) {
	case bool:
		return strings.ToUpper(strconv.FormatBool(value)), nil
	case int64:
		if value == math.MinInt64 { // The server would read its digits as a DECIMAL.
			return "(-9223372036854775807 - 1)", nil
		}
		return strconv.FormatInt(value, 10), nil
	case uint64:
		return strconv.FormatUint(value, 10), nil
	case float64:
		if math.IsNaN(value) || math.IsInf(value, 0) {
			return "", fmt.Errorf("%s has no NaN or infinity", d.Name())
		}
		text := strconv.FormatFloat(value, 'g', -1, 64)
		if !strings.Contains(text, "e") {
			text += "e0" // Without it, it is a DECIMAL.
		}
		return text, nil
	case decimal128.Num:
		return sqldb.DecimalText(value, literal.Type.(*arrow.Decimal128Type).Scale), nil
	case string:
		return textLiteral(value), nil
	case []byte:
		return fmt.Sprintf("_binary X'%X'", value), nil
	case arrow.Date32:
		return "DATE '" + value.FormattedString() + "'", nil
	case arrow.Time64:
		clock := value.ToTime(arrow.Microsecond)
		return fmt.Sprintf("TIME '%02d%s'", value/(microsPerDay/24), clock.Format(":04:05.000000")), nil
	case arrow.MonthDayNanoInterval:
		return "", fmt.Errorf("%s has no intervals, and gives NULL for a date outside the years 1 to 9999", d.Name())
	case arrow.Timestamp:
		if _, err := d.Computed(literal.Type); err == nil {
			return "TIMESTAMP '" + value.ToTime(arrow.Microsecond).Format("2006-01-02 15:04:05.999999") + "'", nil
		}
	}
	return "", fmt.Errorf("%s has no equal constant of type %s", d.Name(), connector.TypeName(literal.Type))
}

// textLiteral means the same whether or not a backslash is an escape.
func textLiteral(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r == '\\' || !unicode.IsPrint(r) }) {
		return fmt.Sprintf("%s%X'", hexText, text)
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

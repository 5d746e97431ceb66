package postgres

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/internal/sqldb"
)

func (d dialect) Literal(literal connector.Literal) (string, error) {
	switch value := literal.Value.(type) {
	case bool:
		return strings.ToUpper(strconv.FormatBool(value)), nil
	case int64, uint64:
		return fmt.Sprint(value), nil
	case float64:
		// Without its type, the constant would be a numeric and widen a real column.
		if literal.Type.ID() == arrow.FLOAT32 {
			return "'" + floatText(value, 32) + "'::real", nil
		}
		return "'" + floatText(value, 64) + "'::float8", nil
	case decimal128.Num:
		if typ, ok := literal.Type.(*arrow.Decimal128Type); ok {
			return sqldb.DecimalText(value, typ.Scale), nil
		}
	case string:
		return d.textLiteral(value)
	case []byte:
		return fmt.Sprintf("decode('%x', 'hex')", value), nil
	case arrow.Date32:
		return value.ToTime().Format("DATE '2006-01-02'"), nil
	case arrow.Time64:
		if arrow.TypeEqual(literal.Type, arrow.FixedWidthTypes.Time64us) {
			return timeLiteral(value), nil
		}
	case arrow.MonthDayNanoInterval:
		// With a sign on each part, it reads the same in every IntervalStyle.
		return fmt.Sprintf("INTERVAL '%+d months %+d days %+d microseconds'", value.Months, value.Days, value.Nanoseconds/1000), nil
	case arrow.Timestamp:
		if typ, ok := literal.Type.(*arrow.TimestampType); ok && typ.Unit == arrow.Microsecond {
			text := value.ToTime(typ.Unit).Format("2006-01-02 15:04:05.999999")
			if typ.TimeZone != "" {
				return "TIMESTAMPTZ '" + text + "+00'", nil
			}
			return "TIMESTAMP '" + text + "'", nil
		}
	}
	return "", fmt.Errorf("PostgreSQL has no equal constant of type %s", literal.Type)
}

func floatText(value float64, bits int) string {
	switch {
	case math.IsInf(value, 1):
		return "Infinity"
	case math.IsInf(value, -1):
		return "-Infinity"
	}
	return strconv.FormatFloat(value, 'g', -1, bits)
}

func timeLiteral(value arrow.Time64) string {
	if int64(value) == (24 * time.Hour).Microseconds() {
		return "TIME '24:00:00'"
	}
	return "TIME '" + value.ToTime(arrow.Microsecond).Format("15:04:05.999999") + "'"
}

var escapeString = strings.NewReplacer(`'`, `''`, `\`, `\\`, "\n", `\n`, "\r", `\r`)

func (d dialect) textLiteral(text string) (string, error) {
	switch {
	case strings.Contains(text, "\x00"):
		return "", errors.New("PostgreSQL text cannot hold a NUL character")
	case !utf8.ValidString(text):
		return "", errors.New("PostgreSQL text must be valid UTF-8")
	case !d.isUTF8() && utf8.RuneCountInString(text) != len(text):
		return "", fmt.Errorf("PostgreSQL's %s encoding may not hold text outside ASCII", d.encoding)
	}
	quoted := "'" + escapeString.Replace(text) + "'"
	// An E string reads the same whatever standard_conforming_strings says.
	if strings.Contains(quoted, `\`) {
		return "E" + quoted, nil
	}
	return quoted, nil
}

package mysql

import (
	"cmp"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/sources/internal/sqldb"
)

// dateParts and clockParts write DuckDB's functions of one date or time.
var (
	dateParts = map[string]string{
		"year": "YEAR(%s)", "quarter": "QUARTER(%s)", "month": "MONTH(%s)", "day": "DAYOFMONTH(%s)",
		"dayofyear": "DAYOFYEAR(%s)", "week": "WEEKOFYEAR(%s)", "dayofweek": "DAYOFWEEK(%s) - 1", "isodow": "WEEKDAY(%s) + 1",
	}
	clockParts = map[string]string{"hour": "HOUR(%s)", "minute": "MINUTE(%s)", "second": "SECOND(%s)"}
)

// truncations drop all that is finer than a unit. The calendar starts on a Monday.
var truncations = map[string]string{
	"year":    "DATE_FORMAT(%s, '%%Y-01-01')",
	"quarter": "DATE_FORMAT(%[1]s, '%%Y-%%m-01') - INTERVAL (MONTH(%[1]s) - 1) %% 3 MONTH",
	"month":   "DATE_FORMAT(%s, '%%Y-%%m-01')",
	"week":    "DATE(%[1]s) - INTERVAL WEEKDAY(%[1]s) DAY",
	"day":     "DATE(%s)",
	"hour":    "DATE_FORMAT(%s, '%%Y-%%m-%%d %%H:00:00')",
	"minute":  "DATE_FORMAT(%s, '%%Y-%%m-%%d %%H:%%i:00')",
	"second":  "DATE_FORMAT(%s, '%%Y-%%m-%%d %%H:%%i:%%s')",
}

// maxDays is more than there are between the years 1 and 9999.
const maxDays = 4e6

func (d dialect) dateCall(name string, args []sqldb.Operand, result arrow.DataType) (sqldb.Operand, error) {
	first, last := d.Value(args[0]), d.Value(args[len(args)-1])
	integer := func(sql string) (sqldb.Operand, error) { // Some of these functions are unsigned.
		return numberUpTo(maxDays, result, "CAST("+sql+" AS SIGNED)"), nil
	}
	switch signature := sqldb.Signature(name, args); signature {
	case name + "(date)", name + "(timestamp)":
		if format := cmp.Or(dateParts[name], clockParts[name]); format != "" {
			return integer(apply(format, first))
		}
	case name + "(time)":
		if format := clockParts[name]; format != "" {
			return integer(apply(format, first))
		}
	case "-(date, date)":
		return integer("DATEDIFF(" + first + ", " + last + ")")
	case "+(date, integer)", "+(integer, date)", "-(date, integer)":
		return args[0], fmt.Errorf("%s gives NULL for a date outside the years 1 to 9999", d.Name())
	case "date_trunc(text, date)", "date_trunc(text, timestamp)":
		unit, err := sqldb.TruncationUnit(d, args[0])
		return sqldb.Compute(result, "CAST(%s AS DATETIME(6))", apply(truncations[unit], last)), err
	case "timezone(text, timestamptz)", "timezone(text, timestamp)":
		if zone, _ := sqldb.Constant[string](args[0]); zone != "UTC" {
			return args[0], fmt.Errorf("%s may have other rules for a time zone that is not UTC", d.Name())
		}
		return sqldb.Compute(result, "CAST(%s AS DATETIME(6))", last), nil // The session's zone is UTC.
	}
	return args[0], d.noFunction(name, args...)
}

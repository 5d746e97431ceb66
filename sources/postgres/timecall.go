package postgres

import (
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/sources/internal/sqldb"
)

// dateParts gives PostgreSQL's name for each part. All but the year are NULL of an
// infinite date, as in DuckDB.
var dateParts = map[string]string{
	"year": "year", "quarter": "quarter", "month": "month", "week": "week", "day": "day",
	"dayofweek": "dow", "isodow": "isodow", "dayofyear": "doy", "hour": "hour", "minute": "minute", "second": "second",
}

func (d dialect) timeCall(name string, args []sqldb.Operand, result arrow.DataType) (sqldb.Operand, error) {
	if part, ok := dateParts[name]; ok && len(args) == 1 {
		return d.datePart(part, args[0], result)
	}
	first, last := d.Value(args[0]), d.Value(args[len(args)-1])
	signature := sqldb.Signature(name, args)
	switch signature {
	case "+(date, integer)", "+(integer, date)", "-(date, integer)",
		"+(date, interval)", "+(interval, date)", "-(date, interval)",
		"+(timestamp, interval)", "+(interval, timestamp)", "-(timestamp, interval)":
		return sqldb.Compute(result, "(%s %s %s)", first, name, last), nil
	case "-(date, date)":
		return sqldb.Compute(result, "(%s - %s)", dayNumber(first), dayNumber(last)), nil
	case "date_trunc(text, date)", "date_trunc(text, timestamp)":
		unit, err := sqldb.TruncationUnit(d, args[0])
		// A bare date would be taken for an instant in the connection's zone.
		return sqldb.Compute(result, "date_trunc('%s', %s)", unit, d.Value(args[1].Widened(result))), err
	case "timezone(text, timestamptz)", "timezone(text, timestamp)":
		if zone, _ := sqldb.Constant[string](args[0]); zone != "UTC" {
			return sqldb.Operand{}, errors.New("PostgreSQL may have other rules for a time zone that is not UTC")
		}
		return sqldb.Compute(result, "(%s AT TIME ZONE 'UTC')", last), nil
	}
	return sqldb.Operand{}, sqldb.NoFunction(d, signature)
}

// dayNumber counts from 1970. DuckDB subtracts infinite dates as the numbers that stand for them.
func dayNumber(date string) string {
	return fmt.Sprintf("CASE %[1]s WHEN 'infinity' THEN 2147483647 WHEN '-infinity' THEN -2147483647 ELSE %[1]s - DATE 'epoch' END::int8", date)
}

func (d dialect) datePart(part string, input sqldb.Operand, result arrow.DataType) (sqldb.Operand, error) {
	x, ofClock := d.Value(input), part == "hour" || part == "minute" || part == "second"
	number := fmt.Sprintf("date_part('%s', %s)", part, x)
	switch name := typeName(input.Type); {
	case name == "date" && ofClock:
		return sqldb.Compute(result, "CASE WHEN isfinite(%s) THEN 0::int8 END", x), nil
	case name == "date": // date_part would make it a timestamp, which has fewer years.
		number = fmt.Sprintf("extract(%s FROM %s)", part, x)
	case name != "timestamp" && (name != "time" || !ofClock):
		return input, sqldb.NoFunction(d, sqldb.Signature(part, []sqldb.Operand{input}))
	}
	switch part {
	case "year": // PostgreSQL has no year 0.
		return sqldb.Compute(result, "CASE WHEN isfinite(%[1]s) THEN %[2]s::int8 + (%[1]s < '0001-01-01')::int4 END", x, number), nil
	case "second":
		number = "floor(" + number + ")"
	}
	return sqldb.Compute(result, "%s::int8", number), nil
}

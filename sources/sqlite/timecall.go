package sqlite

import (
	"errors"
	"fmt"
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/sources/internal/sqldb"
)

const microsPerDay = secondsPerDay * 1_000_000

// clockUnits gives the length of each unit in microseconds, and how many make the next.
var clockUnits = map[string]struct{ micros, count int64 }{
	"second": {1e6, 60}, "minute": {60e6, 60}, "hour": {3600e6, 24},
}

// days writes a date or timestamp as a date.
func (d dialect) days(operand sqldb.Operand) string {
	if operand.Type.ID() == arrow.DATE32 {
		return d.Value(operand)
	}
	return fmt.Sprintf("floor_div(%s, %d)", d.Value(operand), int64(microsPerDay))
}

// microseconds writes a date or timestamp as a timestamp.
func (d dialect) microseconds(operand sqldb.Operand) string {
	if operand.Type.ID() == arrow.DATE32 {
		return midnight(d.Value(operand))
	}
	return d.Value(operand)
}

func midnight(days string) string { return fmt.Sprintf("int_mul(%s, %d)", days, int64(microsPerDay)) }

// timeCall writes its calendar's functions as calls of those in dates.c.
func (d dialect) timeCall(name string, args []sqldb.Operand, result arrow.DataType) (sqldb.Operand, error) {
	first, last := args[0], args[len(args)-1]
	if len(args) == 1 && first.Type.ID() != arrow.INTERVAL_MONTH_DAY_NANO {
		switch unit := clockUnits[name]; name {
		case "year", "quarter", "month", "week", "day", "dayofweek", "isodow", "dayofyear":
			return sqldb.Compute(result, "date_%s(%s)", name, d.days(first)), nil
		case "hour", "minute", "second":
			if first.Type.ID() == arrow.DATE32 {
				return sqldb.Compute(result, "(%s * 0)", d.Value(first)), nil
			}
			return sqldb.Compute(result, "(floor_mod(%s, %d) / %d)", d.Value(first), unit.micros*unit.count, unit.micros), nil
		}
	}
	signature := sqldb.Signature(name, args)
	switch signature {
	case "+(date, integer)", "+(integer, date)", "-(date, integer)": // The numbers beyond these are the infinite dates.
		return sqldb.Compute(result, "int_within(%s %s %s, %d, %d)", d.Value(first), name, d.Value(last), -math.MaxInt32+1, math.MaxInt32-1), nil
	case "-(date, date)":
		return sqldb.Compute(result, "(%s - %s)", d.Value(first), d.Value(last)), nil
	case "+(date, interval)", "+(timestamp, interval)":
		return d.moved(first, last, 1)
	case "+(interval, date)", "+(interval, timestamp)":
		return d.moved(last, first, 1)
	case "-(date, interval)", "-(timestamp, interval)":
		return d.moved(first, last, -1)
	case "date_trunc(text, date)", "date_trunc(text, timestamp)":
		unit, err := sqldb.TruncationUnit(d, first)
		if clock, ok := clockUnits[unit]; ok {
			return sqldb.Compute(result, "int_mul(floor_div(%[1]s, %[2]d), %[2]d)", d.microseconds(last), clock.micros), err
		}
		start := d.days(last)
		if unit != "day" {
			start = unit + "_start(" + start + ")"
		}
		return sqldb.Operand{SQL: midnight(start), Type: result}, err
	}
	return sqldb.Operand{}, sqldb.NoFunction(d, signature)
}

// moved adds or subtracts an interval: its months first, and then the rest.
func (d dialect) moved(start, by sqldb.Operand, sign int64) (sqldb.Operand, error) {
	const maxDays = 100_000_000 // Their microseconds fit 64 bits.
	interval, ok := sqldb.Constant[arrow.MonthDayNanoInterval](by)
	if !ok || interval.Days > maxDays || interval.Days < -maxDays {
		return start, errors.New("SQLite is sent an interval only as a constant of under 270,000 years")
	}
	sql := d.microseconds(start)
	if interval.Months != 0 {
		day := midnight(fmt.Sprintf("date_add_months(%s, %d)", d.days(start), sign*int64(interval.Months)))
		sql = fmt.Sprintf("int_add(%s, floor_mod(%s, %d))", day, sql, int64(microsPerDay))
	}
	if rest := int64(interval.Days)*microsPerDay + interval.Nanoseconds/1000; rest != 0 {
		sql = fmt.Sprintf("int_add(%s, %d)", sql, sign*rest)
	}
	return sqldb.Operand{SQL: sql, Type: timestampKind.arrow()}, nil
}

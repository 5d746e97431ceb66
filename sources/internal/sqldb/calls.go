package sqldb

import (
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
)

// This file holds what dialects share in reading a call.

// NoFunction refuses a function that a dialect does not write.
func NoFunction(dialect Dialect, name string) error {
	return fmt.Errorf("%s has no equal function for %s", dialect.Name(), name)
}

// NoCast refuses a cast that a dialect does not write.
func NoCast(dialect Dialect, from, to arrow.DataType) error {
	return fmt.Errorf("%s has no equal cast from %s to %s", dialect.Name(), connector.TypeName(from), connector.TypeName(to))
}

// Signature names a call with the types of its arguments, as in "left(text, integer)".
func Signature(name string, args []Operand) string {
	types := make([]string, len(args))
	for i, arg := range args {
		switch id := arg.Type.ID(); {
		case id == arrow.STRING:
			types[i] = "text"
		case arrow.IsSignedInteger(id):
			types[i] = "integer"
		default:
			types[i] = connector.TypeName(arg.Type)
		}
	}
	return name + "(" + strings.Join(types, ", ") + ")"
}

// AllText reports whether every argument is text.
func AllText(args []Operand) bool {
	return !slices.ContainsFunc(args, func(arg Operand) bool { return arg.Type.ID() != arrow.STRING })
}

// IsTemporal reports whether an operand is a date, time, timestamp or interval.
func IsTemporal(operand Operand) bool {
	return slices.Contains([]arrow.Type{arrow.DATE32, arrow.TIME64, arrow.TIMESTAMP, arrow.INTERVAL_MONTH_DAY_NANO}, operand.Type.ID())
}

// TruncationUnit returns the first argument of date_trunc: year, quarter, month, week,
// day, hour, minute or second.
func TruncationUnit(dialect Dialect, unit Operand) (string, error) {
	text, _ := Constant[string](unit)
	text = strings.TrimSuffix(strings.ToLower(text), "s")
	if !slices.Contains([]string{"year", "quarter", "month", "week", "day", "hour", "minute", "second"}, text) {
		return "", fmt.Errorf("%s is sent date_trunc only with a constant unit from second to year", dialect.Name())
	}
	return text, nil
}

// Places returns the number of places that round, floor, ceil or trunc keeps.
func Places(dialect Dialect, name string, args []Operand) (int64, error) {
	if len(args) == 1 {
		return 0, nil
	}
	const most = 18
	places, ok := Constant[int64](args[1])
	if name != "round" || !ok || places < -most || places > most {
		return 0, fmt.Errorf("%s is sent a number of places only for round, as a constant of at most %d", dialect.Name(), most)
	}
	return places, nil
}

package sqltree

import (
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
)

var (
	bigint    = arrow.PrimitiveTypes.Int64
	double    = arrow.PrimitiveTypes.Float64
	timestamp = &arrow.TimestampType{Unit: arrow.Microsecond}
	instant   = &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"}
	// hugeint stands for DuckDB's 128-bit integer, which Arrow lacks.
	hugeint = &arrow.Decimal128Type{Precision: 38}
)

// A typeRule gives a call's type from those of its arguments, or nil for a form that it does not know.
type typeRule func(args []arrow.DataType) arrow.DataType

// typeRules holds the functions whose types are known, since the export does not say.
// All of them give the same value whenever they are called with the same arguments.
var typeRules = func() map[string]typeRule {
	rules := map[string]typeRule{}
	for names, rule := range map[string]typeRule{
		"+ -":                                   additive,
		"* % abs":                               sameNumber,
		"//":                                    both(sameNumber, isInteger),
		"/":                                     both(sameNumber, isFloat),
		"round floor ceil trunc":                rounded,
		"coalesce greatest least":               sameType,
		"date_trunc":                            truncated,
		"timezone":                              shifted,
		"length strlen instr":                   ofText(bigint),
		strings.Join(dateParts, " "):            datePart,
		"|| concat lower upper replace":         ofText(arrow.BinaryTypes.String),
		"substring left right trim ltrim rtrim": ofText(arrow.BinaryTypes.String),
		"starts_with ends_with contains like ilike like_escape": ofText(arrow.FixedWidthTypes.Boolean),
	} {
		for name := range strings.FieldsSeq(names) {
			rules[name] = rule
		}
	}
	return rules
}()

var dateParts = strings.Fields("year quarter month week day dayofweek isodow dayofyear hour minute second")

// resultType returns nil for a call whose type is not known for sure.
func resultType(call connector.Call, declared arrow.DataType) arrow.DataType {
	args := make([]arrow.DataType, len(call.Args))
	for i, arg := range call.Args {
		args[i] = connector.TypeOf(arg)
	}
	rule := typeRules[call.Name]
	if rule == nil || len(args) == 0 || slices.Contains(args, nil) {
		return nil
	}
	// The export casts each decimal result to its own type.
	if decimal, ok := declared.(*arrow.Decimal128Type); ok && hasScale(call, args, decimal.Scale) {
		return declared
	}
	return rule(args)
}

// hasScale reports whether a call is on decimals and gives one of this scale.
func hasScale(call connector.Call, args []arrow.DataType, scale int32) bool {
	var scales []int32
	for _, arg := range args {
		if decimal, ok := arg.(*arrow.Decimal128Type); ok {
			scales = append(scales, decimal.Scale)
		}
	}
	switch {
	case call.Name == "round" && len(args) == 2 && len(scales) == 1:
		literal, _ := call.Args[1].(connector.Literal)
		digits, ok := literal.Value.(int64)
		return ok && int64(scale) == min(max(digits, 0), int64(scales[0]))
	case len(scales) < len(args):
		return false
	}
	switch call.Name {
	case "+", "-", "%", "abs":
		return scale == slices.Max(scales)
	case "*":
		return len(scales) == 2 && scale == scales[0]+scales[1]
	case "round", "floor", "ceil", "trunc":
		return scale == 0
	}
	return false
}

func isInteger(typ arrow.DataType) bool { return arrow.IsInteger(typ.ID()) }
func isFloat(typ arrow.DataType) bool   { return arrow.IsFloating(typ.ID()) }
func isDate(typ arrow.DataType) bool    { return typ.ID() == arrow.DATE32 }
func isLocalTime(typ arrow.DataType) bool {
	return isDate(typ) || arrow.TypeEqual(typ, timestamp)
}

func both(rule typeRule, allowed func(arrow.DataType) bool) typeRule {
	return func(args []arrow.DataType) arrow.DataType {
		if !allowed(args[0]) {
			return nil
		}
		return rule(args)
	}
}

func ofText(result arrow.DataType) typeRule {
	return both(func([]arrow.DataType) arrow.DataType { return result },
		func(typ arrow.DataType) bool { return typ.ID() == arrow.STRING })
}

func sameType(args []arrow.DataType) arrow.DataType {
	for _, arg := range args {
		if !arrow.TypeEqual(arg, args[0]) {
			return nil
		}
	}
	return args[0]
}

func sameNumber(args []arrow.DataType) arrow.DataType {
	if isInteger(args[0]) || isFloat(args[0]) || arrow.TypeEqual(args[0], hugeint) {
		return sameType(args)
	}
	return nil
}

func rounded(args []arrow.DataType) arrow.DataType {
	if isInteger(args[0]) || isFloat(args[0]) {
		return args[0]
	}
	return nil
}

func additive(args []arrow.DataType) arrow.DataType {
	if len(args) != 2 {
		return sameNumber(args)
	}
	for _, pair := range [][2]arrow.DataType{{args[0], args[1]}, {args[1], args[0]}} {
		switch first, second := pair[0], pair[1]; {
		case isDate(first) && isDate(second):
			return bigint
		case isDate(first) && second.ID() == arrow.INT32:
			return first
		case isLocalTime(first) && second.ID() == arrow.INTERVAL_MONTH_DAY_NANO:
			return timestamp
		}
	}
	return sameNumber(args)
}

func datePart(args []arrow.DataType) arrow.DataType {
	if len(args) == 1 && (isLocalTime(args[0]) || args[0].ID() == arrow.TIME64) {
		return bigint
	}
	return nil
}

func truncated(args []arrow.DataType) arrow.DataType {
	if len(args) == 2 && isLocalTime(args[1]) {
		return timestamp
	}
	return nil
}

// shifted types AT TIME ZONE, which turns an instant into a plain timestamp and back.
func shifted(args []arrow.DataType) arrow.DataType {
	switch {
	case len(args) != 2 || args[0].ID() != arrow.STRING:
	case arrow.TypeEqual(args[1], timestamp):
		return instant
	case isZoned(args[1]):
		return timestamp
	}
	return nil
}

package sqltree

import (
	"math"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
)

// callNames gives the one name under which connectors know a function.
var callNames = map[string]string{
	"prefix": connector.StartsWith, "^@": connector.StartsWith, "suffix": connector.EndsWith,
	"~~": connector.Like, "~~*": "ilike", "~~~": "glob",
	"add": "+", "subtract": "-", "multiply": "*", "divide": "//", "mod": "%", "@": "abs", "ceiling": "ceil",
	"len": "length", "char_length": "length", "character_length": "length", "lcase": "lower", "ucase": "upper",
	"substr": "substring", "strpos": "instr", "position": "instr",
	"dayofmonth": "day", "weekday": "dayofweek", "datetrunc": "date_trunc",
}

func callName(tree object) (name string, negated bool) {
	name = tree.text("function_name")
	if negated = strings.HasPrefix(name, "!~~"); negated {
		name = name[1:]
	}
	if renamed, ok := callNames[name]; ok {
		name = renamed
	}
	return name, negated
}

// call translates a function. declared is the type that the export casts its result to, if any.
func (t *translator) call(tree object, declared arrow.DataType) connector.Expr {
	name, negated := callName(tree)
	call := connector.Call{Name: name}
	plain := tree.text("catalog") == "system"
	for _, argument := range tree.list("arguments") {
		call.Args = append(call.Args, t.expr(argument.get("expression")))
		plain = plain && argument.text("name") == ""
	}
	if !plain {
		return t.standIn(call.String(), "sources are not offered this call of "+name)
	}
	if slices.ContainsFunc(call.Args, isInstant) && !slices.Contains(zoneFreeCalls, name) {
		return t.inSessionZone(call)
	}
	call.Type = resultType(call, declared)
	switch {
	case call.Type == nil:
	case slices.Contains([]string{"/", "//", "%"}, name) && !t.settings().PlainDivision:
		return t.standIn(call.String(), "the session has changed what dividing by zero does")
	case connector.TypeOf(call.Args[0]).ID() == arrow.STRING && !t.settings().PlainText:
		return t.standIn(call.String(), "the session has a default collation")
	}
	if negated {
		return connector.Not{Input: call}
	}
	return call
}

func (t *translator) coalesce(children []object) connector.Expr {
	call := connector.Call{Name: "coalesce", Args: t.exprs(children)}
	call.Type = resultType(call, nil)
	return call
}

func (t *translator) caseExpr(tree object) connector.Expr {
	translated := connector.Case{Else: t.expr(tree.get("else_expr"))}
	for _, check := range tree.list("case_checks") {
		translated.Whens = append(translated.Whens, connector.When{
			Condition: t.expr(check.get("when_expr")), Value: t.expr(check.get("then_expr")),
		})
	}
	return translated
}

// intervalValue reads an interval constant, which the export writes as a sum of its three parts.
func intervalValue(tree object) (value arrow.MonthDayNanoInterval, ok bool) {
	parts := map[string]int64{}
	ok = true
	var read func(object)
	read = func(tree object) {
		name, arguments := tree.text("function_name"), tree.list("arguments")
		switch {
		case name == "add" && len(arguments) == 2:
			read(arguments[0].get("expression"))
			read(arguments[1].get("expression"))
		case len(arguments) == 1:
			number, isInteger := integer(arguments[0].get("expression"))
			parts[name], ok = number, ok && isInteger
		default:
			ok = false
		}
	}
	read(tree)
	months, hasMonths := parts["to_months"]
	days, hasDays := parts["to_days"]
	micros, hasMicros := parts["to_microseconds"]
	ok = ok && len(parts) == 3 && hasMonths && hasDays && hasMicros && max(micros, -micros) < math.MaxInt64/1000
	return arrow.MonthDayNanoInterval{Months: int32(months), Days: int32(days), Nanoseconds: micros * 1000}, ok
}

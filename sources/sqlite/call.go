package sqlite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/sources/internal/sqldb"
)

func (d dialect) Call(name string, args []sqldb.Operand, result arrow.DataType) (sqldb.Operand, error) {
	switch {
	case name == "greatest":
		return d.extreme("max", args, result)
	case name == "least":
		return d.extreme("min", args, result)
	case slices.ContainsFunc(args, sqldb.IsTemporal):
		return d.timeCall(name, args, result)
	case args[0].Type.ID() == arrow.STRING:
		return d.textCall(name, args, result)
	case !sqldb.IsNumber(result) || !sqldb.IsNumber(args[0].Type):
	case name == "round" || name == "floor" || name == "ceil" || name == "trunc":
		return d.rounding(name, args, result)
	case len(args) == 2 && operations[name] != "":
		return d.arithmetic(name, args[0], args[1], result)
	case len(args) == 1 && (name == "+" || name == "-" || name == "abs"):
		return d.signed(name, args[0], result), nil
	}
	return sqldb.Operand{}, sqldb.NoFunction(d, name)
}

func (d dialect) values(args []sqldb.Operand) []string {
	values := make([]string, len(args))
	for i, arg := range args {
		values[i] = d.Value(arg)
	}
	return values
}

// extreme puts another argument in the place of a NULL, which would make SQLite's result NULL.
func (d dialect) extreme(function string, args []sqldb.Operand, result arrow.DataType) (sqldb.Operand, error) {
	if _, err := d.Key(args[0], true); err != nil || len(args) == 1 {
		return args[0], err
	}
	values := d.values(args)
	filled := make([]string, len(values))
	for i := range values {
		filled[i] = "coalesce(" + strings.Join(slices.Concat(values[i:], values[:i]), ", ") + ")"
	}
	return sqldb.Compute(result, "%s(%s)", function, strings.Join(filled, ", ")), nil
}

// textCalls gives SQLite's name for each function of text, or that in texts.c.
var textCalls = map[string]string{
	"length(text)":                      "text_length",
	"strlen(text)":                      "octet_length",
	"instr(text, text)":                 "instr",
	"substring(text, integer)":          "text_substring",
	"substring(text, integer, integer)": "text_substring",
	"left(text, integer)":               "text_left",
	"right(text, integer)":              "text_right",
	"replace(text, text, text)":         "replace",
	"trim(text, text)":                  "trim",
	"ltrim(text, text)":                 "ltrim",
	"rtrim(text, text)":                 "rtrim",
	sqldb.LowerASCII + "(text)":         "lower",
	sqldb.UpperASCII + "(text)":         "upper",
}

var spaces = "char(" + strings.Join(strings.Fields(strings.Trim(fmt.Sprint([]rune(sqldb.Spaces)), "[]")), ", ") + ")"

func (d dialect) textCall(name string, args []sqldb.Operand, result arrow.DataType) (sqldb.Operand, error) {
	values, signature := d.values(args), sqldb.Signature(name, args)
	function, trims := textCalls[signature], strings.HasSuffix(name, "trim")
	switch {
	case name == "||" && sqldb.AllText(args):
		return sqldb.Compute(result, "(%s)", strings.Join(values, " || ")), nil
	case name == "concat" && sqldb.AllText(args):
		function = name
	case trims && len(args) == 1:
		function, values = name, append(values, spaces)
	case function == "":
		return sqldb.Operand{}, sqldb.NoFunction(d, signature)
	case name == "strlen" && d.encoding != "UTF-8":
		return sqldb.Operand{}, fmt.Errorf("SQLite would count the bytes of this file's %s text", d.encoding)
	case (trims || name == "replace") && args[1].Literal == nil:
		return sqldb.Operand{}, fmt.Errorf("SQLite's %s would stop at a NUL, unless what it looks for is a constant", name)
	}
	return sqldb.Compute(result, "%s(%s)", function, strings.Join(values, ", ")), nil
}

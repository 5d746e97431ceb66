package postgres

import (
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/sources/internal/sqldb"
)

// textCalls holds the functions of text, by their names and the types of their arguments.
var textCalls = map[string]string{
	"||(text, text)":            "(%s || %s)",
	"length(text)":              "length(%s)",
	"strlen(text)":              "octet_length(%s)",
	"instr(text, text)":         "strpos(%s, %s)",
	"replace(text, text, text)": "replace(%s, %s, %s)",
	"trim(text, text)":          "btrim(%s, %s)",
	"ltrim(text, text)":         "ltrim(%s, %s)",
	"rtrim(text, text)":         "rtrim(%s, %s)",
	"trim(text)":                "btrim(%s, " + spaces + ")",
	"ltrim(text)":               "ltrim(%s, " + spaces + ")",
	"rtrim(text)":               "rtrim(%s, " + spaces + ")",
	sqldb.LowerASCII + "(text)": `lower(%s COLLATE "C")`,
	sqldb.UpperASCII + "(text)": `upper(%s COLLATE "C")`,
	"left(text, integer)":       "CASE WHEN %[1]s IS NOT NULL AND %[2]s IS NOT NULL AND " + inRange("greatest(%[2]s, 0)") + " THEN left(%[1]s, " + clamped("%[2]s", -maxText) + ") END",
	"right(text, integer)":      "CASE WHEN %[2]s IS NOT NULL THEN right(%[1]s, " + clamped("%[2]s", -maxText) + ") END",
	"substring(text, integer)":  "CASE WHEN %[1]s IS NOT NULL AND " + inRange("%[2]s") + " THEN substr(%[1]s, " + clamped(position, 0) + ") END",
	"substring(text, integer, integer)": "CASE WHEN num_nulls(%[1]s, %[2]s, %[3]s) = 0 AND " + inRange("%[2]s") + " AND " + inRange("%[3]s") +
		" THEN substr(left(%[1]s, " + clamped(position+" + greatest(%[3]s, 0) - 1", 0) + "), " + clamped(position+" + least(%[3]s, 0)", 0) + ") END",
}

// shortCalls serve where each number is a constant from 0 to maxText.
var shortCalls = map[string]string{"left": "left", "right": "right", "substring": "substr"}

const (
	// maxText is more than the length of any text.
	maxText = 1 << 30
	// position counts a negative offset from the end.
	position = "CASE WHEN %[2]s < 0 THEN length(%[1]s) + %[2]s + 1 ELSE %[2]s END"
)

var spaces = "E" + strings.ReplaceAll(fmt.Sprintf("%+q", sqldb.Spaces), `"`, "'")

// inRange is true of a number, and fails beyond 2^32 as DuckDB does.
func inRange(number string) string { return "(" + number + " >> 1)::int4 IS NOT NULL" }

func clamped(number string, low int) string {
	return fmt.Sprintf("least(greatest(%s, %d), %d)::int4", number, low, maxText)
}

func (d dialect) textCall(name string, args []sqldb.Operand, result arrow.DataType) (sqldb.Operand, error) {
	if !d.isUTF8() {
		return sqldb.Operand{}, fmt.Errorf("PostgreSQL's functions may treat this database's %s text otherwise than UTF-8", d.encoding)
	}
	signature := sqldb.Signature(name, args)
	values, short := make([]any, len(args)), make([]string, len(args))
	isShort := shortCalls[name] != ""
	for i, arg := range args {
		short[i] = d.Value(arg)
		values[i] = short[i]
		if number, ok := sqldb.Constant[int64](arg); ok && number >= 0 && number <= maxText {
			short[i] = arg.SQL
		} else if i > 0 {
			isShort = false
		}
	}
	format, known := textCalls[signature]
	switch {
	case name == "concat" && sqldb.AllText(args):
		return sqldb.Compute(result, "concat(%s)", strings.Join(short, ", ")), nil
	case !known:
		return sqldb.Operand{}, sqldb.NoFunction(d, signature)
	case isShort:
		return sqldb.Compute(result, "%s(%s)", shortCalls[name], strings.Join(short, ", ")), nil
	}
	computed := sqldb.Compute(result, format, values...)
	if result.ID() == arrow.INT64 {
		computed.Narrow = arrow.PrimitiveTypes.Int32
	}
	return computed, nil
}

package querygen

import "strings"

// A kind is a family of types whose values can stand in for each other.
type kind string

// The kinds are also the placeholders in the forms of expressions.
const (
	integer   kind = "INT"
	text      kind = "TXT"
	float     kind = "FLT"
	decimal   kind = "DEC"
	date      kind = "DAY"
	timestamp kind = "TS"
	boolean   kind = "BOOL"
	blob      kind = "BIN"
)

// A dataType has tame values, on which arithmetic is exact and does not overflow, and awkward ones.
type dataType struct {
	kind          kind
	tame, awkward []string
}

var (
	words = strings.Fields

	smallIntegers = words("0 1 2 3 4 5 7 9 12 -1")
	quarters      = words("0 0.25 1 1.5 2 -2.5 3 7.75")
	instants      = []string{"2024-02-29 00:00:00", "2024-02-29 12:00:00", "2024-03-31 02:30:59.999999", "2021-01-03 23:59:59.5", "1971-01-01 00:00:00"}
)

// dataTypes are named as in DuckDB. Bytes are written in hexadecimal.
var dataTypes = map[string]dataType{
	"BIGINT":   {integer, smallIntegers, words("2147483648 -4294967297 9007199254740993 9223372036854775807 -9223372036854775808")},
	"INTEGER":  {integer, smallIntegers, words("300 46341 2147483647 -2147483648")},
	"SMALLINT": {integer, smallIntegers, words("200 32767 -32768")},
	"TINYINT":  {integer, smallIntegers, words("127 -128")},
	"UBIGINT":  {integer, words("0 1 2 3 5 9"), words("4294967296 9223372036854775808 18446744073709551615")},
	"DOUBLE":   {float, quarters, words("0.1 -1e-200 1e200 9007199254740992 1.7976931348623157e308 Infinity -Infinity NaN")},
	"FLOAT":    {float, quarters, words("0.1 16777216 3e38 Infinity NaN")},

	"DECIMAL(9, 2)":  {decimal, words("0 0.1 0.25 1 2 -2.5 3 99.95"), words("9999999.99 -9999999.99")},
	"DECIMAL(24, 4)": {decimal, words("0 0.1 1 1.0001 2 -2.5"), words("9007199254740993.5 -99999999999999999999.9999")},

	"VARCHAR": {text, []string{"a", "ab", "AB", "ab ", "b", "", "1", "é"}, []string{" a", "e", "É", "a%_", `a\b'`, "😀ß", "ss", "İ", "\tb", "B"}},
	"BLOB":    {blob, []string{"", "00", "61", "6120"}, words("0000 7f 80 ff00")},
	"BOOLEAN": {boolean, words("0 1"), nil},

	"DATE":        {date, words("2024-02-29 2024-03-01 2024-12-30 2021-01-03 1970-01-01 1969-12-31"), words("1582-10-10 0001-01-01 9999-12-31 infinity -infinity")},
	"TIMESTAMP":   {timestamp, instants, []string{"1969-12-31 23:59:59.5", "0001-01-01 00:00:00", "9999-12-31 23:59:59.999999", "infinity"}},
	"TIMESTAMPTZ": {timestamp, instants, nil},
}

// usualTypes gives the type from which a kind's constants are drawn.
var usualTypes = map[kind]string{
	integer: "BIGINT", text: "VARCHAR", float: "DOUBLE", decimal: "DECIMAL(9, 2)",
	date: "DATE", timestamp: "TIMESTAMP", boolean: "BOOLEAN", blob: "BLOB",
}

func quote(value string) string { return "'" + strings.ReplaceAll(value, "'", "''") + "'" }

// constant writes a value for DuckDB.
func (k kind) constant(value string) string {
	switch k {
	case integer, decimal:
		if strings.HasPrefix(value, "-") {
			return "(" + value + ")"
		}
		return value
	case text:
		return quote(value)
	case blob:
		return "from_hex(" + quote(value) + ")"
	}
	return quote(value) + "::" + usualTypes[k]
}

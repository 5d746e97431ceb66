package pgcatalog

import (
	"fmt"

	"github.com/scant-sql/scant/internal/pgsql"
)

// plainCasts do not change the text of a name or an oid.
var plainCasts = []string{"text", "varchar", "name", "oid", "int", "integer", "int4", "int8", "bigint", "bool", "boolean"}

// constant returns the text of a literal or a bound parameter.
func (t *translation) constant(expression pgsql.List) (text string, ok bool) {
	for n := len(expression); n > 2 && expression[n-2].Is("::") && expression[n-1].Is(plainCasts...); n -= 2 {
		expression = expression[:n-2]
	}
	if len(expression) != 1 {
		return "", false
	}
	switch node := expression[0]; {
	case node.Kind == pgsql.String || node.Kind == pgsql.Number || node.Is("true", "false"):
		return node.Value(), true
	case node.Is("("):
		return t.constant(node.Inside)
	case node.Kind == pgsql.Parameter:
		if n := parameterNumber(node); 0 < n && n <= len(t.args) {
			switch arg := t.args[n-1].(type) {
			case string, bool, int, int16, int32, int64, uint32:
				return fmt.Sprint(arg), true
			}
		}
	}
	return "", false
}

// regclassConstant returns the name in 'name'::regclass or to_regclass('name').
func (t *translation) regclassConstant(expression pgsql.List) (name string, ok bool) {
	if len(expression) == 2 && expression[0].Is("to_regclass") {
		return t.constant(expression[1].Inside)
	}
	if parts := expression.Split("regclass"); len(parts) == 2 && len(parts[0]) > 1 && (len(parts[1]) == 0 || len(parts[1]) == 2 && parts[1][1].Is("oid")) {
		return t.constant(parts[0][:len(parts[0])-1])
	}
	return "", false
}

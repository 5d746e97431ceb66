package sqltest

import (
	"bytes"
	"cmp"
	"reflect"
	"regexp"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/scant-sql/scant/connector"
)

// evaluate computes an expression by the rules that [connector.Expr] states. NULL is nil.
func evaluate(e connector.Expr, row []any) any {
	switch e := e.(type) {
	case connector.Column:
		return row[e.Index]
	case connector.Literal:
		return e.Value
	case connector.IsNull:
		return evaluate(e.Input, row) == nil
	case connector.Not:
		if input, known := evaluate(e.Input, row).(bool); known {
			return !input
		}
	case connector.Or:
		var result any = false
		for _, term := range e.Terms {
			if value := evaluate(term, row); result != true && value != false {
				result = value
			}
		}
		return result
	case connector.In:
		var either connector.Or
		for _, value := range e.Values {
			either.Terms = append(either.Terms, connector.Compare{Op: connector.Equal, Left: e.Input, Right: value})
		}
		return evaluate(either, row)
	case connector.Compare:
		return holds(e.Op, evaluate(e.Left, row), evaluate(e.Right, row))
	case connector.Call:
		if text, known := evaluate(e.Args[0], row).(string); known {
			return matches(e.Name, text, evaluate(e.Args[1], row).(string))
		}
	}
	return nil
}

func holds(op connector.CompareOp, a, b any) any {
	if op == connector.Distinct || op == connector.NotDistinct {
		same := a == nil && b == nil || holds(connector.Equal, a, b) == true
		return same == (op == connector.NotDistinct)
	}
	if a == nil || b == nil {
		return nil
	}
	// An operator holds when it is spelled with the sign that lies between the values.
	return strings.Contains(string(op), [...]string{"<", "=", ">"}[order(a, b)+1])
}

func order(a, b any) int {
	switch a := a.(type) {
	case bool:
		rank := map[any]int{true: 1}
		return rank[a] - rank[b]
	case float64:
		return cmp.Compare(-b.(float64), -a) // Negated, because Go sorts NaN first.
	case uint64:
		return cmp.Compare(a, b.(uint64))
	case string:
		return strings.Compare(a, b.(string))
	case []byte:
		return bytes.Compare(a, b.([]byte))
	case decimal128.Num:
		return a.Cmp(b.(decimal128.Num))
	}
	return cmp.Compare(reflect.ValueOf(a).Int(), reflect.ValueOf(b).Int())
}

func matches(call, text, pattern string) bool {
	switch call {
	case connector.StartsWith:
		return strings.HasPrefix(text, pattern)
	case connector.EndsWith:
		return strings.HasSuffix(text, pattern)
	case connector.Contains:
		return strings.Contains(text, pattern)
	}
	pattern = strings.NewReplacer("%", ".*", "_", ".").Replace(regexp.QuoteMeta(pattern))
	return regexp.MustCompile("(?s)^" + pattern + "$").MatchString(text)
}

package connector

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
)

// shownValues is how much of a long IN list EXPLAIN prints.
const shownValues = 10

func (c Column) String() string { return c.Name }
func (c Compare) String() string {
	return operand(c.Left) + " " + string(c.Op) + " " + operand(c.Right)
}
func (a And) String() string    { return connect(a.Terms, " AND ") }
func (o Or) String() string     { return connect(o.Terms, " OR ") }
func (n IsNull) String() string { return operand(n.Input) + " IS NULL" }
func (c Cast) String() string   { return fmt.Sprintf("CAST(%s AS %s)", c.Input, TypeName(c.Type)) }

func (n Not) String() string {
	if isNull, ok := n.Input.(IsNull); ok {
		return operand(isNull.Input) + " IS NOT NULL"
	}
	return "NOT " + operand(n.Input)
}

func (in In) String() string {
	list := joinExprs(in.Values[:min(len(in.Values), shownValues)])
	if more := len(in.Values) - shownValues; more > 0 {
		list += fmt.Sprintf(", … %d more", more)
	}
	return operand(in.Input) + " IN (" + list + ")"
}

func (c Case) String() string {
	var text strings.Builder
	for _, when := range c.Whens {
		fmt.Fprintf(&text, " WHEN %s THEN %s", when.Condition, when.Value)
	}
	return fmt.Sprintf("CASE%s ELSE %s END", &text, c.Else)
}

func (c Call) String() string {
	if c.isInfix() {
		return operand(c.Args[0]) + " " + strings.ToUpper(c.Name) + " " + operand(c.Args[1])
	}
	return c.Name + "(" + joinExprs(c.Args) + ")"
}

func (c Call) isInfix() bool {
	return len(c.Args) == 2 && (c.Name == Like || strings.Trim(c.Name, "+-*/%|&^<>~!@=") == "")
}

func (l Literal) String() string {
	switch value := l.Value.(type) {
	case nil:
		return "NULL"
	case string:
		return "'" + strings.ReplaceAll(value, "'", "''") + "'"
	case []byte:
		return fmt.Sprintf("X'%X'", value)
	case float64:
		if l.Type.ID() == arrow.FLOAT32 {
			return strconv.FormatFloat(value, 'g', -1, 32)
		}
	case decimal128.Num:
		if typ, ok := l.Type.(*arrow.Decimal128Type); ok {
			return value.ToString(typ.Scale)
		}
	case arrow.Date32:
		return "DATE '" + value.FormattedString() + "'"
	case arrow.Time64:
		return "TIME '" + value.ToTime(arrow.Microsecond).Format("15:04:05.999999") + "'"
	case arrow.MonthDayNanoInterval:
		return fmt.Sprintf("INTERVAL '%d months %d days %d microseconds'", value.Months, value.Days, value.Nanoseconds/1000)
	case arrow.Timestamp:
		if typ, ok := l.Type.(*arrow.TimestampType); ok {
			text := value.ToTime(typ.Unit).Format("2006-01-02 15:04:05.999999999")
			if typ.TimeZone != "" {
				return "TIMESTAMPTZ '" + text + "+00'"
			}
			return "TIMESTAMP '" + text + "'"
		}
	}
	return fmt.Sprint(l.Value)
}

// operand puts brackets around an expression that has an operator of its own.
func operand(e Expr) string {
	switch e := e.(type) {
	case Column, Literal, Cast, Case:
		return e.String()
	case Call:
		if !e.isInfix() {
			return e.String()
		}
	}
	return "(" + e.String() + ")"
}

func connect(terms []Expr, word string) string {
	texts := make([]string, len(terms))
	for i, term := range terms {
		switch term.(type) {
		case And, Or:
			texts[i] = operand(term)
		default:
			texts[i] = term.String()
		}
	}
	return strings.Join(texts, word)
}

func joinExprs[E Expr](exprs []E) string {
	texts := make([]string, len(exprs))
	for i, e := range exprs {
		texts[i] = e.String()
	}
	return strings.Join(texts, ", ")
}

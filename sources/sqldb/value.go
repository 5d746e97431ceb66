package sqldb

import (
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
)

// operand writes an expression as a value.
func (w exprWriter) operand(e connector.Expr) (Operand, error) {
	if w.depth++; w.depth > maxDepth {
		return Operand{}, w.tooDeep()
	}
	value, err := w.anyOperand(e)
	if err == nil && value.Literal == nil && len(value.SQL) > maxLength {
		err = fmt.Errorf("the SQL that would mean the same to %s is too long", w.dialect.Name())
	}
	return value, err
}

func (w exprWriter) anyOperand(e connector.Expr) (Operand, error) {
	switch e := e.(type) {
	case connector.Column:
		if e.Index < 0 || e.Index >= len(w.columns) {
			return Operand{}, fmt.Errorf("the %s scan has no column %d", w.dialect.Name(), e.Index)
		}
		return w.columns[e.Index], nil
	case connector.Literal:
		if e.Value == nil {
			return Operand{SQL: "NULL", Type: e.Type, Literal: &e}, nil
		}
		sql, err := w.dialect.Literal(e)
		return Operand{SQL: sql, Type: e.Type, Literal: &e, NotNull: true}, err
	case connector.Cast:
		return w.cast(e)
	case connector.Case:
		return w.choice(e)
	case connector.Call:
		if !isMatch(e) {
			return w.call(e)
		}
	case connector.And, connector.Or: // They bring their own brackets.
		sql, err := w.condition(e)
		return Operand{SQL: sql, Type: arrow.FixedWidthTypes.Boolean}, err
	case connector.Not, connector.IsNull, connector.Compare, connector.In:
	default:
		return Operand{}, fmt.Errorf("%s has no equal expression", w.dialect.Name())
	}
	sql, err := w.condition(e)
	return Operand{SQL: "(" + sql + ")", Type: arrow.FixedWidthTypes.Boolean}, err
}

func (w exprWriter) cast(e connector.Cast) (Operand, error) {
	input, err := w.operand(e.Input)
	if err != nil || arrow.TypeEqual(input.Type, e.Type) {
		return input, err
	}
	result, err := w.dialect.Cast(input, e.Type)
	result.NotNull = input.NotNull
	return result, err
}

// plain writes an expression in its type's plain form.
func (w exprWriter) plain(e connector.Expr) (string, error) {
	value, err := w.operand(e)
	if err != nil {
		return "", err
	}
	if _, err := w.dialect.Computed(value.Type); err != nil {
		return "", err
	}
	return w.dialect.Value(value), nil
}

func (w exprWriter) choice(e connector.Case) (Operand, error) {
	sql := "CASE"
	for _, when := range e.Whens {
		condition, err := w.condition(when.Condition)
		if err != nil {
			return Operand{}, err
		}
		value, err := w.plain(when.Value)
		if err != nil {
			return Operand{}, err
		}
		sql += " WHEN " + condition + " THEN " + value
	}
	otherwise, err := w.plain(e.Else)
	return Compute(connector.TypeOf(e), "%s ELSE %s END", sql, otherwise), err
}

// maxArguments is the most that PostgreSQL passes to a function.
const maxArguments = 100

func (w exprWriter) call(e connector.Call) (Operand, error) {
	switch {
	case e.Name == "lower" || e.Name == "upper" || e.Name == iLike:
		return Operand{}, fmt.Errorf("%s may change the case of letters outside ASCII by other rules", w.dialect.Name())
	case e.Type == nil || len(e.Args) == 0 || len(e.Args) > maxArguments:
		return Operand{}, NoFunction(w.dialect, e.Name)
	case e.Name == "coalesce":
		return w.coalesce(e)
	}
	args := make([]Operand, len(e.Args))
	for i, arg := range e.Args {
		var err error
		if args[i], err = w.operand(arg); err != nil {
			return Operand{}, err
		}
		if _, err := w.dialect.Computed(args[i].Type); err != nil && args[i].Type.ID() != arrow.INTERVAL_MONTH_DAY_NANO {
			return Operand{}, err
		}
	}
	if _, err := w.dialect.Computed(e.Type); err != nil {
		return Operand{}, err
	}
	return w.dialect.Call(e.Name, args, e.Type)
}

func (w exprWriter) coalesce(e connector.Call) (Operand, error) {
	values := make([]string, max(2, len(e.Args)))
	values[1] = "NULL" // SQLite wants two.
	for i, arg := range e.Args {
		var err error
		if values[i], err = w.plain(arg); err != nil {
			return Operand{}, err
		}
	}
	return Compute(e.Type, "coalesce(%s)", strings.Join(values, ", ")), nil
}

// NoFunction refuses a function that a dialect does not write.
func NoFunction(dialect Dialect, name string) error {
	return fmt.Errorf("%s has no equal function for %s", dialect.Name(), name)
}

// NoCast refuses a cast that a dialect does not write.
func NoCast(dialect Dialect, from, to arrow.DataType) error {
	return fmt.Errorf("%s has no equal cast from %s to %s", dialect.Name(), connector.TypeName(from), connector.TypeName(to))
}

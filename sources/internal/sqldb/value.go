package sqldb

import (
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
)

// operand writes an expression as a value.
func (w exprWriter) operand(e connector.Expr) (Operand, error) {
	if w.depth++; w.depth > maxDepth {
		return Operand{}, tooDeep(w.dialect)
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
		if call, ok := foldCase(unescaped(e)).(connector.Call); ok && !isMatch(call) {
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

// computable writes values that the dialect can compute with.
func (w exprWriter) computable(exprs []connector.Expr) ([]Operand, error) {
	values := make([]Operand, len(exprs))
	for i, e := range exprs {
		var err error
		if values[i], err = w.operand(e); err != nil {
			return nil, err
		}
		if _, err := w.dialect.Computed(values[i].Type); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (w exprWriter) choice(e connector.Case) (Operand, error) {
	var branches []connector.Expr
	for _, when := range e.Whens {
		branches = append(branches, when.Value)
	}
	values, err := w.computable(append(branches, e.Else))
	if err != nil {
		return Operand{}, err
	}
	sql := "CASE"
	for i, when := range e.Whens {
		condition, err := w.condition(when.Condition)
		if err != nil {
			return Operand{}, err
		}
		sql += " WHEN " + condition + " THEN " + w.dialect.Value(values[i])
	}
	return oneOf(sql+" ELSE "+w.dialect.Value(values[len(e.Whens)])+" END", values...), nil
}

// maxArguments is the most that PostgreSQL passes to a function.
const maxArguments = 100

func (w exprWriter) call(e connector.Call) (Operand, error) {
	switch {
	case e.Name == "lower" || e.Name == "upper" || e.Name == iLike:
		return Operand{}, fmt.Errorf("%s may change the case of letters outside ASCII by other rules", w.dialect.Name())
	case e.Name == likeEscape:
		return Operand{}, fmt.Errorf("%s is sent LIKE with ESCAPE only for a constant pattern whose only wildcard is a %% at an end", w.dialect.Name())
	case e.Type == nil || len(e.Args) == 0 || len(e.Args) > maxArguments:
		return Operand{}, NoFunction(w.dialect, e.Name)
	case e.Name == "coalesce":
		return w.coalesce(e)
	case len(columnsOf(e.Args, 0, len(w.columns))) == 0: // DuckDB would have folded it, unless it fails.
		return Operand{}, fmt.Errorf("%s may compute a call of constants, and fail, though no row needs it", w.dialect.Name())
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
	values, err := w.computable(e.Args)
	if err != nil {
		return Operand{}, err
	}
	texts := make([]string, max(2, len(values)))
	texts[1] = "NULL" // SQLite wants two.
	for i, value := range values {
		texts[i] = w.dialect.Value(value)
	}
	first := oneOf("coalesce("+strings.Join(texts, ", ")+")", values...)
	first.NotNull = slices.ContainsFunc(values, func(value Operand) bool { return value.NotNull })
	return first, nil
}

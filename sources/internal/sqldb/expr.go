package sqldb

import (
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
)

// Bounds that keep an expression within what databases parse. A dialect may repeat an
// operand, so nesting can multiply the length.
const (
	maxTerms  = 500
	maxDepth  = 100
	maxLength = 1 << 18
)

var withoutNulls = map[connector.CompareOp]connector.CompareOp{
	connector.Distinct: connector.NotEqual, connector.NotDistinct: connector.Equal,
}

// exprWriter writes expressions over one list of columns. Its errors are refusals.
type exprWriter struct {
	dialect Dialect
	columns []Operand
	depth   int
}

// conjunction writes conditions that must all hold, as terms to be joined by AND.
func (w exprWriter) conjunction(conditions []connector.Expr) ([]string, error) {
	var terms, guards []string
	for _, condition := range conditions {
		term, err := w.condition(condition)
		if err != nil {
			return nil, err
		}
		terms, guards = append(terms, term), append(guards, w.conditionGuards(condition)...)
	}
	return appendNew(terms, guards...), nil
}

// condition writes an expression so that it can stand beside AND.
func (w exprWriter) condition(e connector.Expr) (string, error) {
	if w.depth++; w.depth > maxDepth {
		return "", tooDeep(w.dialect)
	}
	switch e := foldCase(unescaped(e)).(type) {
	case connector.And:
		return w.connect(e.Terms, "AND")
	case connector.Or:
		return w.connect(e.Terms, "OR")
	case connector.Not:
		if isNull, ok := e.Input.(connector.IsNull); ok {
			return w.nullTest(isNull.Input, "IS NOT NULL")
		}
		input, err := w.operand(e.Input)
		return "NOT " + input.SQL, err
	case connector.IsNull:
		return w.nullTest(e.Input, "IS NULL")
	case connector.Compare:
		left, right, err := w.sides(e)
		if err != nil {
			return "", err
		}
		if plain, ok := withoutNulls[e.Op]; ok && left.NotNull && right.NotNull {
			e.Op = plain // A database estimates and indexes these better.
		}
		return w.dialect.Compare(e.Op, left, right)
	case connector.In:
		return w.in(e)
	case connector.Call:
		if isMatch(e) {
			return w.match(e)
		}
	}
	value, err := w.operand(e)
	if err != nil {
		return "", err
	}
	return w.dialect.Value(value), nil
}

func (w exprWriter) sides(e connector.Compare) (left, right Operand, err error) {
	if left, err = w.operand(e.Left); err == nil {
		right, err = w.operand(e.Right)
	}
	return left, right, err
}

func (w exprWriter) connect(terms []connector.Expr, word string) (string, error) {
	if len(terms) == 0 || len(terms) > maxTerms {
		return "", fmt.Errorf("%s may not parse an %s of %d terms", w.dialect.Name(), word, len(terms))
	}
	texts := make([]string, len(terms))
	for i, term := range terms {
		var err error
		if texts[i], err = w.condition(term); err != nil {
			return "", err
		}
	}
	return "(" + strings.Join(texts, " "+word+" ") + ")", nil
}

func (w exprWriter) nullTest(e connector.Expr, test string) (string, error) {
	input, err := w.operand(e)
	if err != nil {
		return "", err
	}
	return w.dialect.NullTest(input) + " " + test, nil
}

func (w exprWriter) in(e connector.In) (string, error) {
	if len(e.Values) == 0 {
		return "", fmt.Errorf("%s is not sent an empty IN list", w.dialect.Name())
	}
	input, err := w.operand(e.Input)
	if err != nil {
		return "", err
	}
	values := make([]Operand, len(e.Values))
	for i, value := range e.Values {
		if values[i], err = w.operand(value); err != nil {
			return "", err
		}
	}
	return w.dialect.In(input, values)
}

func isMatch(e connector.Call) bool {
	matches := []string{connector.StartsWith, connector.EndsWith, connector.Contains, connector.Like}
	return slices.Contains(matches, e.Name) && len(e.Args) == 2
}

func (w exprWriter) match(e connector.Call) (string, error) {
	input, err := w.operand(e.Args[0])
	if err != nil {
		return "", err
	}
	if input.Type.ID() != arrow.STRING {
		return "", fmt.Errorf("%s has an equal function only for text", w.dialect.Name())
	}
	literal, _ := e.Args[1].(connector.Literal)
	pattern, ok := literal.Value.(string)
	if !ok {
		return "", fmt.Errorf("%s matches the same only against a constant pattern", w.dialect.Name())
	}
	return w.dialect.Match(e.Name, input, pattern)
}

// Package filter applies simple conditions to Arrow columns, with exactly the
// meaning that they have in DuckDB.
package filter

import (
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/paimon/internal/column"
)

// A truth is a value of SQL's logic. In this order AND is the minimum and OR the maximum.
type truth uint8

const (
	no truth = iota
	unknown
	yes
)

// Columns are the columns of some rows, by their positions in the table.
type Columns map[int]arrow.Array

type condition struct {
	// onRows fills in the truth of each row.
	onRows   func(columns Columns, truths []truth) error
	onRanges rangeTest
}

// A Filter is a compiled condition. It is safe for concurrent use.
type Filter struct {
	expr    connector.Expr
	columns []int
	test    condition
}

// Compile prepares a condition. Its error is the reason why it cannot be applied.
func Compile(expr connector.Expr) (*Filter, error) {
	f := &Filter{expr: expr}
	var err error
	if f.test, err = f.condition(expr); err != nil {
		return nil, err
	}
	return f, nil
}

func (f *Filter) String() string { return f.expr.String() }

// Expr returns the condition that was compiled.
func (f *Filter) Expr() connector.Expr { return f.expr }

// Columns returns the positions of the columns that the filter reads.
func (f *Filter) Columns() []int { return f.columns }

// Match returns a test of whether a row passes all the filters.
func Match(filters []*Filter, columns Columns, rows int) (func(row int) bool, error) {
	truths := make([]truth, rows)
	err := all(filters).onRows(columns, truths)
	return func(row int) bool { return truths[row] == yes }, err
}

func all(filters []*Filter) condition {
	tests := make([]condition, len(filters))
	for i, f := range filters {
		tests[i] = f.test
	}
	return connect(tests, yes)
}

func (f *Filter) condition(expr connector.Expr) (condition, error) {
	switch expr := expr.(type) {
	case connector.And:
		return f.connective(expr.Terms, yes)
	case connector.Or:
		return f.connective(expr.Terms, no)
	case connector.Not:
		input, err := f.condition(expr.Input)
		return negate(input), err
	case connector.IsNull:
		input, err := f.operand(expr.Input)
		return input.test(yes, func(_ arrow.Array, truths []truth) { fill(truths, no) }, always(no.set())), err
	case connector.Compare:
		return f.comparison(expr)
	case connector.In:
		return f.membership(expr)
	case connector.Call:
		return f.textMatch(expr)
	case connector.Column:
		isTrue := connector.Literal{Type: arrow.FixedWidthTypes.Boolean, Value: true}
		return f.comparison(connector.Compare{Op: connector.Equal, Left: expr, Right: isTrue})
	case connector.Literal:
		if value, isBool := expr.Value.(bool); isBool {
			return constant(truthOf(value)), nil
		} else if expr.Value == nil {
			return constant(unknown), nil
		}
	}
	return condition{}, errNotSimple
}

var errNotSimple = errors.New("the Paimon reader compares only a column with constants")

func (f *Filter) connective(terms []connector.Expr, identity truth) (condition, error) {
	tests := make([]condition, len(terms))
	for i, term := range terms {
		var err error
		if tests[i], err = f.condition(term); err != nil {
			return condition{}, err
		}
	}
	return connect(tests, identity), nil
}

// connect makes an AND if identity is yes, and an OR if it is no.
func connect(terms []condition, identity truth) condition {
	if len(terms) == 1 {
		return terms[0]
	}
	onRows := func(columns Columns, truths []truth) error {
		fill(truths, identity)
		term := make([]truth, len(truths))
		for _, test := range terms {
			if err := test.onRows(columns, term); err != nil {
				return err
			}
			for i := range truths {
				if identity == yes {
					truths[i] = min(truths[i], term[i])
				} else {
					truths[i] = max(truths[i], term[i])
				}
			}
		}
		return nil
	}
	return condition{onRows, connectRanges(terms, identity)}
}

func negate(test condition) condition {
	onRows := func(columns Columns, truths []truth) error {
		err := test.onRows(columns, truths)
		for i := range truths {
			truths[i] = yes - truths[i]
		}
		return err
	}
	return condition{onRows, negateRanges(test.onRanges)}
}

func constant(value truth) condition {
	return condition{
		onRows: func(_ Columns, truths []truth) error {
			fill(truths, value)
			return nil
		},
		onRanges: func(_ map[int]Bounds, possible []truthSet) error {
			fill(possible, value.set())
			return nil
		},
	}
}

func fill[T any](values []T, value T) {
	for i := range values {
		values[i] = value
	}
}

func truthOf(value bool) truth {
	if value {
		return yes
	}
	return no
}

// An operand is a column, widened to typ.
type operand struct {
	column int
	typ    arrow.DataType
}

func (f *Filter) operand(expr connector.Expr) (operand, error) {
	switch expr := expr.(type) {
	case connector.Column:
		if !slices.Contains(f.columns, expr.Index) {
			f.columns = append(f.columns, expr.Index)
		}
		return operand{expr.Index, expr.Type}, nil
	case connector.Cast:
		input, err := f.operand(expr.Input)
		if err == nil && !column.CanWiden(input.typ, expr.Type) {
			err = fmt.Errorf("the Paimon reader does not cast %s to %s", input.typ, expr.Type)
		}
		return operand{input.column, expr.Type}, err
	case connector.Call:
		return operand{}, noFunction(expr)
	}
	return operand{}, errNotSimple
}

func noFunction(call connector.Call) error {
	return fmt.Errorf("the Paimon reader has no function %s", call.Name)
}

// A rowTest fills in the truth of each value. What it says of a NULL is ignored.
type rowTest func(values arrow.Array, truths []truth)

// test makes a condition that is ifNull for NULLs, and asks a rowTest or a judge of other values.
func (o operand) test(ifNull truth, test rowTest, between judge) condition {
	onRows := func(columns Columns, truths []truth) error {
		values, err := column.Widen(columns[o.column], o.typ)
		if err != nil {
			return err
		}
		test(values, truths)
		if values.NullN() > 0 {
			for row := range truths {
				if values.IsNull(row) {
					truths[row] = ifNull
				}
			}
		}
		return nil
	}
	return condition{onRows, o.testRanges(ifNull, between)}
}

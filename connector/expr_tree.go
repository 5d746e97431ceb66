package connector

import "github.com/apache/arrow-go/v18/arrow"

// TypeOf returns the type of an expression's value. It is nil for a call whose type is unknown.
func TypeOf(e Expr) arrow.DataType {
	switch e := e.(type) {
	case Column:
		return e.Type
	case Literal:
		return e.Type
	case Cast:
		return e.Type
	case Call:
		return e.Type
	case Case:
		return TypeOf(e.Else)
	}
	return arrow.FixedWidthTypes.Boolean
}

// Inputs returns the expressions directly beneath e, but for the values of an [In].
func Inputs(e Expr) []Expr {
	switch e := e.(type) {
	case Compare:
		return []Expr{e.Left, e.Right}
	case And:
		return e.Terms
	case Or:
		return e.Terms
	case Not:
		return []Expr{e.Input}
	case IsNull:
		return []Expr{e.Input}
	case In:
		return []Expr{e.Input}
	case Cast:
		return []Expr{e.Input}
	case Call:
		return e.Args
	case Case:
		var inputs []Expr
		for _, when := range e.Whens {
			inputs = append(inputs, when.Condition, when.Value)
		}
		return append(inputs, e.Else)
	}
	return nil
}

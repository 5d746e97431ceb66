package filter

import (
	"slices"

	"github.com/scant-sql/scant/connector"
)

var outcomes = map[connector.CompareOp]outcome{
	connector.Equal:          {no, yes, no},
	connector.NotEqual:       {yes, no, yes},
	connector.Less:           {yes, no, no},
	connector.LessOrEqual:    {yes, yes, no},
	connector.Greater:        {no, no, yes},
	connector.GreaterOrEqual: {no, yes, yes},
	connector.NotDistinct:    {no, yes, no},
	connector.Distinct:       {yes, no, yes},
}

func (f *Filter) comparison(expr connector.Compare) (condition, error) {
	literal, isLiteral := expr.Right.(connector.Literal)
	outcome, isKnown := outcomes[expr.Op]
	if !isLiteral || !isKnown {
		return condition{}, errNotSimple
	}
	input, err := f.operand(expr.Left)
	if err != nil {
		return condition{}, err
	}
	ifNull := unknown
	switch nullIsValue := expr.Op == connector.Distinct || expr.Op == connector.NotDistinct; {
	case literal.Value == nil && expr.Op == connector.Distinct:
		return f.condition(connector.Not{Input: connector.IsNull{Input: expr.Left}})
	case literal.Value == nil && nullIsValue:
		return f.condition(connector.IsNull{Input: expr.Left})
	case literal.Value == nil:
		return constant(unknown), nil
	case nullIsValue:
		ifNull = outcome[0]
	}
	return input.compare([]connector.Literal{literal}, outcome, ifNull)
}

func (f *Filter) membership(expr connector.In) (condition, error) {
	input, err := f.operand(expr.Input)
	if err != nil {
		return condition{}, err
	}
	values := slices.DeleteFunc(slices.Clone(expr.Values), func(l connector.Literal) bool { return l.Value == nil })
	ifAbsent := no
	if len(values) < len(expr.Values) {
		ifAbsent = unknown
	}
	return input.compare(values, outcome{ifAbsent, yes, ifAbsent}, unknown)
}

func (o operand) compare(literals []connector.Literal, outcome outcome, ifNull truth) (condition, error) {
	constants, err := comparerFor(o.typ, literals)
	if err != nil {
		return condition{}, err
	}
	return o.test(ifNull, constants.rows(outcome), constants.ranges(outcome)), nil
}

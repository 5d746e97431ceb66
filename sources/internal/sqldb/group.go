package sqldb

import (
	"fmt"
	"slices"

	"github.com/scant-sql/scant/connector"
)

func (step groupStep) write(w *selectWriter, s *scan, wanted []int) (block, error) {
	_, aggregates := split(wanted, len(step.GroupBy))
	values := slices.Clone(step.GroupBy)
	for _, i := range aggregates {
		if input := step.Aggregates[i].Input; input != nil {
			values = append(values, input)
		}
	}
	used := columnsOf(values, 0, len(s.input.columns))
	b, err := w.block(s.input, used)
	if err != nil {
		return b, err
	}
	if b.isFinal() {
		b = w.subquery(b, used)
	}

	exprs := w.exprs(b)
	b.columns = make([]Operand, len(s.columns))
	for i, value := range step.GroupBy {
		key, err := exprs.key(value, false)
		if err != nil {
			return b, err
		}
		b.columns[i], b.groupBy = key, appendNew(b.groupBy, key.SQL)
		b.restrict(exprs.guards(value)...)
		if key.Column == nil { // Not every database finds a grouped expression inside another.
			b.opaque = append(b.opaque, i)
		}
	}
	for _, i := range aggregates {
		aggregate := step.Aggregates[i]
		if b.columns[len(step.GroupBy)+i], err = exprs.aggregate(aggregate); err != nil {
			return b, err
		}
		if aggregate.Func == connector.Count && !aggregate.Distinct {
			b.restrict(exprs.guards(connector.IsNull{Input: aggregate.Input})...)
		} else {
			b.restrict(exprs.guards(aggregate.Input)...)
		}
	}
	b.grouped = true
	return b, checkSort(w.dialect, b.columns[:len(step.GroupBy)])
}

// key writes a value to group by or, if ordered, to sort by.
func (w exprWriter) key(e connector.Expr, ordered bool) (Operand, error) {
	value, err := w.operand(e)
	if err != nil {
		return value, err
	}
	if value.Literal != nil { // A bare number would name a result by its position.
		value = oneOf("coalesce("+w.dialect.Value(value)+", NULL)", value)
	}
	key, err := w.dialect.Key(value, ordered)
	key.NotNull = value.NotNull
	return key, err
}

func (w exprWriter) aggregate(aggregate connector.Aggregate) (Operand, error) {
	var input Operand
	var err error
	switch extreme := aggregate.Func == connector.Min || aggregate.Func == connector.Max; {
	case aggregate.Input == nil:
	case extreme || aggregate.Distinct:
		input, err = w.key(aggregate.Input, extreme)
	default:
		input, err = w.operand(aggregate.Input)
	}
	if err != nil {
		return input, err
	}
	switch aggregate.Func {
	case connector.Count:
		counted := "*"
		if aggregate.Distinct {
			counted = "DISTINCT " + input.SQL
		} else if aggregate.Input != nil {
			counted = w.dialect.NullTest(input)
		}
		return Operand{SQL: "count(" + counted + ")", Type: aggregate.Type, NotNull: true}, nil
	case connector.Min, connector.Max, connector.Sum, connector.Avg:
		return w.dialect.Aggregate(aggregate, input)
	}
	return input, fmt.Errorf("%s is not sent the aggregate %s", w.dialect.Name(), aggregate.Func)
}

// costlyGrouping is a number of rows that takes longer to group twice than a parallel join saves.
const costlyGrouping = 500_000

// groupedRows estimates how many rows go into the last grouping of a scan that has one.
func (s *scan) groupedRows() float64 {
	if _, ok := s.step.(groupStep); ok {
		return s.input.estimate.rows
	}
	return s.input.groupedRows()
}

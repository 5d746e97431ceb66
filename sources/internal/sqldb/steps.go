package sqldb

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/scant-sql/scant/connector"
)

func (step tableStep) write(w *selectWriter, _ *scan, wanted []int) (block, error) {
	table := step.table
	b := block{table: table, from: w.dialect.Quote(table.Name.Schema) + "." + w.dialect.Quote(table.Name.Name)}
	if step.sampling.Clause != "" {
		b.from, b.sampled = b.from+" "+step.sampling.Clause, true
	}
	b.restrict(step.sampling.Condition, w.restriction)
	for _, column := range table.Columns {
		b.columns = append(b.columns, Operand{SQL: w.dialect.Quote(column.Name), Type: column.Type, Column: column, NotNull: column.Stats.NotNull})
	}
	if b.tail = table.Fence; b.tail != "" {
		b = w.subquery(b, wanted)
	}
	return b, nil
}

func (step filterStep) write(w *selectWriter, s *scan, wanted []int) (block, error) {
	b, err := w.extensible(s.input, wanted, step.conditions)
	if err != nil {
		return b, err
	}
	terms, err := w.exprs(b).conjunction(step.conditions)
	b.restrict(terms...)
	noteNotNull(b.columns, step.conditions)
	return b, err
}

// noteNotNull marks the columns that cannot be NULL where all the conditions hold.
func noteNotNull(columns []Operand, conditions []connector.Expr) {
	for _, condition := range conditions {
		var values []connector.Expr
		switch e := condition.(type) {
		case connector.In:
			values = connector.Inputs(e)
		case connector.Compare:
			if e.Op != connector.Distinct && e.Op != connector.NotDistinct {
				values = connector.Inputs(e)
			}
		case connector.Not:
			if isNull, ok := e.Input.(connector.IsNull); ok {
				values = connector.Inputs(isNull)
			}
		}
		for _, value := range values {
			if column, ok := value.(connector.Column); ok && column.Index < len(columns) {
				columns[column.Index].NotNull = true
			}
		}
	}
}

func (step computeStep) write(w *selectWriter, s *scan, wanted []int) (block, error) {
	count := len(s.input.columns)
	own, computed := split(wanted, count)
	b, err := w.extensible(s.input, own, pick(step.values, computed))
	if err != nil {
		return b, err
	}
	exprs := w.exprs(b)
	b.columns = slices.Concat(b.columns, make([]Operand, len(step.values)))
	for _, i := range computed {
		if b.columns[count+i], err = exprs.operand(step.values[i]); err != nil {
			return b, err
		}
		b.restrict(exprs.guards(step.values[i])...)
	}
	return b, nil
}

func (step pickStep) write(w *selectWriter, s *scan, wanted []int) (block, error) {
	b, err := w.block(s.input, pick(step.columns, wanted))
	if err != nil {
		return b, err
	}
	if len(b.opaque) > 0 {
		b.opaque = positions(len(step.columns))
	}
	b.columns = pick(b.columns, step.columns)
	return b, nil
}

func (step sliceStep) write(w *selectWriter, s *scan, wanted []int) (block, error) {
	keys := make([]connector.Expr, len(step.order))
	for i, key := range step.order {
		keys[i] = key.Expr
	}
	b, err := w.extensible(s.input, wanted, keys)
	if err != nil {
		return b, err
	}
	exprs := w.exprs(b)
	var order []string
	var sorted []Operand
	for _, sort := range step.order {
		key, err := exprs.key(sort.Expr, true)
		if err != nil {
			return b, err
		}
		order, sorted = append(order, w.dialect.Sort(key, sort.Descending, sort.NullsFirst)), append(sorted, key)
		b.restrict(exprs.guards(sort.Expr)...)
	}
	b.tail = clause(" ORDER BY ", order, ", ")
	var limit string
	if step.limit != noLimit {
		limit = strconv.FormatInt(step.limit, 10)
	}
	if limit = cmp.Or(limit, w.dialect.Traits().NoLimit); limit != "" {
		b.tail += " LIMIT " + limit
	}
	if step.offset > 0 {
		b.tail += " OFFSET " + strconv.FormatInt(step.offset, 10)
	}
	return b, checkSort(w.dialect, sorted)
}

package sqldb

import (
	"fmt"
	"slices"

	"github.com/scant-sql/scant/connector"
)

// semiJoin writes a semi or anti join. Only the outer side's columns may be used.
func (w *selectWriter) semiJoin(j join) (block, error) {
	m, err := w.match(j)
	if err != nil {
		return block{}, err
	}
	b := m.sides[1-j.inner]
	b.columns = slices.Concat(m.sides[0].columns, m.sides[1].columns)
	exists := "EXISTS (" + block{from: m.sides[j.inner].from, where: m.on}.sql(nil) + ")"
	if j.typ == connector.AntiJoin {
		exists = "NOT " + exists
	}
	b.restrict(exists)
	return b, nil
}

// fullJoin writes a full join as a left join, and then the right side's unmatched rows.
func (w *selectWriter) fullJoin(j join, wanted []int) (block, error) {
	const maxNested = 2 // Each doubles the statement.
	isSlice := func(step step) bool { _, ok := step.(sliceStep); return ok }
	isFull := func(step step) bool { inner, ok := step.(joinStep); return ok && inner.typ == connector.FullJoin }
	switch left, right := j.scans[0], j.scans[1]; {
	case left.count(isSlice)+right.count(isSlice) > 0:
		return block{}, fmt.Errorf("%s reads each side of a full join twice, and a limit may then keep other rows", w.dialect.Name())
	case left.count(isFull)+right.count(isFull) > maxNested:
		return block{}, fmt.Errorf("%s reads each side of a full join twice, and is not sent more than %d", w.dialect.Name(), maxNested+1)
	}
	j.typ = connector.LeftJoin
	matched, err := w.join(j)
	if err != nil {
		return block{}, err
	}
	j.typ, j.inner = connector.AntiJoin, 0
	unmatched, err := w.semiJoin(j)
	if err != nil {
		return block{}, err
	}

	columns := make([]Operand, len(matched.columns))
	var first, second []string
	for _, i := range wanted {
		typ := matched.columns[i].Type
		if _, err := w.dialect.Computed(typ); err != nil {
			return block{}, err
		}
		if i < len(j.scans[0].columns) {
			second = append(second, "NULL")
		} else {
			second = append(second, w.dialect.Value(unmatched.columns[i]))
			unmatched.restrict(w.exprs(unmatched).guard(connector.Column{Index: i}))
		}
		columns[i] = Operand{SQL: matched.resultName(i), Type: typ, Choices: []Operand{matched.columns[i]}}
		first = append(first, w.dialect.Value(matched.columns[i])+" AS "+columns[i].SQL)
		matched.restrict(w.exprs(matched).guard(connector.Column{Index: i}))
	}
	return w.aliased("("+matched.sql(first)+" UNION ALL "+unmatched.sql(second)+")", columns), nil
}

// count returns how many of a scan's steps pass a test, on both sides of its joins.
func (s *scan) count(test func(step) bool) (count int) {
	for ; s != nil; s = s.input {
		if test(s.step) {
			count++
		}
		if join, ok := s.step.(joinStep); ok {
			count += join.right.count(test)
		}
	}
	return count
}

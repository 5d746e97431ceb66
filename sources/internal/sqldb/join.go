package sqldb

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/scant-sql/scant/connector"
)

// join is a join as it is written. Side 0 is the left one and side 1 the right.
type join struct {
	typ   connector.JoinType
	scans [2]*scan
	// inner is the side that is written last, and whose rows are looked up.
	inner int
	// wanted lists the columns of each side that the join or its result needs.
	wanted [2][]int
	keys   []joinKey
	// others are the conditions that are no keys.
	others []connector.Expr
}

// joinKey equates a value of each side.
type joinKey struct {
	op     connector.CompareOp
	values [2]connector.Expr
}

func (step joinStep) write(w *selectWriter, s *scan, wanted []int) (block, error) {
	count := len(s.input.columns)
	total := count + len(step.right.columns)
	j := join{typ: step.typ, scans: [2]*scan{s.input, step.right}, inner: 1}
	j.wanted[0], j.wanted[1] = split(union(wanted, columnsOf(step.on, 0, total)), count)
	for _, condition := range step.on {
		if key, ok := keyOf(condition, count, total); ok {
			j.keys = append(j.keys, key)
		} else {
			j.others = append(j.others, condition)
		}
	}
	// Without a key the database runs a loop within a loop, which DuckDB does far better.
	if len(j.keys) == 0 && !j.hasOneRowSide() {
		return block{}, fmt.Errorf("%s would compare every pair of rows, as no = links the two sides", w.dialect.Name())
	}

	switch onlyLeft := w.dialect.Traits().OnlyLeftJoins; {
	case !j.typ.KeepsRight():
		b, err := w.semiJoin(j)
		if err == nil {
			b.columns = b.columns[:count]
		}
		return b, err
	case j.typ == connector.FullJoin && w.dialect.Traits().NoFullJoins:
		return block{}, fmt.Errorf("%s has no full join", w.dialect.Name())
	case j.typ == connector.FullJoin && onlyLeft:
		return w.fullJoin(j, wanted)
	case j.typ == connector.RightJoin && onlyLeft:
		j.typ, j.inner = connector.LeftJoin, 0
	}
	b, err := w.join(j)
	if err == nil && j.typ == connector.InnerJoin {
		noteNotNull(b.columns, step.on)
	}
	return b, err
}

// hasOneRowSide reports whether the join costs only one pass over a side, whatever its condition.
func (j join) hasOneRowSide() bool {
	return j.typ != connector.FullJoin && (j.scans[0].isOneRow() || j.scans[1].isOneRow())
}

// isOneRow reports whether a scan has at most one row.
func (s *scan) isOneRow() bool {
	switch step := s.step.(type) {
	case tableStep:
		return false
	case groupStep:
		if len(step.GroupBy) == 0 {
			return true
		}
	case sliceStep:
		if step.limit == 1 {
			return true
		}
	case joinStep:
		return step.typ != connector.FullJoin && s.input.isOneRow() && step.right.isOneRow()
	}
	return s.input.isOneRow()
}

func conjuncts(condition connector.Expr) []connector.Expr {
	switch e := condition.(type) {
	case nil:
		return nil
	case connector.And:
		var all []connector.Expr
		for _, term := range e.Terms {
			all = append(all, conjuncts(term)...)
		}
		return all
	}
	return []connector.Expr{condition}
}

// keyOf recognises a key, given how many of all the columns are the left side's.
func keyOf(condition connector.Expr, count, total int) (joinKey, bool) {
	e, ok := condition.(connector.Compare)
	if !ok || e.Op != connector.Equal && e.Op != connector.NotDistinct {
		return joinKey{}, false
	}
	isLeft := func(value connector.Expr) (left, ofOneSide bool) {
		low, high := split(columnsOf([]connector.Expr{value}, 0, total), count)
		return len(low) > 0, (len(low) > 0) != (len(high) > 0)
	}
	firstIsLeft, firstOK := isLeft(e.Left)
	secondIsLeft, secondOK := isLeft(e.Right)
	key := joinKey{op: e.Op, values: [2]connector.Expr{e.Left, e.Right}}
	if secondIsLeft {
		key.values = [2]connector.Expr{e.Right, e.Left}
	}
	return key, firstOK && secondOK && firstIsLeft != secondIsLeft
}

// join writes an inner, left, right or full join.
func (w *selectWriter) join(j join) (block, error) {
	m, err := w.match(j)
	if err != nil {
		return block{}, err
	}
	outer, inner := m.sides[1-j.inner], m.sides[j.inner]
	for side, b := range m.sides {
		if j.padsWithNulls(side) {
			for i := range b.columns {
				b.columns[i].NotNull = false
			}
		}
	}
	return block{
		columns: slices.Concat(m.sides[0].columns, m.sides[1].columns),
		from:    fmt.Sprintf("%s %s %s ON %s", outer.from, j.typ, inner.from, strings.Join(m.on, " AND ")),
		where:   outer.where,
	}, nil
}

// padsWithNulls reports whether the join makes up rows of NULLs for a side.
func (j join) padsWithNulls(side int) bool {
	switch j.typ {
	case connector.LeftJoin:
		return side == j.inner
	case connector.RightJoin:
		return side != j.inner
	}
	return j.typ == connector.FullJoin
}

// matching is a join's two sides, each with names that hold beside the other's, and
// the conditions between them. Only the outer side may have a WHERE of its own.
type matching struct {
	sides [2]block
	on    []string
}

// match writes a join's sides and conditions.
func (w *selectWriter) match(j join) (m matching, err error) {
	var inner block
	for _, side := range []int{1 - j.inner, j.inner} {
		if inner, err = w.block(j.scans[side], j.wanted[side]); err != nil {
			return m, err
		}
		m.sides[side] = w.side(j, side, inner)
	}
	keys, err := w.exprsOver(m.sides).joinKeys(j, nil)
	if _, unindexed := errors.AsType[lookUpError](err); unindexed && w.dialect.Traits().IndexesSubqueries {
		var stored []Operand
		m.sides[j.inner] = inner
		if m.sides[j.inner], stored, err = w.storedSide(j, m.sides); err == nil {
			keys, err = w.exprsOver(m.sides).joinKeys(j, stored)
		}
	}
	if err != nil {
		return m, err
	}
	others, err := w.exprsOver(m.sides).conjunction(j.others)
	if m.on = appendNew(keys, others...); len(m.on) == 0 {
		m.on = []string{"1 = 1"}
	}
	return m, err
}

func (w *selectWriter) exprsOver(sides [2]block) exprWriter {
	return exprWriter{dialect: w.dialect, columns: slices.Concat(sides[0].columns, sides[1].columns)}
}

// side gives a block names that hold within a join.
func (w *selectWriter) side(j join, side int, b block) block {
	wanted := j.wanted[side]
	isComputed := func(i int) bool { return b.columns[i].Column == nil }
	if len(b.groupBy) > 0 && b.tail == "" && j.scans[side].groupedRows() >= costlyGrouping {
		b.tail = w.dialect.Traits().RunOnce
	}
	plain := len(b.where) == 0 && !slices.ContainsFunc(wanted, isComputed)
	switch {
	case b.isFinal() || b.sampled:
	case b.table != nil && plain:
		return w.aliased(b.from, b.columns)
	case b.table == nil && side != j.inner && (plain || !j.padsWithNulls(side)):
		return b // Joins group to the left, and a filter of the preserved side can as well follow.
	}
	return w.subquery(b, wanted)
}

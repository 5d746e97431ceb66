package sqldb

import (
	"fmt"
	"slices"

	"github.com/scant-sql/scant/connector"
)

// lookUpError refuses a join because the database can look up none of its keys.
type lookUpError struct{ error }

// joinKeys writes a join's keys. stored holds their inner values, if a subquery computes them.
func (w exprWriter) joinKeys(j join, stored []Operand) ([]string, error) {
	var terms, guards []string
	refusal := fmt.Errorf("%s would read a whole table for each row, as the key has no index", w.dialect.Name())
	found := j.hasOneRowSide()
	for i, key := range j.keys {
		condition := connector.Compare{Op: key.op, Left: key.values[1-j.inner], Right: key.values[j.inner]}
		outer, inner, err := w.sides(condition)
		if err != nil {
			return nil, err
		}
		if stored != nil {
			inner = stored[i]
		}
		if outer.NotNull || inner.NotNull {
			condition.Op = connector.Equal
		}
		term, err := w.dialect.JoinKey(condition.Op, outer, inner)
		if err == nil {
			// Only an index that is there already keeps an EXISTS from looping.
			found = found || stored != nil || j.typ.KeepsRight() || !w.dialect.Traits().LoopsOverExists || inner.HasIndex()
		} else {
			refusal = err
			if term, err = w.dialect.Compare(condition.Op, outer, inner); err != nil {
				return nil, err
			}
		}
		terms, guards = append(terms, term), append(guards, w.conditionGuards(condition)...)
	}
	if !found {
		return nil, lookUpError{refusal}
	}
	return appendNew(terms, guards...), nil
}

// storedSide makes the inner side a subquery that the database stores, and returns
// it together with its keys, which it computes.
func (w *selectWriter) storedSide(j join, sides [2]block) (block, []Operand, error) {
	wanted := j.wanted[j.inner]
	if sides[j.inner].isFinal() {
		sides[j.inner] = w.subquery(sides[j.inner], wanted)
	}
	exprs := w.exprsOver(sides)
	b := sides[j.inner]
	count := len(b.columns)
	for _, key := range j.keys {
		value, err := exprs.key(key.values[j.inner], false)
		if err != nil {
			return b, nil, err
		}
		value = oneOf(w.dialect.Value(value), value)
		wanted, b.columns = append(slices.Clip(wanted), len(b.columns)), append(slices.Clip(b.columns), value)
	}
	b.tail = " LIMIT " + w.dialect.Traits().NoLimit + " OFFSET 0"
	b = w.subquery(b, wanted)
	keys := b.columns[count:]
	b.columns = b.columns[:count]
	return b, keys, nil
}

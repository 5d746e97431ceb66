package verify

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/scant-sql/scant/internal/display"
	"github.com/scant-sql/scant/internal/duck/sqltree"
)

// judge decides whether SQL allows an answer to a query.
func (c *checker) judge(query sqltree.Query, answer *table) (Finding, error) {
	shape := query.Shape(c.isFloat)
	finding, err := c.judgeWhole(query, shape, answer)
	if err != nil || finding.Verdict != Unknown {
		return finding, err
	}
	return c.judgeByParts(query, answer, finding)
}

// judgeWhole does without running any part of the query by itself.
func (c *checker) judgeWhole(query sqltree.Query, shape sqltree.Shape, answer *table) (Finding, error) {
	switch {
	case query.IsSample():
		return c.judgeSample(query, answer)
	case shape.Drawn:
		return leftOpen(shape.OpenRows), nil
	}
	return c.judgeDirectly(query, shape, answer)
}

// judgeDirectly holds an answer against the query's rows before its cut, with their ranks.
func (c *checker) judgeDirectly(query sqltree.Query, shape sqltree.Shape, answer *table) (Finding, error) {
	sql, err := c.uncutSQL(query, shape, answer.schema.NumFields())
	if err != nil {
		return Finding{}, err
	}
	reference, err := c.reference(sql)
	if err != nil {
		return Finding{}, err
	}
	m := match{reference: reference, answer: answer, rules: strictRules(shape, answer.schema)}
	strict, err := c.fit(m, shape)
	if err != nil {
		return Finding{}, err
	}
	cause := openColumn(shape, answer.schema)
	if strict.Verdict == Same {
		strict.Reason = agreement(shape, m)
		if cmp.Or(cause, shape.OpenRows, shape.OpenOrder) == "" {
			strict.unique, err = c.isOnlyChoice(m, shape)
		}
		return strict, err
	}
	if shape.OpenRows != "" || shape.OpenOrder != "" && shape.Cut != nil {
		return strict.doubted(leftOpen(cmp.Or(shape.OpenRows, shape.OpenOrder))), nil
	}

	// What is left to compare, once all that may vary is let go, must agree.
	loose := strict
	if cause != "" || shape.OpenOrder != "" {
		if m.rules, err = c.looseRules(shape, answer.schema); err != nil {
			return Finding{}, err
		}
		shape.Ranked = shape.Ranked && shape.OpenOrder == ""
		if loose, err = c.fit(m, shape); err != nil {
			return Finding{}, err
		}
	}
	if loose.Verdict != Different {
		if shape.OpenOrder != "" {
			cause = strings.TrimSuffix("the order depends on "+shape.OpenOrder+", and "+cause, ", and ")
		}
		return strict.doubted(unknown("The answers differ only in what SQL leaves open: %s.", cause)), nil
	}
	loose.changed = c.rereads(sql, m)
	return loose, nil
}

func (c *checker) uncutSQL(query sqltree.Query, shape sqltree.Shape, columns int) (string, error) {
	if shape.Cut == nil && !shape.Ranked {
		return c.render(query)
	}
	sql, err := c.render(query.Uncut(shape.Ranked))
	if !shape.Ranked || shape.Cut == nil || shape.Cut.Limit < 0 {
		return sql, err
	}
	return fmt.Sprintf("FROM (%s) AS ranked(%s) WHERE %s - %d <= %d", sql, cells(columns+1), cell(columns), shape.Cut.Offset, shape.Cut.Limit), err
}

func cells(count int) string {
	names := make([]string, count)
	for i := range names {
		names[i] = cell(i)
	}
	return strings.Join(names, ", ")
}

// rereads returns a Finding's changed.
func (c *checker) rereads(sql string, m match) func() (bool, error) {
	return func() (bool, error) {
		if m.reference == c.first {
			sql = c.subject.SQL
		}
		again, _, err := c.run(sql, Mode{}, nil)
		if err != nil {
			return false, err
		}
		defer c.drop(again.name)
		found, err := c.compare(match{reference: m.reference, answer: again, rules: m.rules})
		return found.extra+found.missing > 0, err
	}
}

// fit checks that the answer has the right number of the reference's rows, each in its place.
func (c *checker) fit(m match, shape sqltree.Shape) (Finding, error) {
	want := m.reference.rows
	if shape.Cut != nil {
		want, m.offset = cutSize(*shape.Cut, want), shape.Cut.Offset
	}
	found, err := c.compare(m)
	if err != nil {
		return Finding{}, err
	}
	switch {
	case shape.Cut == nil && found.extra+found.missing > 0:
		return different(m, found, "%s", describeMismatch(m, found)), nil
	case found.extra > 0 || m.answer.rows != want:
		if !shape.Ranked || m.offset > 0 {
			found.missingRows = nil // The answer was free to leave them out.
		}
		if found.extra > 0 {
			return different(m, found, "With pushdown the answer has %s that the LIMIT or OFFSET cannot pick.", count(found.extra)), nil
		}
		return different(m, found, "With pushdown the answer has %s. It must have %s.", count(m.answer.rows), display.Number(want)), nil
	}
	if shape.Ranked {
		m.placing = byRank
		if found, err = c.compare(m); err != nil {
			return Finding{}, err
		}
		if found.extra > 0 {
			found.missingRows = nil
			return different(m, found, "With pushdown the answer has %s where the ORDER BY puts others.", count(found.extra)), nil
		}
	}
	if found.blurred {
		return Finding{}, nil
	}
	return Finding{Verdict: Same}, nil
}

// cutSize is how many rows a cut leaves.
func cutSize(cut sqltree.Cut, rows int64) int64 {
	left := max(rows-cut.Offset, 0)
	switch {
	case cut.Percent >= 0:
		return min(left, int64(cut.Percent/100*float64(rows)))
	case cut.Limit >= 0:
		return min(left, cut.Limit)
	}
	return left
}

// isOnlyChoice reports whether a right answer's cut had no other rows to pick.
func (c *checker) isOnlyChoice(m match, shape sqltree.Shape) (bool, error) {
	if m.answer.rows == 0 || m.answer.rows == m.reference.rows || !shape.Ranked {
		return m.answer.rows == 0 || m.answer.rows == m.reference.rows, nil
	}
	// The cut must not split a group of ties at either end.
	inside, err := c.numbers("SELECT count(*) FILTER (%[1]s <= %[3]d), count(*) FILTER (%[1]s <= %[4]d) FROM %[2]s",
		number(len(m.rules)), m.reference.name, shape.Cut.Offset, shape.Cut.Offset+m.answer.rows)
	return err == nil && int64(inside[0]) == shape.Cut.Offset && int64(inside[1]-inside[0]) == m.answer.rows, err
}

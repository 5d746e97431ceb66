package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scant-sql/scant/internal/duck/sqltree"
)

// judgeByParts is for choices that lie deep in a query. It runs each open part by
// itself, with pushdown, and judges that. If the rest of the query, without pushdown,
// turns those very rows into the answer, then SQL allows the answer. If not, the
// source may only have picked other rows this time, so that proves nothing.
func (c *checker) judgeByParts(query sqltree.Query, answer *table, doubt Finding) (Finding, error) {
	rest := query.Clone()
	var names []string
	var anyPinned, anyDoubted bool
	for part := rest.NextPart(c.isFloat); part != nil; part = rest.NextPart(c.isFloat) {
		finding, pin, err := c.judgeAlone(part.Query)
		if err != nil {
			return Finding{}, err
		}
		switch finding.Verdict {
		case Different:
			return finding.within(part.Name), nil
		case Unknown:
			doubt, anyDoubted = finding, true
			doubt.Extra, doubt.Missing = nil, nil
		}
		if finding.unique && !part.OrderMatters {
			part.Settle()
		} else {
			part.Pin(c.engine.Pin(pin), pin.schema.NumFields())
			anyPinned = true
		}
		if !slices.Contains(names, part.Name) {
			names = append(names, part.Name)
		}
	}
	if len(names) == 0 {
		return doubt, nil
	}

	finding, err := c.judgeWhole(rest, rest.Shape(c.isFloat), answer)
	switch {
	case err != nil || !anyPinned && finding.Verdict != Same:
		return finding, err
	case finding.Verdict == Same && !anyDoubted:
		finding = Finding{Verdict: Same, unique: finding.unique && !anyPinned}
		finding.Reason = fmt.Sprintf("The runs differ in what SQL leaves open. With pushdown, %s gives rows that SQL allows, and the rest of the query turns those into this answer (%s).",
			strings.Join(names, " and "), count(answer.rows))
		return finding, nil
	case finding.Verdict == Same:
		return doubt, nil
	}
	return c.judgeUnexplained(query, rest, answer, doubt)
}

// judgeUnexplained is for an answer that the pinned parts do not lead to.
func (c *checker) judgeUnexplained(query, rest sqltree.Query, answer *table, doubt Finding) (Finding, error) {
	if finding, err := c.judgeSample(query, answer); err != nil || finding.Verdict != Unknown {
		return finding, err
	}
	finding, _, err := c.judgeAlone(rest)
	if err != nil || finding.Verdict == Different {
		return finding.within("the query with its open parts fixed"), err
	}
	return doubt, nil
}

// judgeAlone runs a derived query with pushdown, and judges its answer, which it also keeps.
func (c *checker) judgeAlone(query sqltree.Query) (Finding, *pinned, error) {
	sql, err := c.render(query)
	if err != nil {
		return Finding{}, nil, err
	}
	pin, err := newPinned()
	if err != nil {
		return Finding{}, nil, err
	}
	c.pins = append(c.pins, pin)
	answer, _, err := c.run(sql, c.mode, pin)
	if err != nil {
		return Finding{}, nil, err
	}
	defer c.drop(answer.name)
	finding, err := c.judge(query, answer)
	return finding, pin, err
}

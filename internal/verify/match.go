package verify

import (
	"fmt"
	"strings"
)

const (
	// shownRows bounds the examples from each side.
	shownRows = 5
	// maxChain bounds, in tolerances, how far apart values can be that are each near the next.
	maxChain = 4
)

// A rule says when two values of a column count as equal. The zero value asks for the same text.
type rule struct {
	ignore bool
	// anyZero takes -0.0 for 0.0.
	anyZero bool
	// relative and absolute, if either is set, are the tolerances of a floating-point column.
	relative, absolute float64
}

func (r rule) isTolerant() bool { return r.relative > 0 || r.absolute > 0 }

func (r rule) tolerance(magnitude string) string {
	return fmt.Sprintf("greatest(%e * %s, %e)", r.relative, magnitude, r.absolute)
}

// placing says what is compared besides the values.
type placing int

const (
	anywhere placing = iota
	byPosition
	// byRank puts each row among its ties. The reference has its rank after the compared columns.
	byRank
)

// A match compares an answer with a reference, as multisets.
type match struct {
	reference, answer *table
	rules             []rule
	placing           placing
	// offset is how many of the reference's rows come before the answer's first.
	offset int64
	// repeats lets the answer hold a row more often than the reference does.
	repeats bool
}

// A mismatch counts the rows that only one side has, and shows some.
type mismatch struct {
	extra, missing         int64
	extraRows, missingRows [][]string
	// blurred is set if some values lie too densely for a tolerance to pair them.
	blurred bool
}

func (m mismatch) isEmpty() bool { return m.extra+m.missing == 0 && !m.blurred }

func (s *store) compare(m match) (mismatch, error) {
	name := s.newName()
	if _, err := s.ask("CREATE TEMPORARY TABLE %s AS %s", name, m.query()); err != nil {
		return mismatch{}, err
	}
	defer s.drop(name)
	totals, err := s.numbers("SELECT sum(extra)::BIGINT, sum(missing)::BIGINT, count(*) FILTER (blurred) FROM %s", name)
	if err != nil {
		return mismatch{}, err
	}
	result := mismatch{extra: int64(totals[0]), missing: int64(totals[1]), blurred: totals[2] > 0}
	const first = "SELECT %s FROM %s WHERE %s > 0 ORDER BY 1 LIMIT %d"
	if result.extra > 0 {
		result.extraRows, err = s.examples(m.answer, len(m.rules), fmt.Sprintf(first, "answer_pos", name, "extra", shownRows))
	}
	if result.missing > 0 && err == nil {
		result.missingRows, err = s.examples(m.reference, len(m.rules), fmt.Sprintf(first, "reference_pos", name, "missing", shownRows))
	}
	return result, err
}

// query lists the groups of equal rows that one side has more of.
func (m match) query() string {
	values, keys := []string{"pos"}, []string{"place"}
	for i, rule := range m.rules {
		switch {
		case rule.ignore:
			continue
		case rule.isTolerant():
			values = append(values, fmt.Sprintf("%[1]s AS v%[2]d, CASE WHEN %[1]s IS NULL THEN c%[2]d END AS c%[2]d", number(i), i))
		case rule.anyZero:
			values = append(values, fmt.Sprintf("CASE %[1]s WHEN '-0.0'::BLOB THEN '0.0'::BLOB ELSE %[1]s END AS %[1]s", cell(i)))
		default:
			values = append(values, cell(i))
		}
		keys = append(keys, cell(i))
	}
	rows := m.bothSides(strings.Join(values, ", "))

	// Values that are each near the next get one number, so that equality can do the rest.
	exact, blurred := strings.Join(keys, ", "), "false"
	for i, rule := range m.rules {
		if rule.ignore || !rule.isTolerant() {
			continue
		}
		v := fmt.Sprint("v", i)
		window := fmt.Sprintf("OVER (PARTITION BY %s ORDER BY %s)", exact, v)
		rows = fmt.Sprintf("SELECT *, count(*) FILTER (gap%[1]d) %[2]s AS near%[1]d FROM (SELECT *, %[3]s - lag(%[3]s) %[2]s > %[4]s AS gap%[1]d FROM (%[5]s))",
			i, window, v, rule.tolerance("abs("+v+")"), rows)
		keys = append(keys, fmt.Sprint("near", i))
		blurred += fmt.Sprintf(" OR max(%[1]s) - min(%[1]s) > %[2]d * %[3]s", v, maxChain, rule.tolerance("max(abs("+v+"))"))
	}

	extra := "greatest(count(*) FILTER (is_answer) - count(*) FILTER (NOT is_answer), 0)"
	if m.repeats {
		extra = "CASE WHEN bool_and(is_answer) THEN count(*) ELSE 0 END"
	}
	return fmt.Sprintf(`FROM (SELECT %s AS extra, greatest(count(*) FILTER (NOT is_answer) - count(*) FILTER (is_answer), 0) AS missing,
		max(pos) FILTER (is_answer) AS answer_pos, max(pos) FILTER (NOT is_answer) AS reference_pos, %s AS blurred
		FROM (%s) GROUP BY %s) WHERE extra + missing > 0 OR blurred`, extra, blurred, rows, strings.Join(keys, ", "))
}

func (m match) bothSides(values string) string {
	referencePlace, answerPlace, answer := "0", "0", m.answer.name
	switch m.placing {
	case byPosition:
		referencePlace, answerPlace = "pos", "pos"
	case byRank:
		referencePlace, answerPlace = number(len(m.rules)), "tie"
		answer += fmt.Sprintf(" ASOF LEFT JOIN (SELECT DISTINCT %s AS tie FROM %s) ON pos + %d + 1.0::DOUBLE >= tie", referencePlace, m.reference.name, m.offset)
	}
	return fmt.Sprintf("SELECT false AS is_answer, %s AS place, %s FROM %s UNION ALL SELECT true, %s, %s FROM %s",
		referencePlace, values, m.reference.name, answerPlace, values, answer)
}

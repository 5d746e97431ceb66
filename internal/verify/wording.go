package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/internal/display"
	"github.com/scant-sql/scant/internal/duck/sqltree"
)

func same(format string, args ...any) Finding {
	return Finding{Verdict: Same, Reason: fmt.Sprintf(format, args...)}
}

func unknown(format string, args ...any) Finding {
	return Finding{Verdict: Unknown, Reason: fmt.Sprintf(format, args...)}
}

func leftOpen(cause string) Finding {
	return unknown("The answers differ, but which rows they have depends on %s, which SQL leaves open.", cause)
}

func different(m match, found mismatch, format string, args ...any) Finding {
	finding := Finding{Verdict: Different, Reason: fmt.Sprintf(format, args...), Extra: found.extraRows, Missing: found.missingRows}
	for _, field := range m.answer.schema.Fields() {
		finding.Columns = append(finding.Columns, field.Name)
	}
	return finding
}

// doubted keeps a difference's rows under the doubt about it.
func (f Finding) doubted(doubt Finding) Finding {
	doubt.Columns, doubt.Extra, doubt.Missing = f.Columns, f.Extra, f.Missing
	return doubt
}

// within says that a difference was found in a part of the query. The innermost part is named.
func (f Finding) within(part string) Finding {
	if !f.inPart {
		f.Reason, f.inPart = fmt.Sprintf("Run by itself, %s goes wrong. %s", part, f.Reason), true
	}
	return f
}

// agreement says in what sense a right answer agrees with the reference.
func agreement(shape sqltree.Shape, m match) string {
	text := "Both runs gave the same " + count(m.answer.rows)
	switch {
	case shape.Cut != nil && shape.Ranked:
		text = "The answer has the right " + count(m.answer.rows) + " in the right order, given a free choice among ties"
	case shape.Cut != nil:
		text = "The query may pick any " + display.Number(m.answer.rows) + " of " + count(m.reference.rows) + ", and with pushdown it did"
	case shape.Ranked:
		text += ", in the same order but for ties"
	}
	if slices.ContainsFunc(m.rules, rule.isTolerant) {
		text += ", up to the rounding of floating-point sums"
	}
	return text + "."
}

func describeMismatch(m match, found mismatch) string {
	var faults []string
	if found.extra > 0 {
		faults = append(faults, "has "+count(found.extra)+" that it should not")
	}
	if found.missing > 0 {
		faults = append(faults, "lacks "+count(found.missing))
	}
	return fmt.Sprintf("With pushdown the answer %s: %s in all, against %s.", strings.Join(faults, ", and "), count(m.answer.rows), display.Number(m.reference.rows))
}

// openColumn names the result's column that can vary most, and why, or is empty.
func openColumn(shape sqltree.Shape, schema *arrow.Schema) (cause string) {
	most := sqltree.Fixed
	for i, field := range schema.Fields() {
		if value := shape.Column(i); value.Freedom > most {
			most, cause = value.Freedom, fmt.Sprintf("column %q depends on %s", field.Name, value.Cause)
		}
	}
	if most == sqltree.Summed {
		cause += ", whose terms cancel so far that the order of adding them could explain the gap"
	}
	return cause
}

// compareColumns says how two results' columns differ, or is empty.
func compareColumns(reference, answer *arrow.Schema) string {
	if answer.NumFields() != reference.NumFields() {
		return fmt.Sprintf("With pushdown the answer has %d columns, against %d.", answer.NumFields(), reference.NumFields())
	}
	for i, want := range reference.Fields() {
		if got := answer.Field(i); got.Name != want.Name || !arrow.TypeEqual(got.Type, want.Type) {
			return fmt.Sprintf("With pushdown column %d is %q of type %s, against %q of type %s.", i+1, got.Name, got.Type, want.Name, want.Type)
		}
	}
	return ""
}

func count(rows int64) string { return display.Count(rows, "row") }

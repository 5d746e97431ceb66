package check

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/internal/pushdown"
)

// promises say what a source that takes each kind of offer has to do.
var promises = map[pushdown.Rule]string{
	pushdown.Filter:        "A filter must keep every row that matches, and one that the source takes must drop all others. Text compares byte by byte.",
	pushdown.RuntimeFilter: "A join's keys are offered as one more filter, to the scan that was first offered the others. Every row that matches them all must be kept.",
	pushdown.Limit:         "A source that takes a limit must return at least that many rows if it has them, counted after its filters and over all partitions. More do no harm, unless it says that it is exact.",
	pushdown.TopN:          "A source that takes a top-N must return at least the first rows of the order, over all partitions, with NULLs where the order puts them and text ordered byte by byte.",
	pushdown.Offset:        "A source that takes an offset must skip exactly that many rows over all partitions, from among those that its limit counts.",
	pushdown.Sample:        "A source that takes a sample must honour its fraction and replacement, and return only rows of the table.",
	pushdown.Columns:       "A source that leaves columns out must return every row with just the others, in their order, and still apply its filters and orders on those that it dropped.",
	pushdown.Aggregate:     "An aggregate passes over NULLs, and is NULL of no values, but for count. NULL keys are one group. An exact answer has each group once, over all partitions.",
	pushdown.Join:          "A join must apply all that each side has taken, samples too, before it matches rows. With = a NULL matches nothing, and an outer join keeps each unmatched row once.",
}

func (r *run) describeBreach(p probe, breach reply) Finding {
	return Finding{Kind: string(breach.kind), Query: p.sql(r.table.sql), Problem: sentence(breach.fault.Error())}
}

// diagnose puts a difference in the words of the contract.
func (r *run) diagnose(p probe, v *scant.Verification, planned trace) Finding {
	kind := p.kind
	if len(v.Culprits) > 0 {
		kind = pushdown.Rule(v.Culprits[0].Kind)
	}
	finding := Finding{Kind: string(kind), Query: p.sql(r.table.sql), Evidence: v.Reason, Columns: v.Columns, Extra: v.Extra, Missing: v.Missing}
	for _, reply := range planned.replies {
		if reply.Scan != nil {
			finding.Answers = append(finding.Answers, reply.String())
		}
	}
	failed := strings.HasPrefix(v.Reason, "The query fails")
	if p.counted && !failed {
		// Verify knows only the first rows, and would hold any other against the source.
		finding.Evidence = fmt.Sprintf("The answer must be %d, as the table's first rows show. With pushdown it is not.", p.limit)
		finding.Extra, finding.Missing = nil, nil
	}

	switch {
	case len(v.Culprits) == 0:
		finding.Problem = "The answer is wrong whichever offers are turned off, so the fault may be Scant's own."
	case failed:
		finding.Problem = "The source fails on an offer. It must refuse what it cannot do."
		if slices.ContainsFunc(p.where, func(f filter) bool { return f.column != nil && f.column.nulls > 0 }) {
			finding.Problem += " The filter's column has NULLs, which a comparison must cope with and reject."
		}
	case kind == pushdown.Filter && p.columns == "" && p.from == "" && !p.counted:
		finding.Problem = r.diagnoseFilter(p, v, planned)
	default:
		finding.Problem = promises[kind]
	}
	return finding
}

func (r *run) diagnoseFilter(p probe, v *scant.Verification, planned trace) string {
	_, accepted, _ := planned.part(pushdown.Filter)
	onlyNulls := func(rows [][]string) bool {
		if len(p.where) != 1 || p.where[0].column == nil || len(rows) == 0 {
			return false
		}
		at := slices.IndexFunc(r.table.columns, func(c column) bool { return c.sql == p.where[0].column.sql })
		return at >= 0 && !slices.ContainsFunc(rows, func(row []string) bool { return row[at] != "null" })
	}
	switch {
	case !accepted:
		return "The source leaves the filter to the engine, but drops rows that match it. A filter that is used as a hint must keep them all."
	case onlyNulls(v.Extra) && len(v.Missing) == 0:
		return fmt.Sprintf("The source gets NULLs wrong: it keeps rows where %s is NULL. This filter is not true of NULL, so it must drop them.", p.where[0].column.sql)
	case onlyNulls(v.Missing) && len(v.Extra) == 0:
		return fmt.Sprintf("The source gets NULLs wrong: it drops rows where %s is NULL. This filter is true of NULL, so it must keep them.", p.where[0].column.sql)
	case len(v.Missing) == 0 && v.Sources[0].With.Rows == r.table.rows:
		return "The source takes the filter and then ignores it: it returns every row. Apply the filter, or leave it to the engine."
	}
	return promises[pushdown.Filter]
}

// noteBlindSpots says which faults the table's rows cannot bring out.
func (r *run) noteBlindSpots() {
	t := r.table
	note := func(format string, has func(column) bool) {
		var names []string
		for _, c := range slices.Concat(t.columns, t.fields) {
			if has(c) {
				names = append(names, c.sql)
			}
		}
		if len(names) > 0 {
			r.report.Notes = append(r.report.Notes, fmt.Sprintf(format, strings.Join(names, ", ")))
		}
	}
	note("No row has a NULL in %s, so a fault with NULLs there would not show.", func(c column) bool { return c.nulls == 0 })
	note("The only filters on %s are IS NULL and IS NOT NULL, for lack of values that compare.", func(c column) bool { return c.middle == "" })
	if t.partial {
		return
	}
	if t.distinctRows < tellingRows {
		r.report.Notes = append(r.report.Notes, fmt.Sprintf("With under %d different rows, a wrong sample may pass for chance.", tellingRows))
	}
	if len(t.joinKeys()) == 0 {
		r.report.Notes = append(r.report.Notes, "No join was probed: every column repeats its values so often that one would be large.")
	}
}

func sentence(text string) string {
	if text == "" || strings.HasSuffix(text, ".") || strings.HasSuffix(text, "?)") || strings.Contains(text, "\n") {
		return text
	}
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:] + "."
}

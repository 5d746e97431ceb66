package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/mattn/go-runewidth"

	"github.com/scant-sql/scant/internal/pushdown"
)

const (
	shownUndecided = 3
	shownWidth     = 40
)

// A Report is the outcome for one table. The table is fine only if it has neither
// Findings nor Gaps.
type Report struct {
	Table, Source string
	Rows          int64
	Columns       int
	Coverage      []Coverage
	Findings      []Finding
	// Gaps say why the check is not whole.
	Gaps []string
	// Notes say what no probe could show on these rows.
	Notes []string

	undecidedProbes int
}

// Coverage counts the probes of one kind.
type Coverage struct {
	Kind string
	// Of the Probes, the source had a part in those that were Compared. It promised
	// something in those that it Accepted, and may have used the rest as hints.
	Probes, Compared, Accepted int
	// Note says why none, or not all, were compared.
	Note string
}

// A Finding is a breach of the contract.
type Finding struct {
	// Kind is the offer that is at fault.
	Kind  string
	Query string
	// Problem says what to mend. Answers and Evidence, if set, say what happened.
	Problem  string
	Answers  []string
	Evidence string
	// Extra and Missing hold a few rows, as JSON values under Columns.
	Columns        []string
	Extra, Missing [][]string
}

func (r *Report) gap(format string, args ...any) {
	r.Gaps = append(r.Gaps, sentence(fmt.Sprintf(format, args...)))
}

func (r *Report) undecided(query, why string) {
	if r.undecidedProbes++; r.undecidedProbes <= shownUndecided {
		r.gap("Undecided: %s. %s", query, sentence(why))
	} else if r.undecidedProbes == shownUndecided+1 {
		r.gap("More probes were undecided.")
	}
}

func (r *Report) coverage(kind pushdown.Rule) *Coverage {
	return &r.Coverage[slices.Index(kinds, kind)]
}

func (c *Coverage) refused(reason string) {
	if c.Compared == 0 && c.Note == "" {
		c.Note = cmp.Or(reason, "the engine had no cause to offer it")
	}
}

func (c *Coverage) compared(accepted bool) {
	c.Compared++
	if c.Note = ""; accepted {
		c.Accepted++
	}
}

// hide takes secrets out of every text that may quote the table's call.
func (r *Report) hide(secrets *strings.Replacer) {
	r.Table = secrets.Replace(r.Table)
	for _, texts := range [][]string{r.Gaps, r.Notes} {
		for i := range texts {
			texts[i] = secrets.Replace(texts[i])
		}
	}
	for i := range r.Findings {
		r.Findings[i].Query = secrets.Replace(r.Findings[i].Query)
	}
}

// Summary says what was covered and what was not, in indented lines.
func (r *Report) Summary() string {
	var text strings.Builder
	if len(r.Coverage) > 0 {
		table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
		_, _ = fmt.Fprintln(table, "  offer\tprobes\tcompared\taccepted\t")
		for _, c := range r.Coverage {
			if c.Probes > 0 {
				_, _ = fmt.Fprintf(table, "  %s\t%6d\t%8d\t%8d\t%s\n", c.Kind, c.Probes, c.Compared, c.Accepted, c.Note)
			}
		}
		_ = table.Flush() // A Builder takes every write.
	}
	for _, line := range slices.Concat(r.Notes, r.Gaps) {
		text.WriteString(indent(line))
	}
	return trimLines(text.String())
}

func (f Finding) String() string {
	text := fmt.Sprintf("Fault in %s: %s\n", f.Kind, f.Query) + indent(f.Problem)
	if len(f.Answers) > 0 {
		text += indent("The source " + strings.Join(f.Answers, "; ") + ".")
	}
	if f.Evidence != "" {
		text += indent(f.Evidence)
	}
	return text + f.rows("wrong", f.Extra) + f.rows("missing", f.Missing)
}

func (f Finding) rows(label string, rows [][]string) (text string) {
	for _, row := range rows[:min(len(rows), fewRows)] {
		cells := make([]string, len(row))
		for i, value := range row {
			cells[i] = f.Columns[i] + "=" + runewidth.Truncate(value, shownWidth, "…")
		}
		text += indent("  " + label + ": " + strings.Join(cells, ", "))
	}
	return text
}

func indent(text string) string {
	return "  " + strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n  ") + "\n"
}

func trimLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return strings.Join(lines, "\n")
}

package csvfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/scant-sql/scant/internal/display"
)

// A verdict is what a survey makes of the rows that it has seen.
type verdict struct {
	// conventions are the options for numbers and dates, with which DuckDB can read the file itself.
	conventions map[string]string
	// untidy is set if no options would do.
	untidy bool
	// widensLate is set if a column needs a wider type than DuckDB's sample shows.
	widensLate      bool
	notes, warnings []string
	// textColumns are those of which DuckDB would make dates, unless it is told their type.
	textColumns []string
}

var dateName = regexp.MustCompile(`(?i)(^|[^a-z])(date|datum|day|at|timestamp)$`)

func (s *survey) judge() (v verdict, err error) {
	if err := s.settleTotal(); err != nil {
		return v, err
	}
	if v.warnings, err = s.settleNumbers(); err != nil {
		return v, err
	}
	if err := s.settleDates(); err != nil {
		return v, err
	}
	textColumns, warnings := s.settleTriples()
	v.textColumns, v.warnings = textColumns, append(v.warnings, warnings...)
	var expressible bool
	v.conventions, expressible = s.conventions()
	v.untidy = !expressible

	note := func(applies, untidy bool, format string, arguments ...any) {
		if applies {
			v.notes, v.untidy = append(v.notes, fmt.Sprintf(format, arguments...)), v.untidy || untidy
		}
	}
	keepsEmpty := s.options.isOn(keepEmptyRows)
	blanksAreRows := s.width == 1
	note(s.delimiter != "," && s.width > 1 && !s.options.has("delim"), false, "the delimiter %q", s.delimiter)
	note(s.padded, true, "a space after each delimiter")
	note(s.title != "", false, "%s skipped above the header, from %s", display.Count(s.skip, "line"), s.title)
	note(s.mixedEndings, true, "line ends of several kinds")
	note(s.emptyRows > 0 && !keepsEmpty, s.emptyRows > s.emptyLinesOnly || blanksAreRows, "%s dropped", display.Count(s.emptyRows, "empty row"))
	note(s.emptyRows > 0 && keepsEmpty, true, "%s kept", display.Count(s.emptyRows, "empty row"))
	note(s.remarks > 0 && s.comment == 0, true, "%s dropped", display.Count(s.remarks, "comment line"))
	note(s.overlong || s.keptWidth() < s.width, true, "separators at the ends of the rows")
	if s.complete && s.last != nil {
		note(true, true, "the total on line %d dropped", s.last.line)
	}

	for i := range s.columns {
		c := &s.columns[i]
		if described := c.describe(); described != "" {
			v.notes = append(v.notes, described)
		}
		wasTyped := c.sampled == number || c.sampled == date
		switch kind := map[kind]string{number: "numbers", date: "dates"}[c.kind]; {
		case c.declared || s.options.has("sample_size") && wasTyped:
		case wasTyped && c.strays > 0 && !s.options.isOn("ignore_errors") && !s.options.isOn("store_rejects"):
			return v, fmt.Errorf("%s, which holds %s above it: set %s, or name the value in nullstr", c.at(c.stray), kind, c.asText())
		case wasTyped && c.fine && !c.sampledFine:
			v.widensLate = true
		case !wasTyped && c.strays > 0 && c.typed >= 2*c.strays && !c.codes:
			v.warnings = append(v.warnings, fmt.Sprintf("%s, so its %s are read as text: name the value in nullstr, or set %s", c.at(c.stray), kind, c.asText()))
		case c.amounts > 0 && c.amounts == c.strays:
			v.warnings = append(v.warnings, fmt.Sprintf("%s, which is read as text because of its unit: convert it in the query, and set %s", c.at(c.stray), c.asText()))
		case c.serials > 0 && c.serials == c.typed && c.strays == 0 && dateName.MatchString(c.name):
			v.warnings = append(v.warnings, fmt.Sprintf("%s, which is read as a number but may be a spreadsheet's count of days since 1899-12-30: convert it in the query, and set %s", c.at(c.serial), c.as("DOUBLE")))
		}
	}
	return v, nil
}

// keptWidth leaves out the last columns if they have neither names nor values.
func (s *survey) keptWidth() int {
	if !s.hasHeader || s.options.has("columns", "names") || len(s.options.list("types")) > max(s.used, 1) {
		return s.width
	}
	return max(s.used, 1)
}

// settleTotal leaves s.last set only if it is to be dropped.
func (s *survey) settleTotal() error {
	if s.last == nil || !s.complete || s.options.isOff(keepTotalRow) {
		return nil
	}
	// A row that is like the others, but for its label, may well be one of them.
	differs := false
	for i, f := range s.last.fields[:min(len(s.last.fields), s.used)] {
		c := &s.columns[i]
		differs = differs || f.isEmpty() && c.holds() != empty || classify(f.trimmed()).kind == text && c.holds() != text
	}
	if differs && slices.ContainsFunc(s.columns, func(c column) bool { return c.asIs || c.holds() != empty }) {
		return fmt.Errorf("line %d (%s) looks like a total of the rows above it: set %s = false to drop it, or true to keep it", s.last.line, excerpt(s.last.raw), keepTotalRow)
	}
	s.observe(s.last)
	s.last = nil
	return nil
}

// typeSignature differs between files of which DuckDB would make different types.
func (s *survey) typeSignature() string {
	var signature strings.Builder
	for i := range s.columns {
		fmt.Fprint(&signature, s.columns[i].holds(), s.columns[i].fine)
	}
	return signature.String()
}

func (s *survey) hasColumn(name string) bool {
	return slices.ContainsFunc(s.columns, func(c column) bool { return strings.EqualFold(c.name, name) })
}

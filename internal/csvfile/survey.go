package csvfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/scant-sql/scant/internal/display"
)

// sampleRows is how many rows DuckDB takes a file's types from.
const sampleRows = 20480

// A survey gathers what a file's rows are like.
type survey struct {
	layout
	options   Options
	nulls     []string
	reader    *reader
	columns   []column
	firstLine int
	hasHeader bool

	rows int
	// complete is set once every row has been seen.
	complete bool
	// used counts the columns up to the last that has a name or a value.
	used                               int
	ending                             string
	mixedEndings, overlong, hasHashes  bool
	emptyRows, remarks, emptyLinesOnly int
	// last is the latest row, if it looks like a total. It joins the columns when another follows.
	last *record
	// sieve is set during a skim.
	sieve sieve
}

func newSurvey(r *reader, options Options, named string, unquoted bool) (*survey, error) {
	l, err := findLayout(r, options, named)
	if unquoted {
		l.quote, l.escape, r.quote, r.escape = 0, 0, 0, 0
	}
	return &survey{layout: l, options: options, nulls: options.list("nullstr"), reader: r}, err
}

// A role is what a line is to the table.
type role int

const (
	tableRow role = iota
	emptyRow
	remark
	misfit
)

func (s *survey) roleOf(row *record) role {
	switch {
	case s.comment != 0 && len(row.raw) > 0 && row.raw[0] == s.comment:
		return remark
	case row.isEmpty() && (!s.options.isOff("allow_quoted_nulls") || bytes.IndexByte(row.raw, s.quote) < 0):
		return emptyRow
	case len(row.fields) == s.width && !row.misquoted:
		return tableRow
	case row.isRemark() && (len(row.fields) == 1 || row.raw[1] == ' ' || row.raw[1] == '#') && !s.options.has("comment"):
		return remark
	case len(row.fields) < s.width || row.misquoted || row.used() > s.width:
		return misfit
	}
	return tableRow
}

// read takes in rows until it has seen most, or all.
func (s *survey) read(most int) error {
	for s.rows < most && !s.complete {
		row, err := s.reader.next()
		if s.complete = err == io.EOF; s.complete {
			break
		} else if err != nil {
			return err
		}
		if err := s.add(row); err != nil {
			return err
		}
		if s.rows++; s.rows == sampleRows {
			for i := range s.columns {
				c := &s.columns[i]
				c.sampled, c.sampledFine = c.holds(), c.fine
			}
		}
	}
	return nil
}

func (s *survey) add(row *record) error {
	if !utf8.Valid(row.raw) && !s.options.isOn("ignore_errors") && !s.options.isOn("store_rejects") {
		bad := row.fields[max(0, slices.IndexFunc(row.fields, func(f field) bool { return !utf8.Valid(f.text) }))]
		return fmt.Errorf("line %d has %s, which is not UTF-8: name the file's encoding, such as encoding = 'windows-1252' for Western European Excel", row.line, excerpt(bad.text))
	}
	if s.ending == "" {
		s.ending = string(row.ending)
	}
	s.mixedEndings = s.mixedEndings || len(row.ending) > 0 && string(row.ending) != s.ending
	s.hasHashes = s.hasHashes || bytes.IndexByte(row.raw, '#') >= 0

	switch s.roleOf(row) {
	case emptyRow:
		if s.emptyRows++; len(row.raw) == 0 {
			s.emptyLinesOnly++
		}
		return nil
	case remark:
		s.remarks++
		return nil
	case misfit:
		if !s.options.lenient() {
			return s.misfit(row)
		} else if s.columns != nil && !s.options.isOn("null_padding") {
			return nil
		}
	default:
		s.overlong = s.overlong || len(row.fields) > s.width
	}
	s.used = min(max(s.used, row.used()), s.width)
	if s.columns == nil {
		s.start(row)
		return nil
	}
	if s.last != nil {
		s.observe(s.last)
		s.last = nil
	}
	if isTotal(row) && !s.options.isOn(keepTotalRow) {
		s.last = row.clone()
	} else {
		s.observe(row)
	}
	return nil
}

// errUnquoted says that a file has tabs between its fields and quotes as mere text, as is common.
var errUnquoted = errors.New("the file has no quoting")

func (s *survey) misfit(row *record) error {
	if row.misquoted && s.delimiter == "\t" && !s.options.has("quote") {
		return errUnquoted
	} else if row.misquoted {
		return fmt.Errorf("line %d (%s) has a quote that does not enclose a whole field: mend it, or set quote = '' or the right escape", row.line, excerpt(row.raw))
	}
	advice := "set null_padding = true to fill short rows, or ignore_errors = true to drop such rows"
	if s.rows < 20 {
		advice = "set skip to the number of lines above the header, or delim; or " + advice
	}
	return fmt.Errorf("line %d (%s) has %s, and line %d has %s: %s", row.line, excerpt(row.raw), display.Count(len(row.fields), "field"), s.firstLine, display.Number(s.width), advice)
}

// start names the columns. As in DuckDB, the first row is data only if it fits the rows beneath it.
func (s *survey) start(first *record) {
	s.firstLine, s.hasHeader = first.line, s.options.isOn("header")
	if !s.options.has("header") && !s.options.isOff("auto_detect") {
		s.hasHeader = looksLikeHeader(first, withoutEmpty(s.reader.firstRecords(s.dialect, 20)))
	}
	for i, f := range first.fields {
		name := fmt.Sprintf("column%d", i)
		if s.hasHeader && !f.isEmpty() {
			name = string(f.trimmed())
		}
		s.columns = append(s.columns, newColumn(i, name, s.options))
	}
	if !s.hasHeader {
		s.observe(first)
	}
}

func looksLikeHeader(first *record, below []record) bool {
	for i, f := range first.fields {
		isTyped := func(row record) bool {
			return i < len(row.fields) && (&record{fields: row.fields[i : i+1]}).typed() == 1
		}
		isText := func(row record) bool { return i < len(row.fields) && !row.fields[i].isEmpty() && !isTyped(row) }
		if classify(f.trimmed()).kind == text && slices.ContainsFunc(below, isTyped) && !slices.ContainsFunc(below, isText) {
			return true
		}
	}
	return first.isNames() && !first.onlyTriples()
}

func (s *survey) observe(row *record) {
	for i, f := range row.fields[:min(len(row.fields), len(s.columns))] {
		if c := &s.columns[i]; !c.settled() {
			if value := f.trimmed(); len(value) > 0 && !s.isNull(value) {
				c.observe(value, row.line)
			}
		}
	}
}

func (s *survey) isNull(value []byte) bool {
	return slices.ContainsFunc(s.nulls, func(null string) bool { return null == string(value) })
}

var totalLabel = regexp.MustCompile(`^(?i:(?:grand )?totals?|totale|totaal|summe|gesamt|gesamtergebnis):?$`)

// isTotal reports whether a row's first value is a word such as Total, and the others are numbers.
func isTotal(row *record) bool {
	at := slices.IndexFunc(row.fields, func(f field) bool { return !f.isEmpty() })
	if at < 0 {
		return false
	}
	label := row.fields[at].trimmed()
	if c := label[0] | 0x20; c != 't' && c != 's' && c != 'g' || len(label) < 5 || label[1]|0x20 != 'o' && c == 't' || !totalLabel.Match(label) {
		return false
	}
	return row.filled() > 1 && row.typed() == row.filled()-1
}

func (r *record) clone() *record {
	clone := &record{line: r.line, raw: bytes.Clone(r.raw)}
	for _, f := range r.fields {
		clone.fields = append(clone.fields, field{bytes.Clone(f.text), f.quoted})
	}
	return clone
}

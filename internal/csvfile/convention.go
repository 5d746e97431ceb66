package csvfile

import (
	"cmp"
	"fmt"
	"strings"
)

// evidence returns the ways that some column of a kind can only be read in.
func (s *survey) evidence(of kind) (found ways) {
	for i := range s.columns {
		if c := &s.columns[i]; c.holds() == of && c.ways.isOne() && c.strong {
			found |= c.ways
		}
	}
	return found
}

// settleNumbers decides how each column of numbers is read.
func (s *survey) settleNumbers() (warnings []string, err error) {
	if s.options.has("thousands") {
		return nil, nil
	}
	given := map[string]ways{".": decimalPoint, ",": decimalComma}[s.options.Text("decimal_separator")]
	evidence := s.evidence(number)
	commas, semicolons := s.delimiter == "," && s.width > 1, s.delimiter == ";" && s.width > 1
	for i := range s.columns {
		c := &s.columns[i]
		if c.holds() != number {
			continue
		}
		switch c.read = 0; {
		case !c.strong && !c.declared && (c.ways != decimalComma || cmp.Or(given, evidence) != decimalComma):
		case given != 0 && c.ways&given == 0:
			warnings = append(warnings, fmt.Sprintf("%s, which does not fit decimal_separator = '%c'", c.at(cmp.Or(c.contrary, c.narrowed)), given.mark()))
		case given != 0:
			c.read = given
		case c.ways == 0:
			return nil, fmt.Errorf("%s and line %d has %s, so it mixes decimal points and commas: mend the file, or read it as text with %s",
				c.at(c.narrowed), c.contrary.line, c.contrary.value, c.asText())
		case c.ways == decimalComma && commas && evidence != decimalComma && !c.declared:
			warnings = append(warnings, fmt.Sprintf("%s, which is read as text, since other columns have decimal points: for numbers, set %s", c.at(c.narrowed), c.as("DOUBLE")))
		case c.ways.isOne():
			c.read = c.ways
		case !c.ambiguous.seen():
			c.read = decimalPoint
		case evidence == decimalPoint, evidence == decimalComma && (!commas || c.unusual.seen()):
			c.read = evidence
		case evidence == 0 && !semicolons && !c.unusual.seen() && (!c.padded || !c.whole): // Who writes decimals as 1.200 writes 7 as 7.000.
			c.read = decimalPoint
		default:
			return nil, fmt.Errorf("%s, where the mark could be decimal or group thousands: set decimal_separator = '.' or decimal_separator = ','", c.at(c.ambiguous))
		}
	}
	return warnings, nil
}

// settleDates decides how each column of dates is read.
func (s *survey) settleDates() error {
	given := cmp.Or(orderOfFormat(s.options.Text("dateformat")), orderOfFormat(s.options.Text("timestampformat")))
	evidence := s.evidence(date)
	for i := range s.columns {
		c := &s.columns[i]
		if c.holds() != date {
			continue
		}
		switch c.read = 0; {
		case !c.unusual.seen() || s.options.has(c.formatOption()):
		case c.ways == 0:
			return fmt.Errorf("%s and line %d has %s, so it mixes orders of day and month: mend the file, or read it as text with %s",
				c.at(cmp.Or(c.narrowed, c.unusual)), c.contrary.line, c.contrary.value, c.asText())
		case c.ways.isOne():
			c.read = c.ways
		case c.ways&given != 0:
			c.read = given
		case evidence.isOne() && c.ways&evidence != 0:
			c.read = evidence
		case !c.ambiguous.seen():
			c.read = c.ways & -c.ways // Any of them gives the same dates.
		default:
			var choices []string
			for _, order := range []ways{dayFirst, monthFirst, yearFirst} {
				if c.ways&order != 0 {
					choices = append(choices, fmt.Sprintf("dateformat = '%s'", c.doubtful.format(order)))
				}
			}
			return fmt.Errorf("%s, and no date in the file shows which part is the day: set %s", c.at(c.ambiguous), strings.Join(choices, " or "))
		}
	}
	return nil
}

func (c *column) formatOption() string {
	if c.fine {
		return "timestampformat"
	}
	return "dateformat"
}

// conventions returns the options with which DuckDB reads the numbers and dates as settled.
// If there are none such, ok is false.
func (s *survey) conventions() (options map[string]string, ok bool) {
	options, ok = map[string]string{}, true
	want := func(name, value string) {
		if other, set := options[name]; set && other != value {
			ok = false
		}
		options[name] = value
	}
	var hasISO, hasOther bool
	for i := range s.columns {
		switch c := &s.columns[i]; {
		case c.holds() == date && c.read == 0:
			hasISO = hasISO || !c.unusual.seen()
		case c.read == 0:
		case c.holds() == date:
			hasOther = true
			ok = ok && !c.shape.irregular && !c.shape.shortYear && !c.hasPlain && !s.options.has("dateformat", "timestampformat")
			want(c.formatOption(), c.shape.format(c.read)+c.shape.clock)
		case c.dressed, c.read == decimalPoint && c.unusual.seen(), c.read == decimalComma && c.pointed:
			ok = false
		case c.fine:
			want("decimal_separator", string(c.read.mark()))
		}
	}
	if options["decimal_separator"] == "." || s.options.has("decimal_separator") {
		delete(options, "decimal_separator")
	}
	// With a dateformat, DuckDB takes ISO dates for timestamps.
	return options, ok && (!hasISO || !hasOther)
}

// describe says how a column is read, if that is not the usual way.
func (c *column) describe() string {
	switch {
	case c.read == 0:
	case c.kind == date && c.ways == anyOrder:
		return fmt.Sprintf("dates like %s in %q", c.unusual.value, c.name)
	case c.kind == date:
		order := map[ways]string{dayFirst: "day", monthFirst: "month", yearFirst: "year"}[c.read]
		return fmt.Sprintf("dates with the %s first in %q", order, c.name)
	case c.read == decimalComma && c.fine:
		return fmt.Sprintf("decimal commas in %q", c.name)
	case c.unusual.seen():
		return fmt.Sprintf("numbers like %s in %q", c.unusual.value, c.name)
	}
	return ""
}

package csvfile

import (
	"bytes"
	"slices"
)

// A numeral is a number as it is written, taken apart.
type numeral struct {
	negative bool
	// whole may have group marks between its digits. fraction includes any exponent.
	whole, fraction []byte
	hasMark         bool
	group           string
	groups          int
	oddSign         bool
}

var groupMarks = []string{",", ".", " ", "\u00a0", "\u202f", "'", "’"}

func classifyNumber(field []byte) (value, bool) {
	if slices.ContainsFunc([]string{"nan", "inf", "-inf", "infinity", "-infinity"}, func(word string) bool {
		return len(field) == len(word) && field[len(field)-1] > '9' && bytes.EqualFold(field, []byte(word))
	}) {
		return value{kind: number, ways: anyDecimal, plain: true, fine: true}, true
	}
	point, isPoint := parseNumber(field, '.')
	comma, isComma := parseNumber(field, ',')
	v, n := value{kind: number}, point
	switch {
	case isPoint && isComma:
		v.ways, v.ambiguous = anyDecimal, point.hasMark != comma.hasMark
	case isPoint:
		v.ways = decimalPoint
	case isComma:
		v.ways, n = decimalComma, comma
	default:
		return v, false
	}
	v.plain = isPoint && point.groups == 0 && !point.oddSign
	v.fine = v.ambiguous || n.hasMark || len(n.fraction) > 0
	v.dressed = n.oddSign || n.groups > 0 && !v.ambiguous
	v.weak = !v.fine && (n.group == " " || n.group == ".")
	return v, true
}

func parseNumber(field []byte, mark byte) (n numeral, ok bool) {
	rest, plus := field, false
	switch last := len(field) - 1; {
	case field[0] == '-':
		rest, n.negative = field[1:], true
	case field[0] == '+':
		rest, plus = field[1:], true
	case bytes.HasPrefix(field, []byte("−")):
		rest, n.negative, n.oddSign = field[len("−"):], true, true
	case field[0] == '(' && field[last] == ')' && bytes.IndexByte(field, mark) > 0:
		rest, n.negative, n.oddSign = field[1:last], true, true
	case field[last] == '-' && bytes.IndexByte(field, mark) > 0:
		rest, n.negative, n.oddSign = field[:last], true, true
	}

	at := digits(rest)
	if at > 1 && rest[0] == '0' {
		return n, false
	}
	if at > 0 && at <= 3 && at < len(rest) && rest[at] != mark && rest[0] != '0' && !plus {
		for _, group := range groupMarks {
			for bytes.HasPrefix(rest[at:], []byte(group)) && digits(rest[at+len(group):]) == 3 && group[0] != mark {
				at, n.group, n.groups = at+len(group)+3, group, n.groups+1
			}
			if n.groups > 0 {
				break
			}
		}
	}
	n.whole, rest = rest[:at], rest[at:]
	if n.hasMark = len(rest) > 0 && rest[0] == mark; n.hasMark {
		rest = rest[1:]
	}
	n.fraction, at = rest, digits(rest)
	if at == 0 && (len(n.whole) == 0 || n.hasMark && mark == ',') {
		return n, false
	}
	if rest = rest[at:]; len(rest) > 1 && rest[0]|0x20 == 'e' {
		if rest = rest[1:]; len(rest) > 1 && (rest[0] == '-' || rest[0] == '+') {
			rest = rest[1:]
		}
		rest = rest[digits(rest):]
	}
	return n, len(rest) == 0
}

// appendTo writes the number as DuckDB reads it.
func (n numeral) appendTo(out []byte, mark byte) []byte {
	if n.negative {
		out = append(out, '-')
	}
	for _, c := range n.whole {
		if c-'0' <= 9 {
			out = append(out, c)
		}
	}
	if n.hasMark {
		out = append(out, mark)
	}
	return append(out, n.fraction...)
}

func (w ways) mark() byte {
	if w == decimalComma {
		return ','
	}
	return '.'
}

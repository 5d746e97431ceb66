package csvfile

import (
	"bytes"
	"unicode"
)

type kind uint8

const (
	empty kind = iota
	number
	date
	text
)

// ways is a set of conventions under which a value can be read.
type ways uint8

const (
	decimalPoint ways = 1 << iota
	decimalComma
	dayFirst
	monthFirst
	yearFirst

	anyDecimal = decimalPoint | decimalComma
	anyOrder   = dayFirst | monthFirst | yearFirst
)

func (w ways) isOne() bool { return w != 0 && w&(w-1) == 0 }

// A value is what can be told of one field by itself.
type value struct {
	kind kind
	ways ways
	// ambiguous is set if the ways give different results.
	ambiguous bool
	// plain is set if DuckDB reads it rightly with no option, given a decimal point.
	plain bool
	// fine is set for a number that is not whole, and for a date with a time.
	fine bool
	// dressed is set for a number with groups of digits or an unusual sign.
	dressed bool
	// weak is set for a number that is as likely a code: 030 1234 567 or 192.168.100.200.
	weak bool
	// code is set for text such as 00123.
	code bool
	// amount is set for text such as $12.50 or 7 %.
	amount bool
	shape  shape
}

func classify(field []byte) value {
	if len(field) == 0 {
		return value{}
	}
	if isInteger(field) {
		return value{kind: number, ways: anyDecimal, plain: true}
	}
	if v, ok := classifyDate(field); ok {
		return v
	}
	if v, ok := classifyNumber(field); ok {
		return v
	}
	v := value{kind: text, code: digits(field) == len(field)}
	if bare := bytes.TrimFunc(field, isUnit); len(bare) > 0 && len(bare) < len(field) {
		_, v.amount = classifyNumber(bare)
	}
	return v
}

func isUnit(r rune) bool { return r == '%' || unicode.In(r, unicode.Sc, unicode.Zs) }

// digits counts the digits at the start of a text.
func digits(text []byte) (n int) {
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return n
}

func isInteger(field []byte) bool {
	if len(field) > 1 && field[0] == '-' {
		field = field[1:]
	}
	return digits(field) == len(field) && (len(field) < 2 || field[0] != '0')
}

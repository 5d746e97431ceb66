package csvfile

import (
	"fmt"
	"slices"
	"strings"
)

// A witness is a value that shows something about its column.
type witness struct {
	line  int
	value string
}

func (w *witness) note(line int, value []byte) {
	if w.line == 0 {
		*w = witness{line, excerpt(value)}
	}
}

func (w witness) seen() bool { return w.line != 0 }

// A column gathers what its values have in common.
type column struct {
	name string
	// declared is set if the user gave its type, and asIs if that is neither a number nor a date.
	declared, asIs bool

	// kind is that of its first number or date. Values of any other are strays.
	kind          kind
	typed, strays int
	stray, serial witness
	codes         bool
	triples       triples
	// amounts counts the strays that are numbers with a unit, and serials the numbers that a spreadsheet could mean as dates.
	amounts, serials int

	// ways are those that fit every value. narrowed left one, and contrary left none.
	ways                          ways
	narrowed, contrary, ambiguous witness
	// unusual is the first value that is not plain.
	unusual                         witness
	hasPlain, fine, dressed, strong bool
	// pointed is set by a value like 1.234, padded by one like 1.200, and whole by one like 7.
	pointed, padded, whole bool
	// shape is that of the dates that are not plain, and doubtful that of the ambiguous one.
	shape, doubtful shape

	// sampled is what DuckDB's sample would make of the column.
	sampled     kind
	sampledFine bool
	// read is the way in which its values are read, if they are not left to DuckDB.
	read ways
}

func newColumn(index int, name string, options Options) column {
	declared := options.typeOf(index, name)
	converts := slices.ContainsFunc([]string{"INT", "DEC", "NUMERIC", "DOUBLE", "FLOAT", "REAL", "DATE", "TIMESTAMP"}, func(word string) bool {
		return strings.Contains(declared, word) && !strings.ContainsAny(declared, "['") && !strings.HasPrefix(declared, "STRUCT") && declared != "INTERVAL"
	})
	return column{name: name, declared: declared != "", asIs: declared != "" && !converts, ways: anyDecimal | anyOrder}
}

// settled reports whether further values could change nothing.
func (c *column) settled() bool { return c.asIs || c.strays > c.typed+20 && !c.declared }

func (c *column) observe(field []byte, line int) {
	v := classify(field)
	if v.code && c.declared {
		v = value{kind: number, ways: anyDecimal, plain: true}
	}
	if c.kind == empty && v.kind != text {
		c.kind = v.kind
	}
	if v.kind != c.kind {
		c.strays, c.codes = c.strays+1, c.codes || v.code
		if c.stray.note(line, field); v.amount {
			c.amounts++
		}
		if c.triples.count == c.strays-1 {
			c.triples.observe(field)
		}
		return
	}
	if c.typed++; c.kind == number && c.serials == c.typed-1 && digits(field) == 5 && field[0] >= '3' && field[0] <= '5' {
		c.serials++
		c.serial.note(line, field)
	}
	if c.ways &= v.ways; c.ways.isOne() {
		c.narrowed.note(line, field)
	} else if c.ways == 0 {
		c.contrary.note(line, field)
	}
	if v.ambiguous && !c.ambiguous.seen() {
		c.ambiguous.note(line, field)
		c.doubtful = v.shape
	}
	c.fine, c.dressed, c.strong = c.fine || v.fine, c.dressed || v.dressed, c.strong || !v.weak
	switch {
	case v.plain:
		c.hasPlain, c.pointed = true, c.pointed || v.ambiguous
		c.padded, c.whole = c.padded || v.ambiguous && field[len(field)-1] == '0', c.whole || !v.fine
	case !c.unusual.seen():
		c.unusual.note(line, field)
		c.shape = v.shape
	case v.shape != c.shape:
		c.shape.irregular = true
	}
}

// holds returns what the column is, all told. Strays make text of it, unless the user gave it a type.
func (c *column) holds() kind {
	if c.asIs || c.strays > 0 && (!c.declared || c.typed == 0) {
		return text
	}
	return c.kind
}

func (c *column) at(w witness) string {
	return fmt.Sprintf("line %d has %s in column %q", w.line, w.value, c.name)
}

// as returns the option that gives the column a type.
func (c *column) as(sqlType string) string {
	return fmt.Sprintf("types = {%s: '%s'}", quoted(c.name), sqlType)
}

func (c *column) asText() string { return c.as("VARCHAR") }

package csvfile

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
)

// A dialect says how a file marks its fields. A zero byte stands for none.
type dialect struct {
	delimiter              string
	quote, escape, comment byte
}

// A field's text is without its quotes, and still has its escapes.
type field struct {
	text   []byte
	quoted bool
}

// A record is one row. It lasts until its reader's next.
type record struct {
	fields []field
	line   int
	// raw is the row as it is in the file, up to its line end.
	raw, ending []byte
	// misquoted is set if a field opens a quote that does not close at its end.
	misquoted bool
}

func (f field) trimmed() []byte {
	if n := len(f.text); n == 0 || f.text[0] > ' ' && f.text[n-1] > ' ' {
		return f.text
	}
	return bytes.Trim(f.text, " \t")
}

func (f field) isEmpty() bool { return len(f.trimmed()) == 0 }

// isEmpty is true of a blank line, and of bare separators and quotes.
func (r *record) isEmpty() bool { return r.used() == 0 }

// used counts the fields up to the last that holds something.
func (r *record) used() int {
	n := len(r.fields)
	for n > 0 && r.fields[n-1].isEmpty() {
		n--
	}
	return n
}

func (r *record) filled() (n int) {
	for _, f := range r.fields {
		if !f.isEmpty() {
			n++
		}
	}
	return n
}

func (r *record) isRemark() bool { return bytes.HasPrefix(r.raw, []byte("#")) }

const (
	bufferSize = 256 << 10
	longestRow = 256 << 20
)

// A reader cuts text into records. encoding/csv knows one quote, no lone CR, and drops blank lines.
type reader struct {
	dialect
	ctx    context.Context
	source io.Reader
	buffer []byte
	// rest is the unread part of buffer, and atEnd is set once source has no more.
	rest  []byte
	atEnd bool
	// lines and offset count what has been consumed.
	lines  int
	offset int64
	record record
}

func newReader(ctx context.Context, source io.Reader, d dialect) *reader {
	return &reader{dialect: d, ctx: ctx, source: source, buffer: make([]byte, bufferSize)}
}

func (r *reader) fill() error {
	if r.ctx.Err() != nil {
		return context.Cause(r.ctx)
	}
	if len(r.rest) >= longestRow {
		return fmt.Errorf("line %d never ends: look for a quote that is not closed, or set quote = ''", r.lines+1)
	} else if len(r.rest) == len(r.buffer) {
		r.buffer = make([]byte, 2*len(r.buffer))
	}
	n := copy(r.buffer, r.rest)
	var err error
	for n < len(r.buffer) && err == nil { // io.ReadFull would hide a truncated archive.
		var more int
		more, err = r.source.Read(r.buffer[n:])
		n += more
	}
	if r.rest, r.atEnd = r.buffer[:n], err == io.EOF; r.atEnd {
		return nil
	}
	return err
}

func (r *reader) consume(n int) { r.rest, r.offset = r.rest[n:], r.offset+int64(n) }

// next returns io.EOF after the last record.
func (r *reader) next() (*record, error) {
	for {
		if len(r.rest) == 0 && r.atEnd {
			return nil, io.EOF
		}
		end, breaks := r.split(r.rest)
		if end+1 >= len(r.rest) && !r.atEnd { // A CR may yet have an LF after it.
			if err := r.fill(); err != nil {
				return nil, err
			}
			continue
		}
		next := min(end+1, len(r.rest))
		if bytes.HasPrefix(r.rest[end:], []byte("\r\n")) {
			next++
		}
		r.record.raw, r.record.ending, r.record.line = r.rest[:end], r.rest[end:next], r.lines+1
		r.lines += 1 + breaks
		r.consume(next)
		return &r.record, nil
	}
}

// split finds the fields of the first row. It returns where the row ends, and the line breaks within it.
func (r *reader) split(text []byte) (end, breaks int) {
	r.record.fields, r.record.misquoted = r.record.fields[:0], false
	first := r.delimiter[0]
	for at := 0; ; at += len(r.delimiter) {
		start := at
		for at < len(text) && text[at] == ' ' && first != ' ' {
			at++
		}
		f := field{}
		if at < len(text) && text[at] == r.quote && r.quote != 0 {
			closing, after := r.closingQuote(text, at+1)
			switch {
			case closing < 0 && !r.atEnd:
				return len(text), 0
			case closing < 0 || !r.endsField(text[after:]):
				r.record.misquoted = true
			default:
				f, at = field{text[at+1 : closing], true}, after
				breaks += bytes.Count(f.text, []byte("\n"))
			}
		}
		if !f.quoted {
			for ; at < len(text); at++ {
				if c := text[at]; (c == first || c <= '\r' || c == r.comment) && r.endsField(text[at:]) {
					break
				}
			}
			f.text = text[start:at]
		}
		r.record.fields = append(r.record.fields, f)
		if at == len(text) || text[at] != first {
			for at < len(text) && text[at] != '\n' && text[at] != '\r' { // a comment
				at++
			}
			return at, breaks
		}
	}
}

func (d *dialect) endsField(rest []byte) bool {
	if len(rest) == 0 {
		return true
	}
	c, n := rest[0], len(d.delimiter)
	return c == d.delimiter[0] && (n == 1 || string(rest[:min(n, len(rest))]) == d.delimiter) || c == '\n' || c == '\r' || c == d.comment && c != 0
}

// closingQuote returns where a quoted text ends, or -1, and the place after it and any spaces.
func (d *dialect) closingQuote(text []byte, at int) (closing, after int) {
	for ; at < len(text); at++ {
		switch c := text[at]; {
		case c == d.escape && c != 0 && (c != d.quote || at+1 < len(text) && text[at+1] == c):
			at++
		case c == d.quote:
			for after = at + 1; after < len(text) && text[after] == ' ' && d.delimiter[0] != ' '; {
				after++
			}
			return at, after
		}
	}
	return -1, 0
}

// firstRecords returns the records of the text that is buffered, in a dialect, and consumes nothing.
func (r *reader) firstRecords(d dialect, most int) []record {
	head := reader{dialect: d, rest: r.rest, atEnd: true, lines: r.lines}
	var records []record
	for len(records) < most {
		next, err := head.next()
		if err != nil || len(head.rest) == 0 && !r.atEnd && len(records) > 0 {
			break
		}
		records = append(records, *next)
		records[len(records)-1].fields = slices.Clone(next.fields)
	}
	return records
}

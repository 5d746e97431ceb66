package csvfile

import (
	"bufio"
	"bytes"
	"io"
)

// tidyDialect is that of the copy: the usual one, but for what the user has set.
func (s *survey) tidyDialect() dialect {
	d := dialect{",", '"', '"', s.comment}
	if s.options.has("quote") {
		d.quote, d.escape = s.quote, s.quote
	}
	if s.options.has("escape") {
		d.escape = (s.options.Text("escape") + "\x00")[0]
	}
	if s.options.has("delim") || d.quote == 0 {
		d.delimiter = s.delimiter
	}
	return d
}

// tidy writes the surveyed table as a clean file. r is at the start of the same text.
func (s *survey) tidy(r *reader, out *bufio.Writer) error {
	if err := r.skipLines(s.skip); err != nil {
		return err
	}
	d, keepsEmpty := s.tidyDialect(), s.options.isOn(keepEmptyRows)
	mark := append([]byte(s.options.Text("decimal_separator")), '.')[0]
	width := s.keptWidth()
	var line, scratch []byte
	for {
		row, err := r.next()
		if err == io.EOF {
			return out.Flush()
		} else if err != nil {
			return err
		}
		fields := row.fields
		switch role := s.roleOf(row); {
		case role == remark, role == emptyRow && !keepsEmpty, s.last != nil && row.line == s.last.line:
			continue
		case role == emptyRow:
			fields = make([]field, width)
		case role == tableRow:
			fields = fields[:width]
		}
		line = line[:0]
		for i, f := range fields {
			if i > 0 {
				line = append(line, d.delimiter...)
				if s.padded && !f.quoted {
					f.text = bytes.TrimPrefix(f.text, []byte(" "))
				}
			}
			if i < len(s.columns) && (row.line > s.firstLine || !s.hasHeader) && s.columns[i].read != 0 {
				if value := f.trimmed(); len(value) > 0 && !s.isNull(value) {
					scratch = s.columns[i].appendPlain(scratch[:0], value, mark)
					f = field{text: scratch}
				}
			}
			line = d.appendField(line, f, &s.dialect)
		}
		if _, err := out.Write(append(line, '\n')); err != nil {
			return err
		}
	}
}

// appendPlain writes a value as DuckDB reads it. One that does not fit is left for DuckDB to report.
func (c *column) appendPlain(out, value []byte, mark byte) []byte {
	if c.kind == number {
		if n, ok := parseNumber(value, c.read.mark()); ok {
			return n.appendTo(out, mark)
		}
	} else if d, ok := parseDate(value); ok && !isISO(value) {
		if ymd, ok := d.in(d.orderFor(c.read)); ok {
			return appendISO(out, ymd, d)
		}
	}
	return append(out, value...)
}

// appendField writes a field that was read in another dialect.
func (d *dialect) appendField(out []byte, f field, from *dialect) []byte {
	if f.quoted && d.quote == from.quote && d.escape == from.escape {
		return append(append(append(out, d.quote), f.text...), d.quote)
	}
	if d.quote == 0 || !f.quoted && bytes.IndexByte(f.text, d.delimiter[0]) < 0 && bytes.IndexByte(f.text, d.quote) < 0 {
		return append(out, f.text...)
	}
	out = append(out, d.quote)
	for i := 0; i < len(f.text); i++ {
		c := f.text[i]
		if f.quoted && c == from.escape && i+1 < len(f.text) && (f.text[i+1] == from.quote || f.text[i+1] == c) {
			i++
			c = f.text[i]
		}
		if (c == d.quote || c == d.escape) && d.escape != 0 {
			out = append(out, d.escape)
		}
		out = append(out, c)
	}
	return append(out, d.quote)
}

package output

import (
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
)

// markdownWriter writes a GitHub table, whose cells show their text and never mark-up.
type markdownWriter struct {
	out io.Writer
	// buffer starts as the header, so that a query that fails at once prints nothing.
	buffer []byte
}

func newMarkdown(out io.Writer, schema *arrow.Schema) Writer {
	var names, rules []byte
	for _, field := range schema.Fields() {
		names = append(appendMarkdown(append(names, "| "...), []byte(field.Name)), ' ')
		if isNumber(field.Type) {
			rules = append(rules, "|--:"...)
		} else {
			rules = append(rules, "|---"...)
		}
	}
	return &markdownWriter{out: out, buffer: fmt.Appendf(nil, "%s|\n%s|\n", names, rules)}
}

func (w *markdownWriter) Write(batch arrow.RecordBatch) error {
	values := cells(batch, func(column arrow.Array) cell { return orNull(column, "NULL", textCell(column)) })
	var text []byte
	for row := range int(batch.NumRows()) {
		for _, value := range values {
			text = value(text[:0], row)
			w.buffer = append(appendMarkdown(append(w.buffer, "| "...), text), ' ')
		}
		w.buffer = append(w.buffer, "|\n"...)
	}
	return w.Finish()
}

func (w *markdownWriter) Finish() error {
	_, err := w.out.Write(w.buffer)
	w.buffer = w.buffer[:0]
	return err
}

func (w *markdownWriter) Fail() { _, _ = io.WriteString(w.out, "\n**"+incomplete+"**\n") }

func appendMarkdown(dst, text []byte) []byte {
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRune(text[at:])
		before, after := text[:at], text[at+size:]
		switch {
		case r == '\n':
			dst = append(dst, "<br>"...)
		case unicode.IsControl(r), unicode.IsSpace(r) && (len(before) == 0 || len(after) == 0): // A cell's ends are trimmed.
			dst = fmt.Appendf(dst, "&#%d;", r)
		case strings.ContainsRune("\\|*`<[&~$", r), r == '_' && !withinWord(before, after):
			dst = append(dst, '\\', byte(r))
		default:
			dst = append(dst, text[at:at+size]...)
		}
		at += size
	}
	return dst
}

// withinWord is where an underscore is no emphasis.
func withinWord(before, after []byte) bool {
	last, _ := utf8.DecodeLastRune(before)
	first, _ := utf8.DecodeRune(after)
	return (unicode.IsLetter(last) || unicode.IsDigit(last)) && (unicode.IsLetter(first) || unicode.IsDigit(first))
}

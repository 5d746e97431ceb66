package output

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/mattn/go-runewidth"
)

const (
	// measuredRows are held back to find the columns' widths. A later, wider value
	// sticks out: no value is ever cut.
	measuredRows = 1000
	// maxPadding keeps one long value from widening every row.
	maxPadding = 80
)

// tableWriter draws a table for people to read.
type tableWriter struct {
	out     io.Writer
	fields  []arrow.Field
	pending [][]string
	widths  []int
	count   int64
}

func newTable(out io.Writer, schema *arrow.Schema) Writer {
	return &tableWriter{out: out, fields: schema.Fields()}
}

func (w *tableWriter) Write(batch arrow.RecordBatch) error {
	encoders := cells(batch, func(column arrow.Array) cell { return orNull(column, "NULL", textCell(column)) })
	var scratch []byte
	for row := range int(batch.NumRows()) {
		texts := make([]string, len(encoders))
		for i, encode := range encoders {
			scratch = encode(scratch[:0], row)
			texts[i] = Printable(string(scratch))
		}
		w.pending = append(w.pending, texts)
	}
	if w.count += batch.NumRows(); w.count < measuredRows {
		return nil
	}
	_, err := io.WriteString(w.out, w.drawPending())
	return err
}

func (w *tableWriter) Finish() error {
	noun := "rows"
	if w.count == 1 {
		noun = "row"
	}
	rows := w.drawPending()
	_, err := fmt.Fprintf(w.out, "%s%s(%d %s)\n", rows, w.rule("└", "┴", "┘"), w.count, noun)
	return err
}

func (w *tableWriter) drawPending() string {
	var text strings.Builder
	if w.widths == nil {
		header := make([]string, len(w.fields))
		w.widths = make([]int, len(w.fields))
		for i, field := range w.fields {
			header[i] = Printable(field.Name)
			w.widths[i] = runewidth.StringWidth(header[i])
			for _, row := range w.pending {
				w.widths[i] = max(w.widths[i], min(maxPadding, runewidth.StringWidth(row[i])))
			}
		}
		text.WriteString(w.rule("┌", "┬", "┐"))
		w.drawRow(&text, header)
		text.WriteString(w.rule("├", "┼", "┤"))
	}
	for _, row := range w.pending {
		w.drawRow(&text, row)
	}
	w.pending = nil
	return text.String()
}

func (w *tableWriter) drawRow(text *strings.Builder, row []string) {
	for i, value := range row {
		pad := runewidth.FillRight
		if isNumber(w.fields[i].Type) {
			pad = runewidth.FillLeft
		}
		text.WriteString("│ " + pad(value, w.widths[i]) + " ")
	}
	text.WriteString("│\n")
}

func (w *tableWriter) rule(left, middle, right string) string {
	segments := make([]string, len(w.widths))
	for i, width := range w.widths {
		segments[i] = strings.Repeat("─", width+2)
	}
	return left + strings.Join(segments, middle) + right + "\n"
}

// Printable escapes the control characters in text, which could steer a terminal.
func Printable(text string) string {
	if !strings.ContainsFunc(text, unicode.IsControl) {
		return text
	}
	var escaped strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) {
			escaped.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

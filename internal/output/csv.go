package output

import (
	"bytes"
	"io"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/internal/display"
)

// csvWriter writes a header and then the rows. NULL is an empty field and empty
// text is "", which is how PostgreSQL and DuckDB tell them apart.
type csvWriter struct {
	Options
	out io.Writer
	// buffer starts as the header, so that a query that fails at once prints nothing.
	buffer []byte
}

func (o Options) newCSV(out io.Writer, schema *arrow.Schema) Writer {
	w := &csvWriter{Options: o, out: out}
	for _, field := range schema.Fields() {
		w.buffer = append(w.textField(append(w.buffer, field.Name...), len(w.buffer)), ',')
	}
	w.buffer[len(w.buffer)-1] = '\n'
	return w
}

func (w *csvWriter) Write(batch arrow.RecordBatch) error {
	fields := cells(batch, w.cell)
	buffer := w.buffer
	for row := range int(batch.NumRows()) {
		for _, field := range fields {
			buffer = append(field(buffer, row), ',')
		}
		buffer[len(buffer)-1] = '\n'
	}
	w.buffer = buffer
	return w.Finish()
}

func (w *csvWriter) Finish() error {
	_, err := w.out.Write(w.buffer)
	w.buffer = w.buffer[:0]
	return err
}

// Fail leaves a quote open.
func (w *csvWriter) Fail() { _, _ = io.WriteString(w.out, `"`+incomplete+"\n") }

func (w *csvWriter) cell(column arrow.Array) cell {
	text := textCell(column)
	if isNumber(column.DataType()) || temporalCell(column, false) != nil {
		return orNull(column, "", text)
	}
	return orNull(column, "", func(dst []byte, row int) []byte { return w.textField(text(dst, row), len(dst)) })
}

// textField makes a field of the text at the end of line.
func (w *csvWriter) textField(line []byte, start int) []byte {
	special := &needsQuotes
	if w.EscapeFormulas {
		line, special = escapeFormula(line, start), &needsQuotesInASpreadsheet
	}
	if w.Terminal {
		line = append(line[:start], display.Printable(string(line[start:]))...)
	}
	return quoteField(line, start, special)
}

var (
	needsQuotes = [256]bool{',': true, '"': true, '\n': true, '\r': true}
	// A spreadsheet may cut at other separators, and so find a formula within a field.
	needsQuotesInASpreadsheet = [256]bool{',': true, '"': true, '\n': true, '\r': true, ';': true, '\t': true}
)

// quoteField puts quotes, where they are needed, around the field at the end of line.
func quoteField(line []byte, start int, special *[256]bool) []byte {
	field := line[start:]
	plain := len(field) > 0
	for _, b := range field {
		plain = plain && !special[b]
	}
	if plain {
		return line
	}
	escaped := bytes.ReplaceAll(field, []byte(`"`), []byte(`""`))
	return append(append(append(line[:start], '"'), escaped...), '"')
}

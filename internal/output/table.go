package output

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/mattn/go-runewidth"

	"github.com/scant-sql/scant/internal/display"
)

const (
	// measuredRows are held back to find the columns' widths. No value is ever cut: a
	// later, wider one sticks out or, on a screen, has the columns fitted again.
	measuredRows = 1000
	// measuringTime is how long a screen is kept waiting for them.
	measuringTime = time.Second
	// maxPadding keeps one long value from widening every row of a file.
	maxPadding = 80
)

// tableWriter draws a table for people to read.
type tableWriter struct {
	out io.Writer
	// screen is the width to fit, or zero.
	screen  int
	columns []tableColumn
	// records is set when each row is drawn as a list of names and values.
	records bool

	pending      [][]string
	since        time.Time
	widths       []int
	count, drawn int64
}

type tableColumn struct {
	name string
	// widest is the width of the widest value so far.
	widest         int
	number, atomic bool
}

func (o Options) newTable(out io.Writer, schema *arrow.Schema) Writer {
	w := &tableWriter{out: out, screen: o.Width, records: o.Records}
	for _, field := range schema.Fields() {
		_, fixed := field.Type.(arrow.FixedWidthDataType)
		atomic := fixed && field.Type.ID() != arrow.DICTIONARY && field.Type.ID() != arrow.FIXED_SIZE_BINARY
		w.columns = append(w.columns, tableColumn{name: display.Printable(field.Name), number: isNumber(field.Type), atomic: atomic})
	}
	return w
}

func (w *tableWriter) Write(batch arrow.RecordBatch) error {
	encoders := cells(batch, func(column arrow.Array) cell { return orNull(column, "NULL", textCell(column)) })
	var scratch []byte
	for row := range int(batch.NumRows()) {
		texts := make([]string, len(encoders))
		for i, encode := range encoders {
			scratch = encode(scratch[:0], row)
			texts[i] = display.Printable(string(scratch))
		}
		w.pending = append(w.pending, texts)
	}
	if w.count == 0 {
		w.since = time.Now()
	}
	if w.count += batch.NumRows(); w.count < measuredRows && (w.screen == 0 || time.Since(w.since) < measuringTime) {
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
	text := w.drawPending()
	if !w.records {
		text += w.rule("└", "┴", "┘")
	}
	_, err := fmt.Fprintf(w.out, "%s(%d %s)\n", text, w.count, noun)
	return err
}

func (w *tableWriter) drawPending() string {
	var text strings.Builder
	if !w.records && (w.widths == nil || w.screen > 0) {
		w.layOut(&text)
	}
	for _, row := range w.pending {
		if w.drawn++; w.records {
			w.drawRecord(&text, row)
		} else {
			w.drawRow(&text, row)
		}
	}
	w.pending = nil
	return text.String()
}

// layOut chooses the widths, and draws the header if they are new.
func (w *tableWriter) layOut(text *strings.Builder) {
	header := make([]string, len(w.columns))
	for i := range w.columns {
		column := &w.columns[i]
		header[i] = column.name
		for _, row := range w.pending {
			column.widest = max(column.widest, runewidth.StringWidth(row[i]))
		}
	}
	widths := fit(w.columns, w.screen)
	switch {
	case w.widths == nil:
	case slices.Equal(widths, w.widths):
		return
	default:
		text.WriteString(w.rule("└", "┴", "┘"))
	}
	if w.widths, w.records = widths, widths == nil; w.records {
		return
	}
	text.WriteString(w.rule("┌", "┬", "┐"))
	w.drawRow(text, header)
	text.WriteString(w.rule("├", "┼", "┤"))
}

// drawRow marks with … where a value goes on in the next line.
func (w *tableWriter) drawRow(text *strings.Builder, row []string) {
	rest := slices.Clone(row)
	for more := true; more; {
		more = false
		for i, value := range rest {
			end := " "
			if rest[i] = ""; w.screen > 0 {
				value, rest[i] = cutLine(value, w.widths[i])
			}
			if rest[i] != "" {
				end, more = "…", true
			}
			pad := runewidth.FillRight
			if w.columns[i].number {
				pad = runewidth.FillLeft
			}
			text.WriteString("│ " + pad(value, w.widths[i]) + end)
		}
		text.WriteString("│\n")
	}
}

func (w *tableWriter) drawRecord(text *strings.Builder, row []string) {
	nameWidth, valueWidth := 1, math.MaxInt
	for _, column := range w.columns {
		nameWidth = max(nameWidth, runewidth.StringWidth(column.name))
	}
	if w.screen > 0 {
		nameWidth = min(nameWidth, max(2, w.screen/3))
		valueWidth = max(2, w.screen-nameWidth-4) // The bar, its spaces and the mark take four.
	}
	fmt.Fprintf(text, "── row %d ──\n", w.drawn)
	for i, value := range row {
		for name, first := w.columns[i].name, true; first || name != "" || value != ""; first = false {
			var left, right string
			left, name = cutLine(name, nameWidth)
			if right, value = cutLine(value, valueWidth); value != "" {
				right += "…"
			}
			text.WriteString(strings.TrimSuffix(runewidth.FillRight(left, nameWidth)+" │ "+right, " ") + "\n")
		}
	}
}

func (w *tableWriter) rule(left, middle, right string) string {
	segments := make([]string, len(w.widths))
	for i, width := range w.widths {
		segments[i] = strings.Repeat("─", width+2)
	}
	return left + strings.Join(segments, middle) + right + "\n"
}

// Package output writes Arrow batches as text, a batch at a time.
package output

import (
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
)

// A Writer writes one result.
type Writer interface {
	Write(arrow.RecordBatch) error
	// Finish ends a result that is whole. It is not called after a failure.
	Finish() error
}

// A Format makes the writer for a result.
type Format func(out io.Writer, schema *arrow.Schema) Writer

// Options say where a result goes. With none, the data is written exactly.
type Options struct {
	// Terminal has csv escape control characters, as the other formats always do.
	Terminal bool
	// EscapeFormulas has csv put a ' before text that a spreadsheet could run.
	EscapeFormulas bool
	// Width is that of the screen which a table must fit, or zero.
	Width int
	// Records has a table drawn with a line for each value.
	Records bool
}

// Formats are the names that Find takes.
var Formats = []string{"table", "csv", "json", "jsonl", "markdown"}

// Names lists the formats.
func Names() string { return strings.Join(Formats, ", ") }

// Find returns the format of that name.
func Find(name string, options Options) (Format, error) {
	formats := map[string]Format{"table": options.newTable, "csv": options.newCSV, "json": newJSON, "jsonl": newJSONL, "markdown": newMarkdown}
	if format, ok := formats[strings.ToLower(name)]; ok {
		return format, nil
	}
	return nil, fmt.Errorf("unknown format %q: choose from %s", name, Names())
}

// incomplete ends the rows of a query that failed, in a form that their reader rejects.
const incomplete = "INCOMPLETE: the query failed after the rows above"

// Copy writes a result. If that fails part of the way, what has been written does not look whole.
func Copy(w Writer, batches iter.Seq2[arrow.RecordBatch, error]) error {
	begun := false
	for batch, err := range batches {
		if err == nil && batch.NumRows() > 0 {
			begun, err = true, w.Write(batch)
		}
		if err != nil {
			// A table needs no mark, since it lacks its end.
			if marker, ok := w.(interface{ Fail() }); ok && begun {
				marker.Fail()
			}
			return err
		}
	}
	return w.Finish()
}

// A cell appends the value of one column at a row.
type cell func(dst []byte, row int) []byte

// cells applies a column's encoder to each column of a batch.
func cells(batch arrow.RecordBatch, encode func(arrow.Array) cell) []cell {
	encoders := make([]cell, batch.NumCols())
	for i, column := range batch.Columns() {
		encoders[i] = encode(column)
	}
	return encoders
}

// orNull writes text in place of the column's NULLs.
func orNull(column arrow.Array, text string, value cell) cell {
	if column.NullN() == 0 {
		return value
	}
	return func(dst []byte, row int) []byte {
		if column.IsNull(row) || column.DataType().ID() == arrow.NULL {
			return append(dst, text...)
		}
		return value(dst, row)
	}
}

func isNumber(typ arrow.DataType) bool {
	return arrow.IsInteger(typ.ID()) || arrow.IsFloating(typ.ID()) || arrow.IsDecimal(typ.ID())
}

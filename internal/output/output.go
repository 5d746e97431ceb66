// Package output writes Arrow batches as text, a batch at a time.
package output

import (
	"fmt"
	"io"
	"maps"
	"slices"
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

var formats = map[string]Format{"table": newTable, "csv": newCSV, "jsonl": newJSONL}

// Names lists the formats.
func Names() string { return strings.Join(slices.Sorted(maps.Keys(formats)), ", ") }

// Find returns the format of that name.
func Find(name string) (Format, error) {
	if format, ok := formats[strings.ToLower(name)]; ok {
		return format, nil
	}
	return nil, fmt.Errorf("unknown format %q: choose from %s", name, Names())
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

package output

import (
	"io"

	"github.com/apache/arrow-go/v18/arrow"
)

// jsonlWriter writes one JSON object a row.
type jsonlWriter struct {
	out    io.Writer
	keys   [][]byte
	buffer []byte
}

func newJSONL(out io.Writer, schema *arrow.Schema) Writer {
	return &jsonlWriter{out: out, keys: jsonKeys(schema.Fields())}
}

func (w *jsonlWriter) Write(batch arrow.RecordBatch) error {
	object := objectCell(w.keys, cells(batch, jsonCell))
	w.buffer = w.buffer[:0]
	for row := range int(batch.NumRows()) {
		w.buffer = append(object(w.buffer, row), '\n')
	}
	_, err := w.out.Write(w.buffer)
	return err
}

func (w *jsonlWriter) Finish() error { return nil }

func (w *jsonlWriter) Fail() { _, _ = io.WriteString(w.out, incomplete+"\n") }

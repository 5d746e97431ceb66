package output

import (
	"io"

	"github.com/apache/arrow-go/v18/arrow"
)

// jsonWriter writes one array of the objects that jsonlWriter does. Only a whole result closes it.
type jsonWriter struct {
	out    io.Writer
	keys   [][]byte
	buffer []byte
	opened bool
}

func newJSON(out io.Writer, schema *arrow.Schema) Writer {
	return &jsonWriter{out: out, keys: jsonKeys(schema.Fields())}
}

func (w *jsonWriter) Write(batch arrow.RecordBatch) error {
	object := objectCell(w.keys, cells(batch, jsonCell))
	w.buffer = w.buffer[:0]
	for row := range int(batch.NumRows()) {
		mark := byte(',')
		if !w.opened {
			mark, w.opened = '[', true
		}
		w.buffer = object(append(w.buffer, mark, '\n'), row)
	}
	_, err := w.out.Write(w.buffer)
	return err
}

func (w *jsonWriter) Finish() error {
	end := "\n]\n"
	if !w.opened {
		end = "[]\n"
	}
	_, err := io.WriteString(w.out, end)
	return err
}

func (w *jsonWriter) Fail() { _, _ = io.WriteString(w.out, "\n"+incomplete+"\n") }

package python

import (
	"bytes"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
)

// encodeStream returns a whole Arrow IPC stream: the schema's message, and then
// the batches with their dictionaries.
func encodeStream(schema *arrow.Schema, batches ...arrow.RecordBatch) ([]byte, error) {
	var stream bytes.Buffer
	writer := ipc.NewWriter(&stream, ipc.WithSchema(schema))
	for _, batch := range batches {
		if err := writer.Write(batch); err != nil {
			return nil, fmt.Errorf("encode a batch for the worker: %w", err)
		}
	}
	if err := writer.Close(); err != nil {
		return nil, fmt.Errorf("encode a schema for the worker: %w", err)
	}
	return stream.Bytes(), nil
}

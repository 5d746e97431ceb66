package python

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

func decodeSchema(message []byte) (*arrow.Schema, error) {
	reader, err := ipc.NewReader(bytes.NewReader(message))
	if err != nil {
		return nil, fmt.Errorf("decode the worker's schema: %w", err)
	}
	defer reader.Release()
	return reader.Schema(), nil
}

// A decoder turns Arrow IPC messages into batches that point into them, where
// a stream reader would copy. The worker has validated the data.
type decoder struct {
	reader *ipc.Reader
	next   *nextMessage
}

func newDecoder(schemaMessage []byte) (decoder, error) {
	metadata, _, err := splitMessage(schemaMessage)
	if err != nil {
		return decoder{}, err
	}
	next := &nextMessage{ipc.NewMessage(metadata, memory.NewBufferBytes(nil))}
	reader, err := ipc.NewReaderFromMessageReader(next)
	return decoder{reader: reader, next: next}, err
}

// decode returns a batch that holds on to the message until the caller releases it.
func (d decoder) decode(message *memory.Buffer) (arrow.RecordBatch, error) {
	metadata, bodyStart, err := splitMessage(message.Bytes())
	if err != nil {
		return nil, err
	}
	body := memory.SliceBuffer(message, bodyStart, message.Len()-bodyStart)
	defer body.Release()
	d.next.message = ipc.NewMessage(metadata, body)
	defer d.next.message.Release()

	batch, err := d.reader.Read()
	if err != nil {
		return nil, fmt.Errorf("decode the worker's batch: %w", err)
	}
	batch.Retain()
	return batch, nil
}

func (d decoder) close() { d.reader.Release() }

// splitMessage reads the encoding: a marker, the metadata's length, the metadata, the body.
func splitMessage(encoded []byte) (metadata *memory.Buffer, bodyStart int, err error) {
	const prefix = 8
	if len(encoded) >= prefix {
		if end := prefix + int(binary.LittleEndian.Uint32(encoded[4:])); end <= len(encoded) {
			return memory.NewBufferBytes(encoded[prefix:end]), end, nil
		}
	}
	return nil, 0, fmt.Errorf("decode the worker's message: %w", io.ErrUnexpectedEOF)
}

// nextMessage is an ipc.MessageReader of the one message that it was last given.
type nextMessage struct {
	message *ipc.Message
}

func (n *nextMessage) Message() (*ipc.Message, error) { return n.message, nil }

func (*nextMessage) Retain()  {}
func (*nextMessage) Release() {}

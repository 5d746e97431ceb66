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
	next := &nextMessage{encoded: schemaMessage}
	reader, err := ipc.NewReaderFromMessageReader(next)
	return decoder{reader: reader, next: next}, err
}

// decode returns a batch that the caller must release.
func (d decoder) decode(message []byte) (arrow.RecordBatch, error) {
	d.next.encoded = message
	batch, err := d.reader.Read()
	if err != nil {
		return nil, fmt.Errorf("decode the worker's batch: %w", err)
	}
	batch.Retain()
	return batch, nil
}

func (d decoder) close() { d.reader.Release() }

// nextMessage is an ipc.MessageReader of one message at a time, in Go's own memory.
type nextMessage struct {
	encoded []byte
}

// Message splits the encoding: a marker, the metadata's length, the metadata, the body.
func (n *nextMessage) Message() (*ipc.Message, error) {
	const prefix = 8
	if len(n.encoded) < prefix {
		return nil, io.ErrUnexpectedEOF
	}
	length, rest := int(binary.LittleEndian.Uint32(n.encoded[4:])), n.encoded[prefix:]
	if length > len(rest) {
		return nil, io.ErrUnexpectedEOF
	}
	return ipc.NewMessage(memory.NewBufferBytes(rest[:length]), memory.NewBufferBytes(rest[length:])), nil
}

func (*nextMessage) Retain()  {}
func (*nextMessage) Release() {}

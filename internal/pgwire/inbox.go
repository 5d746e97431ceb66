package pgwire

import (
	"bufio"
	"encoding/binary"
	"io"

	"github.com/jackc/pgx/v5/pgproto3"
	"golang.org/x/sync/semaphore"
)

// inboxLength is how many messages are read ahead. Their bytes are bounded too.
const inboxLength = 1024

// An incoming is a message, or the error that takes its place.
type incoming struct {
	kind    byte
	message pgproto3.FrontendMessage
	size    int64
	err     error
}

// readMessages fills the inbox. It runs beside the statements, so that it sees at
// once when the client leaves, and then ends the connection's context.
func (c *conn) readMessages(inbox chan<- incoming, room *semaphore.Weighted) {
	reader := bufio.NewReader(c.socket)
	for {
		in, err := c.readMessage(reader, room)
		if err != nil {
			if _, isViolation := err.(*Error); !isViolation {
				err = errLeft
			}
			c.end(err)
			return
		}
		select {
		case inbox <- in:
		case <-c.ctx.Done():
			return
		}
	}
}

func (c *conn) readMessage(reader *bufio.Reader, room *semaphore.Weighted) (incoming, error) {
	kind, size, err := readHeader(reader)
	if err != nil {
		return incoming{}, err
	}
	in := incoming{kind: kind, message: newMessage(kind)}
	if in.message == nil {
		return in, Errorf(codeProtocol, "there is no message of type %q", kind)
	}
	if limit := c.server.config.MaxMessageSize; size > limit {
		// Skipping it keeps the connection in step, so the client gets to read the error.
		in.err = Errorf(codeLimit, "a message of %d bytes is over max_message_size (%d bytes): send a shorter statement or smaller parameters", size, limit)
		_, err = reader.Discard(size)
		return in, err
	}
	in.size = int64(size)
	if err := room.Acquire(c.ctx, in.size); err != nil {
		return in, err
	}
	return in, readBody(reader, size, in.message)
}

func newMessage(kind byte) pgproto3.FrontendMessage {
	switch kind {
	case 'Q':
		return &pgproto3.Query{}
	case 'P':
		return &pgproto3.Parse{}
	case 'B':
		return &pgproto3.Bind{}
	case 'D':
		return &pgproto3.Describe{}
	case 'E':
		return &pgproto3.Execute{}
	case 'C':
		return &pgproto3.Close{}
	case 'H':
		return &pgproto3.Flush{}
	case 'S':
		return &pgproto3.Sync{}
	case 'X':
		return &pgproto3.Terminate{}
	case 'F', 'd', 'c', 'f':
		return &pgproto3.CopyData{} // Their contents are never looked at.
	}
	return nil
}

func readHeader(reader io.Reader) (kind byte, size int, err error) {
	var header [5]byte
	if _, err := io.ReadFull(reader, header[:]); err != nil {
		return 0, 0, err
	}
	length := int32(binary.BigEndian.Uint32(header[1:]))
	if length < 4 {
		return 0, 0, Errorf(codeProtocol, "a message cannot have a length of %d", length)
	}
	return header[0], int(length) - 4, nil
}

func readBody(reader io.Reader, size int, into pgproto3.FrontendMessage) error {
	body := make([]byte, size)
	if _, err := io.ReadFull(reader, body); err != nil {
		return err
	}
	return decode(into, body)
}

func decode(into pgproto3.FrontendMessage, body []byte) (err error) {
	defer func() {
		if recover() != nil { // pgproto3 is mostly used by clients, and trusts some lengths.
			err = Errorf(codeProtocol, "a message is malformed")
		}
	}()
	if err := into.Decode(body); err != nil {
		return Errorf(codeProtocol, "a message is malformed: %v", err)
	}
	return nil
}

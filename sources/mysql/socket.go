package mysql

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"strconv"
	"sync/atomic"

	"github.com/scant-sql/scant/sources/internal/stall"
)

// readBufferSize lets one system call fetch many of the driver's 4 kB reads.
const readBufferSize = 128 << 10

// socket buffers what it receives, and counts it.
type socket struct {
	*stall.Conn
	buffered *bufio.Reader
	received atomic.Int64
	greeted  bool
	// greetedAs is the connection's id in the handshake, which the driver drops.
	greetedAs string
}

func newSocket(conn *stall.Conn) *socket {
	return &socket{Conn: conn, buffered: bufio.NewReaderSize(conn, readBufferSize)}
}

func (s *socket) Read(into []byte) (int, error) {
	if !s.greeted {
		s.greeted = true
		if err := s.peekGreeting(); err != nil {
			return 0, err
		}
	}
	n, err := s.buffered.Read(into)
	s.received.Add(int64(n))
	return n, err
}

// peekGreeting finds the id after the packet's header and the server's version, which ends in a NUL.
func (s *socket) peekGreeting() error {
	header, err := s.buffered.Peek(4)
	if err != nil {
		return err
	}
	packet, err := s.buffered.Peek(4 + int(binary.LittleEndian.Uint16(header)))
	if err != nil {
		return err
	}
	if _, rest, _ := bytes.Cut(packet[4:], []byte{0}); len(rest) >= 4 {
		s.greetedAs = strconv.FormatUint(uint64(binary.LittleEndian.Uint32(rest)), 10)
	}
	return nil
}

package avrofile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/paimon/internal/datafile"
)

var errCutOff = errors.New("it ends too soon")

// input reads a file in order. Its reads start small, for a limit, and grow.
type input struct {
	file         io.ReaderAt
	meter        *connector.Meter
	isRemote     bool
	offset, size int64
	step, most   int64
	unread       []byte
}

func newInput(file io.ReaderAt, req datafile.Request) *input {
	in := &input{file: file, meter: req.Meter, isRemote: req.Path.IsRemote(), size: req.Size, step: 4 << 10, most: 256 << 10}
	if in.isRemote {
		in.step, in.most = 128<<10, 4<<20
	} else {
		in.meter.Requests.Add(1)
	}
	return in
}

// take returns the next bytes, which stay valid.
func (in *input) take(n int64) ([]byte, error) {
	if missing := n - int64(len(in.unread)); n < 0 || missing > in.size-in.offset {
		return nil, errCutOff
	} else if missing > 0 {
		have, more := len(in.unread), int(min(missing+in.step, in.size-in.offset))
		buffer := slices.Grow(slices.Clip(in.unread), more)[:have+more]
		read, err := in.file.ReadAt(buffer[have:], in.offset)
		in.meter.Bytes.Add(int64(read))
		if in.isRemote {
			in.meter.Requests.Add(1)
		}
		if read < more {
			return nil, err
		}
		in.unread, in.offset, in.step = buffer, in.offset+int64(more), min(2*in.step, in.most)
	}
	taken := in.unread[:n]
	in.unread = in.unread[n:]
	return taken, nil
}

func (in *input) ReadByte() (byte, error) {
	taken, err := in.take(1)
	if err != nil {
		return 0, err
	}
	return taken[0], nil
}

func (in *input) sized() ([]byte, error) {
	n, err := binary.ReadVarint(in)
	if err != nil {
		return nil, err
	}
	return in.take(n)
}

func (in *input) isAtEnd() bool { return len(in.unread) == 0 && in.offset == in.size }

// A container is a header, and then blocks of rows that each end with the header's marker.
type container struct {
	in     *input
	codec  codec
	marker []byte
	buffer []byte
}

const markerBytes = 16

func openContainer(in *input) (_ *container, schema []byte, err error) {
	if magic, err := in.take(4); err != nil {
		return nil, nil, err
	} else if string(magic) != "Obj\x01" {
		return nil, nil, errors.New("it is not an Avro file")
	}
	metadata, err := readMetadata(in)
	if err != nil {
		return nil, nil, err
	}
	name := metadata["avro.codec"]
	c := &container{in: in, codec: codecs[string(name)]}
	if c.codec == nil {
		return nil, nil, fmt.Errorf("%w: %.40q", errUnknownCodec, name)
	}
	marker, err := in.take(markerBytes)
	c.marker = bytes.Clone(marker)
	return c, metadata["avro.schema"], err
}

func readMetadata(in *input) (map[string][]byte, error) {
	metadata := map[string][]byte{}
	for {
		count, err := binary.ReadVarint(in)
		if err == nil && count < 0 {
			count = -count
			_, err = binary.ReadVarint(in)
		}
		if err != nil || count == 0 {
			return metadata, err
		}
		for range count {
			key, err := in.sized()
			if err == nil {
				metadata[string(key)], err = in.sized()
			}
			if err != nil {
				return nil, err
			}
		}
	}
}

// next returns a block, which is valid until the next call.
func (c *container) next() (rows int64, data []byte, err error) {
	if rows, err = binary.ReadVarint(c.in); err != nil {
		return 0, nil, err
	}
	if data, err = c.in.sized(); err != nil {
		return 0, nil, err
	}
	if marker, err := c.in.take(markerBytes); err != nil {
		return 0, nil, err
	} else if rows < 0 || !bytes.Equal(marker, c.marker) {
		return 0, nil, errors.New("a block is malformed")
	}
	c.buffer, err = c.codec(c.buffer[:0], data)
	return rows, c.buffer, err
}

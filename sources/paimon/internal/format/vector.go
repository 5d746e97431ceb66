package format

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/scant-sql/scant/sources/paimon/internal/storage"
)

// A Vector says where a data file's deletion vector is stored.
type Vector struct {
	// Path and Size are those of the index file, which may hold many vectors.
	Path           storage.Path
	Size           int64
	Offset, Length int64
	// Rows is how many rows it deletes, or UnknownRows.
	Rows int64
}

// A stored vector is a big-endian size, that many bytes, and their CRC-32. The
// bytes are one of these marks and a portable Roaring bitmap of that width.
const (
	narrowMark = "\x5e\x43\xf2\xd0"
	wideMark   = "\xd1\xd3\x39\x64"
	frameBytes = 8
)

// Read returns the positions of the deleted rows in a data file of fileRows rows,
// and the number of bytes that had to be read.
func (v *Vector) Read(ctx context.Context, fileRows int64) (*roaring64.Bitmap, int, error) {
	fetched := 0
	data, err := v.Path.Keep(fmt.Sprint(v.Offset, v.Length), func() ([]byte, error) {
		data, err := v.fetch(ctx)
		fetched = len(data)
		return data, err
	})
	if err != nil {
		return nil, 0, v.Path.Blame("index file", err)
	}
	deleted, err := decodeVector(data)
	switch {
	case err != nil:
	case v.Rows != UnknownRows && deleted.GetCardinality() != uint64(v.Rows):
		err = fmt.Errorf("a deletion vector holds %d rows, but was committed with %d", deleted.GetCardinality(), v.Rows)
	case deleted.Rank(uint64(max(fileRows, 1)-1)) != deleted.GetCardinality():
		err = fmt.Errorf("a deletion vector reaches past its data file's %d rows", fileRows)
	}
	if err != nil {
		return nil, 0, v.Path.Blame("index file", storage.Damaged("%w", err))
	}
	return deleted, fetched, nil
}

// fetch may read past the vector's end: Length counts the frame of a wide vector, but not of a narrow one.
func (v *Vector) fetch(ctx context.Context) (_ []byte, err error) {
	if v.Offset < 1 || v.Length < 0 || v.Offset > v.Size || v.Length > v.Size-v.Offset {
		return nil, storage.Damaged("a deletion vector lies outside it")
	}
	file, err := v.Path.Open(ctx, v.Size)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	data := make([]byte, min(v.Length+frameBytes, v.Size-v.Offset))
	if n, err := file.ReadAt(data, v.Offset); n < len(data) {
		return nil, err
	}
	return data, nil
}

var errShortVector = errors.New("a deletion vector is too short")

func decodeVector(data []byte) (*roaring64.Bitmap, error) {
	if len(data) < frameBytes+len(narrowMark) {
		return nil, errShortVector
	}
	size := int64(binary.BigEndian.Uint32(data))
	if size < int64(len(narrowMark)) || size > int64(len(data)-frameBytes) {
		return nil, errShortVector
	}
	body := data[4 : 4+size]
	if crc32.ChecksumIEEE(body) != binary.BigEndian.Uint32(data[4+size:]) {
		return nil, errors.New("a deletion vector fails its checksum")
	}
	mark, bitmaps := string(body[:len(narrowMark)]), body[len(narrowMark):]
	switch mark {
	case narrowMark:
		// This is the wide form of one bitmap whose high word is zero.
		bitmaps = append([]byte{1, 11: 0}, bitmaps...)
	case wideMark:
	default:
		return nil, errors.New("a deletion vector is of no known kind")
	}
	return decodeBitmaps(bitmaps)
}

func decodeBitmaps(data []byte) (*roaring64.Bitmap, error) {
	// The library allocates for any count that it is told. Each bitmap takes twelve bytes at least.
	if len(data) < 8 || binary.LittleEndian.Uint64(data) > uint64(len(data)/12) {
		return nil, errShortVector
	}
	deleted := roaring64.New()
	return deleted, guard(func() error {
		_, err := deleted.ReadFrom(bytes.NewReader(data))
		return err
	})
}

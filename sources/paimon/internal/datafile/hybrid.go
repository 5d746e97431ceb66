package datafile

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/apache/arrow-go/v18/arrow/bitutil"
)

var (
	littleEndian = binary.LittleEndian
	errShortPage = errors.New("a page ends before its values do")
)

// hybrid decodes Parquet's mix of repeated and bit-packed numbers.
type hybrid struct {
	// data holds the runs that have not been started.
	data  []byte
	width uint

	// The current run has left more numbers: in packed from a bit on, or else all equal to repeated.
	left     int
	packed   []byte
	bit      uint
	repeated uint32
}

// next returns how many numbers, up to most, the current run still has. It starts another if need be.
func (h *hybrid) next(most int) (int, error) {
	for h.left == 0 {
		header, size := binary.Uvarint(h.data)
		if size <= 0 || header > math.MaxUint32 {
			return 0, errShortPage
		}
		rest, count := h.data[size:], int(header>>1)
		h.packed, h.bit, h.repeated = nil, 0, 0
		if header&1 == 1 && h.width > 0 {
			// Some writers leave out the padding of the last run.
			size = min(count*int(h.width), len(rest))
			h.left, h.packed, h.data = size*8/int(h.width), rest, rest[size:]
			continue
		} else if header&1 == 1 {
			count *= 8
		}
		if size = int(h.width+7) / 8; size > len(rest) {
			return 0, errShortPage
		}
		for i, part := range rest[:size] {
			h.repeated |= uint32(part) << (8 * i)
		}
		h.left, h.data = count, rest[size:]
	}
	return min(most, h.left), nil
}

func (h *hybrid) read(to []uint32) error {
	for len(to) > 0 {
		n, err := h.next(len(to))
		if err != nil {
			return err
		}
		if h.packed != nil {
			unpack(to[:n], h.packed, h.bit, h.width)
		} else {
			for i := range to[:n] {
				to[i] = h.repeated
			}
		}
		to, h.left, h.bit = to[n:], h.left-n, h.bit+uint(n)*h.width
	}
	return nil
}

func unpack(to []uint32, packed []byte, bit, width uint) {
	mask := uint64(1)<<width - 1
	for i := range to {
		var word uint64
		if at := int(bit / 8); at+8 <= len(packed) {
			word = littleEndian.Uint64(packed[at : at+8])
		} else {
			var last [8]byte
			copy(last[:], packed[at:])
			word = littleEndian.Uint64(last[:])
		}
		to[i], bit = uint32(word>>(bit%8)&mask), bit+width
	}
}

// readBits reads numbers of one bit into a bitmap, from a position on.
func (h *hybrid) readBits(to []byte, at, count int) error {
	for end := at + count; at < end; {
		n, err := h.next(end - at)
		if err != nil {
			return err
		}
		if h.packed != nil {
			bitutil.CopyBitmap(h.packed, int(h.bit), n, to, at)
		} else if h.repeated <= 1 {
			bitutil.SetBitsTo(to, int64(at), int64(n), h.repeated == 1)
		} else {
			return errors.New("a run of bits repeats a larger number")
		}
		at, h.left, h.bit = at+n, h.left-n, h.bit+uint(n)
	}
	return nil
}

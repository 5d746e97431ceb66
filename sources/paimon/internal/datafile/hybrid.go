package datafile

import (
	"encoding/binary"
	"errors"
	"math"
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

// bitsAt returns at least 57 bits from a position on, with zeros past the end.
func bitsAt(packed []byte, bit uint) uint64 {
	if at := int(bit / 8); at+8 <= len(packed) {
		return littleEndian.Uint64(packed[at:at+8:at+8]) >> (bit % 8)
	}
	var word uint64
	for i, part := range packed[bit/8:] {
		word |= uint64(part) << (8 * i)
	}
	return word >> (bit % 8)
}

func unpack(to []uint32, packed []byte, bit, width uint) {
	mask := uint64(1)<<width - 1
	for inWord := int(57 / width); len(to) > 0; bit += uint(inWord) * width {
		word, n := bitsAt(packed, bit), min(inWord, len(to))
		for i := range to[:n] {
			to[i], word = uint32(word&mask), word>>(width%64)
		}
		to = to[n:]
	}
}

// skipOnes passes over that many numbers if one run repeats 1 for them all.
func (h *hybrid) skipOnes(count int) bool {
	ahead := *h
	if n, err := ahead.next(count); err != nil || n < count || ahead.repeated != 1 {
		return false
	}
	ahead.left -= count
	*h = ahead
	return true
}

// newBitmap returns zeros, with room to write a word at any position.
func newBitmap(bits int) []byte { return make([]byte, bits/8+8) }

// readBits reads numbers of one bit into a newBitmap, from a position on.
func (h *hybrid) readBits(to []byte, at, count int) error {
	for end := at + count; at < end; {
		n, err := h.next(min(end-at, 56))
		if err != nil {
			return err
		}
		bits := -uint64(h.repeated)
		if h.packed != nil {
			bits = bitsAt(h.packed, h.bit)
		} else if h.repeated > 1 {
			return errors.New("a run of bits repeats a larger number")
		}
		word := to[at/8:]
		littleEndian.PutUint64(word, uint64(word[0])|bits&(1<<n-1)<<(at%8))
		at, h.left, h.bit = at+n, h.left-n, h.bit+uint(n)
	}
	return nil
}

package datafile

import (
	"errors"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/scant-sql/scant/sources/paimon/internal/column"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
)

const errBatchTooLarge = format.ValueError("the values of one batch exceed 2 GiB")

// The widths of values that have no number of bytes.
const (
	varyingWidth = -1
	bitWidth     = -2
)

func widthOf(descriptor *schema.Column) int {
	switch kind := descriptor.PhysicalType(); kind {
	case parquet.Types.Boolean:
		return bitWidth
	case parquet.Types.ByteArray:
		return varyingWidth
	case parquet.Types.FixedLenByteArray:
		return max(descriptor.TypeLength(), 0)
	default:
		return kind.ByteSize()
	}
}

// A valueBuffer collects the values of a batch that are not NULL.
type valueBuffer struct {
	width int
	physical
	// Of varying values, data[:size] is in use. The mean size per row sizes the next batch.
	size, meanSize int
}

func (b *valueBuffer) start(rows int, arena *column.Arena) {
	b.physical, b.size = physical{}, 0
	switch b.width {
	case bitWidth:
		b.data = newBitmap(rows)
	case varyingWidth:
		b.data, b.offsets = column.Make[byte](arena, rows*b.meanSize+column.ShortValue), column.Make[int32](arena, rows+1)
		b.offsets[0] = 0
	default:
		b.data = column.Make[byte](arena, rows*b.width)
	}
}

func (b *valueBuffer) appendBits(from *hybrid, count int) error {
	b.count += count
	return from.readBits(b.data, b.count-count, count)
}

// appendPlain takes values off the front of a page, and returns the rest.
func (b *valueBuffer) appendPlain(page []byte, count int) ([]byte, error) {
	first := b.count
	if b.count += count; b.width != varyingWidth {
		if count*b.width > len(page) {
			return nil, errShortPage
		}
		return page[copy(b.data[first*b.width:], page[:count*b.width]):], nil
	}

	// Each value follows its length.
	for ends := b.offsets[first+1:][:count]; ; ends = ends[1:] {
		copied, at, size := copyShortPlain(b.data, b.size, ends, page)
		if ends, page, b.size = ends[copied:], page[at:], size; len(ends) == 0 {
			return page, b.checkSize(0)
		}
		if len(page) < 4 || int(littleEndian.Uint32(page)) > len(page)-4 {
			return nil, errShortPage
		}
		end := 4 + int(littleEndian.Uint32(page))
		if err := b.appendValue(page[4:end]); err != nil {
			return nil, err
		}
		ends[0], page = int32(b.size), page[end:]
	}
}

// copyShortPlain stops at the first value that column.CopyShort cannot copy.
func copyShortPlain(data []byte, size int, ends []int32, page []byte) (copied, at, _ int) {
	page = slices.Clip(page)
	for ; copied < len(ends) && at+4 <= len(page); copied++ {
		length := int(littleEndian.Uint32(page[at : at+4 : at+4]))
		if !column.CopyShort(data, size, page, at+4, length) {
			break
		}
		at, size = at+4+length, size+length
		ends[copied] = int32(size)
	}
	return copied, at, size
}

func (b *valueBuffer) appendValue(value []byte) error {
	if err := b.checkSize(len(value)); err != nil {
		return err
	}
	b.data = append(slices.Grow(b.data[:b.size], len(value)+column.ShortValue), value...)
	b.size += len(value)
	return nil
}

func (b *valueBuffer) checkSize(more int) error {
	if b.size+more > math.MaxInt32 {
		return errBatchTooLarge
	}
	return nil
}

var errUnknownCode = errors.New("a page refers to a value that its dictionary lacks")

// appendCoded looks values up in a dictionary.
func (b *valueBuffer) appendCoded(dictionary *physical, codes []uint32) error {
	first := b.count
	switch b.count += len(codes); b.width {
	case 4:
		return lookUp(arrow.GetData[uint32](b.data)[first:], arrow.GetData[uint32](dictionary.data), codes)
	case 8:
		return lookUp(arrow.GetData[uint64](b.data)[first:], arrow.GetData[uint64](dictionary.data), codes)
	case varyingWidth:
		return b.lookUpVarying(b.offsets[first+1:][:len(codes)], dictionary, codes)
	}
	for i, code := range codes {
		if int(code) >= dictionary.count {
			return errUnknownCode
		}
		copy(b.data[(first+i)*b.width:], dictionary.data[int(code)*b.width:][:b.width])
	}
	return nil
}

func lookUp[T any](to, dictionary []T, codes []uint32) error {
	to = to[:len(codes)]
	for i, code := range codes {
		if int(code) >= len(dictionary) {
			return errUnknownCode
		}
		to[i] = dictionary[code]
	}
	return nil
}

func (b *valueBuffer) lookUpVarying(ends []int32, dictionary *physical, codes []uint32) error {
	offsets := dictionary.offsets
	for i := 0; ; i++ {
		copied, size := copyShortCoded(b.data, b.size, ends[i:], codes[i:], offsets, dictionary.data)
		if i, b.size = i+copied, size; i == len(codes) {
			return b.checkSize(0)
		} else if int(codes[i]) >= dictionary.count {
			return errUnknownCode
		}
		if err := b.appendValue(dictionary.data[offsets[codes[i]]:offsets[codes[i]+1]]); err != nil {
			return err
		}
		ends[i] = int32(b.size)
	}
}

// copyShortCoded stops at the first code that is unknown, or whose value column.CopyShort cannot copy.
func copyShortCoded(data []byte, size int, ends []int32, codes []uint32, offsets []int32, entries []byte) (copied, _ int) {
	ends = ends[:len(codes)]
	for i, code := range codes {
		if int(code)+1 >= len(offsets) {
			return i, size
		}
		end, start := int(uint32(offsets[int(code)+1])), int(uint32(offsets[code]))
		if !column.CopyShort(data, size, entries, start, end-start) {
			return i, size
		}
		size += end - start
		ends[i] = int32(size)
	}
	return len(codes), size
}

// finish moves each value to its row, last first so that it can work in place.
func (b *valueBuffer) finish(rows int, present []byte) physical {
	values, count := b.physical, b.count
	b.physical, values.count = physical{}, rows
	if b.width == varyingWidth {
		values.data, b.meanSize = values.data[:b.size], b.size/max(rows, 1)*33/32+1
	}
	if count == rows {
		return values
	}
	values.valid = column.Validity{Bits: present, Nulls: rows - count}
	switch b.width {
	case 4:
		spread(arrow.GetData[uint32](values.data), count, present)
	case 8:
		spread(arrow.GetData[uint64](values.data), count, present)
	case varyingWidth:
		for row := rows - 1; row >= 0; row-- {
			values.offsets[row+1], count = values.offsets[count], count-bitAt(present, row)
		}
	case bitWidth:
		for row := rows - 1; row >= 0; row-- {
			count -= bitAt(present, row)
			bitutil.SetBitTo(values.data, row, bitAt(present, row)&bitAt(values.data, count) == 1)
		}
	default:
		for row := rows - 1; row >= 0; row-- {
			if slot := values.data[row*b.width:][:b.width]; bitAt(present, row) == 1 {
				count--
				copy(slot, values.data[count*b.width:])
			} else {
				clear(slot)
			}
		}
	}
	return values
}

// spread leaves zeros for NULLs, by a mask since they would defeat the branch predictor.
func spread[T uint32 | uint64](values []T, count int, present []byte) {
	for row := len(values) - 1; row >= 0; row-- {
		bit := bitAt(present, row)
		count -= bit
		values[row] = values[count] & -T(bit)
	}
}

func bitAt(bits []byte, i int) int { return int(bits[uint(i)/8]>>(uint(i)%8)) & 1 }

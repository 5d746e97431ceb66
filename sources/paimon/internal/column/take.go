package column

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
)

// A Ref names a row of one of several sources. Refs sort by source and then by row.
type Ref uint32

const (
	rowBits = 17
	// MaxRefRows and MaxRefSources bound what a Ref can name.
	MaxRefRows    = 1 << rowBits
	MaxRefSources = 1 << (32 - rowBits)
)

// NewRef names a row.
func NewRef(source, row int) Ref { return Ref(source<<rowBits | row) }

// Source returns the position of the row's source.
func (r Ref) Source() int { return int(r >> rowBits) }

// Row returns the row's position in its source.
func (r Ref) Row() int { return int(r % MaxRefRows) }

// bulkRows is the mean length of spans at which copying them whole starts to pay.
const bulkRows = 16

// Take copies rows of batches of the same types. The result shares no memory with them.
func Take(sources []Batch, refs []Ref) (Batch, error) {
	taken := Batch{Rows: len(refs), Columns: make([]arrow.Array, len(sources[0].Columns))}
	if len(taken.Columns) == 0 {
		return taken, nil
	}
	spans := spansOf(refs, len(refs)/bulkRows+1)
	inBulk := spans != nil
	for i := range taken.Columns {
		arrays := each(sources, func(source Batch) arrow.Array { return source.Columns[i] })
		var err error
		if inBulk || arrow.IsNested(arrays[0].DataType().ID()) {
			if spans == nil {
				spans = spansOf(refs, len(refs))
			}
			taken.Columns[i], err = gather(arrays, spans, len(refs))
		} else {
			taken.Columns[i], err = take(arrays, refs)
		}
		if err != nil {
			return Batch{}, err
		}
	}
	return taken, nil
}

// TakeFrom is Take for one array.
func TakeFrom(values arrow.Array, refs []Ref) (arrow.Array, error) {
	taken, err := Take([]Batch{{Rows: values.Len(), Columns: []arrow.Array{values}}}, refs)
	if err != nil {
		return nil, err
	}
	return taken.Columns[0], nil
}

// spansOf joins consecutive rows. It returns nil if that makes more than most spans.
func spansOf(refs []Ref, most int) []Span {
	spans := make([]Span, 0, min(most, 64))
	for start, end := 0, 1; start < len(refs); start, end = end, end+1 {
		if len(spans) == most {
			return nil
		}
		for end < len(refs) && refs[end] == refs[end-1]+1 && refs[end].Row() > 0 {
			end++
		}
		spans = append(spans, Span{int32(refs[start].Source()), int32(refs[start].Row()), int32(end - start)})
	}
	return spans
}

// take copies scalars a row at a time, with no branch that depends on the row.
func take(sources []arrow.Array, refs []Ref) (arrow.Array, error) {
	var valid Validity
	if hasNulls(sources) {
		valid.Bits = takeBits(bitmaps(sources, 0), refs)
		valid.Nulls = len(refs) - bitutil.CountSetBits(valid.Bits, 0, len(refs))
	}
	typ := sources[0].DataType()
	var values []byte
	switch fixed, _ := typ.(arrow.FixedWidthDataType); {
	case fixed == nil:
		return takeBytes(sources, refs, valid)
	case fixed.BitWidth() == 1:
		values = takeBits(bitmaps(sources, 1), refs)
	case fixed.BitWidth() == 8:
		values = takeFixed(each(sources, Values[uint8]), refs)
	case fixed.BitWidth() == 16:
		values = takeFixed(each(sources, Values[uint16]), refs)
	case fixed.BitWidth() == 32:
		values = takeFixed(each(sources, Values[uint32]), refs)
	case fixed.BitWidth() == 64:
		values = takeFixed(each(sources, Values[uint64]), refs)
	default:
		values = takeFixed(each(sources, Values[decimal128.Num]), refs)
	}
	return New(typ, len(refs), valid, nil, values), nil
}

func takeFixed[T arrow.FixedWidthType](from [][]T, refs []Ref) []byte {
	to := make([]T, len(refs))
	for i, ref := range refs {
		to[i] = from[ref.Source()][ref.Row()]
	}
	return arrow.GetBytes(to)
}

func takeBits(from []bitmap, refs []Ref) []byte {
	to := make([]uint64, (len(refs)+63)/64)
	for i := range to {
		var word uint64
		for j, ref := range refs[64*i : min(64*i+64, len(refs))] {
			source := &from[ref.Source()]
			at := uint(source.offset + ref.Row())
			word |= uint64(source.bits[at/8]) >> (at % 8) & 1 << (uint(j) % 64)
		}
		to[i] = word
	}
	return arrow.GetBytes(to)
}

func takeBytes(sources []arrow.Array, refs []Ref, valid Validity) (arrow.Array, error) {
	arena := new(Arena)
	defer arena.Release()
	starts, offsets := Make[int32](arena, len(refs)), make([]int32, len(refs)+1)
	size := takeOffsets(starts, offsets[1:], each(sources, Offsets), refs)
	if size > math.MaxInt32 {
		return nil, errTooLarge
	}
	data := make([]byte, size+ShortValue)
	takeValues(data, starts, offsets[1:], each(sources, Bytes), refs)
	return New(sources[0].DataType(), len(refs), valid, nil, arrow.GetBytes(offsets), data[:size]), nil
}

// takeOffsets notes where each value starts in its source, and where its copy will end.
func takeOffsets(starts, ends []int32, from [][]int32, refs []Ref) (size int) {
	starts, ends = starts[:len(refs)], ends[:len(refs)]
	for i, ref := range refs {
		offsets := from[ref.Source()]
		end, start := offsets[ref.Row()+1], offsets[ref.Row()]
		size += int(end - start)
		starts[i], ends[i] = start, int32(size)
	}
	return size
}

func takeValues(to []byte, starts, ends []int32, from [][]byte, refs []Ref) {
	starts, ends = starts[:len(refs)], ends[:len(refs)]
	next := 0
	for i, ref := range refs {
		CopyValue(to, next, from[ref.Source()], int(starts[i]), int(ends[i])-next)
		next = int(ends[i])
	}
}

// ShortValue is the size of a copy that needs neither a call nor a branch on the length.
const ShortValue = 32

// CopyValue copies length bytes, and may overwrite the ShortValue bytes of to that follow at.
func CopyValue(to []byte, at int, from []byte, start, length int) {
	if length <= ShortValue && start+ShortValue <= len(from) {
		block := [ShortValue]byte(from[start : start+ShortValue])
		*(*[ShortValue]byte)(to[at : at+ShortValue]) = block
	} else {
		copy(to[at:], from[start:start+length])
	}
}

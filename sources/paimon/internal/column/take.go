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

// Take copies rows of batches of the same types. The result shares no memory with
// them, and may have some from the arena.
func Take(arena *Arena, sources []Batch, refs []Ref) (Batch, error) {
	taken := Batch{Rows: len(refs), Columns: make([]arrow.Array, len(sources[0].Columns))}
	if len(taken.Columns) == 0 {
		return taken, nil
	}
	var spans []Span
	inBulk := hasLongSpans(refs)
	for i := range taken.Columns {
		arrays := each(sources, func(source Batch) arrow.Array { return source.Columns[i] })
		var err error
		if inBulk || arrow.IsNested(arrays[0].DataType().ID()) {
			if spans == nil {
				spans = spansOf(refs)
			}
			taken.Columns[i], err = gather(arena, arrays, spans, len(refs))
		} else {
			taken.Columns[i], err = take(arena, arrays, refs)
		}
		if err != nil {
			return Batch{}, err
		}
	}
	return taken, nil
}

// TakeFrom is Take for one array.
func TakeFrom(values arrow.Array, refs []Ref) (arrow.Array, error) {
	taken, err := Take(nil, []Batch{{Rows: values.Len(), Columns: []arrow.Array{values}}}, refs)
	if err != nil {
		return nil, err
	}
	return taken.Columns[0], nil
}

func hasLongSpans(refs []Ref) bool {
	breaks := 0
	for i := 1; i < len(refs) && breaks <= len(refs)/bulkRows; i++ {
		if refs[i] != refs[i-1]+1 {
			breaks++
		}
	}
	return breaks <= len(refs)/bulkRows
}

// spansOf joins consecutive rows.
func spansOf(refs []Ref) (spans []Span) {
	for start, end := 0, 1; start < len(refs); start, end = end, end+1 {
		for end < len(refs) && refs[end] == refs[end-1]+1 && refs[end].Row() > 0 {
			end++
		}
		spans = append(spans, Span{int32(refs[start].Source()), int32(refs[start].Row()), int32(end - start)})
	}
	return spans
}

// take copies scalars a row at a time, with no branch that depends on the row.
func take(arena *Arena, sources []arrow.Array, refs []Ref) (arrow.Array, error) {
	var valid Validity
	if hasNulls(sources) {
		valid.Bits = takeBits(bitmaps(sources, 0), refs)
		valid.Nulls = len(refs) - bitutil.CountSetBits(valid.Bits, 0, len(refs))
	}
	typ := sources[0].DataType()
	var values []byte
	switch fixed, _ := typ.(arrow.FixedWidthDataType); {
	case fixed == nil:
		return takeBytes(arena, sources, refs, valid)
	case fixed.BitWidth() == 1:
		values = takeBits(bitmaps(sources, 1), refs)
	case fixed.BitWidth() == 8:
		values = takeFixed(arena, each(sources, Values[uint8]), refs)
	case fixed.BitWidth() == 16:
		values = takeFixed(arena, each(sources, Values[uint16]), refs)
	case fixed.BitWidth() == 32:
		values = takeFixed(arena, each(sources, Values[uint32]), refs)
	case fixed.BitWidth() == 64:
		values = takeFixed(arena, each(sources, Values[uint64]), refs)
	default:
		values = takeFixed(arena, each(sources, Values[decimal128.Num]), refs)
	}
	return New(typ, len(refs), valid, nil, values), nil
}

func takeFixed[T arrow.FixedWidthType](arena *Arena, from [][]T, refs []Ref) []byte {
	to := Make[T](arena, len(refs))
	for i, ref := range refs {
		to[i] = from[ref.Source()][ref.Row()]
	}
	return arrow.GetBytes(to)
}

func takeBits(from []bitmap, refs []Ref) []byte {
	to := make([]uint64, (len(refs)+63)/64)
	for i := range to {
		to[i] = takeWord(from, refs[64*i:min(64*i+64, len(refs))])
	}
	return arrow.GetBytes(to)
}

func takeWord(from []bitmap, refs []Ref) (word uint64) {
	for i := len(refs) - 1; i >= 0; i-- {
		source := &from[refs[i].Source()]
		at := uint(source.offset + refs[i].Row())
		word = word<<1 | uint64(source.bits[at/8])>>(at%8)&1
	}
	return word
}

// varying is the buffers of a string or binary array.
type varying struct {
	offsets []int32
	data    []byte
}

func (v *varying) value(row int) []byte { return v.data[v.offsets[row]:v.offsets[row+1]] }

// takeBytes guesses the size of short values, which saves a pass, and counts the rest once they do not fit.
func takeBytes(arena *Arena, sources []arrow.Array, refs []Ref, valid Validity) (arrow.Array, error) {
	from := each(sources, func(source arrow.Array) varying { return varying{Offsets(source), Bytes(source)} })
	offsets, data := Make[int32](arena, len(refs)+1), Make[byte](arena, len(refs)*min(meanSize(from)+1, ShortValue)+ShortValue)
	offsets[0] = 0
	for i := 0; ; i++ {
		if i += takeShortValues(data, offsets[i:], from, refs[i:]); i == len(refs) {
			return New(sources[0].DataType(), len(refs), valid, nil, arrow.GetBytes(offsets), data[:offsets[i]]), nil
		}
		value, size := from[refs[i].Source()].value(refs[i].Row()), int(offsets[i])
		if size+len(value)+ShortValue > len(data) {
			total := size
			for _, ref := range refs[i:] {
				total += len(from[ref.Source()].value(ref.Row()))
			}
			if total+ShortValue > math.MaxInt32 {
				return nil, errTooLarge
			}
			data = append(Make[byte](arena, total+ShortValue)[:0], data[:size]...)[:total+ShortValue]
		}
		offsets[i+1] = int32(size + copy(data[size:], value))
	}
}

func meanSize(arrays []varying) int {
	var bytes, rows int
	for _, array := range arrays {
		last := len(array.offsets) - 1
		bytes, rows = bytes+int(array.offsets[last]-array.offsets[0]), rows+last
	}
	return bytes / max(rows, 1)
}

// takeShortValues goes on from offsets[0]. It stops at the first value that CopyShort cannot copy, and counts those before it.
func takeShortValues(to []byte, offsets []int32, from []varying, refs []Ref) int {
	ends, next := offsets[1:][:len(refs)], uint32(offsets[0])
	for i, ref := range refs {
		source := &from[ref.Source()]
		end, start := uint32(source.offsets[ref.Row()+1]), uint32(source.offsets[ref.Row()])
		if !CopyShort(to, int(next), source.data, int(start), int(end-start)) {
			return i
		}
		next += end - start
		ends[i] = int32(next)
	}
	return len(refs)
}

// ShortValue is the size of a copy that needs neither a call nor a branch on the length.
// Buffers that have this much spare capacity let their last values be copied that way too.
const ShortValue = 32

// CopyShort copies ShortValue bytes if that covers length and both buffers have the capacity.
// A loop that makes no other call keeps its variables in registers.
func CopyShort(to []byte, at int, from []byte, start, length int) bool {
	if length > ShortValue || start+ShortValue > cap(from) || at+ShortValue > cap(to) {
		return false
	}
	from, to = from[start:start+ShortValue:start+ShortValue], to[at:at+ShortValue:at+ShortValue]
	*(*[16]byte)(to) = [16]byte(from)
	*(*[16]byte)(to[16:]) = [16]byte(from[16:])
	return true
}

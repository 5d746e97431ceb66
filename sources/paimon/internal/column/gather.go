package column

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
)

// A Span is one or more consecutive rows of one of several sources.
type Span struct {
	Source, Start, Rows int32
}

var errTooLarge = errors.New("the values of one batch of a column exceed 2 GiB")

// Gather strings spans of batches together, a column at a time. The batches have
// the same types, and there is at least one span.
func Gather(sources []Batch, spans []Span) (Batch, error) {
	if first := spans[0]; len(spans) == 1 {
		return sources[first.Source].Slice(int(first.Start), int(first.Start+first.Rows)), nil
	}
	gathered := Batch{Columns: make([]arrow.Array, len(sources[0].Columns))}
	for _, span := range spans {
		gathered.Rows += int(span.Rows)
	}
	for i := range gathered.Columns {
		arrays := each(sources, func(source Batch) arrow.Array { return source.Columns[i] })
		var err error
		if gathered.Columns[i], err = gather(nil, arrays, spans, gathered.Rows); err != nil {
			return Batch{}, err
		}
	}
	return gathered, nil
}

// Keep returns the rows, of at most MaxRefRows, for which keep is true.
func (b Batch) Keep(keep func(row int) bool) (Batch, error) {
	refs, kept := make([]Ref, b.Rows), 0
	for row := range refs {
		if refs[kept] = Ref(row); keep(row) {
			kept++
		}
	}
	switch {
	case kept == 0:
		return b.Slice(0, 0), nil
	case int(refs[kept-1]-refs[0]) == kept-1:
		return b.Slice(int(refs[0]), int(refs[0])+kept), nil
	}
	return Take(nil, []Batch{b}, refs[:kept])
}

// Repeat returns an array that holds the first of values in every row.
func Repeat(values arrow.Array, rows int) (arrow.Array, error) {
	return TakeFrom(values, make([]Ref, rows))
}

func gather(arena *Arena, sources []arrow.Array, spans []Span, rows int) (arrow.Array, error) {
	valid := gatherValidity(sources, spans, rows)
	switch typ := sources[0].DataType().(type) {
	case *arrow.BooleanType:
		return New(typ, rows, valid, nil, gatherBits(bitmaps(sources, 1), spans, rows)), nil

	case *arrow.StringType, *arrow.BinaryType:
		return gatherBytes(arena, sources, spans, rows, valid)

	case *arrow.ListType, *arrow.MapType:
		return gatherLists(arena, sources, spans, rows, valid)

	case *arrow.StructType:
		children := make([]arrow.Array, typ.NumFields())
		for i := range children {
			fields := each(sources, func(row arrow.Array) arrow.Array { return row.(*array.Struct).Field(i) })
			var err error
			if children[i], err = gather(arena, fields, spans, rows); err != nil {
				return nil, err
			}
		}
		return New(typ, rows, valid, children), nil

	case arrow.FixedWidthDataType:
		switch typ.Bytes() {
		case 1:
			return New(typ, rows, valid, nil, gatherFixed[uint8](arena, sources, spans, rows)), nil
		case 2:
			return New(typ, rows, valid, nil, gatherFixed[uint16](arena, sources, spans, rows)), nil
		case 4:
			return New(typ, rows, valid, nil, gatherFixed[uint32](arena, sources, spans, rows)), nil
		case 8:
			return New(typ, rows, valid, nil, gatherFixed[uint64](arena, sources, spans, rows)), nil
		case 16:
			return New(typ, rows, valid, nil, gatherFixed[decimal128.Num](arena, sources, spans, rows)), nil
		}
	}
	return nil, fmt.Errorf("cannot copy values of type %s", sources[0].DataType())
}

func gatherFixed[T arrow.FixedWidthType](arena *Arena, sources []arrow.Array, spans []Span, rows int) []byte {
	from := each(sources, Values[T])
	to := Make[T](arena, rows)
	next := 0
	for _, span := range spans {
		if span.Rows == 1 {
			to[next] = from[span.Source][span.Start]
			next++
		} else {
			next += copy(to[next:], from[span.Source][span.Start:span.Start+span.Rows])
		}
	}
	return arrow.GetBytes(to)
}

func hasNulls(sources []arrow.Array) bool {
	return slices.ContainsFunc(sources, func(source arrow.Array) bool { return source.NullN() > 0 })
}

func gatherValidity(sources []arrow.Array, spans []Span, rows int) Validity {
	if !hasNulls(sources) {
		return Validity{}
	}
	bits := gatherBits(bitmaps(sources, 0), spans, rows)
	return Validity{Bits: bits, Nulls: rows - bitutil.CountSetBits(bits, 0, rows)}
}

type bitmap struct {
	bits   []byte
	offset int
}

// bitmaps returns one buffer of each source. A missing one counts as all set.
func bitmaps(sources []arrow.Array, buffer int) []bitmap {
	return each(sources, func(source arrow.Array) bitmap {
		if bits := source.Data().Buffers()[buffer]; bits != nil && bits.Len() > 0 {
			return bitmap{bits.Bytes(), source.Data().Offset()}
		}
		return bitmap{bits: bytes.Repeat([]byte{0xff}, (source.Len()+7)/8)}
	})
}

func gatherBits(from []bitmap, spans []Span, rows int) []byte {
	to := make([]byte, (rows+7)/8)
	var next uint
	for _, span := range spans {
		source := &from[span.Source]
		start := uint(source.offset + int(span.Start))
		if span.Rows == 1 {
			to[next/8] |= source.bits[start/8] >> (start % 8) & 1 << (next % 8)
		} else {
			bitutil.CopyBitmap(source.bits, int(start), int(span.Rows), to, int(next))
		}
		next += uint(span.Rows)
	}
	return to
}

// gatherOffsets returns the new offsets of variable-length values.
func gatherOffsets(from [][]int32, spans []Span, rows int) ([]int32, error) {
	to := make([]int32, rows+1)
	next, total := 1, 0
	for _, span := range spans {
		offsets := from[span.Source]
		for row := span.Start; row < span.Start+span.Rows; row++ {
			total += int(offsets[row+1] - offsets[row])
			to[next] = int32(total)
			next++
		}
	}
	if total > math.MaxInt32 {
		return nil, errTooLarge
	}
	return to, nil
}

func gatherBytes(arena *Arena, sources []arrow.Array, spans []Span, rows int, valid Validity) (arrow.Array, error) {
	fromOffsets, from := each(sources, Offsets), each(sources, Bytes)
	offsets, err := gatherOffsets(fromOffsets, spans, rows)
	if err != nil {
		return nil, err
	}
	to := Make[byte](arena, int(offsets[rows])+ShortValue)
	next := 0
	for _, span := range spans {
		starts := fromOffsets[span.Source]
		start, length := int(starts[span.Start]), int(starts[span.Start+span.Rows]-starts[span.Start])
		if !CopyShort(to, next, from[span.Source], start, length) {
			copy(to[next:], from[span.Source][start:start+length])
		}
		next += length
	}
	return New(sources[0].DataType(), rows, valid, nil, arrow.GetBytes(offsets), to[:next]), nil
}

// gatherLists serves maps too, as lists of entries.
func gatherLists(arena *Arena, sources []arrow.Array, spans []Span, rows int, valid Validity) (arrow.Array, error) {
	fromOffsets := each(sources, Offsets)
	offsets, err := gatherOffsets(fromOffsets, spans, rows)
	if err != nil {
		return nil, err
	}
	inner := make([]Span, 0, len(spans))
	for _, span := range spans {
		starts := fromOffsets[span.Source]
		if start, end := starts[span.Start], starts[span.Start+span.Rows]; end > start {
			inner = append(inner, Span{span.Source, start, end - start})
		}
	}
	from := each(sources, func(list arrow.Array) arrow.Array { return list.(array.ListLike).ListValues() })
	elements, err := gather(arena, from, inner, int(offsets[rows]))
	if err != nil {
		return nil, err
	}
	return New(sources[0].DataType(), rows, valid, []arrow.Array{elements}, arrow.GetBytes(offsets)), nil
}

func each[From, To any](values []From, convert func(From) To) []To {
	converted := make([]To, len(values))
	for i, value := range values {
		converted[i] = convert(value)
	}
	return converted
}

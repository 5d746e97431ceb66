package merge

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/scant-sql/scant/sources/paimon/internal/column"
)

// Keys are rows recoded so that Paimon's order is the order of unsigned numbers
// and bytes, whatever their types. That order goes column by column; text is
// compared as bytes, -0.0 is below 0.0, and NaN is above all.
type Keys struct {
	// heads hold the first eight bytes of each key, which settle most comparisons.
	heads []uint64
	// unusedBits are zero at the end of every head.
	unusedBits uint8
	// Key i is data[offsets[i]:offsets[i+1]]. Both are nil if heads hold whole keys.
	offsets []int64
	data    []byte
}

// NewKeys recodes primary keys: one or more scalar columns without NULLs. The arena may be nil.
func NewKeys(arena *column.Arena, columns []arrow.Array) Keys {
	if len(columns) == 1 {
		if heads := words(arena, columns[0]); heads != nil {
			return Keys{heads: heads, unusedBits: uint8(64 - columns[0].DataType().(arrow.FixedWidthDataType).BitWidth())}
		}
	}
	encoders := make([]encoder, len(columns))
	for i, values := range columns {
		encoders[i] = encoderFor(arena, values, i == len(columns)-1)
	}
	return encode(arena, columns[0].Len(), encoders)
}

// NewVersions recodes the scalar columns of sequence.field so that newer is
// greater. NULL is oldest in either direction.
func NewVersions(columns []arrow.Array, descending bool) Keys {
	encoders := make([]encoder, len(columns))
	for i, values := range columns {
		appendValue := encoderFor(nil, values, false)
		encoders[i] = func(key []byte, row int) []byte {
			if values.IsNull(row) {
				return append(key, 0)
			}
			start := len(key) + 1
			key = appendValue(append(key, 1), row)
			for j := start; descending && j < len(key); j++ {
				key[j] = ^key[j]
			}
			return key
		}
	}
	return encode(nil, columns[0].Len(), encoders)
}

// Rising reports whether each key is above the one before it.
func (k *Keys) Rising() bool {
	for i := 1; i < len(k.heads); i++ {
		if k.heads[i-1] >= k.heads[i] && k.Compare(i-1, k, i) >= 0 {
			return false
		}
	}
	return true
}

// Last returns a copy of the last key alone.
func (k *Keys) Last() *Keys {
	i := len(k.heads) - 1
	last := &Keys{heads: []uint64{k.heads[i]}}
	if k.offsets != nil {
		last.data = bytes.Clone(k.whole(i))
		last.offsets = []int64{0, int64(len(last.data))}
	}
	return last
}

// Compare compares key i with key j of other, which has the same types.
func (k *Keys) Compare(i int, other *Keys, j int) int {
	if order := cmp.Compare(k.heads[i], other.heads[j]); order != 0 || k.offsets == nil {
		return order
	}
	return bytes.Compare(k.whole(i), other.whole(j))
}

func (k *Keys) whole(i int) []byte { return k.data[k.offsets[i]:k.offsets[i+1]] }

// An encoder appends one column's part of a key.
type encoder func(key []byte, row int) []byte

func encode(arena *column.Arena, rows int, encoders []encoder) Keys {
	keys := Keys{
		heads:   column.Make[uint64](arena, rows),
		offsets: column.Make[int64](arena, rows+1),
		data:    column.Make[byte](arena, 32*rows)[:0],
	}
	keys.offsets[0] = 0
	for row := range rows {
		for _, appendPart := range encoders {
			keys.data = appendPart(keys.data, row)
		}
		keys.offsets[row+1] = int64(len(keys.data))
		keys.heads[row] = wordAt(keys.whole(row), 0)
	}
	return keys
}

// encoderFor recodes a column. Unless it is the last, text needs an end mark.
func encoderFor(arena *column.Arena, values arrow.Array, last bool) encoder {
	switch values.DataType().ID() {
	case arrow.STRING, arrow.BINARY:
		offsets, data := column.Offsets(values), column.Bytes(values)
		if last {
			return func(key []byte, row int) []byte { return append(key, data[offsets[row]:offsets[row+1]]...) }
		}
		return func(key []byte, row int) []byte { return appendMarked(key, data[offsets[row]:offsets[row+1]]) }
	case arrow.DECIMAL128:
		decimals := column.Values[decimal128.Num](values)
		return func(key []byte, row int) []byte {
			key = binary.BigEndian.AppendUint64(key, uint64(decimals[row].HighBits())^signBit)
			return binary.BigEndian.AppendUint64(key, decimals[row].LowBits())
		}
	}
	recoded, width := words(arena, values), values.DataType().(arrow.FixedWidthDataType).Bytes()
	return func(key []byte, row int) []byte {
		return binary.BigEndian.AppendUint64(key, recoded[row])[:len(key)+width]
	}
}

// appendMarked ends text with 00 00 and writes its own zeros as 00 FF, so that
// a prefix sorts first whatever follows it.
func appendMarked(key, text []byte) []byte {
	for {
		before, after, found := bytes.Cut(text, []byte{0})
		if key = append(key, before...); !found {
			return append(key, 0, 0)
		}
		key, text = append(key, 0, 0xff), after
	}
}

const signBit = 1 << 63

// words recodes a column of at most 64 bits into the high bits of a word. It
// returns nil for a wider type.
func words(arena *column.Arena, values arrow.Array) []uint64 {
	switch values.DataType().ID() {
	case arrow.BOOL:
		recoded := make([]uint64, values.Len())
		for i := range recoded {
			if values.(*array.Boolean).Value(i) {
				recoded[i] = signBit
			}
		}
		return recoded
	case arrow.INT8:
		return integerWords[int8](arena, values, 56)
	case arrow.INT16:
		return integerWords[int16](arena, values, 48)
	case arrow.INT32, arrow.DATE32:
		return integerWords[int32](arena, values, 32)
	case arrow.INT64, arrow.TIME64, arrow.TIMESTAMP:
		return integerWords[int64](arena, values, 0)
	case arrow.FLOAT32:
		return floatWords(values, func(value float32) uint64 { return uint64(math.Float32bits(value)) << 32 })
	case arrow.FLOAT64:
		return floatWords(values, math.Float64bits)
	}
	return nil
}

func integerWords[T int8 | int16 | int32 | int64](arena *column.Arena, values arrow.Array, shift uint) []uint64 {
	recoded := column.Make[uint64](arena, values.Len())
	for i, value := range column.Values[T](values) {
		recoded[i] = uint64(value)<<(shift%64) ^ signBit
	}
	return recoded
}

func floatWords[T float32 | float64](values arrow.Array, bitsOf func(T) uint64) []uint64 {
	recoded := make([]uint64, values.Len())
	for i, value := range column.Values[T](values) {
		switch bits := bitsOf(value); {
		case math.IsNaN(float64(value)):
			recoded[i] = math.MaxUint64
		case bits&signBit != 0:
			recoded[i] = ^bits
		default:
			recoded[i] = bits | signBit
		}
	}
	return recoded
}

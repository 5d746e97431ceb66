package pgwire

import (
	"bytes"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// negative is the sign of a binary numeric below zero.
const negative = 0x4000

// numericBinary spares the usual decimals, of up to 16 digits, the way through text.
func numericBinary(column arrow.Array, general cell) cell {
	decimals, ok := column.(*array.Decimal128)
	if !ok {
		return general
	}
	scale := int(decimals.DataType().(*arrow.Decimal128Type).Scale)
	fractionGroups := (scale + 3) / 4
	padding := uint64(math.Pow10(4*fractionGroups - scale))
	return func(dst []byte, row int) []byte {
		value, sign := decimals.Value(row), uint16(0)
		if value.Sign() < 0 {
			value, sign = value.Negate(), negative
		}
		if value.HighBits() != 0 || value.LowBits() == 0 || value.LowBits() >= 1e16 {
			return general(dst, row)
		}
		rest, weight := value.LowBits()*padding, -fractionGroups-1
		for ; rest%1e4 == 0; rest /= 1e4 {
			weight++
		}
		var groups [5]uint16
		count := 0
		for ; rest > 0; rest /= 1e4 {
			groups[count], count = uint16(rest%1e4), count+1
		}
		dst = network.AppendUint64(dst, numericHeader(count, weight+count, sign, scale))
		for i := count - 1; i >= 0; i-- {
			dst = network.AppendUint16(dst, groups[i])
		}
		return dst
	}
}

// numericHeader takes as weight the power of 10,000 of the first group.
func numericHeader(groups, weight int, sign uint16, scale int) uint64 {
	return uint64(groups)<<48 | uint64(uint16(weight))<<32 | uint64(sign)<<16 | uint64(scale)
}

// appendNumeric turns decimal text into PostgreSQL's binary numeric: a header, then
// groups of four digits counted from the point, without the zero groups at either end.
func appendNumeric(dst, text []byte) []byte {
	var sign uint16
	if text[0] == '-' {
		sign, text = negative, text[1:]
	}
	whole, fraction := text, text[:0]
	if point := bytes.IndexByte(text, '.'); point >= 0 {
		whole, fraction = text[:point], text[point+1:]
	}
	header := len(dst)
	dst = append(dst, 0, 0, 0, 0, 0, 0, 0, 0)
	start, end := len(dst), len(dst)
	weight := (len(whole)+3)/4 - 1
	for at := len(whole) - 4*(weight+1); at < len(whole)+len(fraction); at += 4 {
		var group uint16
		for i := at; i < at+4; i++ {
			group *= 10
			if i >= 0 && i < len(whole) {
				group += uint16(whole[i] - '0')
			} else if i >= len(whole) && i-len(whole) < len(fraction) {
				group += uint16(fraction[i-len(whole)] - '0')
			}
		}
		if group == 0 && len(dst) == start {
			weight--
			continue
		}
		if dst = network.AppendUint16(dst, group); group != 0 {
			end = len(dst)
		}
	}
	if end == start {
		weight = 0
	}
	network.PutUint64(dst[header:], numericHeader((end-start)/2, weight, sign, len(fraction)))
	return dst[:end]
}

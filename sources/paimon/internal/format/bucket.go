package format

import (
	"encoding/binary"
	"math/big"
	"time"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/twmb/murmur3"
)

// CanHash reports whether values of a type that are equal in SQL always have one HashKey.
// Floats have two zeros.
func CanHash(typ Type) bool {
	return typ.IsScalar() && !typ.IsRounded() && typ.Kind != Float && typ.Kind != Double
}

// HashKey is Paimon's default hash of a bucket key, whose values are as DecodeRow gives them and not NULL.
func HashKey(fields Fields, values []any) int32 {
	const seed = 42
	return int32(murmur3.SeedSum32(seed, encodeRow(fields, values)))
}

// encodeRow is the reverse of DecodeRow, without the count of fields.
func encodeRow(fields Fields, values []any) []byte {
	header := headerSize(len(fields))
	row := make([]byte, header+8*len(fields))
	// outside puts data after the slots, in at least so many bytes, and returns its slot.
	outside := func(data []byte, reserved int, low uint64) uint64 {
		offset := len(row)
		row = append(row, make([]byte, (reserved+7)/8*8)...)
		copy(row[offset:], data)
		return uint64(offset)<<32 | low
	}
	for i, field := range fields {
		var slot uint64
		switch value := values[i].(type) {
		case bool:
			if value {
				slot = 1
			}
		case int64:
			slot = uint64(value) & integerMasks[field.Type.Kind]
		case decimal128.Num:
			if slot = value.LowBits(); field.Type.Precision > 18 {
				digits := twosComplement(value.BigInt())
				slot = outside(digits, 16, uint64(len(digits)))
			}
		case time.Time:
			if slot = uint64(value.UnixMilli()); field.Type.Precision > 3 {
				slot = outside(binary.LittleEndian.AppendUint64(nil, slot), 8, uint64(value.Nanosecond()%1e6))
			}
		case []byte:
			if len(value) >= 8 {
				slot = outside(value, len(value), uint64(len(value)))
				break
			}
			inline := [8]byte{7: 0x80 | byte(len(value))}
			copy(inline[:], value)
			slot = binary.LittleEndian.Uint64(inline[:])
		}
		binary.LittleEndian.PutUint64(row[header+8*i:], slot)
	}
	return row
}

var integerMasks = map[Kind]uint64{
	TinyInt: 1<<8 - 1, SmallInt: 1<<16 - 1, Int: 1<<32 - 1, Date: 1<<32 - 1, Time: 1<<32 - 1, BigInt: 1<<64 - 1,
}

// twosComplement follows BigInteger.toByteArray: big-endian, in as few bytes as keep the sign.
func twosComplement(n *big.Int) []byte {
	if n.Sign() >= 0 {
		return n.FillBytes(make([]byte, n.BitLen()/8+1))
	}
	digits := twosComplement(new(big.Int).Not(n))
	for i := range digits {
		digits[i] = ^digits[i]
	}
	return digits
}

package format

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
)

var errShortRow = errors.New("a binary row is too short")

// DecodeRow reads a binary row, the form of partition values and keys in a
// manifest. Each value is nil, a bool, an int64 (days for DATE and milliseconds
// for TIME too), a float64, a decimal128.Num, a time.Time, or []byte (for text too).
//
// After a big-endian count of fields, a row has a header of NULL bits, an
// eight-byte slot for each field, and then the values too long for a slot.
func DecodeRow(data []byte, fields Fields) ([]any, error) {
	values := make([]any, len(fields))
	for i, field := range fields {
		var err error
		if values[i], err = decodeField(data, i, len(fields), field.Type); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func headerSize(fields int) int { return (fields + 71) / 64 * 8 }

// decodeField reads field i of a row that must have count fields.
func decodeField(data []byte, i, count int, typ Type) (any, error) {
	if len(data) < 4+headerSize(count)+8*count {
		return nil, errShortRow
	}
	if actual := binary.BigEndian.Uint32(data); int64(actual) != int64(count) {
		return nil, fmt.Errorf("a binary row has %d fields instead of %d", actual, count)
	}
	row := data[4:]
	if row[1+i/8]&(1<<(i%8)) != 0 {
		return nil, nil
	}
	return decodeSlot(row, row[headerSize(count)+8*i:][:8], typ)
}

func decodeSlot(row, slot []byte, typ Type) (any, error) {
	word := binary.LittleEndian.Uint64(slot)
	offset, low := word>>32, word&math.MaxUint32
	outside := func(length uint64) ([]byte, error) {
		if offset+length > uint64(len(row)) {
			return nil, errShortRow
		}
		return row[offset : offset+length], nil
	}
	switch typ.Kind {
	case Boolean:
		return slot[0] != 0, nil
	case TinyInt:
		return int64(int8(word)), nil
	case SmallInt:
		return int64(int16(word)), nil
	case Int, Date, Time:
		return int64(int32(word)), nil
	case BigInt:
		return int64(word), nil
	case Float:
		return float64(math.Float32frombits(uint32(word))), nil
	case Double:
		return math.Float64frombits(word), nil
	case Decimal:
		if typ.Precision <= 18 {
			return decimal128.FromI64(int64(word)), nil
		}
		digits, err := outside(low)
		if err != nil {
			return nil, err
		}
		return DecimalFromBytes(digits)
	case Timestamp, ZonedTimestamp:
		if typ.Precision <= 3 {
			return time.UnixMilli(int64(word)).UTC(), nil
		}
		millis, err := outside(8)
		if err != nil {
			return nil, err
		}
		return time.UnixMilli(int64(binary.LittleEndian.Uint64(millis))).Add(time.Duration(low)).UTC(), nil
	case Char, VarChar, Binary, VarBinary:
		if slot[7]&0x80 == 0 {
			return outside(low)
		}
		if length := slot[7] & 0x7f; length < 8 {
			return slot[:length], nil
		}
		return nil, errShortRow
	}
	return nil, fmt.Errorf("a binary row cannot hold a %s", typ)
}

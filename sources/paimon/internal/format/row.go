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
	headerSize := (len(fields) + 71) / 64 * 8
	if len(data) < 4+headerSize+8*len(fields) {
		return nil, errShortRow
	}
	if count := binary.BigEndian.Uint32(data); int64(count) != int64(len(fields)) {
		return nil, fmt.Errorf("a binary row has %d fields instead of %d", count, len(fields))
	}
	row := data[4:]
	values := make([]any, len(fields))
	for i, field := range fields {
		if row[1+i/8]&(1<<(i%8)) != 0 {
			continue
		}
		var err error
		if values[i], err = decodeSlot(row, row[headerSize+8*i:][:8], field.Type); err != nil {
			return nil, err
		}
	}
	return values, nil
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

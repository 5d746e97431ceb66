package pgwire

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"math"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/jackc/pgx/v5/pgtype"
)

var network = binary.BigEndian

// binaryCell writes values in the binary form of the type oid.
func (w *rowWriter) binaryCell(column arrow.Array, oid uint32) cell {
	if element, ok := elementTypes[oid]; ok {
		if list, ok := column.(array.ListLike); ok {
			return w.arrayBinary(list, element)
		}
	}
	text := w.textCell(column, oid)
	switch oid {
	case pgtype.TextOID, pgtype.VarcharOID, pgtype.NameOID, pgtype.BPCharOID, pgtype.QCharOID, pgtype.JSONOID:
		return text
	case pgtype.NumericOID:
		return numericBinary(column, fromText(text, appendNumeric))
	case pgtype.UUIDOID:
		return fromText(text, appendUUID)
	case pgtype.VarbitOID:
		return fromText(text, appendBits)
	case pgtype.TimetzOID:
		return fromText(text, appendZonedClock)
	case pgtype.Float8OID:
		if column, ok := column.(*array.Float64); ok {
			return func(dst []byte, row int) []byte {
				return network.AppendUint64(dst, math.Float64bits(column.Value(row)))
			}
		}
		return fromText(text, func(dst, text []byte) []byte {
			value, _ := strconv.ParseFloat(string(text), 64) // We wrote it.
			return network.AppendUint64(dst, math.Float64bits(value))
		})
	}
	if column, ok := column.(*array.Int64); ok && oid == pgtype.Int8OID {
		values := column.Values()
		return func(dst []byte, row int) []byte { return network.AppendUint64(dst, uint64(values[row])) }
	}
	if column, ok := column.(*array.Int32); ok && oid == pgtype.Int4OID {
		values := column.Values()
		return func(dst []byte, row int) []byte { return network.AppendUint32(dst, uint32(values[row])) }
	}
	if integer := integersOf(column); integer != nil {
		return w.integerBinary(integer, oid)
	}
	switch column := column.(type) {
	case *array.Boolean:
		return func(dst []byte, row int) []byte {
			if column.Value(row) {
				return append(dst, 1)
			}
			return append(dst, 0)
		}
	case *array.Float32:
		return func(dst []byte, row int) []byte {
			return network.AppendUint32(dst, math.Float32bits(column.Value(row)))
		}
	case *array.Date32:
		return w.dateBinary(column)
	case *array.Time64:
		micros := microsOf(column.Values(), column.DataType().(*arrow.Time64Type).Unit)
		return func(dst []byte, row int) []byte { return network.AppendUint64(dst, uint64(micros(row))) }
	case *array.Timestamp:
		return w.timestampBinary(column)
	case *array.MonthDayNanoInterval:
		return func(dst []byte, row int) []byte {
			value := column.Value(row)
			dst = network.AppendUint64(dst, uint64(value.Nanoseconds/1000))
			return network.AppendUint32(network.AppendUint32(dst, uint32(value.Days)), uint32(value.Months))
		}
	case interface{ Value(int) []byte }:
		return func(dst []byte, row int) []byte { return append(dst, column.Value(row)...) }
	}
	return text
}

func (w *rowWriter) integerBinary(integer func(int) int64, oid uint32) cell {
	within := func(row int, lowest, highest int64) int64 {
		value := integer(row)
		if value < lowest || value > highest {
			w.err = Errorf("22003", "%d is out of range for the type that its column was described with: cast the column", value)
		}
		return value
	}
	switch oid {
	case pgtype.Int8OID:
		return func(dst []byte, row int) []byte { return network.AppendUint64(dst, uint64(integer(row))) }
	case pgtype.Int4OID:
		return func(dst []byte, row int) []byte {
			return network.AppendUint32(dst, uint32(within(row, math.MinInt32, math.MaxInt32)))
		}
	case pgtype.Int2OID:
		return func(dst []byte, row int) []byte {
			return network.AppendUint16(dst, uint16(within(row, math.MinInt16, math.MaxInt16)))
		}
	}
	// oid and its kin, such as regclass.
	return func(dst []byte, row int) []byte {
		return network.AppendUint32(dst, uint32(within(row, 0, math.MaxUint32)))
	}
}

// fromText makes a binary form from the text form.
func fromText(text cell, convert func(dst, text []byte) []byte) cell {
	var scratch []byte
	return func(dst []byte, row int) []byte {
		scratch = text(scratch[:0], row)
		return convert(dst, scratch)
	}
}

func appendUUID(dst, text []byte) []byte {
	for more := true; more; {
		var group []byte
		group, text, more = bytes.Cut(text, []byte("-"))
		dst, _ = hex.AppendDecode(dst, group) // DuckDB wrote it.
	}
	return dst
}

func appendBits(dst, text []byte) []byte {
	dst = network.AppendUint32(dst, uint32(len(text)))
	for i, bit := range text {
		if i%8 == 0 {
			dst = append(dst, 0)
		}
		dst[len(dst)-1] |= (bit & 1) << (7 - i%8)
	}
	return dst
}

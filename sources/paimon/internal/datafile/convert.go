package datafile

import (
	"encoding/binary"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/scant-sql/scant/sources/paimon/internal/column"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
)

// A converter copies the values that were last decoded into a new array.
type converter func(file.RecordReader) (arrow.Array, error)

// converterFor goes by the file's physical type, which differs among writers. It
// returns nil if that cannot hold the stored type.
func converterFor(descriptor *schema.Column, stored, wanted format.Type) converter {
	typ := stored.Arrow()
	type pairing struct {
		id       arrow.Type
		physical parquet.Type
	}
	switch types := parquet.Types; (pairing{typ.ID(), descriptor.PhysicalType()}) {
	case pairing{arrow.BOOL, types.Boolean}:
		return booleans
	case pairing{arrow.INT8, types.Int32}:
		return numbers(typ, narrow[int8])
	case pairing{arrow.INT16, types.Int32}:
		return numbers(typ, narrow[int16])
	case pairing{arrow.INT32, types.Int32}, pairing{arrow.DATE32, types.Int32}, pairing{arrow.FLOAT32, types.Float}:
		return numbers(typ, slices.Clone[[]uint32])
	case pairing{arrow.INT64, types.Int64}, pairing{arrow.FLOAT64, types.Double}:
		return numbers(typ, slices.Clone[[]uint64])
	case pairing{arrow.TIME64, types.Int32}:
		return numbers(typ, millisToMicros)
	case pairing{arrow.DECIMAL128, types.Int32}:
		return numbers(typ, toDecimals[int32])
	case pairing{arrow.DECIMAL128, types.Int64}:
		return numbers(typ, toDecimals[int64])
	case pairing{arrow.DECIMAL128, types.FixedLenByteArray}, pairing{arrow.DECIMAL128, types.ByteArray}:
		return decimalBytes(typ)
	case pairing{arrow.STRING, types.ByteArray}, pairing{arrow.BINARY, types.ByteArray}:
		return byteArrays(typ)
	case pairing{arrow.TIMESTAMP, types.Int96}:
		return timestamps(wanted.Arrow(), int96Time)
	case pairing{arrow.TIMESTAMP, types.Int64}:
		return int64Timestamps(descriptor, stored, wanted.Arrow())
	}
	return nil
}

func booleans(records file.RecordReader) (arrow.Array, error) {
	bits := records.(file.BooleanRecordReader).ReleaseValueBitmap().Bytes()
	return column.New(arrow.FixedWidthTypes.Boolean, records.ValuesWritten(), takeValidity(records), nil, bits), nil
}

func numbers[From, To arrow.FixedWidthType](typ arrow.DataType, convert func([]From) []To) converter {
	return func(records file.RecordReader) (arrow.Array, error) {
		values := convert(arrow.GetData[From](records.Values())[:records.ValuesWritten()])
		return column.New(typ, len(values), takeValidity(records), nil, arrow.GetBytes(values)), nil
	}
}

func narrow[T int8 | int16](values []int32) []T {
	narrowed := make([]T, len(values))
	for i, value := range values {
		narrowed[i] = T(value)
	}
	return narrowed
}

func millisToMicros(values []int32) []int64 {
	micros := make([]int64, len(values))
	for i, value := range values {
		micros[i] = int64(value) * 1000
	}
	return micros
}

func toDecimals[T int32 | int64](values []T) []decimal128.Num {
	decimals := make([]decimal128.Num, len(values))
	for i, value := range values {
		decimals[i] = decimal128.New(int64(value)>>63, uint64(value))
	}
	return decimals
}

func takeBytes(records file.RecordReader) (arrow.Array, column.Validity) {
	values := records.(file.BinaryRecordReader).GetBuilderChunks()[0]
	return values, column.Validity{Bits: values.NullBitmapBytes(), Nulls: values.NullN()}
}

func decimalBytes(typ arrow.DataType) converter {
	return func(records file.RecordReader) (_ arrow.Array, err error) {
		values, valid := takeBytes(records)
		digits := values.(interface{ Value(int) []byte })
		decimals := make([]decimal128.Num, values.Len())
		for i := range decimals {
			if values.IsNull(i) {
				continue
			}
			if decimals[i], err = format.DecimalFromBytes(digits.Value(i)); err != nil {
				return nil, err
			}
		}
		return column.New(typ, len(decimals), valid, nil, arrow.GetBytes(decimals)), nil
	}
}

func byteArrays(typ arrow.DataType) converter {
	return func(records file.RecordReader) (arrow.Array, error) {
		values, valid := takeBytes(records)
		return newByteArray(typ, valid, column.Offsets(values), values.(*array.Binary).ValueBytes())
	}
}

func newByteArray(typ arrow.DataType, valid column.Validity, offsets []int32, data []byte) (arrow.Array, error) {
	if typ.ID() == arrow.STRING && !allUTF8(offsets, data) {
		return nil, format.ErrNotUTF8
	}
	return column.New(typ, len(offsets)-1, valid, nil, arrow.GetBytes(offsets), data), nil
}

// allUTF8 checks all the text at once, and then that no value starts inside a character.
func allUTF8(offsets []int32, data []byte) bool {
	for _, start := range offsets {
		if int(start) < len(data) && !utf8.RuneStart(data[start]) {
			return false
		}
	}
	return utf8.Valid(data)
}

func int64Timestamps(descriptor *schema.Column, stored format.Type, typ arrow.DataType) converter {
	unit := schema.TimeUnitMicros
	if logical, ok := descriptor.LogicalType().(schema.TimestampLogicalType); ok {
		unit = logical.TimeUnit()
	} else if stored.Precision <= 3 {
		unit = schema.TimeUnitMillis
	}
	toTime := func(nanos int64) time.Time { return time.Unix(0, nanos) }
	switch unit {
	case schema.TimeUnitMillis:
		toTime = time.UnixMilli
	case schema.TimeUnitMicros:
		if typ.(*arrow.TimestampType).Unit == arrow.Microsecond {
			return numbers(typ, slices.Clone[[]int64])
		}
		toTime = time.UnixMicro
	}
	return timestamps(typ, func(raw []byte, i int) time.Time {
		return toTime(int64(binary.LittleEndian.Uint64(raw[8*i:])))
	})
}

// int96Time reads nanoseconds and a Julian day. Paimon writes negative
// nanoseconds before 1970, which the Parquet library's own conversion rejects.
func int96Time(raw []byte, i int) time.Time {
	const julianDayOf1970 = 2440588
	nanos := int64(binary.LittleEndian.Uint64(raw[12*i:]))
	day := int64(int32(binary.LittleEndian.Uint32(raw[12*i+8:]))) - julianDayOf1970
	return time.Unix(day*24*60*60, nanos)
}

func timestamps(typ arrow.DataType, timeAt func(raw []byte, i int) time.Time) converter {
	unit := typ.(*arrow.TimestampType).Unit
	return func(records file.RecordReader) (_ arrow.Array, err error) {
		raw, valid, counts := records.Values(), takeValidity(records), make([]int64, records.ValuesWritten())
		for i := range counts {
			if valid.Nulls > 0 && bitutil.BitIsNotSet(valid.Bits, i) {
				continue
			}
			if counts[i], err = format.TimestampIn(unit, timeAt(raw, i)); err != nil {
				return nil, err
			}
		}
		return column.New(typ, len(counts), valid, nil, arrow.GetBytes(counts)), nil
	}
}

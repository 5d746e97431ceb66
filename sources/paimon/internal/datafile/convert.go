package datafile

import (
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/scant-sql/scant/sources/paimon/internal/column"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
)

// A converter makes an array of decoded values, in their own memory or in the arena's.
type converter func(physical, *column.Arena) (arrow.Array, error)

// converterFor goes by the file's physical type, which differs among writers. It
// returns nil if that cannot hold the type. Precision is that of a timestamp.
func converterFor(descriptor *schema.Column, typ arrow.DataType, precision int) converter {
	type pairing struct {
		id       arrow.Type
		physical parquet.Type
	}
	switch types := parquet.Types; (pairing{typ.ID(), descriptor.PhysicalType()}) {
	case pairing{arrow.BOOL, types.Boolean}, pairing{arrow.FLOAT32, types.Float}, pairing{arrow.FLOAT64, types.Double},
		pairing{arrow.INT32, types.Int32}, pairing{arrow.DATE32, types.Int32}, pairing{arrow.INT64, types.Int64}:
		return unchanged(typ)
	case pairing{arrow.INT8, types.Int32}:
		return numbers(typ, resize[int32, int8])
	case pairing{arrow.INT16, types.Int32}:
		return numbers(typ, resize[int32, int16])
	case pairing{arrow.INT64, types.Int32}:
		if isUnsigned(descriptor) {
			return numbers(typ, resize[uint32, int64])
		}
	case pairing{arrow.TIME64, types.Int32}:
		return numbers(typ, scale[int32](1000, 1))
	case pairing{arrow.TIME64, types.Int64}:
		if unitOf(descriptor, schema.TimeUnitMicros) == schema.TimeUnitNanos {
			return numbers(typ, scale[int64](1, 1000))
		}
		return unchanged(typ)
	case pairing{arrow.DECIMAL128, types.Int32}:
		return numbers(typ, toDecimals[int32])
	case pairing{arrow.DECIMAL128, types.Int64}:
		if isUnsigned(descriptor) {
			return numbers(typ, toDecimals[uint64])
		}
		return numbers(typ, toDecimals[int64])
	case pairing{arrow.DECIMAL128, types.FixedLenByteArray}, pairing{arrow.DECIMAL128, types.ByteArray}:
		return decimalBytes(typ, widthOf(descriptor))
	case pairing{arrow.STRING, types.ByteArray}, pairing{arrow.BINARY, types.ByteArray}, pairing{arrow.BINARY, types.FixedLenByteArray}:
		return byteArrays(typ, widthOf(descriptor))
	case pairing{arrow.TIMESTAMP, types.Int96}:
		return timestamps(typ, int96Time)
	case pairing{arrow.TIMESTAMP, types.Int64}:
		return int64Timestamps(descriptor, typ, precision)
	}
	return nil
}

func isUnsigned(descriptor *schema.Column) bool {
	integer, isInteger := descriptor.LogicalType().(schema.IntLogicalType)
	return isInteger && !integer.IsSigned()
}

func unitOf(descriptor *schema.Column, otherwise schema.TimeUnitType) schema.TimeUnitType {
	if logical, hasUnit := descriptor.LogicalType().(schema.TemporalLogicalType); hasUnit {
		return logical.TimeUnit()
	}
	return otherwise
}

func unchanged(typ arrow.DataType) converter {
	return func(values physical, _ *column.Arena) (arrow.Array, error) {
		return column.New(typ, values.count, values.valid, nil, values.data), nil
	}
}

func numbers[From, To arrow.FixedWidthType](typ arrow.DataType, convert func(to []To, from []From)) converter {
	return func(values physical, arena *column.Arena) (arrow.Array, error) {
		converted := column.Make[To](arena, values.count)
		convert(converted, arrow.GetData[From](values.data)[:values.count])
		return column.New(typ, values.count, values.valid, nil, arrow.GetBytes(converted)), nil
	}
}

func resize[From int32 | uint32, To int8 | int16 | int64](to []To, from []From) {
	for i, value := range from {
		to[i] = To(value)
	}
}

func scale[From int32 | int64](times, over int64) func([]int64, []From) {
	return func(to []int64, from []From) {
		for i, value := range from {
			to[i] = int64(value) * times / over
		}
	}
}

func toDecimals[From int32 | int64 | uint64](to []decimal128.Num, from []From) {
	to = to[:len(from)]
	for i, value := range from {
		// Two shifts leave only the sign, which an unsigned value lacks.
		to[i] = decimal128.New(int64(value>>31>>31>>2), uint64(value))
	}
}

func (p physical) isNull(i int) bool { return p.valid.Nulls > 0 && bitAt(p.valid.Bits, i) == 0 }

// withOffsets lets values of a fixed width pass for varying ones.
func (p physical) withOffsets(width int) physical {
	if width != varyingWidth {
		p.offsets = make([]int32, p.count+1)
		for i := range p.offsets {
			p.offsets[i] = int32(i * width)
		}
	}
	return p
}

func decimalBytes(typ arrow.DataType, width int) converter {
	return func(values physical, arena *column.Arena) (_ arrow.Array, err error) {
		offsets, decimals := values.withOffsets(width).offsets, column.Make[decimal128.Num](arena, values.count)
		for i := range decimals {
			if values.isNull(i) {
				decimals[i] = decimal128.Num{}
			} else if decimals[i], err = format.DecimalFromBytes(values.data[offsets[i]:offsets[i+1]]); err != nil {
				return nil, err
			}
		}
		return column.New(typ, values.count, values.valid, nil, arrow.GetBytes(decimals)), nil
	}
}

func byteArrays(typ arrow.DataType, width int) converter {
	return func(values physical, _ *column.Arena) (arrow.Array, error) {
		offsets := values.withOffsets(width).offsets
		return column.New(typ, values.count, values.valid, nil, arrow.GetBytes(offsets), values.data), nil
	}
}

func int64Timestamps(descriptor *schema.Column, typ arrow.DataType, precision int) converter {
	unit := schema.TimeUnitMicros
	if precision <= 3 {
		unit = schema.TimeUnitMillis
	}
	toTime := func(nanos int64) time.Time { return time.Unix(0, nanos) }
	switch unitOf(descriptor, unit) {
	case schema.TimeUnitMillis:
		toTime = time.UnixMilli
	case schema.TimeUnitMicros:
		if typ.(*arrow.TimestampType).Unit == arrow.Microsecond {
			return unchanged(typ)
		}
		toTime = time.UnixMicro
	}
	return timestamps(typ, func(raw []byte, i int) time.Time { return toTime(int64(littleEndian.Uint64(raw[8*i:]))) })
}

// int96Time reads nanoseconds and a Julian day. Paimon writes negative
// nanoseconds before 1970, which the Parquet library's own conversion rejects.
func int96Time(raw []byte, i int) time.Time {
	const julianDayOf1970 = 2440588
	nanos := int64(littleEndian.Uint64(raw[12*i:]))
	day := int64(int32(littleEndian.Uint32(raw[12*i+8:]))) - julianDayOf1970
	return time.Unix(day*24*60*60, nanos)
}

func timestamps(typ arrow.DataType, timeAt func(raw []byte, i int) time.Time) converter {
	unit := typ.(*arrow.TimestampType).Unit
	return func(values physical, arena *column.Arena) (_ arrow.Array, err error) {
		counts := column.Make[int64](arena, values.count)
		for i := range counts {
			if values.isNull(i) {
				counts[i] = 0
			} else if counts[i], err = format.TimestampIn(unit, timeAt(values.data, i)); err != nil {
				return nil, err
			}
		}
		return column.New(typ, values.count, values.valid, nil, arrow.GetBytes(counts)), nil
	}
}

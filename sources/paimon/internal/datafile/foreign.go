package datafile

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

// foreignType returns the type that holds a column's values as its own file
// describes them, since no schema binds the files of a format table. Timestamps
// take the table's type if that loses nothing. It is Null for what cannot be read.
func foreignType(descriptor *schema.Column, inTable arrow.DataType) arrow.DataType {
	types := arrow.PrimitiveTypes
	wanted, wantsTime := inTable.(*arrow.TimestampType)
	switch logical := descriptor.LogicalType().(type) {
	case schema.DecimalLogicalType:
		return &arrow.Decimal128Type{Precision: logical.Precision(), Scale: logical.Scale()}
	case schema.IntLogicalType:
		bits := int(logical.BitWidth())
		if !logical.IsSigned() {
			bits *= 2
		}
		if typ, fits := map[int]arrow.DataType{8: types.Int8, 16: types.Int16, 32: types.Int32, 64: types.Int64}[bits]; fits {
			return typ
		}
		return &arrow.Decimal128Type{Precision: 20}
	case schema.DateLogicalType:
		return arrow.FixedWidthTypes.Date32
	case schema.TimeLogicalType:
		return arrow.FixedWidthTypes.Time64us
	case schema.TimestampLogicalType:
		isZoned := wantsTime && wanted.TimeZone != ""
		if wantsTime && isZoned == logical.IsAdjustedToUTC() &&
			(isZoned || wanted.Unit == arrow.Nanosecond || logical.TimeUnit() != schema.TimeUnitNanos) {
			return inTable
		}
		return arrow.Null
	case schema.StringLogicalType, schema.EnumLogicalType, schema.JSONLogicalType:
		if inTable.ID() != arrow.BINARY {
			return arrow.BinaryTypes.String
		}
	}
	switch descriptor.PhysicalType() {
	case parquet.Types.Boolean:
		return arrow.FixedWidthTypes.Boolean
	case parquet.Types.Int32:
		return types.Int32
	case parquet.Types.Int64:
		return types.Int64
	case parquet.Types.Float:
		return types.Float32
	case parquet.Types.Double:
		return types.Float64
	case parquet.Types.Int96:
		if wantsTime {
			return inTable
		}
		return arrow.Null
	}
	return arrow.BinaryTypes.Binary
}

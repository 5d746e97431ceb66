package duck

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/duckdb/duckdb-go/v2/mapping"
)

// ResultSchema returns the schema of a query that only picks the fields from a scan. It is nil
// if they are not all of plain types, as only binding the query then tells.
func (c *Conn) ResultSchema(fields []arrow.Field) (*arrow.Schema, error) {
	if !arePlain(fields) {
		return nil, nil
	}
	return c.connectionSchema(mapping.IdxT(len(fields)), func(i mapping.IdxT) (string, mapping.LogicalType) {
		return fields[i].Name, plainType(fields[i].Type)
	})
}

// columnTypes returns the types that DuckDB gives the fields.
func (c *Conn) columnTypes(fields []arrow.Field) ([]mapping.LogicalType, error) {
	if !arePlain(fields) {
		return c.importedTypes(fields)
	}
	types := make([]mapping.LogicalType, len(fields))
	for i, field := range fields {
		types[i] = plainType(field.Type)
	}
	return types, nil
}

var plainTypes = map[arrow.Type]mapping.Type{
	arrow.INT8: mapping.TypeTinyInt, arrow.INT16: mapping.TypeSmallInt, arrow.INT32: mapping.TypeInteger, arrow.INT64: mapping.TypeBigInt,
	arrow.FLOAT32: mapping.TypeFloat, arrow.FLOAT64: mapping.TypeDouble, arrow.BOOL: mapping.TypeBoolean,
	arrow.STRING: mapping.TypeVarchar, arrow.BINARY: mapping.TypeBlob, arrow.DATE32: mapping.TypeDate,
}

// arePlain reports whether every field has one of the common types, which DuckDB need not be asked about.
func arePlain(fields []arrow.Field) bool {
	return !slices.ContainsFunc(fields, func(field arrow.Field) bool {
		switch typ := field.Type.(type) {
		case *arrow.Decimal128Type:
			return !importable(typ) || typ.Precision < 1 || typ.Precision > 38
		case *arrow.TimestampType:
			return typ.Unit != arrow.Microsecond
		}
		_, known := plainTypes[field.Type.ID()]
		return !known
	})
}

func plainType(typ arrow.DataType) mapping.LogicalType {
	switch typ := typ.(type) {
	case *arrow.Decimal128Type:
		return mapping.CreateDecimalType(uint8(typ.Precision), uint8(typ.Scale))
	case *arrow.TimestampType:
		if typ.TimeZone != "" {
			return mapping.CreateLogicalType(mapping.TypeTimestampTZ)
		}
		return mapping.CreateLogicalType(mapping.TypeTimestamp)
	}
	return mapping.CreateLogicalType(plainTypes[typ.ID()])
}

// importedTypes asks DuckDB, by importing no rows of the fields.
func (c *Conn) importedTypes(fields []arrow.Field) ([]mapping.LogicalType, error) {
	im, err := c.newImporter(fields)
	if err != nil {
		return nil, err
	}
	defer im.close()
	columns := make([]arrow.Array, len(fields))
	for i, field := range fields {
		columns[i] = array.MakeArrayOfNull(memory.DefaultAllocator, field.Type, 0)
		defer columns[i].Release()
	}
	empty := pin(columns, 0)
	defer empty.release()
	chunk, err := im.importSlice(empty, 0, 0)
	if err != nil {
		return nil, err
	}
	defer mapping.DestroyDataChunk(&chunk)
	types := make([]mapping.LogicalType, len(fields))
	for i := range types {
		types[i] = mapping.VectorGetColumnType(mapping.DataChunkGetVector(chunk, mapping.IdxT(i)))
	}
	return types, nil
}

package pgwire

import (
	"cmp"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/jackc/pgx/v5/pgtype"
)

var arrowTypes = map[arrow.Type]uint32{
	arrow.BOOL: pgtype.BoolOID,
	arrow.INT8: pgtype.Int2OID, arrow.UINT8: pgtype.Int2OID, arrow.INT16: pgtype.Int2OID,
	arrow.UINT16: pgtype.Int4OID, arrow.INT32: pgtype.Int4OID,
	arrow.UINT32: pgtype.Int8OID, arrow.INT64: pgtype.Int8OID,
	arrow.UINT64: pgtype.NumericOID, arrow.DECIMAL128: pgtype.NumericOID,
	arrow.FLOAT32: pgtype.Float4OID, arrow.FLOAT64: pgtype.Float8OID,
	arrow.BINARY: pgtype.ByteaOID, arrow.LARGE_BINARY: pgtype.ByteaOID, arrow.BINARY_VIEW: pgtype.ByteaOID, arrow.FIXED_SIZE_BINARY: pgtype.ByteaOID,
	arrow.DATE32: pgtype.DateOID, arrow.TIME64: pgtype.TimeOID, arrow.TIMESTAMP: pgtype.TimestampOID,
	arrow.INTERVAL_MONTH_DAY_NANO: pgtype.IntervalOID,
	arrow.STRUCT:                  pgtype.JSONOID, arrow.MAP: pgtype.JSONOID,
}

// heldAsText are DuckDB's types that arrive as Arrow's strings.
var heldAsText = map[string]uint32{
	"UUID": pgtype.UUIDOID, "JSON": pgtype.JSONOID, "BIT": pgtype.VarbitOID,
	"TIME WITH TIME ZONE": pgtype.TimetzOID, "BIGNUM": pgtype.NumericOID, "UHUGEINT": pgtype.NumericOID,
}

var arrayTypes = map[uint32]uint32{
	pgtype.BoolOID: pgtype.BoolArrayOID, pgtype.Int2OID: pgtype.Int2ArrayOID, pgtype.Int4OID: pgtype.Int4ArrayOID,
	pgtype.Int8OID: pgtype.Int8ArrayOID, pgtype.OIDOID: pgtype.OIDArrayOID, pgtype.NumericOID: pgtype.NumericArrayOID,
	pgtype.Float4OID: pgtype.Float4ArrayOID, pgtype.Float8OID: pgtype.Float8ArrayOID, pgtype.ByteaOID: pgtype.ByteaArrayOID,
	pgtype.TextOID: pgtype.TextArrayOID, pgtype.VarcharOID: pgtype.VarcharArrayOID, pgtype.BPCharOID: pgtype.BPCharArrayOID,
	pgtype.NameOID: pgtype.NameArrayOID, pgtype.QCharOID: pgtype.QCharArrayOID, pgtype.UUIDOID: pgtype.UUIDArrayOID,
	pgtype.JSONOID: pgtype.JSONArrayOID, pgtype.JSONBOID: pgtype.JSONBArrayOID, pgtype.VarbitOID: pgtype.VarbitArrayOID,
	pgtype.DateOID: pgtype.DateArrayOID, pgtype.TimeOID: pgtype.TimeArrayOID, pgtype.TimetzOID: pgtype.TimetzArrayOID,
	pgtype.TimestampOID: pgtype.TimestampArrayOID, pgtype.TimestamptzOID: pgtype.TimestamptzArrayOID,
	pgtype.IntervalOID: pgtype.IntervalArrayOID,
}

var elementTypes = func() map[uint32]uint32 {
	elements := map[uint32]uint32{}
	for element, array := range arrayTypes {
		elements[array] = element
	}
	return elements
}()

var typeSizes = map[uint32]int16{
	pgtype.BoolOID: 1, pgtype.QCharOID: 1, pgtype.Int2OID: 2, pgtype.Int4OID: 4, pgtype.OIDOID: 4, pgtype.Int8OID: 8,
	pgtype.Float4OID: 4, pgtype.Float8OID: 8, pgtype.DateOID: 4, pgtype.TimeOID: 8, pgtype.TimetzOID: 12,
	pgtype.TimestampOID: 8, pgtype.TimestamptzOID: 8, pgtype.IntervalOID: 16, pgtype.UUIDOID: 16, pgtype.NameOID: 64,
}

func typeSize(oid uint32) int16 {
	if size, ok := typeSizes[oid]; ok {
		return size
	}
	return -1
}

// ColumnOf gives a field the PostgreSQL type that holds its values. sqlType is DuckDB's name
// for its type, if that is known. A list of plain values is an array, and anything nested deeper is json.
func ColumnOf(field arrow.Field, sqlType string) Column {
	column := Column{Name: field.Name, Type: typeOf(field.Type, sqlType), Modifier: -1, onlyNulls: field.Type.ID() == arrow.NULL}
	if decimal, ok := field.Type.(*arrow.Decimal128Type); ok && sqlType != "HUGEINT" {
		column.Modifier = (decimal.Precision<<16 | decimal.Scale) + 4
	}
	return column
}

func typeOf(typ arrow.DataType, name string) uint32 {
	if instant, ok := typ.(*arrow.TimestampType); ok && instant.TimeZone != "" {
		return pgtype.TimestamptzOID
	}
	if oid, ok := arrowTypes[typ.ID()]; ok {
		return oid
	}
	if list, ok := typ.(arrow.ListLikeType); ok {
		if arrow.IsNested(list.Elem().ID()) {
			return pgtype.JSONOID
		}
		element, _, _ := strings.Cut(name, "[")
		return arrayTypes[typeOf(list.Elem(), element)]
	}
	if oid, ok := heldAsText[name]; ok && typ.ID() == arrow.STRING {
		return oid
	}
	return pgtype.TextOID
}

// canSendAs reports whether a column's values can be written in the type that the
// client was promised. The two can differ when a parameter's value decides the type.
func canSendAs(promised, actual Column) bool {
	if actual.onlyNulls {
		return true
	}
	isInteger := slices.Contains([]uint32{pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID}, actual.Type)
	switch promised.Type {
	case actual.Type, pgtype.TextOID:
		return true
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID, pgtype.NumericOID:
		return isInteger
	case pgtype.Float8OID:
		return isInteger || actual.Type == pgtype.NumericOID || actual.Type == pgtype.Float4OID
	}
	return false
}

var namedTypes = map[string]uint32{
	"BOOLEAN": pgtype.BoolOID, "TINYINT": pgtype.Int2OID, "UTINYINT": pgtype.Int2OID, "SMALLINT": pgtype.Int2OID,
	"USMALLINT": pgtype.Int4OID, "INTEGER": pgtype.Int4OID, "UINTEGER": pgtype.Int8OID, "BIGINT": pgtype.Int8OID,
	"UBIGINT": pgtype.NumericOID, "HUGEINT": pgtype.NumericOID, "DECIMAL": pgtype.NumericOID,
	"FLOAT": pgtype.Float4OID, "DOUBLE": pgtype.Float8OID, "BLOB": pgtype.ByteaOID,
	"DATE": pgtype.DateOID, "TIME": pgtype.TimeOID, "TIME_NS": pgtype.TimeOID, "INTERVAL": pgtype.IntervalOID,
	"TIMESTAMP": pgtype.TimestampOID, "TIMESTAMP_S": pgtype.TimestampOID, "TIMESTAMP_MS": pgtype.TimestampOID,
	"TIMESTAMP_NS": pgtype.TimestampOID, "TIMESTAMP WITH TIME ZONE": pgtype.TimestamptzOID,
}

// TypeNamed returns the type id for a parameter of one of DuckDB's types. One that
// PostgreSQL lacks is text, which DuckDB casts.
func TypeNamed(name string) uint32 {
	if element, ok := strings.CutSuffix(name, "[]"); ok {
		return cmp.Or(arrayTypes[TypeNamed(element)], pgtype.TextOID)
	}
	name, _, _ = strings.Cut(name, "(")
	return cmp.Or(namedTypes[name], heldAsText[name], pgtype.TextOID)
}

package mysql

import (
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
)

// declaration is a column's type as information_schema gives it.
type declaration struct {
	// dataType is a word, such as int. fullType has its arguments and attributes too.
	dataType, fullType string
	precision, scale   int32
	characters, bytes  int64
	charset, collation string
	inView             bool
}

// columnType is what the dialect needs to know of a column.
type columnType struct {
	// plain and selected are formats that write the column in its type's plain form, and
	// for the reader. Each is empty where the bare column serves. For text, plain leaves
	// out the collation.
	plain, selected string
	// isDate is set where a value may be a day that is not in the calendar, which is read as NULL.
	isDate          bool
	declaredNotNull bool
	// isLong is set for TEXT and BLOB, which MariaDB cannot hash.
	isLong bool
	size   size

	// collation is set for text that the server's own = can compare with another such column.
	collation string
	// holds reports whether the server's own = finds all the rows that have a constant. It may be nil.
	holds func(constant string) bool
}

const (
	asDouble = "CAST(%s AS DOUBLE)"
	asUTF8   = "CONVERT(%s USING utf8mb4)"
	realDate = "CASE WHEN YEAR(%[1]s) > 0 AND DAY(%[1]s) BETWEEN 1 AND DAY(LAST_DAY(%[1]s)) THEN %[1]s END"
	// A TIMESTAMP is either a real instant or all zeros. MariaDB fails to look up those of its first second.
	realInstant = "CASE WHEN YEAR(%[1]s) > 0 THEN CAST(%[1]s AS DATETIME(6)) END"
)

var (
	timestampType = &arrow.TimestampType{Unit: arrow.Microsecond}
	instantType   = &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"}

	// integerTypes holds the signed and the unsigned type.
	integerTypes = map[string][2]arrow.DataType{
		"tinyint":   {arrow.PrimitiveTypes.Int8, arrow.PrimitiveTypes.Uint8},
		"smallint":  {arrow.PrimitiveTypes.Int16, arrow.PrimitiveTypes.Uint16},
		"mediumint": {arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Uint32},
		"int":       {arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Uint32},
		"bigint":    {arrow.PrimitiveTypes.Int64, arrow.PrimitiveTypes.Uint64},
	}
)

func mapType(d declaration, server server, settings settings) (arrow.DataType, *columnType) {
	converted := func(format string) *columnType {
		return &columnType{plain: format, selected: format, size: unbounded}
	}
	if types, ok := integerTypes[d.dataType]; ok {
		if strings.Contains(d.fullType, "unsigned") {
			return types[1], &columnType{}
		}
		return types[0], &columnType{}
	}
	switch d.dataType {
	case "decimal":
		if d.precision > decimal128.MaxPrecision {
			return arrow.PrimitiveTypes.Float64, converted(asDouble)
		}
		typ := &arrow.Decimal128Type{Precision: d.precision, Scale: d.scale}
		if d.inView { // A quotient keeps more digits than its type shows.
			return typ, converted(fmt.Sprintf("CAST(%%s AS DECIMAL(%d, %d))", d.precision, d.scale))
		}
		return typ, &columnType{}
	case "float": // The server would print six digits.
		return arrow.PrimitiveTypes.Float32, converted(asDouble)
	case "double":
		if d.inView || strings.Contains(d.fullType, "(") { // DOUBLE(m, d) prints and compares to d places.
			return arrow.PrimitiveTypes.Float64, converted(asDouble)
		}
		return arrow.PrimitiveTypes.Float64, &columnType{}
	case "bit":
		if d.precision == 1 {
			return arrow.FixedWidthTypes.Boolean, converted("CAST(%s AS SIGNED)")
		}
		return arrow.PrimitiveTypes.Uint64, converted("CAST(%s AS UNSIGNED)")
	case "year": // The server would find 2024 = 24.
		return arrow.PrimitiveTypes.Int16, converted("CAST(%s AS SIGNED)")
	case "date":
		return arrow.FixedWidthTypes.Date32, &columnType{plain: realDate, isDate: true}
	case "datetime":
		return timestampType, &columnType{plain: realDate, isDate: true}
	case "timestamp":
		return instantType, &columnType{plain: realInstant, isDate: true}
	case "time":
		if settings.timeAsInterval {
			return arrow.FixedWidthTypes.MonthDayNanoInterval, &columnType{}
		}
		return arrow.FixedWidthTypes.Time64us, &columnType{}
	case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob":
		return arrow.BinaryTypes.Binary, &columnType{size: size{d.bytes, d.bytes}, isLong: strings.HasSuffix(d.dataType, "blob")}
	case "char", "varchar", "tinytext", "text", "mediumtext", "longtext", "enum", "set":
		return arrow.BinaryTypes.String, textType(d)
	case "geometry", "point", "linestring", "polygon", "multipoint", "multilinestring", "multipolygon",
		"geometrycollection", "geomcollection":
		return arrow.BinaryTypes.String, converted("CONVERT(ST_AsText(%s) USING utf8mb4)")
	case "vector":
		if server.mariaDB {
			return arrow.BinaryTypes.String, converted("CONVERT(VEC_ToText(%s) USING utf8mb4)")
		}
		return arrow.BinaryTypes.String, converted("CONVERT(VECTOR_TO_STRING(%s) USING utf8mb4)")
	case "uuid":
		return arrow.BinaryTypes.String, &columnType{plain: asUTF8, size: size{36, 36}, collation: "uuid", holds: uuidText.MatchString}
	}
	return arrow.BinaryTypes.String, converted(asUTF8)
}

package duck

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/duckdb/duckdb-go/v2/mapping"

	"github.com/scant-sql/scant/internal/sqltext"
)

// TypeKey is the key, in the metadata of a result's field, of the name of its SQL type.
const TypeKey = "scant.type"

var typeNames = map[mapping.Type]string{
	mapping.TypeBoolean: "BOOLEAN", mapping.TypeTinyInt: "TINYINT", mapping.TypeSmallInt: "SMALLINT",
	mapping.TypeInteger: "INTEGER", mapping.TypeBigInt: "BIGINT", mapping.TypeHugeInt: "HUGEINT",
	mapping.TypeUTinyInt: "UTINYINT", mapping.TypeUSmallInt: "USMALLINT", mapping.TypeUInteger: "UINTEGER",
	mapping.TypeUBigInt: "UBIGINT", mapping.TypeUHugeInt: "UHUGEINT", mapping.TypeBigNum: "BIGNUM",
	mapping.TypeFloat: "FLOAT", mapping.TypeDouble: "DOUBLE", mapping.TypeVarchar: "VARCHAR", mapping.TypeBlob: "BLOB",
	mapping.TypeDate: "DATE", mapping.TypeTime: "TIME", mapping.TypeTimeNS: "TIME_NS", mapping.TypeTimeTZ: "TIME WITH TIME ZONE",
	mapping.TypeTimestamp: "TIMESTAMP", mapping.TypeTimestampS: "TIMESTAMP_S", mapping.TypeTimestampMS: "TIMESTAMP_MS",
	mapping.TypeTimestampNS: "TIMESTAMP_NS", mapping.TypeTimestampTZ: "TIMESTAMP WITH TIME ZONE",
	mapping.TypeInterval: "INTERVAL", mapping.TypeUUID: "UUID", mapping.TypeBit: "BIT",
	mapping.TypeGeometry: "GEOMETRY", mapping.TypeVariant: "VARIANT", mapping.TypeSQLNull: `"NULL"`,
}

var plainName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// typeName returns a type as SQL, or "" if it is not known. It frees the type.
func typeName(typ mapping.LogicalType) string {
	defer mapping.DestroyLogicalType(&typ)
	return nameOf(typ)
}

func nameOf(typ mapping.LogicalType) string {
	if typ.Ptr == nil {
		return ""
	}
	if alias := mapping.LogicalTypeGetAlias(typ); plainName.MatchString(alias) {
		return alias
	}
	var parts []string
	switch id := mapping.GetTypeId(typ); id {
	case mapping.TypeDecimal:
		return fmt.Sprintf("DECIMAL(%d,%d)", mapping.DecimalWidth(typ), mapping.DecimalScale(typ))
	case mapping.TypeList:
		return within("%s[]", typeName(mapping.ListTypeChildType(typ)))
	case mapping.TypeArray:
		return within(fmt.Sprintf("%%s[%d]", mapping.ArrayTypeArraySize(typ)), typeName(mapping.ArrayTypeChildType(typ)))
	case mapping.TypeMap:
		return within("MAP(%s)", typeName(mapping.MapTypeKeyType(typ)), typeName(mapping.MapTypeValueType(typ)))
	case mapping.TypeEnum:
		for i := range mapping.EnumDictionarySize(typ) {
			parts = append(parts, sqltext.QuoteString(mapping.EnumDictionaryValue(typ, mapping.IdxT(i))))
		}
		return within("ENUM(%s)", parts...)
	case mapping.TypeUnion:
		for i := range mapping.UnionTypeMemberCount(typ) {
			parts = append(parts, member(mapping.UnionTypeMemberName(typ, i), mapping.UnionTypeMemberType(typ, i)))
		}
		return within("UNION(%s)", parts...)
	case mapping.TypeStruct:
		format := "STRUCT(%s)"
		for i := range mapping.StructTypeChildCount(typ) {
			name := mapping.StructTypeChildName(typ, i)
			if name == "" {
				format = "TUPLE(%s)"
			}
			parts = append(parts, member(name, mapping.StructTypeChildType(typ, i)))
		}
		return within(format, parts...)
	default:
		return typeNames[id]
	}
}

func member(name string, typ mapping.LogicalType) string {
	written := typeName(typ)
	if name == "" || written == "" {
		return written
	}
	return sqltext.QuoteName(name) + " " + written
}

// within lists the parts of a type, which is not known if one of them is not.
func within(format string, parts ...string) string {
	for _, part := range parts {
		if part == "" {
			return ""
		}
	}
	return fmt.Sprintf(format, strings.Join(parts, ", "))
}

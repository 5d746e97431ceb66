package postgres

import (
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/internal/sqldb"
)

// plainForm returns the PostgreSQL type in which a type's values are computed.
func plainForm(typ arrow.DataType) (name string, oid uint32) {
	switch typ := typ.(type) {
	case *arrow.BooleanType:
		return "bool", pgtype.BoolOID
	case *arrow.Int16Type:
		return "int2", pgtype.Int2OID
	case *arrow.Int32Type:
		return "int4", pgtype.Int4OID
	case *arrow.Int64Type:
		return "int8", pgtype.Int8OID
	case *arrow.Float32Type:
		return "real", pgtype.Float4OID
	case *arrow.Float64Type:
		return "float8", pgtype.Float8OID
	case *arrow.Decimal128Type:
		return "numeric", pgtype.NumericOID
	case *arrow.StringType:
		return "text", pgtype.TextOID
	case *arrow.BinaryType:
		return "bytea", pgtype.ByteaOID
	case *arrow.Date32Type:
		return "date", pgtype.DateOID
	case *arrow.Time64Type:
		if typ.Unit == arrow.Microsecond {
			return "time", pgtype.TimeOID
		}
	case *arrow.TimestampType:
		if typ.Unit == arrow.Microsecond && typ.TimeZone == "" {
			return "timestamp", pgtype.TimestampOID
		} else if typ.Unit == arrow.Microsecond {
			return "timestamptz", pgtype.TimestamptzOID
		}
	}
	return "", 0
}

func typeName(typ arrow.DataType) string {
	name, _ := plainForm(typ)
	return name
}

func (dialect) Computed(typ arrow.DataType) (any, error) {
	name, oid := plainForm(typ)
	if name == "" {
		return nil, fmt.Errorf("PostgreSQL cannot compute a value of type %s as DuckDB does", connector.TypeName(typ))
	}
	return &columnType{arrow: typ, wire: oid}, nil
}

func (dialect) Value(operand sqldb.Operand) string {
	sql, own := operand.SQL, typeName(operand.OwnType())
	switch {
	case operand.Literal != nil:
		if strings.HasPrefix(sql, "-") || own == "date" || strings.HasPrefix(own, "time") {
			sql = "(" + sql + ")"
		}
		switch {
		case operand.Literal.Value == nil, own == "text", own == "int2", own == "int8", own == "numeric" && !strings.Contains(sql, "."):
			own = "unknown" // PostgreSQL would choose the constant's type.
		}
	case own == "text":
		return textValue(operand)
	default:
		sql = comparand(operand)
	}
	if name := typeName(operand.Type); name != own && name != "" {
		return sql + "::" + name
	}
	return sql
}

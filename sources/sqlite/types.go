package sqlite

import (
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/sources/internal/sqldb"
)

// kind is the DuckDB type that a column is read as.
type kind string

const (
	bigintKind    kind = "BIGINT"
	doubleKind    kind = "DOUBLE"
	booleanKind   kind = "BOOLEAN"
	varcharKind   kind = "VARCHAR"
	blobKind      kind = "BLOB"
	dateKind      kind = "DATE"
	timestampKind kind = "TIMESTAMP"
)

func (k kind) arrow() arrow.DataType {
	switch k {
	case bigintKind:
		return arrow.PrimitiveTypes.Int64
	case doubleKind:
		return arrow.PrimitiveTypes.Float64
	case booleanKind:
		return arrow.FixedWidthTypes.Boolean
	case blobKind:
		return arrow.BinaryTypes.Binary
	case dateKind:
		return arrow.FixedWidthTypes.Date32
	case timestampKind:
		return &arrow.TimestampType{Unit: arrow.Microsecond}
	}
	return arrow.BinaryTypes.String
}

// declaration is a column as the catalog declares it.
type declaration struct {
	column, typ               string
	inKey, generated, notNull bool
}

// columnType says how a column is read and compared. A declared type is only a
// preference in SQLite: most columns can hold any value.
type columnType struct {
	kind  kind
	table *relation
	// enforced is set when SQLite admits only values of the declared type.
	enforced bool
	// mixed is set when values of several storage classes are read as the kind, so
	// that they must be cast before they are compared.
	mixed bool
	// computed is set for a result that belongs to no table, and comes in its plain form.
	computed bool
}

// mapType follows the order of SQLite's own rules for a column's affinity.
func mapType(d declaration, table *relation) *columnType {
	declared := strings.ToUpper(d.typ)
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(declared, word) })
	}
	stored := !table.view && !table.virtual
	// No affinity is applied to the values of a view or a virtual table.
	typ := &columnType{table: table, enforced: table.isRowid(d) || table.strict && !d.generated, mixed: !stored}
	switch {
	case has("INT"):
		typ.kind, typ.mixed = bigintKind, false
	case has("CHAR", "CLOB", "TEXT"):
		typ.kind = varcharKind
	case has("BLOB"):
		typ.kind, typ.mixed = blobKind, !typ.enforced
	case has("REAL", "FLOA", "DOUB"):
		typ.kind = doubleKind
	case has("NUM", "DEC", "MONEY") && !has("ENUM"):
		typ.kind, typ.mixed = doubleKind, true
	case has("BOOL"):
		typ.kind, typ.mixed = booleanKind, false
	case has("DATETIME", "TIMESTAMP"):
		typ.kind = timestampKind
	case declared == "DATE":
		typ.kind = dateKind
	default:
		typ.kind, typ.mixed = varcharKind, true
	}
	return typ
}

// typeOf describes an operand that is a column. Anything else gets the zero value.
func typeOf(operand sqldb.Operand) *columnType {
	if operand.Column == nil {
		return &columnType{table: &relation{}}
	}
	return operand.Column.Native.(*columnType)
}

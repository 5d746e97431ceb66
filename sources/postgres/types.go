package postgres

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/scant-sql/scant/sources/internal/sqldb"
)

// declaration is a column as the catalog declares it.
type declaration struct {
	column               string
	number               int16
	notNull              bool
	oid                  uint32
	modifier, dimensions int32
	collation            uint32
	nondeterministic     bool
	byteOrder            bool
	inDomain, citext     bool
	// labels are an enum's.
	labels []string
}

// columnType says how a column is read and compared.
type columnType struct {
	arrow arrow.DataType
	// wire is the type in which values arrive, or their elements for a list.
	wire uint32
	// asText is set when the column's value is its cast to text.
	asText bool

	// The rest is for columns that arrive as text, and tells when their own
	// operators, which use their indexes, agree with a comparison of bytes.

	// bytewise is set when = and LIKE always do.
	bytewise bool
	// sortsAsBytes is set when <, >, and sorting do too.
	sortsAsBytes bool
	// family is shared by columns whose = with each other does.
	family string
	// equalsExactly, if set, reports whether = with a constant does.
	equalsExactly func(constant string) bool
	// equalsLoosely is set when = with a constant finds at least the equal rows.
	equalsLoosely bool
}

var plainTypes = map[uint32]arrow.DataType{
	pgtype.BoolOID:        arrow.FixedWidthTypes.Boolean,
	pgtype.Int2OID:        arrow.PrimitiveTypes.Int16,
	pgtype.Int4OID:        arrow.PrimitiveTypes.Int32,
	pgtype.Int8OID:        arrow.PrimitiveTypes.Int64,
	pgtype.Float4OID:      arrow.PrimitiveTypes.Float32,
	pgtype.Float8OID:      arrow.PrimitiveTypes.Float64,
	pgtype.ByteaOID:       arrow.BinaryTypes.Binary,
	pgtype.DateOID:        arrow.FixedWidthTypes.Date32,
	pgtype.TimeOID:        arrow.FixedWidthTypes.Time64us,
	pgtype.TimestampOID:   &arrow.TimestampType{Unit: arrow.Microsecond},
	pgtype.TimestamptzOID: &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"},
	pgtype.IntervalOID:    arrow.FixedWidthTypes.MonthDayNanoInterval,
}

// elementTypes maps the arrays that are read as lists to their elements.
var elementTypes = map[uint32]uint32{
	pgtype.BoolArrayOID:        pgtype.BoolOID,
	pgtype.Int2ArrayOID:        pgtype.Int2OID,
	pgtype.Int4ArrayOID:        pgtype.Int4OID,
	pgtype.Int8ArrayOID:        pgtype.Int8OID,
	pgtype.Float4ArrayOID:      pgtype.Float4OID,
	pgtype.Float8ArrayOID:      pgtype.Float8OID,
	pgtype.NumericArrayOID:     pgtype.NumericOID,
	pgtype.TextArrayOID:        pgtype.TextOID,
	pgtype.VarcharArrayOID:     pgtype.VarcharOID,
	pgtype.BPCharArrayOID:      pgtype.BPCharOID,
	pgtype.UUIDArrayOID:        pgtype.UUIDOID,
	pgtype.ByteaArrayOID:       pgtype.ByteaOID,
	pgtype.DateArrayOID:        pgtype.DateOID,
	pgtype.TimeArrayOID:        pgtype.TimeOID,
	pgtype.TimestampArrayOID:   pgtype.TimestampOID,
	pgtype.TimestamptzArrayOID: pgtype.TimestamptzOID,
	pgtype.IntervalArrayOID:    pgtype.IntervalOID,
}

var canonicalUUID = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

func mapType(d declaration) *columnType {
	if typ, ok := plainTypes[d.oid]; ok {
		return &columnType{arrow: typ, wire: d.oid}
	}
	if d.oid == pgtype.NumericOID {
		return &columnType{arrow: numericType(d.modifier), wire: d.oid}
	}
	if element, ok := elementTypes[d.oid]; ok && d.dimensions <= 1 {
		d.oid = element
		return &columnType{arrow: arrow.ListOf(mapType(d).arrow), wire: element}
	}
	return mapTextType(d)
}

func mapTextType(d declaration) *columnType {
	typ := &columnType{arrow: arrow.BinaryTypes.String, wire: d.oid, asText: true}
	switch {
	case d.oid == pgtype.TextOID || d.oid == pgtype.VarcharOID:
		typ.asText, typ.equalsLoosely = false, true
		if !d.nondeterministic {
			typ.bytewise, typ.sortsAsBytes = true, d.byteOrder
			typ.family = fmt.Sprint("text ", d.collation)
			typ.equalsExactly = func(string) bool { return true }
		}
	case d.oid == pgtype.BPCharOID:
		typ.equalsLoosely = true
		if !d.nondeterministic {
			typ.family = fmt.Sprint("char ", d.collation)
			typ.equalsExactly = func(constant string) bool { return !strings.HasSuffix(constant, " ") }
		}
	case d.oid == pgtype.UUIDOID:
		typ.family = "uuid"
		typ.equalsExactly = canonicalUUID.MatchString
	case len(d.labels) > 0:
		typ.wire = pgtype.TextOID
		typ.family = fmt.Sprint("enum ", d.oid)
		typ.equalsExactly = func(constant string) bool { return slices.Contains(d.labels, constant) }
	default:
		typ.wire = pgtype.TextOID
		typ.equalsLoosely = d.citext
	}
	return typ
}

// numericType is DECIMAL where DuckDB has one of that size, and otherwise DOUBLE.
func numericType(modifier int32) arrow.DataType {
	const header, maxPrecision = 4, 38
	// A negative scale shows here as one far above the precision.
	precision, scale := (modifier-header)>>16, (modifier-header)&0xffff
	if modifier < header || precision > maxPrecision || scale > precision {
		return arrow.PrimitiveTypes.Float64
	}
	return &arrow.Decimal128Type{Precision: precision, Scale: scale}
}

// typeOf describes an operand that is a column. Anything else gets the zero value.
func typeOf(operand sqldb.Operand) *columnType {
	if operand.Column == nil {
		return &columnType{}
	}
	return operand.Column.Native.(*columnType)
}

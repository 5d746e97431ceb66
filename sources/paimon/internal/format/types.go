package format

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
)

// Kind is a type without its parameters. Kinds that are not listed here, such as
// VARIANT, keep their own names and cannot be read.
type Kind string

// The kinds that can be read. STRING is a VARCHAR, BYTES a VARBINARY, and
// MULTISET a MAP from elements to counts.
const (
	Boolean        Kind = "BOOLEAN"
	TinyInt        Kind = "TINYINT"
	SmallInt       Kind = "SMALLINT"
	Int            Kind = "INT"
	BigInt         Kind = "BIGINT"
	Float          Kind = "FLOAT"
	Double         Kind = "DOUBLE"
	Decimal        Kind = "DECIMAL"
	Char           Kind = "CHAR"
	VarChar        Kind = "VARCHAR"
	Binary         Kind = "BINARY"
	VarBinary      Kind = "VARBINARY"
	Date           Kind = "DATE"
	Time           Kind = "TIME"
	Timestamp      Kind = "TIMESTAMP"
	ZonedTimestamp Kind = "TIMESTAMP WITH LOCAL TIME ZONE"
	Array          Kind = "ARRAY"
	Map            Kind = "MAP"
	Row            Kind = "ROW"
)

// Type is a Paimon data type, less its nullability.
type Type struct {
	Kind Kind
	// Precision is the digits of a decimal or of a second's fraction, or the length of text or bytes.
	Precision int
	Scale     int
	// Fields are a ROW's fields, an ARRAY's element, or a MAP's key and value.
	Fields Fields
	text   string
}

// Field is a column or a part of one. Its ID outlasts renames.
type Field struct {
	ID   int    `json:"id"`
	Name string `json:"name"`
	Type Type   `json:"type"`
}

// Fields are the columns of a table or the parts of a nested type.
type Fields []Field

// WithID returns the field that has the id.
func (fields Fields) WithID(id int) (Field, bool) {
	if i := slices.IndexFunc(fields, func(f Field) bool { return f.ID == id }); i >= 0 {
		return fields[i], true
	}
	return Field{}, false
}

// Index returns the position of the named field, or -1.
func (fields Fields) Index(name string) int {
	return slices.IndexFunc(fields, func(f Field) bool { return f.Name == name })
}

// Arrow returns the fields as they are read. All are nullable, because a schema
// change can add NOT NULL to a column whose old files hold NULLs.
func (fields Fields) Arrow() []arrow.Field {
	converted := make([]arrow.Field, len(fields))
	for i, field := range fields {
		converted[i] = arrow.Field{Name: field.Name, Type: field.Type.Arrow(), Nullable: true}
	}
	return converted
}

func (t Type) String() string {
	if t.text == "" {
		return string(t.Kind)
	}
	return t.text
}

// UnmarshalJSON reads a type as a schema file spells it: a string, or an object if it is nested.
func (t *Type) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		return t.parse(text)
	}
	var nested struct {
		Type                string
		Element, Key, Value Type
		Fields              Fields
	}
	if err := json.Unmarshal(data, &nested); err != nil {
		return err
	}
	t.Kind = Kind(strings.TrimSuffix(nested.Type, " NOT NULL"))
	switch t.Kind {
	case Array:
		t.Fields = Fields{{0, "element", nested.Element}}
	case Map:
		t.Fields = Fields{{0, "key", nested.Key}, {1, "value", nested.Value}}
	case "MULTISET":
		t.Kind, t.Fields = Map, Fields{{0, "key", nested.Element}, {1, "value", Type{Kind: Int}}}
	case Row:
		t.Fields = nested.Fields
	}
	return nil
}

var typeParameters = regexp.MustCompile(`\((\d{1,10})(?:, *(\d{1,2}))?\)`)

func (t *Type) parse(text string) error {
	t.text = strings.TrimSuffix(text, " NOT NULL")
	t.Kind = Kind(typeParameters.ReplaceAllString(t.text, ""))
	switch t.Kind {
	case "STRING":
		t.Kind, t.Precision = VarChar, math.MaxInt32
	case "BYTES":
		t.Kind, t.Precision = VarBinary, math.MaxInt32
	case Timestamp, ZonedTimestamp:
		t.Precision = 6
	case Decimal:
		t.Precision = 10
	}
	if match := typeParameters.FindStringSubmatch(t.text); match != nil {
		t.Precision, _ = strconv.Atoi(match[1])
		t.Scale, _ = strconv.Atoi(match[2])
	}
	valid := true
	switch t.Kind {
	case Decimal:
		valid = 1 <= t.Precision && t.Precision <= 38 && t.Scale <= t.Precision
	case Time, Timestamp, ZonedTimestamp:
		valid = t.Precision <= 9
	case Array, Map, Row, "":
		valid = false
	}
	if !valid {
		return fmt.Errorf("%q is not a type", text)
	}
	return nil
}

// IsNested reports whether values of the type hold other values.
func (t Type) IsNested() bool { return t.Kind == Array || t.Kind == Map || t.Kind == Row }

// IsScalar reports whether the type can be read, and is not nested.
func (t Type) IsScalar() bool { return t.scalar() != nil }

// IsRounded reports whether values are read with fewer digits than they have, which could make two of them one.
func (t Type) IsRounded() bool { return t.Kind == ZonedTimestamp && t.Precision > 6 }

// Unreadable returns the type, or the first part of it, whose values cannot be read.
func (t Type) Unreadable() (Type, bool) {
	for _, field := range t.Fields {
		if part, found := field.Type.Unreadable(); found {
			return part, true
		}
	}
	return t, len(t.Fields) == 0 && t.scalar() == nil
}

// Arrow returns the type in which values are read. An unreadable type poses as
// binary, so that the table's other columns can still be queried.
func (t Type) Arrow() arrow.DataType {
	switch {
	case t.Kind == Array:
		return arrow.ListOf(t.Fields[0].Type.Arrow())
	case t.Kind == Map:
		return arrow.MapOf(t.Fields[0].Type.Arrow(), t.Fields[1].Type.Arrow())
	case len(t.Fields) > 0:
		return arrow.StructOf(t.Fields.Arrow()...)
	}
	if scalar := t.scalar(); scalar != nil {
		return scalar
	}
	return arrow.BinaryTypes.Binary
}

func (t Type) scalar() arrow.DataType {
	switch t.Kind {
	case Boolean:
		return arrow.FixedWidthTypes.Boolean
	case TinyInt:
		return arrow.PrimitiveTypes.Int8
	case SmallInt:
		return arrow.PrimitiveTypes.Int16
	case Int:
		return arrow.PrimitiveTypes.Int32
	case BigInt:
		return arrow.PrimitiveTypes.Int64
	case Float:
		return arrow.PrimitiveTypes.Float32
	case Double:
		return arrow.PrimitiveTypes.Float64
	case Decimal:
		return &arrow.Decimal128Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
	case Char, VarChar:
		return arrow.BinaryTypes.String
	case Binary, VarBinary:
		return arrow.BinaryTypes.Binary
	case Date:
		return arrow.FixedWidthTypes.Date32
	case Time:
		return arrow.FixedWidthTypes.Time64us
	case Timestamp:
		if t.Precision > 6 {
			return &arrow.TimestampType{Unit: arrow.Nanosecond}
		}
		return &arrow.TimestampType{Unit: arrow.Microsecond}
	case ZonedTimestamp:
		return &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"}
	}
	return nil
}

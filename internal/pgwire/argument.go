package pgwire

import (
	"cmp"
	"encoding/hex"
	"errors"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/scant-sql/scant/internal/literal"
)

// castTypes are the types whose text DuckDB reads as PostgreSQL does, each with some value.
var castTypes = map[uint32]struct{ name, example string }{
	pgtype.DateOID:        {"DATE", "2000-01-01"},
	pgtype.TimeOID:        {"TIME", "00:00:00"},
	pgtype.TimetzOID:      {"TIMETZ", "00:00:00+00"},
	pgtype.TimestampOID:   {"TIMESTAMP", "2000-01-01"},
	pgtype.TimestamptzOID: {"TIMESTAMPTZ", "2000-01-01"},
	pgtype.IntervalOID:    {"INTERVAL", "1 day"},
	pgtype.UUIDOID:        {"UUID", "00000000-0000-0000-0000-000000000000"},
	pgtype.JSONOID:        {"JSON", "1"},
	pgtype.JSONBOID:       {"JSON", "1"},
	pgtype.BitOID:         {"BIT", "1"},
	pgtype.VarbitOID:      {"BIT", "1"},
}

// plainTypes name the rest, for a NULL or an empty array.
var plainTypes = map[uint32]string{
	pgtype.BoolOID: "BOOLEAN", pgtype.Int2OID: "SMALLINT", pgtype.Int4OID: "INTEGER", pgtype.Int8OID: "BIGINT",
	pgtype.Float4OID: "FLOAT", pgtype.Float8OID: "DOUBLE", pgtype.ByteaOID: "BLOB",
}

// A parameterType is a type id, and whether the client chose it.
type parameterType struct {
	oid      uint32
	declared bool
}

// typed gives a type to a value that shows none. suffix is [] for a list.
func (t parameterType) typed(value any, suffix string) any {
	if name := cmp.Or(plainTypes[t.oid], castTypes[t.oid].name); name != "" {
		return literal.Typed{Type: name + suffix, Value: value}
	}
	return value
}

// Example returns some value of a type, in the form that Session.Execute is given.
func Example(oid uint32, declared bool) any {
	if element, ok := elementTypes[oid]; ok {
		return []any{Example(element, declared)}
	}
	text := "1"
	if cast, ok := castTypes[oid]; ok {
		text = cast.example
	}
	value, _ := parameterType{oid, declared}.fromText(text) // Every type reads its example.
	return value
}

// decode returns a parameter as a value for package literal. Text of no type stays
// a string, which like a quoted literal takes the type of what it meets.
func (t parameterType) decode(format int16, data []byte) (any, error) {
	if element, ok := elementTypes[t.oid]; ok {
		return parameterType{element, t.declared}.decodeArray(format, data)
	} else if data == nil {
		return t.typed(nil, ""), nil
	}
	text := string(data)
	if format == pgtype.BinaryFormatCode {
		if t.oid == pgtype.ByteaOID {
			return data, nil
		}
		var err error
		if text, err = binaryToText(t.oid, data); err != nil {
			return nil, err
		}
	}
	if !utf8.ValidString(text) {
		return nil, Errorf(codeBadEncoding, "it is not valid UTF-8")
	}
	value, err := t.fromText(text)
	if errors.Is(err, strconv.ErrRange) {
		return nil, Errorf("22003", "%.40q is out of range for type %s", text, typeName(t.oid))
	} else if err != nil {
		return nil, Errorf(codeBadText, "%.40q is not of type %s", text, typeName(t.oid))
	}
	return value, nil
}

func (t parameterType) fromText(text string) (any, error) {
	trimmed := strings.TrimSpace(text)
	switch t.oid {
	case pgtype.BoolOID:
		return ParseBool(trimmed)
	case pgtype.Int2OID:
		value, err := strconv.ParseInt(trimmed, 10, 16)
		return int16(value), err
	case pgtype.Int4OID:
		value, err := strconv.ParseInt(trimmed, 10, 32)
		return int32(value), err
	case pgtype.Int8OID, pgtype.OIDOID:
		return strconv.ParseInt(trimmed, 10, 64)
	case pgtype.Float4OID:
		value, err := strconv.ParseFloat(trimmed, 32)
		return float32(value), err
	case pgtype.Float8OID:
		value, err := strconv.ParseFloat(trimmed, 64)
		if t.declared {
			return value, err
		}
		// It meets a DOUBLE, which the cast spares the engine from finding out again.
		return literal.Typed{Type: "DOUBLE", Value: value}, err
	case pgtype.NumericOID:
		return parseNumeric(trimmed, t.declared)
	case pgtype.ByteaOID:
		return parseBytea(text)
	case pgtype.DateOID, pgtype.TimeOID, pgtype.TimestampOID, pgtype.TimestamptzOID:
		text = respellMoment(t.oid, trimmed)
	case pgtype.IntervalOID:
		text = strings.ReplaceAll(trimmed, " +", " ")
	}
	if cast, ok := castTypes[t.oid]; ok {
		return literal.Typed{Type: cast.name, Value: text}, nil
	}
	return text, nil
}

// ParseBool reads a boolean as PostgreSQL does.
func ParseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "t", "true", "y", "yes", "on", "1":
		return true, nil
	case "f", "false", "n", "no", "off", "0":
		return false, nil
	}
	return false, strconv.ErrSyntax
}

var decimalForm = regexp.MustCompile(`^[-+]?0*(\d*)(?:\.(\d*))?(?:[eE]([-+]?\d{1,2}))?$`)

// parseNumeric gives the type that DuckDB gives such a literal: DECIMAL up to 38 digits, and then
// DOUBLE. A whole number is an integer, unless the client said that it is numeric.
func parseNumeric(text string, declared bool) (any, error) {
	parts := decimalForm.FindStringSubmatch(text)
	if parts == nil || len(text) > 1000 {
		return strconv.ParseFloat(text, 64)
	}
	number, ok := new(big.Rat).SetString(text)
	if !ok {
		return nil, strconv.ErrSyntax
	}
	exponent, _ := strconv.Atoi(parts[3]) // None is 0.
	scale := max(0, len(parts[2])-exponent)
	digits := number.FloatString(scale)
	fits := len(strings.Replace(strings.TrimLeft(digits, "-0"), ".", "", 1)) <= 38
	switch whole := number.Num(); {
	case scale == 0 && !declared && whole.IsInt64():
		return int(whole.Int64()), nil
	case scale == 0 && (!declared || !fits):
		return whole, nil
	case fits:
		return literal.Decimal(digits), nil
	}
	return strconv.ParseFloat(text, 64)
}

// parseBytea reads both of PostgreSQL's forms: \x and hex, or text with \\ and \ooo.
func parseBytea(text string) ([]byte, error) {
	if digits, ok := strings.CutPrefix(text, `\x`); ok {
		return hex.AppendDecode([]byte{}, []byte(digits))
	}
	value := []byte{}
	for {
		plain, rest, found := strings.Cut(text, `\`)
		if value = append(value, plain...); !found {
			return value, nil
		}
		if text, found = strings.CutPrefix(rest, `\`); found {
			value = append(value, '\\')
			continue
		}
		octal, err := strconv.ParseUint(rest[:min(3, len(rest))], 8, 8)
		if err != nil || len(rest) < 3 {
			return nil, strconv.ErrSyntax
		}
		value, text = append(value, byte(octal)), rest[3:]
	}
}

var momentForm = regexp.MustCompile(`^(\d{4,}-\d\d-\d\d)?( BC)?([ T]?\d\d:\d\d[:.\d]*)? ?(Z|[-+]\d\d[:\d]*)?( BC)?$`)

// respellMoment moves the era to where DuckDB has it, and like PostgreSQL ignores
// an offset for a type that has none. JDBC sends one with every date.
func respellMoment(oid uint32, text string) string {
	parts := momentForm.FindStringSubmatch(text)
	if parts == nil {
		return text
	}
	if text = parts[1]; parts[2]+parts[5] != "" {
		text += " (BC)"
	}
	if text += parts[3]; oid == pgtype.TimestamptzOID && parts[4] != "" {
		if parts[3] == "" {
			text += " 00:00:00"
		}
		text += parts[4]
	}
	return text
}

// needsType reports whether text of no type could be in a form that DuckDB reads
// otherwise than PostgreSQL: an array, bytes, or a moment with an offset or an era.
func needsType(text []byte) bool {
	if len(text) < 2 {
		return false
	}
	if text[0] == '{' || text[0] == '\\' {
		return true
	}
	parts := momentForm.FindSubmatch(text)
	return parts != nil && len(parts[1])+len(parts[3]) > 0 && len(parts[2])+len(parts[4])+len(parts[5]) > 0
}

// Package literal writes Go values as SQL constants. Whatever a value holds, its
// text is one closed expression, so it stays data wherever it is put.
package literal

import (
	"database/sql/driver"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/internal/sqltext"
)

// Typed is a value cast to a type, which is SQL.
type Typed struct {
	Type  string
	Value any
}

// Decimal is an exact number in digits, such as -12.50.
type Decimal string

// maxDepth ends the descent into a value that holds itself.
const maxDepth = 64

// maxDigits is the precision of the widest DECIMAL.
const maxDigits = 38

var integerTypes = map[reflect.Kind]string{
	reflect.Int8: "TINYINT", reflect.Int16: "SMALLINT", reflect.Int32: "INTEGER", reflect.Int64: "BIGINT",
	reflect.Uint8: "UTINYINT", reflect.Uint16: "USMALLINT", reflect.Uint32: "UINTEGER", reflect.Uint64: "UBIGINT", reflect.Uint: "UBIGINT",
}

// Adapts reports whether the constant for a value depends on the type that it meets.
func Adapts(value any) bool {
	switch value := value.(type) {
	case time.Time, *time.Time, float64, *float64:
		return true
	case driver.Valuer:
		plain, err := valueOf(value)
		_, again := plain.(driver.Valuer)
		return err == nil && !again && Adapts(plain)
	}
	typ := reflect.TypeOf(value)
	return typ == reflect.TypeFor[[]time.Time]() || typ == reflect.TypeFor[[]float64]()
}

// Of returns the constant for a value. meets is the type that the statement has
// for it, as DuckDB names it, or empty.
func Of(value any, meets string) (string, error) { return of(value, meets, 0) }

func of(value any, meets string, depth int) (string, error) {
	if depth++; depth > maxDepth {
		return "", errors.New("the value is nested too deeply")
	}
	v := reflect.ValueOf(value)
	if kind := v.Kind(); value == nil || (kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map) && v.IsNil() {
		return "NULL", nil
	}
	switch value := value.(type) {
	case Typed:
		inner, err := of(value.Value, strings.ToUpper(value.Type), depth)
		return "CAST(" + inner + " AS " + value.Type + ")", err
	case Decimal:
		return decimal(string(value))
	case *big.Int:
		if value.BitLen() > 127 {
			return cast(value.String(), "BIGNUM"), nil
		}
		return cast(value.String(), "HUGEINT"), nil
	case json.RawMessage:
		return of(Typed{"JSON", string(value)}, "", depth)
	case time.Time:
		return instant(value, meets), nil
	case time.Duration:
		return interval(0, 0, value.Microseconds()), nil
	case arrow.MonthDayNanoInterval:
		return interval(value.Months, value.Days, value.Nanoseconds/1000), nil
	case arrow.Date32:
		return instant(value.ToTime(), "DATE"), nil
	case driver.Valuer:
		plain, err := valueOf(value)
		if err != nil {
			return "", err
		}
		return of(plain, meets, depth)
	}
	return ofKind(v, meets, depth)
}

func valueOf(valuer driver.Valuer) (any, error) {
	if v := reflect.ValueOf(valuer); v.Kind() == reflect.Pointer && v.IsNil() {
		return nil, nil
	}
	return valuer.Value()
}

func ofKind(v reflect.Value, meets string, depth int) (string, error) {
	switch kind := v.Kind(); {
	case kind == reflect.Pointer:
		return of(v.Elem().Interface(), meets, depth)
	case kind == reflect.Bool:
		return strconv.FormatBool(v.Bool()), nil
	case kind == reflect.String:
		return text(v.String())
	case kind == reflect.Int && v.Int() >= math.MinInt32 && v.Int() <= math.MaxInt32:
		// The cast keeps ORDER BY from taking the number for a position.
		return fmt.Sprintf("CAST(%d AS INTEGER)", v.Int()), nil
	case kind == reflect.Int:
		return fmt.Sprintf("CAST(%d AS BIGINT)", v.Int()), nil
	case integerTypes[kind] != "":
		return "CAST(" + digits(v) + " AS " + integerTypes[kind] + ")", nil
	case kind == reflect.Float32:
		return cast(strconv.FormatFloat(v.Float(), 'g', -1, 32), "FLOAT"), nil
	case kind == reflect.Float64:
		return double(v.Float(), meets), nil
	case kind == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		return blob(v.Bytes()), nil
	case kind == reflect.Array && v.Type().ConvertibleTo(reflect.TypeFor[[16]byte]()):
		id := v.Convert(reflect.TypeFor[[16]byte]()).Interface().([16]byte)
		return cast(hex.EncodeToString(id[:]), "UUID"), nil
	case kind == reflect.Slice || kind == reflect.Array:
		return list(v, strings.TrimSuffix(meets, "[]"), depth)
	case kind == reflect.Map:
		return entries(v, depth)
	}
	return "", fmt.Errorf("a %s has no SQL type: convert it, or give it a Value method", v.Type())
}

func digits(v reflect.Value) string {
	if v.CanInt() {
		return strconv.FormatInt(v.Int(), 10)
	}
	return strconv.FormatUint(v.Uint(), 10)
}

func cast(text, sqlType string) string {
	return "CAST(" + sqltext.QuoteString(text) + " AS " + sqlType + ")"
}

// text leaves a string without a cast, so that it takes the type of what it meets.
func text(s string) (string, error) {
	switch {
	case !utf8.ValidString(s):
		return "", errors.New("the text is not valid UTF-8: pass it as bytes")
	case strings.ContainsRune(s, 0) || sqltext.HasOddSpace(s):
		return `"system".main.decode(` + blob([]byte(s)) + ")", nil
	}
	return sqltext.QuoteString(s), nil
}

func blob(bytes []byte) string { return `"system".main.from_hex('` + hex.EncodeToString(bytes) + "')" }

// double writes a number that meets a DECIMAL or FLOAT by its shortest digits, as a person
// would type it. As a DOUBLE, 0.1 would equal no FLOAT, and would have the column cast.
func double(value float64, meets string) string {
	if meets == "FLOAT" || strings.HasPrefix(meets, "DECIMAL") {
		if exact, err := decimal(strconv.FormatFloat(value, 'f', -1, 64)); err == nil {
			return exact
		}
	}
	return cast(strings.TrimPrefix(strconv.FormatFloat(value, 'g', -1, 64), "+"), "DOUBLE")
}

var decimalDigits = regexp.MustCompile(`^[-+]?0*(\d*)(?:\.(\d*))?$`)

func decimal(number string) (string, error) {
	parts := decimalDigits.FindStringSubmatch(number)
	if parts == nil || !strings.ContainsAny(number, "0123456789") {
		return "", errors.New("a decimal is digits with an optional sign and point")
	}
	precision := len(parts[1]) + len(parts[2])
	if precision > maxDigits {
		return "", fmt.Errorf("the decimal has %d digits, and a DECIMAL holds %d", precision, maxDigits)
	}
	return cast(number, fmt.Sprintf("DECIMAL(%d, %d)", max(1, precision), len(parts[2]))), nil
}

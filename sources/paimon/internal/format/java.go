package format

import (
	"bytes"
	"encoding/hex"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// JavaText prints a value from DecodeRow as Java's toString does. Bytes, for
// which that gives an address in memory, are hexadecimal.
func JavaText(value any, typ Type) string {
	if value == nil {
		return "null"
	}
	if typ.Kind == Binary || typ.Kind == VarBinary {
		return hex.EncodeToString(value.([]byte))
	}
	return strings.ToValidUTF8(partitionText(value, typ, true), "\uFFFD")
}

// CastText prints a value from DecodeRow as Paimon's cast to STRING does, in UTC.
func CastText(value any, typ Type) string {
	if value == nil {
		return "null"
	}
	return strings.ToValidUTF8(partitionText(value, typ, false), "\uFFFD")
}

// javaDateTime follows LocalDateTime.toString.
func javaDateTime(t time.Time) string {
	layout := "2006-01-02T15:04"
	switch nanos := t.Nanosecond(); {
	case nanos%1e3 != 0:
		layout += ":05.000000000"
	case nanos%1e6 != 0:
		layout += ":05.000000"
	case nanos != 0:
		layout += ":05.000"
	case t.Second() != 0:
		layout += ":05"
	}
	return t.Format(layout)
}

// FloatText follows Double.toString and Float.toString, as they are since Java 19.
func FloatText(value float64, bits int) string {
	withPoint := func(digits string) string {
		if strings.Contains(digits, ".") {
			return digits
		}
		return digits + ".0"
	}
	switch size := math.Abs(value); {
	case math.IsNaN(value):
		return "NaN"
	case math.IsInf(value, 1):
		return "Infinity"
	case math.IsInf(value, -1):
		return "-Infinity"
	case size == 0 || 1e-3 <= size && size < 1e7:
		return withPoint(strconv.FormatFloat(value, 'f', -1, bits))
	}
	digits, exponent, _ := strings.Cut(strconv.FormatFloat(value, 'e', -1, bits), "e")
	power, _ := strconv.Atoi(exponent)
	return withPoint(digits) + "E" + strconv.Itoa(power)
}

// isJavaWhitespace follows Character.isWhitespace, which leaves out spaces that do not break.
func isJavaWhitespace(r rune) bool {
	return 0x1c <= r && r <= 0x1f || unicode.IsSpace(r) && !strings.ContainsRune("\u0085\u00a0\u2007\u202f", r)
}

// IsBlank reports whether text holds nothing but what Java takes for white space.
func IsBlank(text []byte) bool { return len(bytes.TrimLeftFunc(text, isJavaWhitespace)) == 0 }

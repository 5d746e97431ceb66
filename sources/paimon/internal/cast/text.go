package cast

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/sources/paimon/internal/format"
)

// toText cuts text to the type's length, and pads a CHAR with spaces.
func toText(in source[string], to format.Type) conversion {
	return toVariable(then(in, func(text string) string {
		length := 0
		for at := range text {
			if length == to.Precision {
				return text[:at]
			}
			length++
		}
		if to.Kind == format.Char {
			return text + strings.Repeat(" ", to.Precision-length)
		}
		return text
	}), to)
}

// toBytes cuts bytes to the type's length, and pads a BINARY with zeros.
func toBytes(to format.Type) conversion {
	return toVariable(then(texts, func(data string) string {
		if to.Kind == format.Binary && len(data) < to.Precision {
			return data + strings.Repeat("\x00", to.Precision-len(data))
		}
		return data[:min(len(data), to.Precision)]
	}), to)
}

func fromBytes(to format.Type) conversion {
	switch {
	case isBytes(to):
		return toBytes(to)
	case isText(to):
		return toVariable(try(texts, func(data string) (string, error) {
			if !utf8.ValidString(data) {
				return "", format.ErrNotUTF8
			}
			return data, nil
		}), to)
	}
	return nil
}

func fromText(to format.Type) conversion {
	switch {
	case isString(to):
		return func(values arrow.Array) (arrow.Array, error) { return values, nil }
	case isText(to):
		return toText(texts, to)
	case isBytes(to):
		return toBytes(to)
	case isInteger(to):
		bits := to.Arrow().(arrow.FixedWidthDataType).BitWidth()
		return toInteger(parsed(to, func(text string) (int64, bool) { return parseInteger(text, bits) }), to)
	case to.Kind == format.Boolean:
		return toBoolean(parsed(to, parseBoolean))
	case to.Kind == format.Float:
		return toFixed(as[float32](parsed(to, func(text string) (float64, bool) { return parseFloat(text, 32) })), to)
	case to.Kind == format.Double:
		return toFixed(parsed(to, func(text string) (float64, bool) { return parseFloat(text, 64) }), to)
	case to.Kind == format.Decimal:
		return toDecimal(parsed(to, parseDecimal), to)
	case to.Kind == format.Date:
		return toFixed(parsed(to, parseDate), to)
	case to.Kind == format.Time:
		return toFixed(parsed(to, parseTime), to)
	case to.Kind == format.Timestamp:
		return toTimestamp(parsed(to, timestampParser(to.Precision)), to)
	}
	return nil
}

func isString(t format.Type) bool { return t.Kind == format.VarChar && t.Precision == math.MaxInt32 }

// parsed fails on whatever Java fails on, and on a few odd spellings that Java takes.
func parsed[T any](to format.Type, parse func(string) (T, bool)) source[T] {
	return try(texts, func(text string) (T, error) {
		value, ok := parse(text)
		if !ok {
			return value, format.ValueError(fmt.Sprintf("%.40q, from before a change of type, cannot be read as %s", text, to))
		}
		return value, nil
	})
}

func parseBoolean(text string) (value, ok bool) {
	switch strings.ToLower(text) {
	case "t", "true", "y", "yes", "1":
		return true, true
	case "f", "false", "n", "no", "0":
		return false, true
	}
	return false, false
}

func isDigits(text string) bool { return strings.Trim(text, "0123456789") == "" }

// parseInteger drops a fraction.
func parseInteger(text string, bits int) (int64, bool) {
	whole, fraction, hasPoint := strings.Cut(text, ".")
	if hasPoint && (whole == "" || whole == "-" || whole == "+") {
		whole += "0"
	}
	value, err := strconv.ParseInt(whole, 10, bits)
	return value, err == nil && isDigits(fraction)
}

const decimalSyntax = `[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,4})?`

var (
	decimalPattern = regexp.MustCompile(`^` + decimalSyntax + `$`)
	floatPattern   = regexp.MustCompile(`^[\x00- ]*(?:(` + decimalSyntax + `)[fFdD]?|([+-]?Infinity)|[+-]?(NaN))[\x00- ]*$`)
)

func parseFloat(text string, bits int) (float64, bool) {
	match := floatPattern.FindStringSubmatch(text)
	if match == nil {
		return 0, false
	}
	value, err := strconv.ParseFloat(strings.Join(match[1:], ""), bits)
	return value, err == nil || errors.Is(err, strconv.ErrRange)
}

func parseDecimal(text string) (*big.Rat, bool) {
	if !decimalPattern.MatchString(text) {
		return nil, false
	}
	return new(big.Rat).SetString(text)
}

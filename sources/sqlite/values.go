package sqlite

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
)

// This file alone decides what a stored value means. The reader calls it, and so
// do filters, through read_as. Values are as the driver gives them: int64,
// float64, string or []byte.

func misfit(value any, k kind) error {
	switch value := value.(type) {
	case string:
		return fmt.Errorf("cannot read %.40q as %s", value, k)
	case []byte:
		return fmt.Errorf("cannot read the blob X'%.20X' as %s", value, k)
	}
	return fmt.Errorf("cannot read %v as %s", value, k)
}

func toBigint(value any) (int64, bool) {
	switch value := value.(type) {
	case int64:
		return value, true
	case float64:
		return int64(value), value == math.Trunc(value) && value >= -1<<63 && value < 1<<63
	}
	return 0, false
}

func toInteger[T ~int8 | ~int16 | ~int32 | ~int64](value any) (T, bool) {
	number, ok := toBigint(value)
	return T(number), ok && int64(T(number)) == number
}

func toDecimal(value any) (decimal128.Num, bool) {
	const maxDigits = 38
	blob, _ := value.([]byte)
	if len(blob) != 16 {
		return decimal128.Num{}, false
	}
	number := decimal128.New(int64(binary.BigEndian.Uint64(blob)^1<<63), binary.BigEndian.Uint64(blob[8:]))
	return number, number.FitsInPrecision(maxDigits)
}

func toDouble(value any) (float64, bool) {
	switch value := value.(type) {
	case int64:
		return float64(value), true
	case float64:
		return value, true
	}
	return 0, false
}

func toBoolean(value any) (bool, bool) {
	number, ok := toBigint(value)
	return number == 1, ok && (number == 0 || number == 1)
}

func toVarchar(value any) (string, bool) {
	text, ok := value.(string)
	return text, ok && utf8.ValidString(text)
}

const (
	secondsPerDay = 86400
	// The years 1 to 9999, in Unix time.
	firstSecond, lastSecond = -62135596800, 253402300799
	unixEpochJulianDay      = 2440587.5
)

// toTimestamp reads SQLite's three forms of a time: ISO 8601 text, whole Unix
// seconds, and a Julian day.
func toTimestamp(value any) (time.Time, bool) {
	var t time.Time
	switch value := value.(type) {
	case string:
		var ok bool
		if t, ok = parseTime(value); !ok {
			return t, false
		}
	case int64:
		t = time.Unix(value, 0)
	case float64:
		seconds := (value - unixEpochJulianDay) * secondsPerDay
		if seconds < firstSecond || seconds > lastSecond {
			return t, false
		}
		t = time.UnixMilli(int64(math.Round(seconds * 1000)))
	default:
		return t, false
	}
	return t.UTC().Truncate(time.Microsecond), t.Unix() >= firstSecond && t.Unix() <= lastSecond
}

// timeLayouts also match a fraction after the seconds.
var timeLayouts = []string{
	time.DateTime, "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05Z07", "2006-01-02 15:04:05Z0700",
	"2006-01-02 15:04", "2006-01-02 15:04Z07:00",
}

func parseTime(text string) (time.Time, bool) {
	if len(text) == len(time.DateOnly) {
		t, err := time.Parse(time.DateOnly, text)
		return t, err == nil
	}
	text = strings.Replace(text, "T", " ", 1)
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

// toDate does not drop a time of day.
func toDate(value any) (time.Time, bool) {
	t, ok := toTimestamp(value)
	return t, ok && t.Unix()%secondsPerDay == 0 && t.Nanosecond() == 0
}

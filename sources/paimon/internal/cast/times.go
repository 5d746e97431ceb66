package cast

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/sources/paimon/internal/format"
)

const (
	secondsPerDay = 24 * 60 * 60
	millisPerDay  = secondsPerDay * 1000
)

func unitOf(t format.Type) arrow.TimeUnit { return t.Arrow().(*arrow.TimestampType).Unit }

func toTimestamp(in source[time.Time], to format.Type) conversion {
	unit := unitOf(to)
	return toFixed(try(in, func(t time.Time) (int64, error) { return format.TimestampIn(unit, t) }), to)
}

// spelled keeps to the years that Paimon can spell.
func spelled(in source[time.Time], spell func(time.Time) string) source[string] {
	return try(in, func(t time.Time) (string, error) {
		if t.Year() < 0 || t.Year() > 9999 {
			return "", format.ValueError(fmt.Sprintf("the year %d, from before a change of type, cannot be cast to text", t.Year()))
		}
		return spell(t), nil
	})
}

func fromDate(to format.Type) conversion {
	in := then(fixed[int32], func(days int32) time.Time { return time.Unix(int64(days)*secondsPerDay, 0).UTC() })
	switch to.Kind {
	case format.Timestamp:
		return toTimestamp(in, to)
	case format.VarChar:
		return toVariable(spelled(in, func(t time.Time) string { return t.Format(time.DateOnly) }), to)
	}
	return nil
}

func fromTime(from, to format.Type) conversion {
	in := then(fixed[int64], func(micros int64) time.Time { return time.UnixMicro(micros).UTC() })
	switch to.Kind {
	case format.Timestamp:
		return toTimestamp(in, to)
	case format.VarChar:
		return toVariable(then(in, func(t time.Time) string {
			digits := fraction(t, 1)
			return withFraction(t.Format(time.TimeOnly), digits[:min(len(digits), from.Precision)])
		}), to)
	}
	return nil
}

// fraction returns the digits of a second's fraction, with no zero at the end beyond the least.
func fraction(t time.Time, least int) string {
	digits := fmt.Sprintf("%09d", t.Nanosecond())
	return digits[:max(least, len(strings.TrimRight(digits, "0")))]
}

func withFraction(text, digits string) string { return strings.TrimSuffix(text+"."+digits, ".") }

// fromTimestamp divides as Java does, toward zero, so that times before 1970 round up.
func fromTimestamp(from, to format.Type) conversion {
	unit := unitOf(from)
	in := then(fixed[arrow.Timestamp], func(count arrow.Timestamp) time.Time { return count.ToTime(unit) })
	millis := then(in, time.Time.UnixMilli)
	switch to.Kind {
	case format.Int, format.BigInt:
		return toInteger(then(millis, func(count int64) int64 { return count / 1000 }), to)
	case format.Date:
		return toFixed(then(millis, func(count int64) int32 { return int32(count / millisPerDay) }), to)
	case format.Time:
		return toFixed(then(millis, func(count int64) int64 { return (count%millisPerDay + millisPerDay) % millisPerDay * 1000 }), to)
	case format.VarChar:
		return toVariable(spelled(in, func(t time.Time) string {
			return withFraction(t.Format(time.DateTime), fraction(t, from.Precision))
		}), to)
	case format.Timestamp, format.ZonedTimestamp:
		return toTimestamp(then(in, func(t time.Time) time.Time {
			if to.Precision >= from.Precision {
				return t
			} else if to.Precision > 3 {
				return t.Truncate(tick(to.Precision))
			}
			step := tick(to.Precision).Milliseconds()
			return time.UnixMilli(t.UnixMilli() / step * step)
		}), to)
	}
	return nil
}

func tick(precision int) time.Duration { return time.Duration(math.Pow10(9 - precision)) }

var (
	timePattern      = regexp.MustCompile(`^\d\d?:\d\d(:\d\d(\.\d{1,3})?)?$`)
	timestampPattern = regexp.MustCompile(`^\d{4}-\d\d?-\d\d?( \d\d?:\d\d?:\d\d?(\.\d{1,9})?)?$`)
)

// parseDate reads a count of days, or a date with anything after a space.
func parseDate(text string) (int32, bool) {
	if isDigits(text) {
		days, err := strconv.ParseInt(text, 10, 32)
		return int32(days), err == nil && days != math.MaxInt32
	}
	date, _, _ := strings.Cut(text, " ")
	t, err := time.Parse("2006-1-2", date)
	return int32(t.Unix() / secondsPerDay), err == nil
}

// parseTime reads a count of milliseconds or a time of day, and returns microseconds.
func parseTime(text string) (int64, bool) {
	if isDigits(text) {
		millis, err := strconv.ParseInt(text, 10, 32)
		return millis * 1000, err == nil && millis < millisPerDay
	}
	layout := "2006 15:04:05"
	if strings.Count(text, ":") == 1 {
		layout = "2006 15:04"
	}
	t, err := time.Parse(layout, "1970 "+text)
	return t.UnixMicro(), err == nil && timePattern.MatchString(text)
}

// timestampParser reads a count of the precision's unit, or a date with an optional time.
func timestampParser(precision int) func(string) (time.Time, bool) {
	step := tick(precision)
	perSecond := int64(time.Second / step)
	return func(text string) (time.Time, bool) {
		if isDigits(text) {
			count, err := strconv.ParseInt(text, 10, 64)
			seconds := count / perSecond
			return time.Unix(seconds, count%perSecond*int64(step)), err == nil && precision%3 == 0 && seconds < math.MaxInt64/1000
		}
		layout := "2006-1-2"
		if strings.Contains(text, " ") {
			layout += " 15:4:5"
		}
		t, err := time.Parse(layout, text)
		return t.Truncate(step), err == nil && timestampPattern.MatchString(text)
	}
}

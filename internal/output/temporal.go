package output

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

const secondsPerDay = 24 * 60 * 60

// temporalCell writes dates, times and intervals, and is nil for other columns.
// With iso, timestamps take ISO 8601's form and not DuckDB's.
func temporalCell(column arrow.Array, iso bool) cell {
	switch column := column.(type) {
	case *array.Date32:
		return func(dst []byte, row int) []byte {
			days := int64(column.Value(row))
			if text := infinity(days, math.MaxInt32); text != "" {
				return append(dst, text...)
			}
			return appendDate(dst, time.Unix(days*secondsPerDay, 0).UTC(), iso)
		}
	case *array.Time64:
		perSecond := int64(time.Second / column.DataType().(*arrow.Time64Type).Unit.Multiplier())
		return func(dst []byte, row int) []byte {
			value := int64(column.Value(row))
			return AppendClock(dst, value/perSecond, value%perSecond*(1e9/perSecond))
		}
	case *array.Timestamp:
		return timestampCell(column, iso)
	case *array.MonthDayNanoInterval:
		return func(dst []byte, row int) []byte { return appendInterval(dst, column.Value(row)) }
	}
	return nil
}

func timestampCell(column *array.Timestamp, iso bool) cell {
	typ := column.DataType().(*arrow.TimestampType)
	zone, err := typ.GetZone()
	if err != nil {
		zone = time.UTC // The offset is written, so the instant is still right.
	}
	separator := byte(' ')
	if iso {
		separator = 'T'
	}
	return func(dst []byte, row int) []byte {
		value := column.Value(row)
		if text := infinity(int64(value), math.MaxInt64); text != "" {
			return append(dst, text...)
		}
		at := value.ToTime(typ.Unit).In(zone)
		hour, minute, second := at.Clock()
		dst = append(appendDate(dst, at, iso), separator)
		dst = AppendClock(dst, int64(hour*3600+minute*60+second), int64(at.Nanosecond()))
		if typ.TimeZone == "" {
			return dst
		}
		switch _, offset := at.Zone(); {
		case offset%60 != 0:
			return at.AppendFormat(dst, "-07:00:00")
		case offset%3600 != 0 || iso:
			return at.AppendFormat(dst, "-07:00")
		}
		return at.AppendFormat(dst, "-07")
	}
}

// infinity names the two values that DuckDB keeps at the ends of a type's range.
func infinity(value, highest int64) string {
	switch value {
	case highest:
		return "infinity"
	case -highest:
		return "-infinity"
	}
	return ""
}

func appendDate(dst []byte, at time.Time, iso bool) []byte {
	year, month, day := at.Date()
	switch {
	case year < 1 && !iso:
		return fmt.Appendf(dst, "%04d-%02d-%02d (BC)", 1-year, month, day)
	case year < 0:
		return fmt.Appendf(dst, "-%04d-%02d-%02d", -year, month, day)
	}
	return AppendDay(dst, year, month, day)
}

func appendInterval(dst []byte, interval arrow.MonthDayNanoInterval) []byte {
	var parts []string
	add := func(count int32, unit string) {
		switch count {
		case 0:
		case 1, -1:
			parts = append(parts, fmt.Sprintf("%d %s", count, unit))
		default:
			parts = append(parts, fmt.Sprintf("%d %ss", count, unit))
		}
	}
	add(interval.Months/12, "year")
	add(interval.Months%12, "month")
	add(interval.Days, "day")
	if nanos := interval.Nanoseconds; nanos != 0 || len(parts) == 0 {
		var clock []byte
		if nanos < 0 {
			clock, nanos = []byte("-"), -nanos
		}
		parts = append(parts, string(AppendClock(clock, nanos/1e9, nanos%1e9)))
	}
	return append(dst, strings.Join(parts, " ")...)
}

package pgwire

import (
	"bytes"
	"math"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/scant-sql/scant/internal/output"
)

const (
	secondsPerDay = 24 * 60 * 60
	// PostgreSQL counts from 2000-01-01.
	epochDays   = 10957
	epochMicros = epochDays * secondsPerDay * 1e6
)

// microsOf rounds down to PostgreSQL's precision, and keeps DuckDB's infinities, which are ±MaxInt64.
func microsOf[T ~int64](values []T, unit arrow.TimeUnit) func(row int) int64 {
	if unit == arrow.Microsecond {
		return widened(values)
	}
	factor := int64(unit.Multiplier() / time.Microsecond)
	return func(row int) int64 {
		value := int64(values[row])
		switch {
		case value == math.MaxInt64 || value == -math.MaxInt64:
			return value
		case unit == arrow.Nanosecond:
			return (value - floorMod(value, 1000)) / 1000
		}
		return value * factor
	}
}

func floorMod(value, divisor int64) int64 { return (value%divisor + divisor) % divisor }

func (w *rowWriter) dateBinary(column *array.Date32) cell {
	return func(dst []byte, row int) []byte {
		days := int32(column.Value(row))
		switch {
		case days == math.MaxInt32:
		case days == -math.MaxInt32:
			days = math.MinInt32
		case days <= math.MinInt32+epochDays:
			w.err = Errorf(codeOutOfRange, "a date is too early for PostgreSQL's binary format: cast it to VARCHAR")
		default:
			days -= epochDays
		}
		return network.AppendUint32(dst, uint32(days))
	}
}

func (w *rowWriter) timestampBinary(column *array.Timestamp) cell {
	microsAt := microsOf(column.Values(), column.DataType().(*arrow.TimestampType).Unit)
	return func(dst []byte, row int) []byte {
		micros := microsAt(row)
		switch {
		case micros == math.MaxInt64:
		case micros == -math.MaxInt64:
			micros = math.MinInt64
		case micros <= math.MinInt64+epochMicros:
			w.err = Errorf(codeOutOfRange, "a timestamp is too early for PostgreSQL's binary format: cast it to VARCHAR")
		default:
			micros -= epochMicros
		}
		return network.AppendUint64(dst, uint64(micros))
	}
}

func (w *rowWriter) timestampText(column *array.Timestamp) cell {
	typ := column.DataType().(*arrow.TimestampType)
	microsAt, zoned, zone := microsOf(column.Values(), typ.Unit), typ.TimeZone != "", time.UTC
	if zoned {
		zone = w.zone
	}
	return func(dst []byte, row int) []byte {
		micros := microsAt(row)
		if micros == math.MaxInt64 || micros == -math.MaxInt64 {
			return appendInfinity(dst, micros)
		}
		return appendTimestamp(dst, time.UnixMicro(micros).In(zone), zoned)
	}
}

func appendTimestamp(dst []byte, at time.Time, zoned bool) []byte {
	_, offset := at.Zone()
	dst, isBC := appendDay(dst, at)
	dst = appendClock(append(dst, ' '), floorMod(at.Unix()+int64(offset), secondsPerDay)*1e6+int64(at.Nanosecond()/1000))
	if zoned {
		dst = appendOffset(dst, int64(offset))
	}
	return appendEra(dst, isBC)
}

func appendDate(dst []byte, days int64) []byte {
	if days == math.MaxInt32 || days == -math.MaxInt32 {
		return appendInfinity(dst, days)
	}
	return appendEra(appendDay(dst, time.Unix(days*secondsPerDay, 0).UTC()))
}

func appendInfinity(dst []byte, sign int64) []byte {
	if sign < 0 {
		dst = append(dst, '-')
	}
	return append(dst, "infinity"...)
}

func appendDay(dst []byte, at time.Time) (_ []byte, isBC bool) {
	year, month, day := at.Date()
	if isBC = year < 1; isBC {
		year = 1 - year
	}
	return output.AppendDay(dst, year, month, day), isBC
}

func appendEra(dst []byte, isBC bool) []byte {
	if isBC {
		return append(dst, " BC"...)
	}
	return dst
}

func appendClock(dst []byte, micros int64) []byte {
	return output.AppendClock(dst, micros/1e6, micros%1e6*1000)
}

func appendOffset(dst []byte, seconds int64) []byte {
	sign := byte('+')
	if seconds < 0 {
		sign, seconds = '-', -seconds
	}
	dst = output.AppendPair(append(dst, sign), seconds/3600)
	if seconds%3600 != 0 {
		dst = output.AppendPair(append(dst, ':'), seconds/60%60)
	}
	if seconds%60 != 0 {
		dst = output.AppendPair(append(dst, ':'), seconds%60)
	}
	return dst
}

// appendInterval gives a positive part a sign when it follows a negative one, as PostgreSQL does.
func appendInterval(dst []byte, interval arrow.MonthDayNanoInterval) []byte {
	start, afterNegative := len(dst), false
	begin := func(count int64) int64 {
		if len(dst) > start {
			dst = append(dst, ' ')
		}
		if count < 0 {
			dst = append(dst, '-')
		} else if afterNegative {
			dst = append(dst, '+')
		}
		afterNegative = count < 0
		return max(count, -count)
	}
	units := [...]string{" year", " mon", " day"}
	for i, count := range [...]int32{interval.Months / 12, interval.Months % 12, interval.Days} {
		if count == 0 {
			continue
		}
		size := begin(int64(count))
		if dst = append(strconv.AppendInt(dst, size, 10), units[i]...); count != 1 {
			dst = append(dst, 's')
		}
	}
	if micros := interval.Nanoseconds / 1000; micros != 0 || len(dst) == start {
		size := begin(micros)
		dst = appendClock(dst, size)
	}
	return dst
}

// appendZonedClock turns text such as 01:02:03.5+05:30 into a binary timetz, whose zone counts westward.
func appendZonedClock(dst, text []byte) []byte {
	sign := bytes.IndexAny(text, "+-")
	west := parseClock(text[sign+1:]) / 1e6
	if text[sign] == '+' {
		west = -west
	}
	return network.AppendUint32(network.AppendUint64(dst, uint64(parseClock(text[:sign]))), uint32(west))
}

// parseClock reads HH[:MM[:SS[.FFFFFF]]] as microseconds.
func parseClock(text []byte) (micros int64) {
	worth := [...]int64{36000e6, 3600e6, 0, 600e6, 60e6, 0, 10e6, 1e6, 0, 1e5, 1e4, 1e3, 100, 10, 1}
	for i, digit := range text[:min(len(text), len(worth))] {
		micros += int64(digit-'0') * worth[i]
	}
	return micros
}

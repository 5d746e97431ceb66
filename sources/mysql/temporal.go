package mysql

import (
	"bytes"
	"fmt"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

const microsPerDay = 24 * 60 * 60 * 1_000_000

func temporalDecoder(builder array.Builder) func([]byte) error {
	switch b := builder.(type) {
	case *array.Date32Builder:
		return instants(b, func(micros int64) bool {
			b.Append(arrow.Date32(micros / microsPerDay))
			return micros%microsPerDay == 0
		})
	case *array.TimestampBuilder:
		return instants(b, func(micros int64) bool {
			b.Append(arrow.Timestamp(micros))
			return true
		})
	case *array.Time64Builder:
		return func(text []byte) error {
			micros, ok := parseClock(text)
			if !ok {
				return errChanged
			}
			if micros < 0 || micros > microsPerDay {
				return fmt.Errorf("%s is no time of day (SET %s = 'interval' reads TIME as INTERVAL)", text, timeTypeSetting)
			}
			b.Append(arrow.Time64(micros))
			return nil
		}
	case *array.MonthDayNanoIntervalBuilder:
		return func(text []byte) error {
			micros, ok := parseClock(text)
			if !ok {
				return errChanged
			}
			b.Append(arrow.MonthDayNanoInterval{Nanoseconds: micros * 1000})
			return nil
		}
	}
	return func([]byte) error { return fmt.Errorf("%s cannot be read", builder.Type()) }
}

// instants reads YYYY-MM-DD with or without a time. A day that is not in the calendar
// is NULL, just as realDate has it on the server.
func instants(builder array.Builder, add func(micros int64) (fits bool)) func([]byte) error {
	const dateLength = len("2006-01-02")
	return func(text []byte) error {
		if len(text) < dateLength || text[4] != '-' || text[7] != '-' {
			return errChanged
		}
		year, month, day := parseDigits(text[:4]), parseDigits(text[5:7]), parseDigits(text[8:dateLength])
		clock, ok := int64(0), true
		if len(text) > dateLength {
			clock, ok = parseClock(text[dateLength+1:])
		}
		midnight := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
		switch {
		case !ok || min(year, month, day) < 0:
			return errChanged
		case min(year, month, day) == 0, day > 28 && midnight.Day() != day:
			builder.AppendNull()
		case !add(midnight.UnixMicro() + clock):
			return errChanged
		}
		return nil
	}
}

// parseClock reads [-]H…H:MM:SS[.ffffff] as microseconds.
func parseClock(text []byte) (int64, bool) {
	text, negative := bytes.CutPrefix(text, []byte("-"))
	colon := bytes.IndexByte(text, ':')
	end := colon + len(":04:05")
	if colon < 1 || colon > 3 || len(text) < end || len(text) > end+len(".000000") {
		return 0, false
	}
	hours, minutes, seconds, fraction := parseDigits(text[:colon]), parseDigits(text[colon+1:colon+3]), parseDigits(text[colon+4:end]), 0
	if len(text) > end {
		fraction = parseDigits(text[end+1:])
		for range end + len(".000000") - len(text) {
			fraction *= 10
		}
	}
	micros := int64((hours*60+minutes)*60+seconds)*1_000_000 + int64(fraction)
	if negative {
		micros = -micros
	}
	return micros, min(hours, minutes, seconds, fraction) >= 0
}

// parseDigits is negative for anything but digits.
func parseDigits(text []byte) int {
	n := 0
	for _, c := range text {
		if c < '0' || c > '9' {
			return -1
		}
		n = n*10 + int(c-'0')
	}
	return n
}

package output

import (
	"bytes"
	"math/bits"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
)

// These allocate nothing, and write what DuckDB and PostgreSQL print alike.

// AppendDecimal writes an unscaled value with all its digits.
func AppendDecimal(dst []byte, value decimal128.Num, scale int) []byte {
	if value.Sign() < 0 {
		dst, value = append(dst, '-'), value.Negate()
	}
	var buffer [48]byte
	var digits []byte
	if high := uint64(value.HighBits()); high == 0 {
		digits = strconv.AppendUint(buffer[:0], value.LowBits(), 10)
	} else {
		// The size is at most 2^127, so high is below the divisor.
		upper, lower := bits.Div64(high, value.LowBits(), 1e19)
		digits = appendPadded(strconv.AppendUint(buffer[:0], upper, 10), lower, 19)
	}
	if scale <= 0 {
		return append(dst, digits...)
	}
	whole := max(0, len(digits)-scale)
	if whole == 0 {
		dst = append(dst, '0')
	}
	dst = append(append(dst, digits[:whole]...), '.')
	for range scale - len(digits) {
		dst = append(dst, '0')
	}
	return append(dst, digits[whole:]...)
}

// AppendDay writes the date of a year from 0 on.
func AppendDay(dst []byte, year int, month time.Month, day int) []byte {
	dst = AppendPair(AppendPair(dst, int64(year/100)), int64(year%100))
	dst = AppendPair(append(dst, '-'), int64(month))
	return AppendPair(append(dst, '-'), int64(day))
}

// AppendClock writes hours, minutes and seconds, and as much of a fraction as there is.
func AppendClock(dst []byte, seconds, nanos int64) []byte {
	dst = AppendPair(dst, seconds/3600)
	dst = AppendPair(append(dst, ':'), seconds/60%60)
	dst = AppendPair(append(dst, ':'), seconds%60)
	if nanos == 0 {
		return dst
	}
	return bytes.TrimRight(appendPadded(append(dst, '.'), uint64(nanos), 9), "0")
}

// AppendPair writes a number with at least two digits.
func AppendPair(dst []byte, value int64) []byte {
	if value >= 100 {
		return strconv.AppendInt(dst, value, 10)
	}
	return append(dst, byte('0'+value/10), byte('0'+value%10))
}

// appendPadded writes a number below 10^width with exactly that many digits.
func appendPadded(dst []byte, value uint64, width int) []byte {
	dst = append(dst, "0000000000000000000"[:width]...)
	for i := len(dst) - 1; value > 0; i-- {
		dst[i] += byte(value % 10)
		value /= 10
	}
	return dst
}

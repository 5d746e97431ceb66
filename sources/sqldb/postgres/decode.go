package postgres

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/jackc/pgx/v5/pgtype"
)

// A decoder appends one value, given in PostgreSQL's binary form, to its builder.
// It must not keep the bytes.
type decoder func(value []byte) error

// PostgreSQL counts from 2000 and Arrow from 1970.
const (
	epochDays   = 10957
	epochMicros = epochDays * 86400 * 1_000_000
)

func newDecoder(wire uint32, builder array.Builder) decoder {
	if list, ok := builder.(*array.ListBuilder); ok {
		return listDecoder(list, newDecoder(wire, list.ValueBuilder()))
	}
	if wire == pgtype.NumericOID {
		return numericDecoder(builder)
	}
	switch b := builder.(type) {
	case *array.BooleanBuilder:
		return fixed(1, func(v []byte) { b.Append(v[0] != 0) })
	case *array.Int16Builder:
		return fixed(2, func(v []byte) { b.Append(int16(binary.BigEndian.Uint16(v))) })
	case *array.Int32Builder:
		return fixed(4, func(v []byte) { b.Append(int32At(v)) })
	case *array.Int64Builder:
		return fixed(8, func(v []byte) { b.Append(int64At(v)) })
	case *array.Float32Builder:
		return fixed(4, func(v []byte) { b.Append(math.Float32frombits(binary.BigEndian.Uint32(v))) })
	case *array.Float64Builder:
		return fixed(8, func(v []byte) { b.Append(math.Float64frombits(binary.BigEndian.Uint64(v))) })
	case *array.Date32Builder:
		return fixed(4, func(v []byte) { b.Append(date(int32At(v))) })
	case *array.Time64Builder:
		return fixed(8, func(v []byte) { b.Append(arrow.Time64(int64At(v))) })
	case *array.TimestampBuilder:
		return timestampDecoder(b)
	case *array.MonthDayNanoIntervalBuilder:
		return intervalDecoder(b)
	case *array.BinaryBuilder:
		return func(v []byte) error { b.Append(v); return nil }
	}
	return textDecoder(wire, builder.(*array.StringBuilder).BinaryBuilder)
}

func int32At(v []byte) int32 { return int32(binary.BigEndian.Uint32(v)) }
func int64At(v []byte) int64 { return int64(binary.BigEndian.Uint64(v)) }

func fixed(width int, add func([]byte)) decoder {
	return func(v []byte) error {
		if len(v) != width {
			return errMalformed
		}
		add(v)
		return nil
	}
}

// date keeps the infinities, which DuckDB holds as the largest number and its negation.
func date(days int32) arrow.Date32 {
	switch days {
	case math.MaxInt32:
		return math.MaxInt32
	case math.MinInt32:
		return -math.MaxInt32
	}
	return arrow.Date32(days + epochDays)
}

func timestampDecoder(b *array.TimestampBuilder) decoder {
	return func(v []byte) error {
		if len(v) != 8 {
			return errMalformed
		}
		switch micros := int64At(v); {
		case micros == math.MaxInt64:
			b.Append(math.MaxInt64)
		case micros == math.MinInt64:
			b.Append(-math.MaxInt64)
		case micros >= math.MaxInt64-epochMicros:
			return errors.New("a timestamp after 294247-01-10 does not fit TIMESTAMP")
		default:
			b.Append(arrow.Timestamp(micros + epochMicros))
		}
		return nil
	}
}

func intervalDecoder(b *array.MonthDayNanoIntervalBuilder) decoder {
	const maxMicros = math.MaxInt64 / 1000
	return func(v []byte) error {
		if len(v) != 16 {
			return errMalformed
		}
		micros := int64At(v)
		if micros > maxMicros || micros < -maxMicros {
			return fmt.Errorf("an interval of %d hours does not fit INTERVAL", micros/3_600_000_000)
		}
		b.Append(arrow.MonthDayNanoInterval{Nanoseconds: micros * 1000, Days: int32At(v[8:]), Months: int32At(v[12:])})
		return nil
	}
}

func textDecoder(wire uint32, b *array.BinaryBuilder) decoder {
	if wire == pgtype.UUIDOID {
		text := []byte("00000000-0000-0000-0000-000000000000")
		return fixed(16, func(v []byte) {
			hex.Encode(text, v[:4])
			hex.Encode(text[9:], v[4:6])
			hex.Encode(text[14:], v[6:8])
			hex.Encode(text[19:], v[8:10])
			hex.Encode(text[24:], v[10:])
			b.Append(text)
		})
	}
	padded := wire == pgtype.BPCharOID
	return func(v []byte) error {
		if padded {
			v = bytes.TrimRight(v, " ")
		}
		if !utf8.Valid(v) {
			return fmt.Errorf("%.40q is not valid UTF-8", v)
		}
		b.Append(v)
		return nil
	}
}

// listDecoder reads an array: its number of dimensions, two words that do not
// matter here, a length and a lower bound for each dimension, and the elements.
func listDecoder(b *array.ListBuilder, element decoder) decoder {
	const header, dimension = 12, 8
	return func(v []byte) error {
		if len(v) < header {
			return errMalformed
		}
		dimensions := int32At(v)
		if dimensions > 1 {
			return fmt.Errorf("an array of %d dimensions does not fit a list", dimensions)
		}
		b.Append(true)
		var err error
		for v = v[min(len(v), header+dimension):]; len(v) > 0 && err == nil; {
			v, err = decodeNext(v, b.ValueBuilder(), element)
		}
		return err
	}
}

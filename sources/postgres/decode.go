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
	"github.com/jackc/pgx/v5/pgtype"
)

// A form is a way from PostgreSQL's binary form of a value to Arrow's.
type form int

const (
	// Up to intervalForm, a value has one size in both.
	twoByteForm form = iota
	fourByteForm
	eightByteForm
	booleanForm
	dateForm
	timestampForm
	intervalForm
	decimalForm
	numericDoubleForm
	bytesForm
	textForm
	paddedTextForm
	uuidForm
	listForm
)

var forms = map[arrow.Type]form{
	arrow.INT16: twoByteForm, arrow.INT32: fourByteForm, arrow.FLOAT32: fourByteForm,
	arrow.INT64: eightByteForm, arrow.FLOAT64: eightByteForm, arrow.TIME64: eightByteForm,
	arrow.BOOL: booleanForm, arrow.DATE32: dateForm, arrow.TIMESTAMP: timestampForm, arrow.INTERVAL_MONTH_DAY_NANO: intervalForm,
	arrow.DECIMAL128: decimalForm, arrow.BINARY: bytesForm, arrow.STRING: textForm, arrow.LIST: listForm,
}

func formOf(typ arrow.DataType, wire uint32) form {
	switch id := typ.ID(); {
	case id == arrow.FLOAT64 && wire == pgtype.NumericOID:
		return numericDoubleForm
	case id == arrow.STRING && wire == pgtype.BPCharOID:
		return paddedTextForm
	case id == arrow.STRING && wire == pgtype.UUIDOID:
		return uuidForm
	}
	return forms[typ.ID()]
}

// PostgreSQL counts from 2000 and Arrow from 1970.
const (
	epochDays   = 10957
	epochMicros = epochDays * 86400 * 1_000_000
)

// add32 and add64 write little-endian values. Appending in place spares the garbage
// collector a pointer write for each.
func (c *column) add32(v uint32) {
	c.data = append(c.data, byte(v), byte(v>>8), byte(v>>16), byte(v>>24))
}

func (c *column) add64(v uint64) {
	c.data = append(c.data, byte(v), byte(v>>8), byte(v>>16), byte(v>>24), byte(v>>32), byte(v>>40), byte(v>>48), byte(v>>56))
}

// decodeNext adds the value that leads data, after its length, and returns the rest.
func (c *column) decodeNext(data []byte) (rest []byte, err error) {
	if len(data) < 4 {
		return nil, errMalformed
	}
	length, data := int(int32At(data)), data[4:]
	if length < 0 {
		c.addNull()
		return data, nil
	}
	if length > len(data) || c.form <= intervalForm && length != c.width {
		return nil, errMalformed
	}
	c.length++
	switch v := data[:length]; c.form {
	case twoByteForm:
		c.data = append(c.data, v[1], v[0])
	case fourByteForm:
		c.add32(binary.BigEndian.Uint32(v))
	case eightByteForm:
		c.add64(binary.BigEndian.Uint64(v))
	case booleanForm:
		c.data = append(c.data, v[0])
	case dateForm:
		c.add32(uint32(date(int32At(v))))
	case timestampForm:
		err = c.addTimestamp(int64At(v))
	case intervalForm:
		err = c.addInterval(v)
	case decimalForm:
		err = c.addDecimal(v)
	case numericDoubleForm:
		err = c.addNumericAsDouble(v)
	case bytesForm:
		c.addBytes(v)
	case textForm:
		err = c.addText(v)
	case paddedTextForm:
		err = c.addText(bytes.TrimRight(v, " "))
	case uuidForm:
		err = c.addUUID(v)
	case listForm:
		err = c.addList(v)
	}
	return data[length:], err
}

func int32At(v []byte) int32 { return int32(binary.BigEndian.Uint32(v)) }
func int64At(v []byte) int64 { return int64(binary.BigEndian.Uint64(v)) }

// date keeps the infinities, which DuckDB holds as the largest number and its negation.
func date(days int32) int32 {
	switch days {
	case math.MaxInt32:
		return math.MaxInt32
	case math.MinInt32:
		return -math.MaxInt32
	}
	return days + epochDays
}

func (c *column) addTimestamp(micros int64) error {
	switch {
	case micros == math.MaxInt64:
	case micros == math.MinInt64:
		micros = -math.MaxInt64
	case micros >= math.MaxInt64-epochMicros:
		return errors.New("a timestamp after 294247-01-10 does not fit TIMESTAMP")
	default:
		micros += epochMicros
	}
	c.add64(uint64(micros))
	return nil
}

func (c *column) addInterval(v []byte) error {
	const maxMicros = math.MaxInt64 / 1000
	micros, days, months := int64At(v), int32At(v[8:]), int32At(v[12:])
	if micros > maxMicros || micros < -maxMicros {
		return fmt.Errorf("an interval of %d hours does not fit INTERVAL", micros/3_600_000_000)
	}
	c.add32(uint32(months))
	c.add32(uint32(days))
	c.add64(uint64(micros * 1000))
	return nil
}

func (c *column) addBytes(v []byte) {
	c.data = append(c.data, v...)
	c.ends = append(c.ends, int32(len(c.data)))
}

func (c *column) addText(v []byte) error {
	if !utf8.Valid(v) {
		return fmt.Errorf("%.40q is not valid UTF-8", v)
	}
	c.addBytes(v)
	return nil
}

func (c *column) addUUID(v []byte) error {
	if len(v) != 16 {
		return errMalformed
	}
	text := []byte("00000000-0000-0000-0000-000000000000")
	hex.Encode(text, v[:4])
	hex.Encode(text[9:], v[4:6])
	hex.Encode(text[14:], v[6:8])
	hex.Encode(text[19:], v[8:10])
	hex.Encode(text[24:], v[10:])
	c.addBytes(text)
	return nil
}

// addList reads an array: its number of dimensions, two words that do not
// matter here, a length and a lower bound for each dimension, and the elements.
func (c *column) addList(v []byte) (err error) {
	const header, dimension = 12, 8
	if len(v) < header {
		return errMalformed
	}
	if dimensions := int32At(v); dimensions > 1 {
		return fmt.Errorf("an array of %d dimensions does not fit a list", dimensions)
	}
	for v = v[min(len(v), header+dimension):]; len(v) > 0 && err == nil; {
		v, err = c.items.decodeNext(v)
	}
	c.ends = append(c.ends, int32(c.items.length))
	return err
}

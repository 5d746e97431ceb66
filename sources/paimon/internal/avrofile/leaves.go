package avrofile

import (
	"encoding/binary"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/scant-sql/scant/sources/paimon/internal/cast"
	"github.com/scant-sql/scant/sources/paimon/internal/column"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
)

// newLeafDecoder returns nil if the Avro type cannot hold the stored one.
func newLeafDecoder(n *node, stored, wanted format.Type) decoder {
	type pairing struct {
		id   arrow.Type
		kind string
	}
	l := leaf{stored, wanted}
	switch (pairing{stored.Arrow().ID(), n.kind}) {
	case pairing{arrow.BOOL, "boolean"}:
		return &booleanDecoder{leaf: l}
	case pairing{arrow.INT8, "int"}:
		return fixedOf(l, integer[int8])
	case pairing{arrow.INT16, "int"}:
		return fixedOf(l, integer[int16])
	case pairing{arrow.INT32, "int"}, pairing{arrow.DATE32, "int"}:
		return fixedOf(l, integer[int32])
	case pairing{arrow.INT64, "long"}:
		return fixedOf(l, (*cursor).long)
	case pairing{arrow.FLOAT32, "float"}:
		return fixedOf(l, func(c *cursor) uint32 { return binary.LittleEndian.Uint32(c.fixed(4)) })
	case pairing{arrow.FLOAT64, "double"}:
		return fixedOf(l, func(c *cursor) uint64 { return binary.LittleEndian.Uint64(c.fixed(8)) })
	case pairing{arrow.TIME64, "int"}:
		return fixedOf(l, func(c *cursor) int64 { return int64(integer[int32](c)) * 1000 })
	case pairing{arrow.DECIMAL128, "bytes"}:
		return fixedOf(l, decimal)
	case pairing{arrow.TIMESTAMP, "long"}:
		return fixedOf(l, timestamp(n, stored))
	case pairing{arrow.STRING, "string"}, pairing{arrow.BINARY, "bytes"}:
		return &bytesDecoder{leaf: l, isText: n.kind == "string"}
	}
	return nil
}

func integer[T int8 | int16 | int32](c *cursor) T {
	value := c.long()
	if int64(T(value)) != value {
		c.fail(errMalformed)
	}
	return T(value)
}

func decimal(c *cursor) decimal128.Num {
	value, err := format.DecimalFromBytes(c.bytes())
	if err != nil {
		c.fail(err)
	}
	return value
}

// timestamp takes only the unit from the Avro type: Paimon swaps the names of the zoned and the plain one.
func timestamp(n *node, stored format.Type) func(*cursor) int64 {
	unit, toTime := stored.Arrow().(*arrow.TimestampType).Unit, time.UnixMicro
	if strings.HasSuffix(n.logical, "millis") {
		toTime = time.UnixMilli
	}
	return func(c *cursor) int64 {
		count, err := format.TimestampIn(unit, toTime(c.long()))
		if err != nil {
			c.fail(err)
		}
		return count
	}
}

// A leaf is decoded in the type that it was stored with, and then cast.
type leaf struct{ stored, wanted format.Type }

func (l leaf) build(rows int, valid column.Validity, buffers ...[]byte) (arrow.Array, error) {
	return cast.Apply(column.New(l.stored.Arrow(), rows, valid, nil, buffers...), l.stored, l.wanted)
}

type fixedDecoder[T arrow.FixedWidthType] struct {
	leaf
	next   func(*cursor) T
	values []T
}

func fixedOf[T arrow.FixedWidthType](l leaf, next func(*cursor) T) decoder {
	return &fixedDecoder[T]{leaf: l, next: next}
}

func (d *fixedDecoder[T]) read(c *cursor) { d.values = append(d.values, d.next(c)) }
func (d *fixedDecoder[T]) pad()           { d.values = append(d.values, *new(T)) }

func (d *fixedDecoder[T]) finish(rows int, valid column.Validity) (arrow.Array, error) {
	values := slices.Clone(d.values)
	d.values = d.values[:0]
	return d.build(rows, valid, arrow.GetBytes(values))
}

type booleanDecoder struct {
	leaf
	values []bool
}

func (d *booleanDecoder) read(c *cursor) { d.values = append(d.values, c.fixed(1)[0] == 1) }
func (d *booleanDecoder) pad()           { d.values = append(d.values, false) }

func (d *booleanDecoder) finish(rows int, valid column.Validity) (arrow.Array, error) {
	bits := make([]byte, (rows+7)/8)
	for row, value := range d.values {
		bitutil.SetBitTo(bits, row, value)
	}
	d.values = d.values[:0]
	return d.build(rows, valid, bits)
}

type bytesDecoder struct {
	leaf
	isText, isNotUTF8 bool
	ends              []int32
	data              []byte
}

func (d *bytesDecoder) read(c *cursor) {
	value := c.bytes()
	d.isNotUTF8 = d.isNotUTF8 || d.isText && !utf8.Valid(value)
	d.data = append(d.data, value...)
	d.pad()
}

func (d *bytesDecoder) pad() { d.ends = append(d.ends, int32(len(d.data))) }

func (d *bytesDecoder) finish(rows int, valid column.Validity) (arrow.Array, error) {
	if d.isNotUTF8 {
		return nil, format.ErrNotUTF8
	}
	offsets, data := append([]int32{0}, d.ends...), slices.Clone(d.data)
	d.ends, d.data = d.ends[:0], d.data[:0]
	return d.build(rows, valid, arrow.GetBytes(offsets), data)
}

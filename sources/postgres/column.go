package postgres

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// A column gathers values in Arrow's layout. Through Arrow's own builders, a row
// takes as long to decode as the server takes to send it.
type column struct {
	typ  arrow.DataType
	form form
	// width is the size of a value in data, or zero if that varies. A boolean has a byte.
	width int

	length int
	data   []byte
	// ends has a zero, and then where each text ends in data, or each list in items.
	ends  []int32
	items *column
	nulls []int
}

// newColumn takes the type in which values arrive, or their elements for a list.
func newColumn(typ arrow.DataType, wire uint32) *column {
	c := &column{typ: typ, form: formOf(typ, wire)}
	switch typ := typ.(type) {
	case *arrow.ListType:
		c.items = newColumn(typ.Elem(), wire)
	case arrow.FixedWidthDataType:
		c.width = (typ.BitWidth() + 7) / 8
	}
	c.Reserve(0, 0)
	return c
}

func (c *column) addNull() {
	c.nulls = append(c.nulls, c.length)
	c.length++
	if c.width > 0 {
		c.data = append(c.data, make([]byte, c.width)...)
	} else {
		c.ends = append(c.ends, c.ends[len(c.ends)-1])
	}
}

// NewArray hands over the values so far.
func (c *column) NewArray() arrow.Array {
	data := c.cut()
	defer data.Release()
	return array.MakeFromData(data)
}

func (c *column) cut() arrow.ArrayData {
	buffers := []*memory.Buffer{nil}
	if len(c.nulls) > 0 {
		valid := make([]byte, bitutil.BytesForBits(int64(c.length)))
		bitutil.SetBitsTo(valid, 0, int64(c.length), true)
		for _, row := range c.nulls {
			bitutil.ClearBit(valid, row)
		}
		buffers[0] = memory.NewBufferBytes(valid)
	}
	if c.width == 0 {
		buffers = append(buffers, memory.NewBufferBytes(arrow.Int32Traits.CastToBytes(c.ends)))
	}
	var children []arrow.ArrayData
	switch c.form {
	case listForm:
		children = []arrow.ArrayData{c.items.cut()}
		defer children[0].Release()
	case booleanForm:
		bits := make([]byte, bitutil.BytesForBits(int64(c.length)))
		for row, value := range c.data {
			bitutil.SetBitTo(bits, row, value != 0)
		}
		buffers = append(buffers, memory.NewBufferBytes(bits))
	default:
		buffers = append(buffers, memory.NewBufferBytes(c.data))
	}
	data := array.NewData(c.typ, c.length, buffers, children, len(c.nulls), 0)
	c.length, c.data, c.ends, c.nulls = 0, nil, nil, c.nulls[:0]
	c.Reserve(0, 0)
	return data
}

// Reserve makes room in an empty column.
func (c *column) Reserve(rows, bytes int) {
	const least = 64 // It also aligns the buffer for any type.
	if c.width > 0 {
		c.data = make([]byte, 0, max(least, rows*c.width))
	} else {
		c.data, c.ends = make([]byte, 0, max(least, bytes)), make([]int32, 1, 1+rows)
	}
}

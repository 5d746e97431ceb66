package avrofile

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/scant-sql/scant/sources/paimon/internal/column"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
)

// A decoder collects the values of a column, or of a part of a nested one.
type decoder interface {
	// read adds the value at the cursor, which is not NULL.
	read(*cursor)
	// pad adds a value in the place of a NULL.
	pad()
	// finish returns what was added since the last call.
	finish(rows int, valid column.Validity) (arrow.Array, error)
}

// A slot adds NULLs to a decoder.
type slot struct {
	values decoder
	// union is nil where the file has no NULLs.
	union *node
	rows  int
	nulls []int32
}

func newSlot(n *node, stored, wanted format.Type) (s *slot, err error) {
	if s = new(slot); n.kind == "union" {
		s.union, n = n, n.parts[0]
	}
	switch {
	case stored.Kind == format.Row && n.kind == "record":
		s.values, err = newRowDecoder(n, stored.Fields, wanted.Fields)
	case stored.Kind == format.Array && n.kind == "array":
		list := &listDecoder{typ: wanted.Arrow()}
		list.elements, err = newSlot(n.parts[0], stored.Fields[0].Type, wanted.Fields[0].Type)
		s.values = list
	case stored.Kind == format.Map && (n.kind == "map" || n.kind == "array"):
		s.values, err = newMapDecoder(n, stored, wanted)
	default:
		if s.values = newLeafDecoder(n, stored, wanted); s.values == nil {
			err = fmt.Errorf("it holds an Avro %s where its schema says %s", n.kind, stored)
		}
	}
	return s, err
}

func (s *slot) read(c *cursor) {
	if s.union != nil && c.isNull(s.union) {
		s.addNull()
		return
	}
	s.values.read(c)
	s.rows++
}

func (s *slot) addNull() {
	s.values.pad()
	s.nulls = append(s.nulls, int32(s.rows))
	s.rows++
}

func (s *slot) finish() (arrow.Array, error) {
	rows, valid := s.rows, column.Validity{Nulls: len(s.nulls)}
	if valid.Nulls > 0 {
		valid.Bits = make([]byte, (rows+7)/8)
		bitutil.SetBitsTo(valid.Bits, 0, int64(rows), true)
		for _, row := range s.nulls {
			bitutil.ClearBit(valid.Bits, int(row))
		}
	}
	s.rows, s.nulls = 0, s.nulls[:0]
	return s.values.finish(rows, valid)
}

// rowDecoder goes from each wanted field's id to the name that it had when the
// file was written, and from that name to the record's field.
type rowDecoder struct {
	record *node
	wanted format.Fields
	// inFile has a slot for each field of the record, and inResult for each wanted one. Either may be nil.
	inFile, inResult []*slot
	rows             int
}

func newRowDecoder(record *node, stored, wanted format.Fields) (*rowDecoder, error) {
	d := &rowDecoder{record: record, wanted: wanted, inFile: make([]*slot, len(record.parts)), inResult: make([]*slot, len(wanted))}
	for i, field := range wanted {
		old, existed := stored.WithID(field.ID)
		if !existed {
			continue
		}
		at := slices.Index(record.names, old.Name)
		if at < 0 || d.inFile[at] != nil {
			return nil, fmt.Errorf("it has no column %q", old.Name)
		}
		s, err := newSlot(record.parts[at], old.Type, field.Type)
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", old.Name, err)
		}
		d.inFile[at], d.inResult[i] = s, s
	}
	return d, nil
}

func (d *rowDecoder) read(c *cursor) {
	for i, field := range d.inFile {
		if field != nil {
			field.read(c)
		} else {
			c.skip(d.record.parts[i])
		}
	}
	d.rows++
}

func (d *rowDecoder) pad() {
	for _, field := range d.inResult {
		if field != nil {
			field.addNull()
		}
	}
	d.rows++
}

func (d *rowDecoder) finishFields() (_ []arrow.Array, err error) {
	fields := make([]arrow.Array, len(d.wanted))
	for i, field := range d.inResult {
		if field == nil {
			fields[i] = column.Nulls(d.wanted[i].Type.Arrow(), d.rows)
		} else if fields[i], err = field.finish(); err != nil {
			return nil, fmt.Errorf("column %q: %w", d.wanted[i].Name, err)
		}
	}
	d.rows = 0
	return fields, nil
}

func (d *rowDecoder) finish(rows int, valid column.Validity) (arrow.Array, error) {
	fields, err := d.finishFields()
	if err != nil {
		return nil, err
	}
	return column.New(arrow.StructOf(d.wanted.Arrow()...), rows, valid, fields), nil
}

// listDecoder reads an array, or a map as an array of entries.
type listDecoder struct {
	typ      arrow.DataType
	elements *slot
	ends     []int32
}

// newMapDecoder reads either form of map: Avro's own, whose keys are strings, or an array of records.
func newMapDecoder(n *node, stored, wanted format.Type) (decoder, error) {
	entry := n.parts[0]
	if n.kind == "map" {
		entry = &node{kind: "record", names: []string{"key", "value"}, parts: []*node{{kind: "string"}, n.parts[0]}}
	}
	entries, err := newRowDecoder(entry, stored.Fields, wanted.Fields)
	return &listDecoder{typ: wanted.Arrow(), elements: &slot{values: entries}}, err
}

func (d *listDecoder) read(c *cursor) {
	for count := c.items(); count > 0; count = c.items() {
		for ; count > 0 && c.err == nil; count-- {
			d.elements.read(c)
		}
	}
	d.pad()
}

func (d *listDecoder) pad() { d.ends = append(d.ends, int32(d.elements.rows)) }

func (d *listDecoder) finish(rows int, valid column.Validity) (arrow.Array, error) {
	offsets := append([]int32{0}, d.ends...)
	d.ends = d.ends[:0]
	elements, err := d.elements.finish()
	if err != nil {
		return nil, err
	}
	if typ, isMap := d.typ.(*arrow.MapType); isMap {
		entries := elements.(*array.Struct)
		if entries.Field(0).NullN() > 0 {
			return nil, format.ValueError("a map has a NULL key")
		}
		elements = column.New(typ.Elem(), entries.Len(), column.Validity{}, []arrow.Array{entries.Field(0), entries.Field(1)})
	}
	return column.New(d.typ, rows, valid, []arrow.Array{elements}, arrow.GetBytes(offsets)), nil
}

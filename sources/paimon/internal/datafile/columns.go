package datafile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/scant-sql/scant/sources/paimon/internal/column"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
)

// A columnReader reads a column, or a part of a nested one.
type columnReader interface {
	// load decodes some rows of the current row group from each Parquet column beneath.
	load(rows span, arena *column.Arena) error
	// levels returns Parquet's account of where the loaded NULLs and lists are.
	levels() levels
	// assemble returns the loaded values, of which there should be length.
	assemble(length int) (arrow.Array, error)
}

type levels struct {
	definition, repetition []int16
	// inList says that the levels pass through a list on their way up.
	inList bool
}

// build assembles an array, and checks it against the length that its parent counted.
func build(reader columnReader, length int) (arrow.Array, error) {
	values, err := reader.assemble(length)
	if err == nil && values.Len() != length {
		return nil, fmt.Errorf("found %d values instead of %d", values.Len(), length)
	}
	return values, err
}

// source is what the column readers of a file share.
type source struct {
	input     *input
	footer    *metadata.FileMetaData
	isForeign bool
	// leaves are all the Parquet columns that are read.
	leaves []*leafReader
}

// openFields goes from each wanted field's id to the name that it had when the
// file was written, and from that name to the file's column.
func (s *source) openFields(nodes []pqarrow.SchemaField, stored, wanted format.Fields) ([]columnReader, error) {
	readers := make([]columnReader, len(wanted))
	for i, field := range wanted {
		old, existed := stored.WithID(field.ID)
		at := slices.IndexFunc(nodes, func(node pqarrow.SchemaField) bool { return node.Field.Name == old.Name })
		if at < 0 && s.isForeign {
			at = slices.IndexFunc(nodes, func(node pqarrow.SchemaField) bool { return strings.EqualFold(node.Field.Name, old.Name) })
		}
		if !existed || at < 0 && s.isForeign {
			readers[i] = absentReader{field.Type.Arrow()}
			continue
		} else if at < 0 {
			return nil, fmt.Errorf("it has no column %q", old.Name)
		}
		var err error
		if readers[i], err = s.open(nodes[at], old.Type, field.Type); err != nil {
			return nil, err
		}
	}
	return readers, nil
}

func (s *source) open(node pqarrow.SchemaField, stored, wanted format.Type) (columnReader, error) {
	switch shape := node.Field.Type.ID(); {
	case !survives(stored, wanted):
		return absentReader{wanted.Arrow()}, nil
	case stored.Kind == format.Row && shape == arrow.STRUCT:
		return s.openRow(node, stored, wanted)
	case stored.Kind == format.Array && shape == arrow.LIST:
		element, err := s.open(node.Children[0], stored.Fields[0].Type, wanted.Fields[0].Type)
		return &listReader{typ: wanted.Arrow(), info: node.LevelInfo, element: element}, err
	case stored.Kind == format.Map && shape == arrow.MAP:
		return s.openMap(node, stored, wanted)
	case !stored.IsNested() && node.IsLeaf():
		return s.openLeaf(node, stored, wanted)
	}
	return nil, s.mismatch(node, stored)
}

// mismatch is damage in a file that Paimon wrote, but not in a foreign one.
func (s *source) mismatch(node pqarrow.SchemaField, stored format.Type) error {
	cause := fmt.Sprintf("column %q is a %s, but the table's schema says %s", node.Field.Name, node.Field.Type, stored)
	if s.isForeign {
		return format.ValueError(cause)
	}
	return errors.New(cause)
}

func (s *source) openRow(node pqarrow.SchemaField, stored, wanted format.Type) (columnReader, error) {
	fields, err := s.openFields(node.Children, stored.Fields, wanted.Fields)
	if err != nil {
		return nil, err
	}
	reader := &structReader{typ: wanted.Arrow(), info: node.LevelInfo, nullable: node.Field.Nullable, fields: fields}
	reader.loaded = slices.DeleteFunc(slices.Clone(fields), func(field columnReader) bool {
		_, absent := field.(absentReader)
		return absent
	})
	if len(reader.loaded) == 0 {
		return nil, s.mismatch(node, stored)
	}
	return reader, nil
}

// survives reports whether any stored part of a value is still wanted. Java
// Paimon reads a value with no such part as NULL, even if it is a list of rows.
func survives(stored, wanted format.Type) bool {
	switch wanted.Kind {
	case format.Array, format.Map:
		return survives(stored.Fields[0].Type, wanted.Fields[0].Type)
	case format.Row:
		return slices.ContainsFunc(wanted.Fields, func(field format.Field) bool {
			old, existed := stored.Fields.WithID(field.ID)
			return existed && survives(old.Type, field.Type)
		})
	}
	return true
}

func (s *source) openMap(node pqarrow.SchemaField, stored, wanted format.Type) (columnReader, error) {
	typ := wanted.Arrow().(*arrow.MapType)
	pair := make([]columnReader, 2)
	for i := range pair {
		var err error
		if pair[i], err = s.open(node.Children[0].Children[i], stored.Fields[i].Type, wanted.Fields[i].Type); err != nil {
			return nil, err
		}
	}
	entries := &structReader{typ: typ.Elem(), fields: pair, loaded: pair}
	return &listReader{typ: typ, info: node.LevelInfo, element: entries}, nil
}

// absentReader reads a field that was added after the file was written.
type absentReader struct{ typ arrow.DataType }

func (absentReader) load(span, *column.Arena) error { return nil }
func (absentReader) levels() levels                 { return levels{} }
func (r absentReader) assemble(length int) (arrow.Array, error) {
	return column.Nulls(r.typ, length), nil
}

type structReader struct {
	typ      arrow.DataType
	info     file.LevelInfo
	nullable bool
	fields   []columnReader
	// loaded are the fields that are read from the file. There is at least one.
	loaded []columnReader
}

func (r *structReader) load(rows span, arena *column.Arena) error {
	for _, field := range r.loaded {
		if err := field.load(rows, arena); err != nil {
			return err
		}
	}
	return nil
}

func (r *structReader) levels() levels { return r.loaded[0].levels() }

func (r *structReader) assemble(length int) (arrow.Array, error) {
	found := newValidity(length)
	if levels := r.levels(); r.nullable && levels.inList {
		if err := file.DefRepLevelsToBitmap(levels.definition, levels.repetition, r.info, found); err != nil {
			return nil, err
		}
	} else if r.nullable {
		file.DefLevelsToBitmap(levels.definition, r.info, found)
	}
	fields := make([]arrow.Array, len(r.fields))
	for i, field := range r.fields {
		var err error
		if fields[i], err = build(field, length); err != nil {
			return nil, err
		}
	}
	return column.New(r.typ, length, validityOf(found), fields), nil
}

// listReader reads a list, or a map as a list of entries.
type listReader struct {
	typ     arrow.DataType
	info    file.LevelInfo
	element columnReader
}

func (r *listReader) load(rows span, arena *column.Arena) error { return r.element.load(rows, arena) }

func (r *listReader) levels() levels {
	levels := r.element.levels()
	levels.inList = true
	return levels
}

func (r *listReader) assemble(length int) (arrow.Array, error) {
	levels, found, offsets := r.levels(), newValidity(length), make([]int32, length+1)
	if err := file.DefRepLevelsToListInfo(levels.definition, levels.repetition, r.info, found, offsets); err != nil {
		return nil, err
	}
	elements, err := build(r.element, int(offsets[found.Read]))
	if err != nil {
		return nil, err
	}
	return column.New(r.typ, int(found.Read), validityOf(found), []arrow.Array{elements}, arrow.GetBytes(offsets)), nil
}

func newValidity(length int) *file.ValidityBitmapInputOutput {
	return &file.ValidityBitmapInputOutput{ReadUpperBound: int64(length), ValidBits: make([]byte, length/8+1)}
}

func validityOf(found *file.ValidityBitmapInputOutput) column.Validity {
	return column.Validity{Bits: found.ValidBits, Nulls: int(found.NullCount)}
}

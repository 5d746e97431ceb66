package duck

// #include "capi.h"
import "C"

import (
	"fmt"
	"runtime/cgo"
	"slices"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/cdata"
	"github.com/duckdb/duckdb-go/v2/mapping"
)

// noBytes stands in for an empty buffer, whose first offset DuckDB may still read.
var noBytes = C.calloc(1, 64)

// An importer turns Arrow columns of one schema into DuckDB chunks.
type importer struct {
	conn   *Conn
	schema unsafe.Pointer
}

func (c *Conn) newImporter(fields []arrow.Field) (importer, error) {
	plain := make([]arrow.Field, len(fields))
	for i, field := range fields {
		if !importable(field.Type) {
			return importer{}, fmt.Errorf("column %q has the Arrow type %s, which Scant cannot read", field.Name, field.Type)
		}
		plain[i] = arrow.Field{Name: fmt.Sprint("c", i), Type: field.Type, Nullable: true}
	}
	exported := (*cdata.CArrowSchema)(C.calloc(1, C.sizeof_scant_schema))
	defer C.free(unsafe.Pointer(exported))
	cdata.ExportArrowSchema(arrow.NewSchema(plain, nil), exported)
	defer cdata.ReleaseCArrowSchema(exported)

	var schema unsafe.Pointer
	err := check(C.duckdb_schema_from_arrow(c.handle.Ptr, (*C.scant_schema)(unsafe.Pointer(exported)), &schema))
	return importer{c, schema}, err
}

// importable reports whether DuckDB has a type, and its buffers are laid out in Go as they are in C.
func importable(typ arrow.DataType) bool {
	switch typ.ID() {
	case arrow.STRING_VIEW, arrow.BINARY_VIEW, arrow.SPARSE_UNION, arrow.DENSE_UNION, arrow.RUN_END_ENCODED, arrow.EXTENSION,
		arrow.FLOAT16, arrow.DECIMAL256, arrow.INTERVAL_DAY_TIME:
		return false
	case arrow.DECIMAL32, arrow.DECIMAL64, arrow.DECIMAL128:
		decimal := typ.(arrow.DecimalType)
		return 0 <= decimal.GetScale() && decimal.GetScale() <= decimal.GetPrecision()
	case arrow.DICTIONARY:
		return importable(typ.(*arrow.DictionaryType).ValueType)
	}
	if nested, ok := typ.(arrow.NestedType); ok {
		for _, field := range nested.Fields() {
			// DuckDB fails on a list of no items that have a dictionary.
			if !importable(field.Type) || typ.ID() != arrow.STRUCT && holdsDictionary(field.Type) {
				return false
			}
		}
	}
	return true
}

func holdsDictionary(typ arrow.DataType) bool {
	nested, ok := typ.(arrow.NestedType)
	return typ.ID() == arrow.DICTIONARY || ok && slices.ContainsFunc(nested.Fields(), func(field arrow.Field) bool { return holdsDictionary(field.Type) })
}

func (im importer) close() {
	schema := im.schema
	C.duckdb_destroy_arrow_converted_schema(&schema)
}

// importSlice returns a chunk over some of a batch's rows. DuckDB holds the batch
// for as long as any vector points into it.
func (im importer) importSlice(batch *pinnedBatch, offset, rows int) (mapping.DataChunk, error) {
	batch.retain()
	slice := &exportedSlice{batch: batch}
	root := slice.newArray(1, len(batch.columns))
	root.length = C.int64_t(rows)
	for i, column := range batch.columns {
		unsafe.Slice(root.children, root.n_children)[i] = slice.describe(column.Data(), offset, rows)
	}
	root.private_data = C.uintptr_t(cgo.NewHandle(slice))

	// DuckDB moves the root out of the struct that it is given, and may release it
	// before it returns, so that struct cannot be part of the slice's own memory.
	moved := *root
	var chunk unsafe.Pointer
	err := check(C.duckdb_data_chunk_from_arrow(im.conn.handle.Ptr, &moved, im.schema, &chunk))
	if moved.release != nil {
		scantReleaseArray(&moved)
	}
	return mapping.DataChunk{Ptr: chunk}, err
}

// exportedSlice owns the C structs that describe a slice of a batch.
type exportedSlice struct {
	batch  *pinnedBatch
	blocks []unsafe.Pointer
}

func (s *exportedSlice) allocate(size int) unsafe.Pointer {
	block := C.calloc(1, C.size_t(size))
	s.blocks = append(s.blocks, block)
	return block
}

// newArray allocates a struct together with its lists of buffers and children.
func (s *exportedSlice) newArray(buffers, children int) *C.scant_array {
	const pointerSize = int(unsafe.Sizeof(uintptr(0)))
	block := s.allocate(C.sizeof_scant_array + (buffers+children+1)*pointerSize)
	out := (*C.scant_array)(block)
	out.n_buffers, out.n_children = C.int64_t(buffers), C.int64_t(children)
	out.buffers = (*unsafe.Pointer)(unsafe.Add(block, C.sizeof_scant_array))
	out.children = (**C.scant_array)(unsafe.Add(block, C.sizeof_scant_array+buffers*pointerSize))
	out.release = (*[0]byte)(C.scantReleaseArray)
	return out
}

// describe returns the C form of some of data's rows.
func (s *exportedSlice) describe(data arrow.ArrayData, offset, rows int) *C.scant_array {
	offset += data.Offset()
	out := s.newArray(len(data.Buffers()), len(data.Children()))
	out.length, out.offset = C.int64_t(rows), C.int64_t(offset)
	buffers := unsafe.Slice(out.buffers, out.n_buffers)
	for i, buffer := range data.Buffers() {
		switch {
		case buffer != nil && buffer.Len() > 0:
			buffers[i] = unsafe.Pointer(unsafe.SliceData(buffer.Bytes()))
		case i > 0: // The first is the validity bitmap, which may be absent.
			buffers[i] = noBytes
		}
	}
	switch {
	case data.DataType().ID() == arrow.NULL:
		out.n_buffers, out.null_count = 0, out.length
	case data.NullN() != 0 && buffers[0] != nil: // Without a bitmap, the count must be 0.
		out.null_count = -1
	}
	// DuckDB misreads a struct within a struct that has an offset, so a struct's
	// offset moves into its fields and its bitmap.
	isStruct := data.DataType().ID() == arrow.STRUCT
	if isStruct && offset > 0 {
		out.offset = 0
		if buffers[0] != nil {
			size := int(bitutil.BytesForBits(int64(rows))) + 1
			buffers[0] = s.allocate(size)
			bitutil.CopyBitmap(data.Buffers()[0].Bytes(), offset, rows, unsafe.Slice((*byte)(buffers[0]), size), 0)
		}
	}
	children := unsafe.Slice(out.children, out.n_children)
	for i, child := range data.Children() {
		if isStruct {
			children[i] = s.describe(child, offset, rows)
		} else {
			children[i] = s.describe(child, 0, child.Len())
		}
	}
	if data.DataType().ID() == arrow.DICTIONARY {
		out.dictionary = s.describe(data.Dictionary(), 0, data.Dictionary().Len())
	}
	return out
}

//export scantReleaseArray
func scantReleaseArray(released *C.scant_array) {
	handle := cgo.Handle(released.private_data)
	released.release = nil
	if handle == 0 {
		return // A child, which goes with its root.
	}
	slice := handle.Value().(*exportedSlice)
	handle.Delete()
	for _, block := range slice.blocks {
		C.free(block)
	}
	slice.batch.release()
}

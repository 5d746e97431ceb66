package duck

import (
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/duckdb/duckdb-go/v2/mapping"
)

// DuckDB's chunks have 2,048 rows however long those are, but Arrow's offsets reach only 2 GiB
// of text. So a chunk with more than heavyBytes goes a row at a time, which also bounds the copy.
const heavyBytes = 64 << 20

// stringHeader is a duckdb_string_t.
type stringHeader struct {
	length uint32
	_      [12]byte
}

// textBytes adds up the lengths of the texts and blobs in a result's vector.
func textBytes(vector mapping.Vector, typ arrow.DataType, rows mapping.IdxT) (bytes int) {
	switch typ := typ.(type) {
	case *arrow.StringType, *arrow.BinaryType:
		if !holdsStrings(vector) {
			return 0
		}
		validity := (*uint64)(mapping.VectorGetValidity(vector))
		for row, text := range unsafe.Slice((*stringHeader)(mapping.VectorGetData(vector)), rows) {
			if validity == nil || unsafe.Slice(validity, row/64+1)[row/64]>>(row%64)&1 == 1 {
				bytes += int(text.length)
			}
		}
	case *arrow.FixedSizeListType:
		return textBytes(mapping.ArrayVectorGetChild(vector), typ.Elem(), rows*mapping.IdxT(typ.Len()))
	case arrow.ListLikeType:
		return textBytes(mapping.ListVectorGetChild(vector), typ.Elem(), mapping.ListVectorGetSize(vector))
	case *arrow.StructType:
		for i, field := range typ.Fields() {
			bytes += textBytes(mapping.StructVectorGetChild(vector, mapping.IdxT(i)), field.Type, rows)
		}
	}
	return bytes
}

// holdsStrings is false for a type that only becomes text in Arrow, such as UUID.
func holdsStrings(vector mapping.Vector) bool {
	typ := mapping.VectorGetColumnType(vector)
	defer mapping.DestroyLogicalType(&typ)
	id := mapping.GetTypeId(typ)
	return id == mapping.TypeVarchar || id == mapping.TypeBlob
}

func (r *Result) nextHeavyRow() (arrow.RecordBatch, error) {
	types := make([]mapping.LogicalType, r.schema.NumFields())
	for i := range types {
		types[i] = mapping.ColumnLogicalType(r.handle, mapping.IdxT(i))
		defer mapping.DestroyLogicalType(&types[i])
	}
	row := mapping.CreateDataChunk(types)
	defer mapping.DestroyDataChunk(&row)
	selection := mapping.CreateSelectionVector(1)
	defer mapping.DestroySelectionVector(&selection)
	*mapping.SelectionVectorGetDataPtr(selection) = mapping.SelT(r.heavyRow)
	for i := range mapping.IdxT(len(types)) {
		vector := mapping.DataChunkGetVector(row, i)
		mapping.VectorReferenceVector(vector, mapping.DataChunkGetVector(r.heavy, i))
		mapping.SliceVector(vector, selection, 1)
	}
	mapping.DataChunkSetSize(row, 1)
	if r.heavyRow++; r.heavyRow == mapping.DataChunkGetSize(r.heavy) {
		defer mapping.DestroyDataChunk(&r.heavy)
	}
	return r.export(row)
}

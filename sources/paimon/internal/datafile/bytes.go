package datafile

import (
	"errors"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"

	"github.com/scant-sql/scant/sources/paimon/internal/column"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
)

const errBatchTooLarge = format.ValueError("the values of one batch exceed 2 GiB")

// bytesReader reads text or bytes that are not inside a list. It does what a
// leafReader would, but copies from the page straight into the array.
type bytesReader struct {
	groups rowGroups
	typ    arrow.DataType
	chunk  *file.ByteArrayColumnChunkReader
	// present is the definition level of a value that is not NULL.
	present    int16
	definition []int16
	values     []parquet.ByteArray

	// The array that is being loaded.
	offsets []int32
	data    []byte
	valid   column.Validity
}

func (r *bytesReader) load(rows int) error {
	r.definition = slices.Grow(r.definition[:0], rows)[:rows]
	r.values = slices.Grow(r.values[:0], rows)[:rows]
	// The last batch is the best guess of this one's size.
	r.offsets, r.data = make([]int32, 1, rows+1), make([]byte, 0, len(r.data)+len(r.data)/32)
	r.valid = column.Validity{Bits: make([]byte, (rows+7)/8)}
	return r.groups.advance(rows, r.startChunk, r.readInPage)
}

func (r *bytesReader) startChunk(pages file.PageReader) {
	source := r.groups.source
	descriptor := source.footer.Schema.Column(r.groups.column)
	//nolint:staticcheck // No other constructor of a typed reader takes our pageReader.
	r.chunk = file.NewColumnReader(descriptor, pages, memory.DefaultAllocator, source.pool).(*file.ByteArrayColumnChunkReader)
	r.present = descriptor.MaxDefinitionLevel()
}

func (r *bytesReader) readInPage(most int64) (int64, error) {
	first := len(r.offsets) - 1
	rows, count, err := r.chunk.ReadBatchInPage(most, r.values, r.definition[first:], nil)
	if err != nil {
		return 0, err
	}
	values, size := r.values[:count], 0
	for _, value := range values {
		size += len(value)
	}
	if len(r.data)+size > math.MaxInt32 {
		return 0, errBatchTooLarge
	}

	offsets, data := r.offsets, slices.Grow(r.data, size)
	bitutil.SetBitsTo(r.valid.Bits, int64(first), rows, true)
	for i, level := range r.definition[first:][:rows] {
		if level != r.present {
			bitutil.ClearBit(r.valid.Bits, first+i)
			r.valid.Nulls++
		} else if len(values) > 0 {
			data, values = append(data, values[0]...), values[1:]
		} else {
			return 0, errors.New("a page has fewer values than its levels count")
		}
		offsets = append(offsets, int32(len(data)))
	}
	r.offsets, r.data = offsets, data
	return rows, nil
}

func (r *bytesReader) levels() levels { return levels{definition: r.definition} }

func (r *bytesReader) assemble(int) (arrow.Array, error) {
	return newByteArray(r.typ, r.valid, r.offsets, r.data)
}

package datafile

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

// needsRewrite finds the pages that the library cannot decode: values of a fixed width
// that share prefixes, as Java writes wide decimals in version 2 files, and 32-bit
// integers, whose deltas DuckDB lets grow to 33 bits.
func needsRewrite(descriptor *schema.Column, p *page) bool {
	return p.encoding == encodings.DeltaByteArray && descriptor.PhysicalType() == parquet.Types.FixedLenByteArray ||
		p.encoding == encodings.DeltaBinaryPacked && descriptor.PhysicalType() == parquet.Types.Int32
}

// withoutDeltas rewrites such a page as a plain one, by decoding its values as those of a wider type.
func withoutDeltas(descriptor *schema.Column, p *page) (*page, error) {
	values, err := valuesOf(descriptor, p)
	if err != nil {
		return nil, err
	}
	// The count of values follows the sizes of their blocks.
	var count uint64
	for rest, i := values, 0; i < 3 && len(values) > 0; i++ {
		var size int
		if count, size = binary.Uvarint(rest); size <= 0 {
			return nil, errShortPage
		}
		rest = rest[size:]
	}
	width := widthOf(descriptor)
	if count > uint64(p.values) || int64(count)*int64(width) > maxPageSize {
		return nil, errors.New("a page has an impossible number of values")
	}

	node := schema.NewByteArrayNode("", parquet.Repetitions.Required, -1)
	if p.encoding == encodings.DeltaBinaryPacked {
		node = schema.NewInt64Node("", parquet.Repetitions.Required, -1)
	}
	wider := schema.NewColumn(node, 0, 0)
	header := pageHeader{kind: file.PageTypeDataPage, values: int32(count), encoding: p.encoding, plainSize: int32(len(values))}
	pages := &libraryPages{descriptor: wider, pages: new(pageReader), waiting: &page{header, values}}

	plain := &page{p.pageHeader, slices.Clone(p.data[:len(p.data)-len(values)])}
	//nolint:staticcheck // No other constructor of a typed reader takes our pages.
	switch reader := file.NewColumnReader(wider, pages, memory.DefaultAllocator, &libraryBuffers).(type) {
	case *file.Int64ColumnChunkReader:
		err = eachValue(reader.ReadBatch, int(count), func(value int64) error {
			plain.data = littleEndian.AppendUint32(plain.data, uint32(value))
			return nil
		})
	case *file.ByteArrayColumnChunkReader:
		err = eachValue(reader.ReadBatchInPage, int(count), func(value parquet.ByteArray) error {
			if plain.data = append(plain.data, value...); len(value) != width {
				return errors.New("a value has not the width of its column")
			}
			return nil
		})
	}
	if err != nil {
		return nil, err
	}
	plain.encoding, plain.plainSize = encodings.Plain, int32(len(plain.data))
	return plain, nil
}

func eachValue[T any](readBatch func(int64, []T, []int16, []int16) (int64, int, error), count int, use func(T) error) error {
	for batch := make([]T, 1024); count > 0; {
		_, read, err := readBatch(int64(min(count, len(batch))), batch, nil, nil)
		if err != nil {
			return err
		} else if read == 0 {
			return errShortPage
		}
		for _, value := range batch[:read] {
			if err := use(value); err != nil {
				return err
			}
		}
		count -= read
	}
	return nil
}

// valuesOf returns what follows a data page's levels.
func valuesOf(descriptor *schema.Column, p *page) (values []byte, err error) {
	values = p.data[p.repetitionBytes+p.definitionBytes:]
	for _, maxLevel := range []int16{descriptor.MaxRepetitionLevel(), descriptor.MaxDefinitionLevel()} {
		if maxLevel > 0 && p.kind == file.PageTypeDataPage {
			if _, values, err = cutBits(values); err != nil {
				return nil, err
			}
		}
	}
	return values, nil
}

// checkDeltas bounds the blocks of a page's deltas, since the library allocates and fills any that it is told of.
func checkDeltas(descriptor *schema.Column, p *page) error {
	if p.kind == file.PageTypeDictionaryPage ||
		p.encoding != encodings.DeltaBinaryPacked && p.encoding != encodings.DeltaLengthByteArray && p.encoding != encodings.DeltaByteArray {
		return nil
	}
	values, err := valuesOf(descriptor, p)
	if err == nil {
		values, err = skipDeltas(values, p.values)
	}
	if err == nil && p.encoding == encodings.DeltaByteArray {
		// The lengths of the suffixes follow those of the prefixes.
		_, err = skipDeltas(values, p.values)
	}
	return err
}

// largestDeltaBlock is far above the 128 to 2048 values that writers use.
const largestDeltaBlock = 1 << 16

// skipDeltas returns what follows a run of deltas. It leaves a run that is cut off to the library.
func skipDeltas(data []byte, mostValues int32) ([]byte, error) {
	if len(data) == 0 {
		return nil, nil
	}
	take := func(n uint64) (taken []byte) {
		n = min(n, uint64(len(data)))
		taken, data = data[:n], data[n:]
		return taken
	}
	number := func() uint64 {
		value, size := binary.Uvarint(data)
		take(uint64(max(size, -size, 1)))
		return value
	}
	block, parts, count, _ := number(), number(), number(), number()
	if block > largestDeltaBlock || parts == 0 || parts > block || count > uint64(mostValues) {
		return nil, errors.New("a page has impossible blocks of deltas")
	}
	// The first value is in the header. Each block has a least delta, and a width for each part.
	for read := uint64(1); read < count && len(data) > 0; {
		number()
		for _, width := range take(parts) {
			if read < count {
				take(block / parts * uint64(width) / 8)
				read += block / parts
			}
		}
	}
	return data, nil
}

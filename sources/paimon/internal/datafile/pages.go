package datafile

import (
	"bufio"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/klauspost/compress/zstd"
)

const (
	// headerBuffer holds a usual page header. A page's body is read around it.
	headerBuffer = 128
	maxPageSize  = parquet.DefaultMaxUncompressedPageSize
)

// pageReader feeds one column chunk's pages to the Parquet library's decoders.
// It stands in for the library's own reader, which reads at least 16 KiB ahead,
// ignores checksums, and allocates whatever size a zstd frame claims.
type pageReader struct {
	// The decoders call only the methods defined here, as they never seek.
	file.PageReader

	input      *bufio.Reader
	size       int64
	codec      compress.Compression
	valuesLeft int64
	page       file.Page
	err        error
	// Each page overwrites these; converters copy what they keep.
	compressed, plain []byte
}

func (p *pageReader) open(s *source, chunk *metadata.ColumnChunkMetaData) error {
	start, size := chunk.DataPageOffset(), chunk.TotalCompressedSize()
	if dictionary := chunk.DictionaryPageOffset(); chunk.HasDictionaryPage() && dictionary > 0 {
		start = min(start, dictionary)
	}
	if start < 0 || size < 0 || size > s.size-start {
		return errors.New("a column chunk lies outside the file")
	}
	p.input = bufio.NewReaderSize(io.NewSectionReader(s.input, start, size), headerBuffer)
	p.size, p.codec, p.valuesLeft = size, chunk.Compression(), chunk.NumValues()
	return nil
}

func (p *pageReader) Page() file.Page { return p.page }
func (p *pageReader) Err() error      { return p.err }
func (p *pageReader) Close() error    { return nil }

// GetDictionaryPage finds nothing new: Next has already passed on any dictionary.
func (p *pageReader) GetDictionaryPage() (*file.DictionaryPage, error) { return nil, nil }

func (p *pageReader) Next() bool {
	p.page = nil
	for p.page == nil && p.err == nil && p.valuesLeft > 0 {
		p.page, p.err = p.readPage()
	}
	return p.page != nil
}

// readPage returns no page for one that holds nothing to decode.
func (p *pageReader) readPage() (file.Page, error) {
	h, err := readPageHeader(p.input)
	if err != nil {
		return nil, fmt.Errorf("page header: %w", err)
	}
	levelBytes := int64(h.definitionBytes) + int64(h.repetitionBytes)
	if min(h.compressedSize, h.plainSize, h.values, h.definitionBytes, h.repetitionBytes) < 0 ||
		int64(h.compressedSize) > p.size || int64(h.plainSize) > maxPageSize ||
		levelBytes > int64(min(h.compressedSize, h.plainSize)) {
		return nil, errors.New("a page header has impossible sizes")
	}
	p.compressed = resize(p.compressed, h.compressedSize)
	if _, err := io.ReadFull(p.input, p.compressed); err != nil {
		return nil, err
	}
	if h.hasChecksum && crc32.ChecksumIEEE(p.compressed) != uint32(h.checksum) {
		return nil, errors.New("a page fails its checksum")
	}

	// The decoders keep pointing into a dictionary, so it gets a buffer of its own.
	var plain []byte
	if h.kind == file.PageTypeDictionaryPage {
		plain = make([]byte, h.plainSize)
	} else {
		p.plain = resize(p.plain, h.plainSize)
		plain = p.plain
	}
	codec := p.codec
	if h.uncompressed {
		codec = compress.Codecs.Uncompressed
	}
	copy(plain, p.compressed[:levelBytes])
	if err := decompress(codec, plain[levelBytes:], p.compressed[levelBytes:]); err != nil {
		return nil, err
	}

	data := memory.NewBufferBytes(plain)
	switch {
	case h.kind == file.PageTypeDictionaryPage:
		return file.NewDictionaryPage(data, h.values, h.encoding), nil
	case h.values == 0:
		return nil, nil
	}
	if p.valuesLeft -= int64(h.values); p.valuesLeft < 0 {
		return nil, errors.New("the pages have more values than their column chunk")
	}
	if h.kind == file.PageTypeDataPageV2 {
		return file.NewDataPageV2(data, h.values, h.nulls, h.rows, h.encoding,
			h.definitionBytes, h.repetitionBytes, h.plainSize, false), nil
	}
	return file.NewDataPageV1(data, h.values, h.encoding, h.definitionEncoding, h.repetitionEncoding, h.plainSize), nil
}

// resize leaves room at the end, which lets zstd copy in whole words.
func resize(buffer []byte, size int32) []byte {
	return slices.Grow(buffer[:0], int(size)+64)[:size]
}

// zstdDecoder never writes past the capacity that it is given.
var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderConcurrency(0))
})

// decompress fills all of plain.
func decompress(compression compress.Compression, plain, compressed []byte) error {
	if len(plain) == 0 {
		return nil
	}
	var decoded []byte
	if compression == compress.Codecs.Zstd {
		decoder, err := zstdDecoder()
		if err != nil {
			return err
		}
		if decoded, err = decoder.DecodeAll(compressed, plain[:0]); err != nil {
			return err
		}
	} else {
		codec, err := compress.GetCodec(compression)
		if err != nil {
			return err
		}
		if decoded, err = compress.Decode(codec, plain, compressed); err != nil {
			return err
		}
	}
	if len(decoded) != len(plain) {
		return fmt.Errorf("a page holds %d bytes instead of %d", len(decoded), len(plain))
	}
	if &decoded[0] != &plain[0] {
		copy(plain, decoded)
	}
	return nil
}

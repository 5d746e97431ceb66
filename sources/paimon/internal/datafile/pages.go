package datafile

import (
	"errors"
	"fmt"
	"hash/crc32"
	"sort"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"

	"github.com/scant-sql/scant/sources/paimon/internal/column"
)

const (
	// usualHeader holds a page header without statistics.
	usualHeader, maxHeader = 64, 16 << 20
	maxPageSize            = parquet.DefaultMaxUncompressedPageSize
	// pageSlack at the end of a buffer lets zstd copy in whole words.
	pageSlack = 64
)

// A page is decompressed. A data page lasts until the next one is read.
type page struct {
	pageHeader
	data []byte
}

// A pageLocation comes from an offset index.
type pageLocation struct{ bytes, rows span }

// pageReader reads one column chunk's pages. It stands in for the library's own
// reader, which reads at least 16 KiB ahead, ignores checksums, and allocates
// whatever size a zstd frame claims.
type pageReader struct {
	stream     stream
	codec      compress.Compression
	plainSize  int64
	valuesLeft int64
	// locations is nil unless pages are to be skipped.
	locations []pageLocation
	// The next page starts at offset, unless it is a data page before skipTo.
	offset, skipTo int64
	dictionary     *page
	memory         column.Arena
}

// open prepares to read the pages that hold some rows.
func (p *pageReader) open(in *input, chunk *metadata.ColumnChunkMetaData, locations []pageLocation, rows []span) error {
	start := chunk.DataPageOffset()
	if dictionary := chunk.DictionaryPageOffset(); chunk.HasDictionaryPage() && dictionary > 0 {
		start = min(start, dictionary)
	}
	bytes := span{start, start + chunk.TotalCompressedSize()}
	if !in.holds(bytes) {
		return errors.New("a column chunk lies outside the file")
	}
	firstPage := min(chunk.DataPageOffset(), bytes.end)
	p.stream = stream{input: in, chunk: bytes, firstPage: span{firstPage, firstPage}, wanted: []span{bytes}}
	p.codec, p.valuesLeft, p.locations = chunk.Compression(), chunk.NumValues(), locations
	p.offset, p.skipTo, p.dictionary, p.plainSize = start, 0, nil, chunk.TotalUncompressedSize()
	if locations == nil {
		return nil
	}
	if !bytes.contains(span{locations[0].bytes.start, locations[len(locations)-1].bytes.end}) {
		return errors.New("a page lies outside its column chunk")
	}
	p.stream.firstPage, p.stream.wanted = p.locate(rows[0].start).bytes, nil
	if dictionary := (span{start, locations[0].bytes.start}); dictionary.size() > 0 {
		p.stream.wanted = []span{dictionary}
	}
	for _, rows := range rows {
		pages := span{p.locate(rows.start).bytes.start, p.locate(rows.end - 1).bytes.end}
		p.stream.wanted = extend(p.stream.wanted, pages, maxGap)
	}
	return nil
}

func (p *pageReader) locate(row int64) pageLocation {
	return p.locations[sort.Search(len(p.locations), func(i int) bool { return p.locations[i].rows.end > row })]
}

// jump makes a row's page the next data page, unless it has been read or cannot be found.
func (p *pageReader) jump(row int64) (firstRow int64, jumped bool) {
	if p.locations == nil {
		return 0, false
	}
	location := p.locate(row)
	p.skipTo = location.bytes.start
	return location.rows.start, p.skipTo >= p.offset
}

// next returns the next data page that has values, or nil after the last. It keeps
// any dictionary that it meets on the way.
func (p *pageReader) next() (*page, error) {
	for p.valuesLeft > 0 {
		if p.locations != nil && p.offset >= p.locations[0].bytes.start {
			p.offset = max(p.offset, p.skipTo)
		}
		if p.offset >= p.stream.chunk.end {
			break
		}
		page, err := p.read()
		switch {
		case err != nil:
			return nil, err
		case page.kind == file.PageTypeDictionaryPage && p.dictionary != nil:
			return nil, errors.New("a column chunk has two dictionaries")
		case page.kind == file.PageTypeDictionaryPage:
			p.dictionary = page
		case int64(page.values) > p.valuesLeft:
			return nil, errors.New("the pages have more values than their column chunk")
		case page.values > 0:
			p.valuesLeft -= int64(page.values)
			return page, nil
		}
	}
	return nil, nil
}

func (p *pageReader) read() (*page, error) {
	var scratch column.Arena
	defer scratch.Release()
	h, err := p.readHeader(&scratch)
	if err != nil {
		return nil, err
	}
	body := span{p.offset, p.offset + int64(h.compressedSize)}
	levelBytes := int64(h.definitionBytes) + int64(h.repetitionBytes)
	// Writers differ over what the chunk's size includes, so it bounds only a page that is large.
	largest := min(max(p.plainSize, 2<<20), maxPageSize)
	if min(h.compressedSize, h.plainSize, h.values, h.definitionBytes, h.repetitionBytes) < 0 ||
		body.end > p.stream.chunk.end || int64(h.plainSize) > largest ||
		levelBytes > int64(min(h.compressedSize, h.plainSize)) {
		return nil, errors.New("a page header has impossible sizes")
	}
	compressed, err := p.stream.read(body, &scratch)
	if err != nil {
		return nil, err
	}
	if h.hasChecksum && crc32.ChecksumIEEE(compressed) != uint32(h.checksum) {
		return nil, errors.New("a page fails its checksum")
	}
	p.offset = body.end

	// A dictionary outlasts the pages after it, so it stays out of their memory.
	var memory *column.Arena
	if h.kind != file.PageTypeDictionaryPage {
		memory = &p.memory
		memory.Release()
	}
	plain := column.Make[byte](memory, int(h.plainSize)+pageSlack)[:h.plainSize]
	codec := p.codec
	if h.uncompressed {
		codec = compress.Codecs.Uncompressed
	}
	copy(plain, compressed[:levelBytes])
	err = decompress(codec, plain[levelBytes:], compressed[levelBytes:])
	return &page{h, plain[:len(plain):len(plain)]}, err
}

// readHeader reads more and more, since only parsing finds a header's end.
func (p *pageReader) readHeader(scratch *column.Arena) (pageHeader, error) {
	for size := int64(usualHeader); ; size *= 8 {
		end := min(p.offset+size, p.stream.chunk.end)
		data, err := p.stream.read(span{p.offset, end}, scratch)
		if err != nil {
			return pageHeader{}, err
		}
		h, length, err := parsePageHeader(data)
		if err == nil {
			p.offset += int64(length)
			return h, nil
		} else if end == p.stream.chunk.end || size >= maxHeader {
			return pageHeader{}, fmt.Errorf("page header: %w", err)
		}
	}
}

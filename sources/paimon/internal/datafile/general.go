package datafile

import (
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/scant-sql/scant/sources/paimon/internal/column"
)

// generalDecoder has the Parquet library decode any nesting and any encoding.
type generalDecoder struct {
	descriptor *schema.Column
	records    file.RecordReader
}

var libraryBuffers = sync.Pool{New: func() any { return memory.NewResizableBuffer(memory.DefaultAllocator) }}

func newGeneralDecoder(descriptor *schema.Column, info file.LevelInfo, pages *pageReader) *generalDecoder {
	records := file.NewRecordReader(descriptor, info, arrow.BinaryTypes.Binary, memory.DefaultAllocator, &libraryBuffers)
	records.SetPageReader(&libraryPages{descriptor: descriptor, pages: pages})
	return &generalDecoder{descriptor, records}
}

func (d *generalDecoder) read(rows int, arena *column.Arena) (physical, error) {
	d.records.Reset()
	if err := d.records.Reserve(int64(rows)); err != nil {
		return physical{}, err
	}
	for left := int64(rows); left > 0; {
		read, err := d.records.ReadRecords(left)
		if err != nil {
			return physical{}, err
		} else if read == 0 {
			return physical{}, errFewValues
		}
		left -= read
	}

	kind := d.descriptor.PhysicalType()
	if kind == parquet.Types.ByteArray || kind == parquet.Types.FixedLenByteArray {
		built := d.records.(file.BinaryRecordReader).GetBuilderChunks()[0]
		values := physical{count: built.Len(), valid: column.Validity{Bits: built.NullBitmapBytes(), Nulls: built.NullN()}}
		if varying, isVarying := built.(*array.Binary); isVarying {
			values.offsets, values.data = column.Offsets(varying), varying.ValueBytes()
		} else if values.count > 0 {
			values.data = built.Data().Buffers()[1].Bytes()
		}
		return values, nil
	}
	values := physical{count: d.records.ValuesWritten()}
	if kind == parquet.Types.Boolean {
		values.data = d.records.(file.BooleanRecordReader).ReleaseValueBitmap().Bytes()
	} else {
		values.data = column.Make[byte](arena, values.count*widthOf(d.descriptor))
		copy(values.data, d.records.Values())
	}
	if nulls := int(d.records.NullCount()); nulls > 0 {
		values.valid = column.Validity{Bits: d.records.ReleaseValidBits().Bytes(), Nulls: nulls}
	}
	return values, nil
}

func (d *generalDecoder) levels() levels {
	count := d.records.LevelsPos()
	found := levels{definition: d.records.DefLevels()[:count]}
	if repetition := d.records.RepLevels(); len(repetition) > 0 {
		found.repetition = repetition[:count]
	}
	return found
}

// libraryPages hands pages to the library: the dictionary, if any, and then the next data pages.
type libraryPages struct {
	// The decoders call only the methods defined here, as they never seek.
	file.PageReader

	descriptor     *schema.Column
	pages          *pageReader
	sentDictionary bool
	waiting        *page
	current        file.Page
	err            error
}

func (p *libraryPages) Page() file.Page { return p.current }
func (p *libraryPages) Err() error      { return p.err }
func (p *libraryPages) Close() error    { return nil }

// GetDictionaryPage finds nothing new: Next has already passed on any dictionary.
func (p *libraryPages) GetDictionaryPage() (*file.DictionaryPage, error) { return nil, nil }

func (p *libraryPages) Next() bool {
	if p.current = nil; p.waiting == nil && p.err == nil {
		if p.waiting, p.err = p.pages.next(); p.err == nil && p.waiting != nil {
			p.err = checkDeltas(p.descriptor, p.waiting)
		}
		if p.err != nil {
			p.waiting = nil
		} else if p.waiting != nil && needsRewrite(p.descriptor, p.waiting) {
			p.waiting, p.err = withoutDeltas(p.descriptor, p.waiting)
		}
	}
	next := p.waiting
	if next == nil {
		return false
	}
	if dictionary := p.pages.dictionary; dictionary != nil && !p.sentDictionary {
		p.sentDictionary = true
		p.current = file.NewDictionaryPage(memory.NewBufferBytes(dictionary.data), dictionary.values, dictionary.encoding)
		return true
	}
	p.waiting = nil
	if data := memory.NewBufferBytes(next.data); next.kind == file.PageTypeDataPageV2 {
		p.current = file.NewDataPageV2(data, next.values, next.nulls, next.rows, next.encoding,
			next.definitionBytes, next.repetitionBytes, next.plainSize, false)
	} else {
		p.current = file.NewDataPageV1(data, next.values, next.encoding, next.definitionEncoding, next.repetitionEncoding, next.plainSize)
	}
	return true
}

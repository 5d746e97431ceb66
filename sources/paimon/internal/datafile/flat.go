package datafile

import (
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/scant-sql/scant/sources/paimon/internal/column"
)

var encodings = parquet.Encodings

// isFlat reports whether a flatDecoder can read a chunk.
func isFlat(descriptor *schema.Column, chunk *metadata.ColumnChunkMetaData) bool {
	simple := []parquet.Encoding{encodings.Plain, encodings.PlainDict, encodings.RLEDict, encodings.RLE, encodings.BitPacked}
	return len(descriptor.ColumnPath()) == 1 && descriptor.MaxRepetitionLevel() == 0 && len(chunk.Encodings()) > 0 &&
		!slices.ContainsFunc(chunk.Encodings(), func(e parquet.Encoding) bool { return !slices.Contains(simple, e) })
}

// flatDecoder decodes what most tables are made of: columns outside any other,
// either plain or with a dictionary. It goes from pages straight to Arrow's
// layout, at a fraction of a generalDecoder's cost.
type flatDecoder struct {
	pages      *pageReader
	isOptional bool
	isBoolean  bool
	values     valueBuffer
	// dictionary is decoded when a page first needs it.
	dictionary *physical

	// What is left of the current page. Its values are in plain or, if isCoded, in codes.
	rowsLeft int
	present  hybrid
	isCoded  bool
	plain    []byte
	codes    hybrid
}

func newFlatDecoder(descriptor *schema.Column, pages *pageReader) *flatDecoder {
	return &flatDecoder{
		pages:      pages,
		isOptional: descriptor.MaxDefinitionLevel() > 0,
		isBoolean:  descriptor.PhysicalType() == parquet.Types.Boolean,
		values:     valueBuffer{width: widthOf(descriptor)},
	}
}

func (d *flatDecoder) levels() levels { return levels{} }
func (d *flatDecoder) dropPage()      { d.rowsLeft = 0 }

// read decodes the values that are present, and then spreads them out among the NULLs.
func (d *flatDecoder) read(rows int, arena *column.Arena) (physical, error) {
	var present []byte // It is nil while there can have been no NULL.
	d.values.start(rows, arena)
	for row := 0; row < rows; {
		if d.rowsLeft == 0 {
			if err := d.startPage(); err != nil {
				return physical{}, err
			}
		}
		inPage := min(rows-row, d.rowsLeft)
		count := inPage
		if d.isOptional && (present != nil || !d.present.skipOnes(inPage)) {
			if present == nil {
				present = newBitmap(rows)
				bitutil.SetBitsTo(present, 0, int64(row), true)
			}
			if err := d.present.readBits(present, row, inPage); err != nil {
				return physical{}, err
			}
			count = bitutil.CountSetBits(present, row, inPage)
		}
		if err := d.readValues(count); err != nil {
			return physical{}, err
		}
		row, d.rowsLeft = row+inPage, d.rowsLeft-inPage
	}
	return d.values.finish(rows, present), nil
}

func (d *flatDecoder) readValues(count int) (err error) {
	switch {
	case count == 0:
		return nil
	case d.isBoolean:
		return d.values.appendBits(&d.codes, count)
	case d.isCoded:
		var scratch column.Arena
		defer scratch.Release()
		codes := column.Make[uint32](&scratch, count)
		if err := d.codes.read(codes); err != nil {
			return err
		}
		return d.values.appendCoded(d.dictionary, codes)
	}
	d.plain, err = d.values.appendPlain(d.plain, count)
	return err
}

func (d *flatDecoder) startPage() error {
	page, err := d.pages.next()
	if err != nil {
		return err
	} else if page == nil {
		return errFewValues
	}
	d.rowsLeft, d.isCoded = int(page.values), false

	data := page.data
	switch {
	case page.kind == file.PageTypeDataPageV2:
		data = data[page.repetitionBytes:]
		d.present, data = hybrid{data: data[:page.definitionBytes], width: 1}, data[page.definitionBytes:]
	case d.isOptional && page.definitionEncoding != encodings.RLE:
		return refusal(fmt.Sprintf("the encoding %s for NULLs", page.definitionEncoding))
	case d.isOptional:
		if d.present, data, err = cutBits(data); err != nil {
			return err
		}
	}

	switch isCoded := page.encoding == encodings.PlainDict || page.encoding == encodings.RLEDict; {
	case len(data) == 0: // All are NULL.
		d.plain, d.codes = nil, hybrid{}
	case d.isBoolean && page.encoding == encodings.Plain:
		d.codes = hybrid{width: 1, left: 8 * len(data), packed: data}
	case d.isBoolean && page.encoding == encodings.RLE:
		d.codes, _, err = cutBits(data)
	case page.encoding == encodings.Plain:
		d.plain = data
	case isCoded && !d.isBoolean && data[0] <= 32:
		d.isCoded, d.codes = true, hybrid{data: data[1:], width: uint(data[0])}
		err = d.decodeDictionary()
	default:
		err = fmt.Errorf("a page has the unexpected encoding %s", page.encoding)
	}
	return err
}

// cutBits splits off runs of bits that follow their size.
func cutBits(data []byte) (_ hybrid, rest []byte, _ error) {
	if len(data) < 4 || int64(littleEndian.Uint32(data)) > int64(len(data)-4) {
		return hybrid{}, nil, errShortPage
	}
	end := 4 + int(littleEndian.Uint32(data))
	return hybrid{data: data[4:end], width: 1}, data[end:], nil
}

func (d *flatDecoder) decodeDictionary() error {
	page := d.pages.dictionary
	switch {
	case d.dictionary != nil:
		return nil
	case page == nil:
		return errors.New("a page refers to a dictionary that is missing")
	case int(page.values)*max(d.values.width, 1) > len(page.data):
		return errShortPage
	}
	entries, count := valueBuffer{width: d.values.width}, int(page.values)
	entries.start(count, nil)
	if _, err := entries.appendPlain(page.data, count); err != nil {
		return err
	}
	d.dictionary = new(entries.finish(count, nil))
	return nil
}

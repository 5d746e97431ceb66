package datafile

import (
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/scant-sql/scant/sources/paimon/internal/cast"
	"github.com/scant-sql/scant/sources/paimon/internal/column"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
)

var errFewValues = errors.New("a row group has fewer values than rows")

// physical is values as Parquet types them, with a slot for each NULL.
type physical struct {
	count int
	valid column.Validity
	// data holds values of one width, or booleans as bits, or the bytes that offsets point into.
	data    []byte
	offsets []int32
}

// A decoder decodes the pages of a column chunk.
type decoder interface {
	read(rows int, arena *column.Arena) (physical, error)
	// levels are those of the last read. Only columns inside others need them.
	levels() levels
}

// leafReader reads one Parquet column.
type leafReader struct {
	source     *source
	index      int
	descriptor *schema.Column
	info       file.LevelInfo
	// convert makes arrays of typ, the stored type.
	typ     arrow.DataType
	convert converter
	// cast turns the stored type into the wanted one. keepsOrder says that it changes no value.
	cast       func(arrow.Array) (arrow.Array, error)
	keepsOrder bool

	pages   pageReader
	isFlat  bool
	decoder decoder
	// row is the next one that the decoder will give, counted in its row group.
	row    int64
	loaded arrow.Array
}

func (s *source) openLeaf(node pqarrow.SchemaField, stored, wanted format.Type) (columnReader, error) {
	r := &leafReader{source: s, index: node.ColIndex, descriptor: s.footer.Schema.Column(node.ColIndex), info: node.LevelInfo}
	typ := stored.Arrow()
	r.cast = func(values arrow.Array) (arrow.Array, error) { return cast.Apply(values, stored, wanted) }
	r.keepsOrder = keepsValues(stored, wanted)
	if s.isForeign {
		r.cast = func(values arrow.Array) (arrow.Array, error) { return column.Widen(values, wanted.Arrow()) }
		if typ = foreignType(r.descriptor, typ); !column.CanWiden(typ, wanted.Arrow()) {
			return nil, s.mismatch(node, stored)
		}
	}
	if r.convert = converterFor(r.descriptor, typ, stored.Precision); r.convert == nil {
		return nil, s.mismatch(node, stored)
	}
	r.typ, s.leaves = typ, append(s.leaves, r)
	return r, nil
}

// keepsValues reports whether a type is unchanged, or a number that has only grown wider.
func keepsValues(stored, wanted format.Type) bool {
	if from := stored.Arrow(); arrow.IsInteger(from.ID()) || arrow.IsFloating(from.ID()) || arrow.IsDecimal(from.ID()) {
		return column.CanWiden(from, wanted.Arrow())
	}
	return stored.Kind == wanted.Kind && stored.Precision == wanted.Precision
}

func (r *leafReader) startGroup(group int, locations []pageLocation, rows []span) error {
	chunk, err := r.source.footer.RowGroup(group).ColumnChunk(r.index)
	if err != nil {
		return err
	}
	for _, encoding := range chunk.Encodings() {
		if encoding > encodings.ByteStreamSplit {
			return refusal(fmt.Sprintf("the encoding number %d", encoding))
		}
	}
	if chunk.CryptoMetadata() != nil {
		return refusal("encryption")
	}
	r.isFlat, r.decoder, r.row = isFlat(r.descriptor, chunk), nil, 0
	if err := r.pages.open(r.source.input, chunk, locations, rows); err != nil || locations != nil {
		return err
	}
	r.measureFirstPage(group)
	return nil
}

// measureFirstPage uses an offset index that came with the footer, since too low a guess costs a round trip.
func (r *leafReader) measureFirstPage(group int) {
	in, footer := r.source.input, r.source.footer.RowGroup(group)
	at, hasIndex := footer.OffsetIndexLocation(r.index)
	if index := spanOf(at); hasIndex && in.holds(index) && in.tail.contains(index) {
		data, _ := in.tail.slice(index) // It has arrived.
		if locations, err := parseLocations(data, footer.NumRows()); err == nil {
			r.pages.stream.firstPage.end = locations[0].bytes.end
		}
	}
}

func (r *leafReader) load(rows span, arena *column.Arena) error {
	if err := r.seek(rows.start); err != nil {
		return err
	}
	values, err := r.decoder.read(int(rows.size()), arena)
	if err != nil {
		return err
	}
	r.row = rows.end
	if r.loaded, err = r.convert(values, arena); err == nil && r.loaded.DataType().ID() == arrow.STRING && !allUTF8(values) {
		return format.ErrNotUTF8
	}
	return err
}

// seek passes over whole pages unread, and decodes what is left in order to drop it.
func (r *leafReader) seek(row int64) error {
	const mostAtOnce = 8192
	jumped := false
	if row > r.row {
		var firstRow int64
		if firstRow, jumped = r.pages.jump(row); jumped {
			r.row = firstRow
		}
	}
	if flat, isFlat := r.decoder.(*flatDecoder); isFlat && jumped {
		flat.dropPage()
	} else if r.decoder == nil && r.isFlat {
		r.decoder = newFlatDecoder(r.descriptor, &r.pages)
	} else if r.decoder == nil || jumped {
		r.decoder = newGeneralDecoder(r.descriptor, r.info, &r.pages)
	}
	for r.row < row {
		var scratch column.Arena
		rows := min(row-r.row, mostAtOnce)
		if _, err := r.decoder.read(int(rows), &scratch); err != nil {
			return err
		}
		scratch.Release()
		r.row += rows
	}
	return nil
}

func (r *leafReader) levels() levels { return r.decoder.levels() }

func (r *leafReader) assemble(int) (arrow.Array, error) {
	values := r.loaded
	r.loaded = nil
	return r.cast(values)
}

// allUTF8 checks all the text at once, and then that no value starts inside a character.
func allUTF8(text physical) bool {
	if isASCII(text.data) {
		return true
	}
	for _, start := range text.offsets {
		if int(start) < len(text.data) && !utf8.RuneStart(text.data[start]) {
			return false
		}
	}
	return utf8.Valid(text.data)
}

func isASCII(text []byte) bool {
	var seen uint64
	for ; len(text) >= 32; text = text[32:] {
		seen |= littleEndian.Uint64(text) | littleEndian.Uint64(text[8:]) | littleEndian.Uint64(text[16:]) | littleEndian.Uint64(text[24:])
	}
	for _, last := range text {
		seen |= uint64(last)
	}
	return seen&0x8080808080808080 == 0
}

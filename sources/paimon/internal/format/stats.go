package format

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// Stats bounds some columns over the rows of a file, or the partitions of a manifest.
type Stats struct {
	// Low and High are binary rows.
	Low   []byte   `avro:"_MIN_VALUES"`
	High  []byte   `avro:"_MAX_VALUES"`
	Nulls []*int64 `avro:"_NULL_COUNTS"`
}

// A Range is what statistics say of one column.
type Range struct {
	// Low and High are values as DecodeRow gives them, or nil if unknown. They need not
	// occur: long strings are cut short.
	Low, High any
	// Nulls may be UnknownRows.
	Nulls int64
}

// unknownRange says nothing.
var unknownRange = Range{Nulls: UnknownRows}

// Range returns what is said of column i of count. Statistics that do not have that shape say nothing.
func (s *Stats) Range(i, count int, typ Type) Range {
	r := unknownRange
	if len(s.Nulls) == count && s.Nulls[i] != nil && *s.Nulls[i] >= 0 {
		r.Nulls = *s.Nulls[i]
	}
	low, lowErr := decodeField(s.Low, i, count, typ)
	high, highErr := decodeField(s.High, i, count, typ)
	if lowErr == nil && highErr == nil {
		r.Low, r.High = low, high
	}
	return r
}

// ValueRange returns what is said of a column, given the columns of the file's own
// schema, and the type that the column had there.
func (f *FileDetails) ValueRange(stored Fields, field Field) (Range, Type) {
	i := slices.IndexFunc(stored, func(old Field) bool { return old.ID == field.ID })
	if i < 0 {
		return Range{Nulls: f.Rows}, field.Type
	}
	old, count := stored[i], len(stored)
	names := f.StatsColumns
	if names == nil {
		names = f.WrittenColumns
	}
	if names != nil {
		i, count = slices.Index(*names, old.Name), len(*names)
	}
	if i < 0 {
		return unknownRange, old.Type
	}
	return f.ValueStats.Range(i, count, old.Type), old.Type
}

// SafeValueRange is ValueRange less all that may not hold of the values as they are read.
func (f *FileDetails) SafeValueRange(stored Fields, field Field) Range {
	r, old := f.ValueRange(stored, field)
	if old.IsNested() || !keepsBounds(old, field.Type) {
		return unknownRange
	}
	return f.safe(r, field.Type)
}

// SafeKeyRange is like SafeValueRange, for column i of a key of count columns.
func (f *FileDetails) SafeKeyRange(i, count int, typ Type) Range {
	if i > 0 {
		r := f.KeyStats.Range(i, count, typ)
		r.Nulls = 0
		return f.safe(r, typ)
	}
	// The first and last key are always recorded, and never cut short.
	r := (&Stats{Low: f.MinKey, High: f.MaxKey}).Range(i, count, typ)
	r.Nulls = 0
	return r.Safe(typ)
}

func (f *FileDetails) safe(r Range, typ Type) Range {
	// Other formats round the bounds of a timestamp, or take them before rounding the value.
	if _, isTime := r.High.(time.Time); isTime && !strings.HasSuffix(f.Name, ".parquet") {
		r.Low, r.High = nil, nil
	}
	return r.Safe(typ)
}

// keepsBounds reports whether a change of type leaves the values of DecodeRow as they are.
func keepsBounds(from, to Type) bool {
	if widths := []Kind{TinyInt, SmallInt, Int, BigInt}; slices.Contains(widths, from.Kind) {
		return slices.Index(widths, from.Kind) <= slices.Index(widths, to.Kind)
	}
	isPadded := to.Kind == Char || to.Kind == Binary
	return from.Kind == to.Kind && from.Scale == to.Scale &&
		(from.Precision == to.Precision || from.Precision < to.Precision && !isPadded)
}

// Safe forgets the bounds that Columns would refuse, or that writers get wrong.
func (r Range) Safe(typ Type) Range {
	// To raise a cut string's last character into the surrogates makes Java write a question mark.
	if high, isText := r.High.([]byte); isText && bytes.HasSuffix(high, []byte("?")) {
		r.High = nil
	}
	if !isSafeBound(r.Low, typ) {
		r.Low = nil
	}
	if !isSafeBound(r.High, typ) {
		r.High = nil
	}
	return r
}

func isSafeBound(value any, typ Type) bool {
	switch value := value.(type) {
	case float64:
		return !math.IsNaN(value)
	case []byte:
		return typ.Kind == Binary || typ.Kind == VarBinary || utf8.Valid(value)
	case time.Time:
		return value.After(firstNano) && value.Before(lastNano)
	}
	return true
}

package datafile

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/scant-sql/scant/sources/paimon/internal/column"
	"github.com/scant-sql/scant/sources/paimon/internal/filter"
)

// statistics describe a column in a row group or a page. The zero value says nothing.
type statistics struct {
	// low and high are plain-encoded bounds, which may be cut short, or nil.
	low, high       []byte
	noNull, noValue bool
}

// hasBounds reports whether a chunk's writer ordered its values as filters do.
func (r *leafReader) hasBounds(group int) bool {
	chunk, err := r.source.footer.RowGroup(group).ColumnChunk(r.index)
	if err != nil || !r.keepsOrder {
		return false
	}
	// This knows the writers that got their statistics wrong.
	if isSound, err := chunk.StatsSet(); err != nil || !isSound {
		return false
	}
	isSigned, width := r.descriptor.SortOrder() == schema.SortSIGNED, widthOf(r.descriptor)
	isBytes := width == varyingWidth || r.descriptor.PhysicalType() == parquet.Types.FixedLenByteArray
	if r.descriptor.ColumnOrder() != parquet.ColumnOrders.TypeDefinedOrder {
		// All writers agree on the order of signed numbers.
		return isSigned && !isBytes
	}
	return width == bitWidth || isSigned != (arrow.IsBaseBinary(r.typ.ID()) || isUnsigned(r.descriptor))
}

func (r *leafReader) groupStatistics(group int) (s statistics) {
	rowGroup := r.source.footer.RowGroups[group]
	chunk := rowGroup.Columns[r.index].MetaData
	if chunk == nil || chunk.Statistics == nil {
		return s
	}
	if nulls := chunk.Statistics.NullCount; nulls != nil {
		s.noNull, s.noValue = *nulls == 0, *nulls == rowGroup.NumRows
	}
	if r.hasBounds(group) {
		s.low, s.high = chunk.Statistics.MinValue, chunk.Statistics.MaxValue
	}
	return s
}

func (r *leafReader) pageStatistics(data []byte, locations []pageLocation) ([]statistics, error) {
	index := metadata.NewColumnIndex(r.descriptor, data, nil, nil)
	if len(index.GetNullPages()) != len(locations) {
		return nil, errPageIndex
	}
	pages := make([]statistics, len(locations))
	for i, isNullPage := range index.GetNullPages() {
		if !isNullPage {
			pages[i].low, pages[i].high = index.GetMinValues()[i], index.GetMaxValues()[i]
		}
		// Some writers mark a page as NULL when they merely have no statistics, so the count must agree.
		if index.IsSetNullCounts() {
			nulls := index.GetNullCounts()[i]
			pages[i].noNull, pages[i].noValue = !isNullPage && nulls == 0, isNullPage && nulls == locations[i].rows.size()
		}
	}
	return pages, nil
}

// bounds converts statistics as it would values. They are unknown if that fails.
func (r *leafReader) bounds(ranges []statistics) (_ filter.Bounds, isKnown bool) {
	if len(ranges) == 0 || !r.keepsOrder {
		return filter.Bounds{}, false
	}
	low, lowErr := r.boundArray(ranges, func(s statistics) []byte { return s.low })
	high, highErr := r.boundArray(ranges, func(s statistics) []byte { return s.high })
	return filter.Bounds{
		Low: low, High: high,
		MayBeNull:    func(i int) bool { return !ranges[i].noNull },
		MayHaveValue: func(i int) bool { return !ranges[i].noValue },
	}, lowErr == nil && highErr == nil
}

func (r *leafReader) boundArray(ranges []statistics, pick func(statistics) []byte) (arrow.Array, error) {
	width := widthOf(r.descriptor)
	values := physical{count: len(ranges), offsets: []int32{0}, valid: column.Validity{Bits: make([]byte, (len(ranges)+7)/8)}}
	if width == bitWidth {
		values.data = make([]byte, (len(ranges)+7)/8)
	}
	for i, s := range ranges {
		bound := pick(s)
		isKnown := bound != nil && (len(bound) == width || width == varyingWidth || width == bitWidth && len(bound) == 1)
		if bitutil.SetBitTo(values.valid.Bits, i, isKnown); !isKnown {
			values.valid.Nulls++
			bound = make([]byte, max(width, 0))
		}
		if width == bitWidth {
			bitutil.SetBitTo(values.data, i, isKnown && bound[0] != 0)
		} else {
			values.data = append(values.data, bound...)
			values.offsets = append(values.offsets, int32(len(values.data)))
		}
	}
	converted, err := r.convert(values, nil)
	if err != nil {
		return nil, err
	}
	return r.cast(converted)
}

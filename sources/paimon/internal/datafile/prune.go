package datafile

import (
	"errors"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/parquet/metadata"

	"github.com/scant-sql/scant/sources/paimon/internal/column"
	"github.com/scant-sql/scant/sources/paimon/internal/filter"
)

// filtered returns the readers of the columns that the filters read, by position.
func (r *Reader) filtered() map[int]columnReader {
	readers := make(map[int]columnReader)
	for _, f := range r.req.Filters {
		for _, position := range f.Columns() {
			if i := slices.Index(r.req.Positions, position); i >= 0 {
				readers[position] = r.columns[i]
			}
		}
	}
	return readers
}

// match tests some ranges of rows. describe returns a column's statistics for each, or nil.
func (r *Reader) match(ranges int, describe func(*leafReader) []statistics) (func(i int) bool, error) {
	bounds := make(map[int]filter.Bounds)
	for position, reader := range r.filtered() {
		switch reader := reader.(type) {
		case absentReader:
			nulls := column.Nulls(reader.typ, ranges)
			bounds[position] = filter.Bounds{Low: nulls, High: nulls, MayHaveValue: func(int) bool { return false }}
		case *leafReader:
			if b, isKnown := reader.bounds(describe(reader)); isKnown {
				bounds[position] = b
			}
		}
	}
	return filter.MayMatch(r.req.Filters, bounds, ranges)
}

func (r *Reader) matchGroups() (func(group int) bool, error) {
	groups := len(r.source.footer.RowGroups)
	return r.match(groups, func(leaf *leafReader) []statistics {
		all := make([]statistics, groups)
		for group := range all {
			all[group] = leaf.groupStatistics(group)
		}
		return all
	})
}

// matchPages returns the rows of a row group that may pass the filters. If that
// is not all of them, it says where the pages are of each column that has an offset index.
func (r *Reader) matchPages(group int) (rows []span, locations map[*leafReader][]pageLocation, err error) {
	all := []span{{0, r.group.size()}}
	var leaves []*leafReader
	for _, reader := range r.filtered() {
		if leaf, isLeaf := reader.(*leafReader); isLeaf && leaf.hasBounds(group) {
			leaves = append(leaves, leaf)
		}
	}
	indexes, err := r.readIndexes(group, leaves, true)
	if err != nil || len(indexes) == 0 {
		return all, nil, err
	}

	// Columns end their pages at different rows, so the test is of the stretches between all the ends.
	var ends []int64
	for index := range maps.Values(indexes) {
		for _, page := range index.locations {
			ends = append(ends, page.rows.end)
		}
	}
	slices.Sort(ends)
	ends = slices.Compact(ends)
	mayMatch, err := r.match(len(ends), func(leaf *leafReader) []statistics { return indexes[leaf].upTo(ends) })
	if err != nil {
		return nil, nil, err
	}
	var start int64
	for i, end := range ends {
		if mayMatch(i) {
			rows = extend(rows, span{start, end}, 0)
		}
		start = end
	}
	if len(rows) == 0 || slices.Equal(rows, all) {
		return rows, nil, nil
	}

	others := slices.DeleteFunc(slices.Clone(r.source.leaves), func(leaf *leafReader) bool { return indexes[leaf] != nil })
	more, err := r.readIndexes(group, others, false)
	maps.Copy(indexes, more)
	locations = make(map[*leafReader][]pageLocation)
	for leaf, index := range indexes {
		locations[leaf] = index.locations
	}
	return rows, locations, err
}

// A pageIndex describes the pages of a column chunk.
type pageIndex struct {
	locations  []pageLocation
	statistics []statistics
}

// upTo returns, for each row in a rising list, the statistics of the page that holds the row before it.
func (index *pageIndex) upTo(ends []int64) []statistics {
	if index == nil {
		return nil
	}
	found, page := make([]statistics, len(ends)), 0
	for i, end := range ends {
		for index.locations[page].rows.end < end {
			page++
		}
		found[i] = index.statistics[page]
	}
	return found
}

var errPageIndex = errors.New("a page index does not fit its column chunk")

func spanOf(at metadata.IndexLocation) span { return span{at.Offset, at.Offset + int64(at.Length)} }

// readIndexes reads the indexes of those columns that have them, in as few requests as it can.
func (r *Reader) readIndexes(group int, leaves []*leafReader, withStatistics bool) (map[*leafReader]*pageIndex, error) {
	in, footer := r.source.input, r.source.footer.RowGroup(group)
	places := make(map[*leafReader][]span)
	for _, leaf := range leaves {
		offsets, hasOffsets := footer.OffsetIndexLocation(leaf.index)
		values, hasValues := footer.ColumnIndexLocation(leaf.index)
		if hasOffsets && !withStatistics {
			places[leaf] = []span{spanOf(offsets)}
		} else if hasOffsets && hasValues {
			places[leaf] = []span{spanOf(offsets), spanOf(values)}
		}
	}
	spans := slices.Concat(slices.Collect(maps.Values(places))...)
	if slices.ContainsFunc(spans, func(s span) bool { return !in.holds(s) }) {
		return nil, errPageIndex
	}

	blocks, indexes := in.fetchAll(spans), make(map[*leafReader]*pageIndex)
	for leaf, at := range places {
		index := new(pageIndex)
		data, err := blocks[at[0]].slice(at[0])
		if err == nil {
			index.locations, err = parseLocations(data, footer.NumRows())
		}
		if err == nil && withStatistics {
			if data, err = blocks[at[1]].slice(at[1]); err == nil {
				index.statistics, err = leaf.pageStatistics(data, index.locations)
			}
		}
		if err != nil {
			return nil, err
		}
		indexes[leaf] = index
	}
	return indexes, nil
}

func parseLocations(data []byte, groupRows int64) ([]pageLocation, error) {
	pages := metadata.NewOffsetIndex(data, nil, nil).GetPageLocations()
	if len(pages) == 0 || pages[0].FirstRowIndex != 0 {
		return nil, errPageIndex
	}
	locations := make([]pageLocation, len(pages))
	for i, page := range pages {
		at := pageLocation{span{page.Offset, page.Offset + int64(page.CompressedPageSize)}, span{page.FirstRowIndex, groupRows}}
		if i+1 < len(pages) {
			at.rows.end = pages[i+1].FirstRowIndex
		}
		if at.rows.end < at.rows.start || at.bytes.end <= at.bytes.start || i > 0 && at.bytes.start < locations[i-1].bytes.end {
			return nil, errPageIndex
		}
		locations[i] = at
	}
	return locations, nil
}

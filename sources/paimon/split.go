package paimon

import (
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/scant-sql/scant/sources/paimon/internal/filter"
	"github.com/scant-sql/scant/sources/paimon/internal/merge"
)

// splitBytes is how much of a bucket one reader takes, where its sections allow a choice.
const splitBytes = 32 << 20

// A split is what one reader reads: whole sections of one bucket.
type split struct {
	folder string
	// partition has the split's one value of each partition column.
	partition map[int]arrow.Array
	sections  []section
}

// A section is runs of files that share keys with no other section. In an
// append table, each file is a section.
type section [][]*dataFile

func (s section) overlaps() bool     { return len(s) > 1 }
func (s section) files() []*dataFile { return slices.Concat(s...) }

func (s split) overlaps() bool { return slices.ContainsFunc(s.sections, section.overlaps) }

// splits prunes the table's files and deals out the rest.
func (s *scan) splits(ctx context.Context) ([]split, error) {
	t := s.table
	index, err := t.index(ctx)
	if err != nil || len(index.files) == 0 {
		return nil, err
	}
	partitions := byPosition(t.partitionColumns, index.partitions)
	keepBucket, err := filter.Match(s.partitionFilters, partitions, len(index.buckets))
	if err != nil {
		return nil, err
	}
	// Only keys may prune files. Skipping one for any other column could bring back
	// the rows that it overwrote.
	keepFile := func(int) bool { return true }
	if t.hasKey() {
		keepFile, err = filter.MayMatch(s.rowFilters, map[int]filter.Bounds{t.keyColumns[0]: {Low: index.firstKeyColumns[0], High: index.lastKeyColumns[0]}}, len(index.files))
		if err != nil {
			return nil, err
		}
	}

	var splits []split
	for i, bucket := range index.buckets {
		if !keepBucket(i) {
			continue
		}
		partition := make(map[int]arrow.Array, len(partitions))
		for position, values := range partitions {
			partition[position] = array.NewSlice(values, int64(i), int64(i+1))
		}
		files := slices.DeleteFunc(slices.Clone(bucket.files), func(file int) bool { return !keepFile(file) })
		for _, sections := range pack(index.sections(files, t.hasKey())) {
			splits = append(splits, split{folder: bucket.folder, partition: partition, sections: sections})
		}
	}
	return splits, nil
}

func (index *fileIndex) sections(files []int, hasKey bool) []section {
	var sections []section
	if !hasKey {
		for _, file := range files {
			sections = append(sections, section{{index.files[file]}})
		}
		return sections
	}
	for _, runs := range merge.Sections(files, &index.firstKeys, &index.lastKeys) {
		s := make(section, len(runs))
		for i, run := range runs {
			for _, file := range run {
				s[i] = append(s[i], index.files[file])
			}
		}
		sections = append(sections, s)
	}
	return sections
}

// pack groups neighbouring sections until each group has splitBytes.
func pack(sections []section) [][]section {
	var groups [][]section
	var start int
	var size int64
	for i, s := range sections {
		for _, file := range s.files() {
			size += file.Size
		}
		if size >= splitBytes || i == len(sections)-1 {
			groups, start, size = append(groups, sections[start:i+1]), i+1, 0
		}
	}
	return groups
}

func byPosition(positions []int, arrays []arrow.Array) filter.Columns {
	columns := make(filter.Columns, len(positions))
	for i, position := range positions {
		columns[position] = arrays[i]
	}
	return columns
}

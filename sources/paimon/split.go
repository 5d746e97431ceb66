package paimon

import (
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/scant-sql/scant/sources/paimon/internal/format"
	"github.com/scant-sql/scant/sources/paimon/internal/merge"
)

// splitBytes is how much of a bucket one reader takes, where its sections allow a choice.
const splitBytes = 32 << 20

// A split is what one reader reads: whole sections of one bucket.
type split struct {
	folder string
	// partition has the split's one value of each partition column, and values has the same as DecodeRow gives them.
	partition map[int]arrow.Array
	values    []any
	sections  []section
}

// A section is runs of files that share keys with no other section. Where
// files stand alone, as in an append table, each is a section.
type section [][]*dataFile

func (s section) overlaps() bool     { return len(s) > 1 }
func (s section) files() []*dataFile { return slices.Concat(s...) }

func (s split) overlaps() bool { return slices.ContainsFunc(s.sections, section.overlaps) }

// splitsOf deals out files, among which must be all that share a key with one of them.
func (p *planner) splitsOf(files []*dataFile) ([]split, error) {
	type bucketID struct {
		partition string
		number    int
	}
	buckets := groupBy(files, func(file *dataFile) bucketID { return bucketID{file.partition.id, file.bucket} })
	keys, err := p.decodeKeys(slices.Concat(buckets...))
	if err != nil {
		return nil, err
	}
	var splits []split
	for _, files := range buckets {
		of := files[0].partition
		bucket := split{folder: of.folder, partition: make(map[int]arrow.Array, len(of.columns)), values: of.values}
		if !p.table.isFormatTable {
			bucket.folder = format.BucketFolder(of.folder, files[0].bucket)
		}
		for position, values := range of.columns {
			bucket.partition[position] = array.NewSlice(values, int64(of.row), int64(of.row+1))
		}
		for _, file := range files {
			if err := p.table.locate(file, bucket.folder, p.vectors); err != nil {
				return nil, err
			}
		}
		sections := p.table.dropMisses(keys.nextSections(files))
		groups := pack(sections)
		if p.inKeyOrder && len(groups) > 1 {
			// One reader takes the whole bucket, and stops near its start.
			groups = [][]section{sections}
		}
		for _, bucket.sections = range groups {
			splits = append(splits, bucket)
		}
	}
	return splits, nil
}

// groupBy keeps the order of first appearance.
func groupBy[K comparable](files []*dataFile, key func(*dataFile) K) [][]*dataFile {
	var groups [][]*dataFile
	indexes := make(map[K]int)
	for _, file := range files {
		i, found := indexes[key(file)]
		if !found {
			i, groups = len(groups), append(groups, nil)
			indexes[key(file)] = i
		}
		groups[i] = append(groups[i], file)
	}
	return groups
}

// fileKeys holds the first and last keys of some files, bucket after bucket. It is nil where keys do not matter.
type fileKeys struct {
	first, last merge.Keys
	used        int
}

var errNullKey = errors.New("a key is NULL")

func (p *planner) decodeKeys(files []*dataFile) (*fileKeys, error) {
	t := p.table
	if !t.hasKey() || t.filesStandAlone() && !p.inKeyOrder {
		return nil, nil
	}
	fields := t.schema.Select(t.keyColumns)
	var ends [2]merge.Keys
	for end := range ends {
		rows := make([][]any, len(files))
		for i, file := range files {
			values, err := format.DecodeRow([...][]byte{file.MinKey, file.MaxKey}[end], fields)
			if slices.Contains(values, nil) {
				err = errNullKey
			}
			if err != nil {
				return nil, damagedManifest(file.manifest, err)
			}
			rows[i] = values
		}
		columns, err := format.Columns(fields, rows)
		if err != nil {
			return nil, err
		}
		ends[end] = merge.NewKeys(nil, columns)
	}
	return &fileKeys{first: ends[0], last: ends[1]}, nil
}

// nextSections arranges the files of the next bucket.
func (k *fileKeys) nextSections(files []*dataFile) []section {
	var sections []section
	if k == nil {
		for _, file := range files {
			sections = append(sections, section{{file}})
		}
		return sections
	}
	positions := make([]int, len(files))
	for i := range files {
		positions[i] = k.used + i
	}
	for _, runs := range merge.Sections(positions, &k.first, &k.last) {
		s := make(section, len(runs))
		for i, run := range runs {
			for _, position := range run {
				s[i] = append(s[i], files[position-k.used])
			}
		}
		sections = append(sections, s)
	}
	k.used += len(files)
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

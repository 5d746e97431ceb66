package paimon

import (
	"context"
	"slices"

	"github.com/scant-sql/scant/sources/paimon/internal/filter"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
)

// boundsOf turns one column's ranges into a filter's input. rows gives the rows of each, or UnknownRows.
func boundsOf(field format.Field, ranges []format.Range, rows func(i int) int64) (filter.Bounds, error) {
	ends := make([][]any, len(ranges))
	for i, r := range ranges {
		ends[i] = []any{r.Low, r.High}
	}
	arrays, err := format.Columns(format.Fields{field, field}, ends)
	if err != nil {
		return filter.Bounds{}, err
	}
	return filter.Bounds{
		Low: arrays[0], High: arrays[1],
		MayBeNull: func(i int) bool { return ranges[i].Nulls != 0 },
		MayHaveValue: func(i int) bool {
			return ranges[i].Nulls == format.UnknownRows || ranges[i].Nulls != rows(i) || ranges[i].Low != nil
		},
	}, nil
}

// partitionRanges returns each manifest's range of each partition column.
func (s *scan) partitionRanges(manifests []*format.Manifest) [][]format.Range {
	fields := s.table.schema.Select(s.table.partitionColumns)
	ranges := make([][]format.Range, len(manifests))
	for i, manifest := range manifests {
		for j, field := range fields {
			ranges[i] = append(ranges[i], manifest.Partitions.Range(j, len(fields), field.Type).Safe(field.Type))
		}
	}
	return ranges
}

// mayHold reports whether a partition's values lie in a manifest's ranges.
func mayHold(ranges []format.Range, values []any) bool {
	for i, r := range ranges {
		value := values[i]
		if value == nil && r.Nulls == 0 {
			return false
		}
		if _, mayBeNaN := value.(float64); value == nil || mayBeNaN {
			continue
		}
		if r.Low != nil && format.Compare(value, r.Low) < 0 || r.High != nil && format.Compare(value, r.High) > 0 {
			return false
		}
	}
	return true
}

// matchingManifests returns the manifests that may list a partition that passes the filters.
func (s *scan) matchingManifests(ctx context.Context) ([]*format.Manifest, error) {
	t := s.table
	manifests, err := t.manifests(ctx)
	if err != nil || len(s.partitionFilters) == 0 {
		return manifests, err
	}
	all, bounds := s.partitionRanges(manifests), make(map[int]filter.Bounds)
	for j, position := range t.partitionColumns {
		ranges := make([]format.Range, len(manifests))
		for i := range ranges {
			ranges[i] = all[i][j]
		}
		entries := func(i int) int64 { return manifests[i].Added + manifests[i].Deleted }
		if bounds[position], err = boundsOf(t.schema.Fields[position], ranges, entries); err != nil {
			return nil, err
		}
	}
	mayMatch, err := filter.MayMatch(s.partitionFilters, bounds, len(manifests))
	if err != nil {
		return nil, err
	}
	var matching []*format.Manifest
	for i, manifest := range manifests {
		if mayMatch(i) {
			matching = append(matching, manifest)
		}
	}
	return matching, nil
}

// testStatistics judges files by the row filters. A file may match if one of its own records
// could pass. It may matter if it may match, or could overwrite a record that does.
func (r *manifestReader) testStatistics(ctx context.Context, entries []*format.Entry) (mayMatter, mayMatch func(int) bool, err error) {
	t := r.table
	keyBounds, allBounds := make(map[int]filter.Bounds), make(map[int]filter.Bounds)
	for _, f := range r.rowFilters {
		for _, position := range f.Columns() {
			field := t.schema.Fields[position]
			if _, isDone := allBounds[position]; isDone || !field.Type.IsScalar() || t.isKindColumn(position) {
				continue
			}
			ranges := make([]format.Range, len(entries))
			for i, entry := range entries {
				if ranges[i], err = r.rangeOf(ctx, entry, position); err != nil {
					return nil, nil, err
				}
			}
			if allBounds[position], err = boundsOf(field, ranges, func(i int) int64 { return entries[i].File.Rows }); err != nil {
				return nil, nil, err
			}
			if t.isKeyColumn(position) {
				keyBounds[position] = allBounds[position]
			}
		}
	}
	if mayMatch, err = filter.MayMatch(r.rowFilters, allBounds, len(entries)); err != nil || t.filesStandAlone() {
		return mayMatch, mayMatch, err
	}
	// Leaving out a file for its keys can expose old versions of them, but those fail the same filters.
	mayMatter, err = filter.MayMatch(r.rowFilters, keyBounds, len(entries))
	return mayMatter, mayMatch, err
}

func (r *manifestReader) rangeOf(ctx context.Context, entry *format.Entry, position int) (format.Range, error) {
	t, file := r.table, &entry.File
	field := t.schema.Fields[position]
	if i := slices.Index(t.partitionColumns, position); i >= 0 {
		value := r.partitions[string(entry.Partition)].values[i]
		if value == nil {
			return format.Range{Nulls: file.Rows}, nil
		}
		return format.Range{Low: value, High: value}.Safe(field.Type), nil
	}
	if i := slices.Index(t.keyColumns, position); i >= 0 {
		return file.SafeKeyRange(i, len(t.keyColumns), field.Type), nil
	}
	stored, err := t.storedFields(ctx, file.SchemaID)
	if err != nil {
		return format.Range{}, err
	}
	return file.SafeValueRange(stored, field), nil
}

// dropMisses leaves out the files that can give no matching row, and hide none.
func (t *table) dropMisses(sections []section) []section {
	misses := func(file *dataFile) bool { return file.misses }
	// These engines pick one record whole. The others can make a match out of records that miss.
	picksOne := t.schema.MergeEngine() == format.Deduplicate || t.schema.MergeEngine() == format.FirstRow
	var kept []section
	for _, s := range sections {
		if !s.overlaps() {
			s[0] = slices.DeleteFunc(s[0], misses)
		}
		mayMatch := slices.ContainsFunc(s.files(), func(file *dataFile) bool { return !file.misses })
		if mayMatch || s.overlaps() && !picksOne {
			kept = append(kept, s)
		}
	}
	return kept
}

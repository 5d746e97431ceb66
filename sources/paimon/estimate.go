package paimon

import (
	"context"
	"math"

	"github.com/scant-sql/scant/sources/paimon/internal/format"
)

const (
	// guessedRowBytes sizes up a file whose rows were never counted.
	guessedRowBytes = 32
	// These are guesses of the share of rows that a filter keeps, among files that may match.
	keptByEquality, keptByOther = 0.1, 0.4
	// Manifests of so few files are read for an estimate. More are left for a limit to read as it needs them.
	fewFiles = 5000
)

func (t *table) estimatedRows() int64 {
	if t.snapshot != nil {
		return max(t.snapshot.TotalRecordCount, 0)
	}
	return recordsIn(t.listed)
}

func recordsIn(files []*dataFile) (rows int64) {
	for _, file := range files {
		if file.Rows == format.UnknownRows {
			rows += 1 + file.Size/guessedRowBytes
		} else if rows += file.Rows; file.vector != nil {
			rows -= max(file.vector.Rows, 0)
		}
	}
	return rows
}

// estimateFiltered guesses the rows of a scan that has filters. It is never zero, which means unknown.
func (s *scan) estimateFiltered(ctx context.Context) (int64, error) {
	t := s.table
	matching, err := s.matchingManifests(ctx)
	if err != nil {
		return 0, err
	}
	if len(s.rowFilters) == 0 && filesIn(matching) > fewFiles {
		all, err := t.manifests(ctx)
		return max(1, int64(float64(t.estimatedRows())*filesIn(matching)/filesIn(all))), err
	}
	splits, err := s.splits(ctx)
	if err != nil {
		return 0, err
	}
	var rows float64
	for _, split := range splits {
		for _, section := range split.sections {
			rows += float64(recordsIn(section.files()))
		}
	}
	if keys := s.combinations(t.keyColumns); t.hasKey() && !math.IsInf(keys, 1) {
		// A key has one row in each partition, at most.
		if len(t.partitionColumns) > 0 {
			keys *= min(float64(len(splits)), s.combinations(t.partitionColumns))
		}
		return max(1, int64(min(rows, keys))), nil
	}
	for _, f := range s.rowFilters {
		kept := keptByOther
		if columns := f.Columns(); len(columns) == 1 {
			if values, isListed := allowedBy(f.Expr(), columns[0]); isListed {
				kept = min(kept, keptByEquality*float64(len(values)))
			}
		}
		rows *= kept
	}
	return max(1, int64(rows)), nil
}

func filesIn(manifests []*format.Manifest) float64 {
	var files int64
	for _, manifest := range manifests {
		files += manifest.Added - manifest.Deleted
	}
	return float64(max(files, 1))
}

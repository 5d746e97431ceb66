package paimon

import (
	"cmp"
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/paimon/internal/column"
	"github.com/scant-sql/scant/sources/paimon/internal/datafile"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
	"github.com/scant-sql/scant/sources/paimon/internal/merge"
	"github.com/scant-sql/scant/sources/paimon/internal/storage"
)

// Files of a primary-key table hold these beside the table's columns. They also
// hold copies of the key columns, unless written in thin mode; those are not read.
var (
	sequenceField = format.Field{ID: -1, Name: "_SEQUENCE_NUMBER", Type: format.Type{Kind: format.BigInt}}
	kindField     = format.Field{ID: -2, Name: "_VALUE_KIND", Type: format.Type{Kind: format.TinyInt}}
)

// layout says which columns to decode from the files of one section, and turns them into records.
type layout struct {
	*reader
	decoded        []int
	merges         bool
	readsSequences bool
}

func (r *reader) newLayout(section section) *layout {
	return &layout{
		reader:         r,
		decoded:        r.scan.table.columnsToDecode(r.columns, section),
		merges:         section.overlaps(),
		readsSequences: section.overlaps() && sequencesInterleave(section.files()),
	}
}

// columnsToDecode adds what a merge needs, and leaves out what the manifest gives.
func (t *table) columnsToDecode(columns []int, section section) []int {
	if section.overlaps() {
		columns = union(columns, slices.Concat(t.keyColumns, t.sequenceColumns))
	}
	return slices.DeleteFunc(slices.Clone(columns), t.isPartitionColumn)
}

// sequencesInterleave reports whether two files' ranges of sequence numbers meet.
// If none do, the manifest alone says which of two records is newer.
func sequencesInterleave(files []*dataFile) bool {
	slices.SortFunc(files, func(a, b *dataFile) int { return cmp.Compare(a.MinSequence, b.MinSequence) })
	for i, file := range files {
		if file.MinSequence > file.MaxSequence || i > 0 && file.MinSequence <= files[i-1].MaxSequence {
			return true
		}
	}
	return false
}

func (l *layout) readsKinds(file *dataFile) bool { return l.scan.table.hasKey() && file.MayRetract }

func (l *layout) open(ctx context.Context, file *dataFile, meter *connector.Meter) (*datafile.Reader, error) {
	t := l.scan.table
	stored, err := t.storedFields(ctx, file.SchemaID)
	if err != nil {
		return nil, err
	}
	wanted := t.schema.Select(l.decoded)
	if l.readsSequences {
		wanted = append(wanted, sequenceField)
	}
	if l.readsKinds(file) {
		wanted = append(wanted, kindField)
	}
	return datafile.Open(ctx, datafile.Request{
		Path: file.path, Size: file.Size, Rows: file.Rows, Meter: meter,
		Stored: append(slices.Clip(stored), sequenceField, kindField), Wanted: wanted,
	})
}

func (l *layout) records(file *dataFile, batch column.Batch) (_ *merge.Records, err error) {
	t := l.scan.table
	damaged := func(cause string) error { return file.path.Blame("data file", storage.Damaged("%s", cause)) }

	columns := byPosition(l.decoded, batch.Columns)
	for position, value := range l.split.partition {
		if slices.Contains(l.columns, position) || slices.Contains(t.sequenceColumns, position) {
			if columns[position], err = column.Repeat(value, batch.Rows); err != nil {
				return nil, err
			}
		}
	}
	pick := func(positions []int) []arrow.Array {
		picked := make([]arrow.Array, len(positions))
		for i, position := range positions {
			picked[i] = columns[position]
		}
		return picked
	}

	records := &merge.Records{Batch: column.Batch{Rows: batch.Rows, Columns: pick(l.columns)}, Sequence: file.MinSequence}
	if l.readsSequences {
		records.Sequences = column.Values[int64](batch.Columns[len(l.decoded)])
	}
	if l.readsKinds(file) {
		records.Kinds = column.Values[int8](batch.Columns[len(batch.Columns)-1])
		if slices.Min(records.Kinds) < merge.Insert || slices.Max(records.Kinds) > merge.Delete {
			return nil, damaged("a record is of no known kind")
		}
	}
	if !l.merges {
		return records, nil
	}
	keys := pick(t.keyColumns)
	if slices.ContainsFunc(keys, func(values arrow.Array) bool { return values.NullN() > 0 }) {
		return nil, damaged(errNullKey.Error())
	}
	if records.Keys = merge.NewKeys(keys); !records.Keys.Rising() {
		return nil, damaged("its keys are out of order")
	}
	if len(t.sequenceColumns) > 0 {
		records.Versions = new(merge.NewVersions(pick(t.sequenceColumns), t.sequenceDescends()))
	}
	return records, nil
}

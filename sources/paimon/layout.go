package paimon

import (
	"cmp"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/scant-sql/scant/sources/paimon/internal/column"
	"github.com/scant-sql/scant/sources/paimon/internal/engine"
	"github.com/scant-sql/scant/sources/paimon/internal/filter"
	"github.com/scant-sql/scant/sources/paimon/internal/merge"
)

// layout says what happens to which columns of one section. Files give the decoded
// columns, and early filters hide some records. The merge passes on the carried
// columns, late filters drop some rows, and the scan's columns go to the engine.
type layout struct {
	*reader
	runs             int
	decoded, carried []int
	early, late      []*filter.Filter
	rules            merge.Rules
	readsSequences   bool
}

func (r *reader) newLayout(section section) (_ *layout, err error) {
	t := r.scan.table
	l := &layout{
		reader: r, runs: len(section), early: r.scan.earlyFilters(section),
		rules:          merge.Rules{IgnoreDelete: t.schema.IgnoresDelete(), KeepDeletes: t.keepsDeletes},
		readsSequences: sequencesInterleave(section),
	}
	l.late = slices.DeleteFunc(slices.Clone(r.scan.rowFilters), func(f *filter.Filter) bool { return slices.Contains(l.early, f) })
	l.carried = t.storedColumns(withColumnsOf(l.late, r.scan.columns))
	l.decoded = l.carried
	if l.merges() {
		if l.rules.Engine, l.carried, err = engine.New(t.schema, l.carried); err != nil {
			return nil, err
		}
		l.decoded = union(l.carried, slices.Concat(t.keyColumns, t.sequenceColumns))
	}
	l.decoded = t.storedColumns(withColumnsOf(l.early, l.decoded))
	return l, nil
}

func (l *layout) merges() bool { return l.runs > 1 }

func (l *layout) batchRows() int { return max(min(sectionRows/l.runs, maxBatchRows), minBatchRows) }

func withColumnsOf(filters []*filter.Filter, columns []int) []int {
	for _, f := range filters {
		columns = union(columns, f.Columns())
	}
	return columns
}

// union appends to a copy of first the positions that it lacks.
func union(first, second []int) []int {
	both := slices.Clone(first)
	for _, position := range second {
		if !slices.Contains(both, position) {
			both = append(both, position)
		}
	}
	return both
}

// storedColumns leaves out repeats, and what the manifest or a record's kind gives.
func (t *table) storedColumns(columns []int) []int {
	return slices.DeleteFunc(union(nil, columns), func(position int) bool {
		return t.isPartitionColumn(position) || t.isKindColumn(position)
	})
}

// sequencesInterleave reports whether the ranges of sequence numbers meet in two
// files of different runs. If none do, the manifest alone says which of two records is newer.
func sequencesInterleave(section section) bool {
	type numbered struct {
		*dataFile
		run int
	}
	var files []numbered
	for run := 0; run < len(section) && section.overlaps(); run++ {
		for _, file := range section[run] {
			files = append(files, numbered{file, run})
		}
	}
	slices.SortFunc(files, func(a, b numbered) int { return cmp.Compare(a.MinSequence, b.MinSequence) })
	// Until two runs meet, all that reach as far as the next file are in the last one's run.
	reach := int64(math.MinInt64)
	for i, file := range files {
		if file.MinSequence > file.MaxSequence || i > 0 && file.run != files[i-1].run && file.MinSequence <= reach {
			return true
		}
		reach = max(reach, file.MaxSequence)
	}
	return false
}

// columnSet is some rows. It makes the columns that no file holds when they are asked for.
type columnSet struct {
	layout *layout
	rows   merge.Rows
	known  filter.Columns
}

func (l *layout) columnSet(positions []int, rows merge.Rows) columnSet {
	known := make(filter.Columns, len(positions))
	for i, position := range positions {
		known[position] = rows.Columns[i]
	}
	return columnSet{l, rows, known}
}

func (c columnSet) pick(positions []int) (_ column.Batch, err error) {
	picked := column.Batch{Rows: c.rows.Rows, Columns: make([]arrow.Array, len(positions))}
	for i, position := range positions {
		switch {
		case c.known[position] != nil:
		case c.layout.scan.table.isKindColumn(position):
			c.known[position], err = kindNames(c.rows)
		default:
			c.known[position], err = column.Repeat(c.layout.split.partition[position], c.rows.Rows)
		}
		if err != nil {
			return column.Batch{}, err
		}
		picked.Columns[i] = c.known[position]
	}
	return picked, nil
}

func (c columnSet) match(filters []*filter.Filter) (func(row int) bool, error) {
	if _, err := c.pick(withColumnsOf(filters, nil)); err != nil {
		return nil, err
	}
	return filter.Match(filters, c.known, c.rows.Rows)
}

func kindNames(rows merge.Rows) (arrow.Array, error) {
	names := array.NewStringBuilder(memory.DefaultAllocator)
	names.AppendValues([]string{merge.Insert: "+I", merge.UpdateBefore: "-U", merge.UpdateAfter: "+U", merge.Delete: "-D"}, nil)
	refs := make([]column.Ref, rows.Rows)
	for row, kind := range rows.Kinds {
		refs[row] = column.NewRef(0, int(kind))
	}
	return column.TakeFrom(names.NewArray(), refs)
}

// finish turns the result of a merge into the scan's rows.
func (l *layout) finish(rows merge.Rows, err error) (merge.Rows, error) {
	if err != nil || rows.Rows == 0 {
		return rows, err
	}
	columns := l.columnSet(l.carried, rows)
	if rows.Batch, err = columns.pick(l.scan.columns); err != nil || len(l.late) == 0 {
		return rows, err
	}
	matches, err := columns.match(l.late)
	if err == nil {
		rows.Batch, err = rows.Keep(matches)
	}
	return rows, err
}

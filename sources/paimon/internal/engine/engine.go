// Package engine holds Paimon's merge engines other than deduplicate, which
// fold the records of a key as Java Paimon 2.0.0 does.
//
// A fold has two passes. The first reads only kinds, levels and sequence groups,
// and gives each record a step. The second runs each column's function over those
// steps, a column at a time.
package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/sources/paimon/internal/column"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
	"github.com/scant-sql/scant/sources/paimon/internal/merge"
)

// New returns a table's engine for some of its columns, or nil for deduplicate.
// The engine takes and gives the columns in all: these, then any more that it needs.
func New(schema *format.Schema, columns []int) (_ merge.Engine, all []int, err error) {
	t := table{schema}
	switch name := schema.MergeEngine(); name {
	case format.Deduplicate:
		return nil, columns, nil
	case format.FirstRow:
		return firstRow{t.IgnoresDelete()}, columns, nil
	case format.Aggregation:
		e, err := newAggregation(t, columns)
		return e, columns, err
	case format.PartialUpdate:
		return newPartialUpdate(t, columns)
	default:
		return nil, nil, fmt.Errorf("merge-engine=%s is not supported: read this table with the program that wrote it", name)
	}
}

// table reads the options that engines share.
type table struct{ *format.Schema }

// looksUp reports whether compaction folds a key's whole history into each record that it writes.
func (t table) looksUp() bool {
	return strings.EqualFold(t.Options["changelog-producer"], "lookup") ||
		t.Flag("force-lookup") || t.Flag("deletion-vectors.enabled")
}

func (t table) isKey(field format.Field) bool { return slices.Contains(t.PrimaryKeys, field.Name) }

// names splits an option that lists columns.
func names(list string) []string {
	if list == "" {
		return nil
	}
	split := strings.Split(list, ",")
	for i, name := range split {
		split[i] = strings.TrimSpace(name)
	}
	return split
}

// visible appends the records of a key that an engine sees. In a table that looks up,
// the record from the lowest level above 0 already holds those from deeper levels.
func visible(rows []int32, groups *merge.Groups, key int, looksUp bool) []int32 {
	start, end := groups.Starts[key], groups.Starts[key+1]
	compacted := int32(-1)
	for row := start; looksUp && row < end; row++ {
		if level := groups.Levels[row]; level > 0 && (compacted < 0 || level < groups.Levels[compacted]) {
			compacted = row
		}
	}
	for row := start; row < end; row++ {
		if !looksUp || groups.Levels[row] <= 0 || row == compacted {
			rows = append(rows, row)
		}
	}
	return rows
}

// foldColumns is the second pass.
func foldColumns(groups merge.Groups, functions []function, steps func(column int) []step, kinds []int8) (merge.Folded, error) {
	folded := merge.Folded{Batch: column.Batch{Rows: len(kinds), Columns: make([]arrow.Array, len(functions))}, Kinds: kinds}
	for i, f := range functions {
		var err error
		in := records{values: groups.Columns[i], starts: groups.Starts, steps: steps(i), ignoresRetract: f.ignoresRetract}
		if folded.Columns[i], err = f.fold(in); err != nil {
			return merge.Folded{}, fmt.Errorf("column %q: %s: %w", f.column, f.name, err)
		}
	}
	return folded, nil
}

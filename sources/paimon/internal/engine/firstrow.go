package engine

import (
	"errors"

	"github.com/scant-sql/scant/sources/paimon/internal/column"
	"github.com/scant-sql/scant/sources/paimon/internal/merge"
)

// firstRow keeps each key's oldest addition.
type firstRow struct{ ignoresDelete bool }

func (e firstRow) Fold(groups merge.Groups) (merge.Folded, error) {
	keys := len(groups.Starts) - 1
	kinds, firsts := make([]int8, keys), make([]column.Span, keys)
	for key := range keys {
		start, end := groups.Starts[key], groups.Starts[key+1]
		kinds[key], firsts[key] = merge.Nothing, column.Span{Start: start, Rows: 1}
		for row := end - 1; row >= start; row-- {
			if kind := groups.Kinds[row]; !merge.Retracts(kind) || end-start == 1 {
				kinds[key], firsts[key].Start = kind, row
			} else if !e.ignoresDelete {
				return merge.Folded{}, errors.New("a first-row table holds a delete: set its option ignore-delete=true")
			}
		}
	}
	batch, err := column.Gather([]column.Batch{groups.Batch}, firsts)
	return merge.Folded{Batch: batch, Kinds: kinds}, err
}

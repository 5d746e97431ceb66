package sqldb

import (
	"slices"

	"github.com/scant-sql/scant/connector"
)

// Sets of columns are lists of rising positions.

func positions(count int) []int {
	all := make([]int, count)
	for i := range all {
		all[i] = i
	}
	return all
}

func union(a, b []int) []int {
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}

// split returns the positions below at, and the others counted from there.
func split(columns []int, at int) (low, high []int) {
	for _, column := range columns {
		if column < at {
			low = append(low, column)
		} else {
			high = append(high, column-at)
		}
	}
	return low, high
}

// columnsOf returns the columns in [from, to) that expressions mention.
func columnsOf(exprs []connector.Expr, from, to int) []int {
	var columns []int
	for _, e := range exprs {
		if column, ok := e.(connector.Column); ok && column.Index >= from && column.Index < to {
			columns = append(columns, column.Index)
		}
		columns = append(columns, columnsOf(connector.Inputs(e), from, to)...)
	}
	return union(columns, nil)
}

func pick[T any](all []T, at []int) []T {
	picked := make([]T, len(at))
	for i, position := range at {
		picked[i] = all[position]
	}
	return picked
}

// appendNew adds the texts that are neither empty nor in the list already.
func appendNew(list []string, texts ...string) []string {
	list = slices.Clip(list)
	for _, text := range texts {
		if text != "" && !slices.Contains(list, text) {
			list = append(list, text)
		}
	}
	return list
}

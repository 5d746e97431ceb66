package querygen

import (
	"fmt"
	"slices"
	"strings"
)

// An expectation says how an answer follows from the oracle's. Its rows are always among those.
type expectation struct {
	// offset and count cut the oracle's rows, unless anyCount is set.
	offset, count int
	anyCount      bool
	// fixed lists the columns whose values are the same row by row.
	fixed []int
}

// Check returns an error if got, the rows of SQL, cannot be right given all, the rows of Oracle.
func (q Query) Check(got, all [][]string) error {
	left := map[string]int{}
	for _, row := range all {
		left[strings.Join(row, "\x00")]++
	}
	for _, row := range got {
		key := strings.Join(row, "\x00")
		if left[key]--; left[key] < 0 {
			return fmt.Errorf("the row %q is one too many, in %d rows from %d", row, len(got), len(all))
		}
	}
	e := q.expected
	if e.anyCount {
		return nil
	}
	want := all[min(e.offset, len(all)):]
	want = want[:min(e.count, len(want))]
	if len(got) != len(want) {
		return fmt.Errorf("there are %d rows, and should be %d", len(got), len(want))
	}
	for i, row := range got {
		if slices.ContainsFunc(e.fixed, func(column int) bool { return row[column] != want[i][column] }) {
			return fmt.Errorf("row %d is %q, and should be like %q", i+1, row, want[i])
		}
	}
	return nil
}

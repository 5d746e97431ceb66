package output

import "github.com/apache/arrow-go/v18/arrow"

// Texts returns a function that gives a column's values, other than NULL, as CSV has them.
func Texts(column arrow.Array) func(row int) string {
	write := textCell(column)
	return func(row int) string { return string(write(nil, row)) }
}

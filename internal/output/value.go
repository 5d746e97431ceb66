package output

import "github.com/apache/arrow-go/v18/arrow"

// JSONValue returns a function that appends a column's value at a row, as the jsonl
// format writes it. No digit or character is lost.
func JSONValue(column arrow.Array) func(dst []byte, row int) []byte { return jsonCell(column) }

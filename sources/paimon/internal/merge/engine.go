package merge

import "github.com/scant-sql/scant/sources/paimon/internal/column"

// An Engine folds the records of each key into one, but never sees a key's
// only record, which is its own result. Deduplicate needs none. It must be safe for concurrent use.
type Engine interface {
	// Fold may keep the arrays of groups only in its result.
	Fold(groups Groups) (Folded, error)
}

// Groups are the records of one or more keys, key after key and oldest first.
type Groups struct {
	column.Batch
	// The records of key i are the rows [Starts[i], Starts[i+1]).
	Starts []int32
	// Kinds has each record's kind, and Levels the level of its file.
	Kinds  []int8
	Levels []int32
}

// Folded has a row for each key of some Groups, in the same columns.
type Folded struct {
	column.Batch
	// Kinds has each row's kind, or Nothing.
	Kinds []int8
}

// Nothing is the kind of a row that stands for no result, even where deletes are kept.
const Nothing int8 = -1

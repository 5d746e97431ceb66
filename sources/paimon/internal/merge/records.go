package merge

import (
	"cmp"

	"github.com/scant-sql/scant/sources/paimon/internal/column"
)

// The kinds of record, as a data file's _VALUE_KIND column holds them.
const (
	Insert int8 = iota
	UpdateBefore
	UpdateAfter
	Delete
)

// Records are a batch of a run: one or more rows with rising keys.
type Records struct {
	// Batch holds only the columns that the merge returns.
	column.Batch
	Keys Keys
	// Versions is nil unless the table has a sequence.field.
	Versions *Keys
	// Sequences order the records of a key. If it is nil, all rows have Sequence.
	Sequences []int64
	Sequence  int64
	// Kinds is nil if no record is a retraction.
	Kinds []int8
}

// Additions returns the rows that are not retractions. That is all the merging
// that a lone run needs.
func (r *Records) Additions() (column.Batch, error) {
	if r.Kinds == nil {
		return r.Batch, nil
	}
	return r.Keep(func(row int) bool { return !r.retracts(row) })
}

func (r *Records) retracts(row int) bool {
	return r.Kinds != nil && (r.Kinds[row] == UpdateBefore || r.Kinds[row] == Delete)
}

func (r *Records) sequence(row int) int64 {
	if r.Sequences == nil {
		return r.Sequence
	}
	return r.Sequences[row]
}

// A record is one row of a batch.
type record struct {
	batch *Records
	row   int
	// source is the batch's place among those that the next output is copied from.
	source int32
}

func (r record) retracts() bool { return r.batch.retracts(r.row) }

func (r record) compareKey(other record) int {
	return r.batch.Keys.Compare(r.row, &other.batch.Keys, other.row)
}

// newerThan orders two records of one key: by sequence.field, then by sequence
// number, and then a retraction is older than an addition.
func (r record) newerThan(other record) bool {
	order := 0
	if r.batch.Versions != nil {
		order = r.batch.Versions.Compare(r.row, other.batch.Versions, other.row)
	}
	if order == 0 {
		order = cmp.Compare(r.batch.sequence(r.row), other.batch.sequence(other.row))
	}
	return order > 0 || order == 0 && other.retracts()
}

package merge

import "github.com/scant-sql/scant/sources/paimon/internal/column"

// The kinds of record, as a data file's _VALUE_KIND column holds them.
const (
	Insert int8 = iota
	UpdateBefore
	UpdateAfter
	Delete
)

// Retracts reports whether a kind of record takes a row away.
func Retracts(kind int8) bool { return kind == UpdateBefore || kind == Delete }

// Records are a batch of one file: from 1 to column.MaxRefRows rows with rising keys.
type Records struct {
	// Batch holds only the columns that the merge returns.
	column.Batch
	Keys Keys
	// Versions is nil unless the table has a sequence.field.
	Versions *Keys
	// Sequences order the records of a key. If it is nil, all rows have Sequence.
	Sequences []int64
	Sequence  int64
	// Kinds is nil if all records count as inserts.
	Kinds []int8
	Level int32
	// Hidden marks rows to be read as if they were not there. It may be nil.
	Hidden []bool
	// Arena, if any, holds the records' memory, and is released once they have been merged.
	Arena *column.Arena
}

// Rows are the result of a merge.
type Rows struct {
	column.Batch
	// Kinds has each row's kind if deletes are kept. If it is nil, all are inserts.
	Kinds []int8
	// Arena, if any, holds the rows' memory.
	Arena *column.Arena
}

// Alone returns the rows of records that share their keys with no others, which
// need neither keys nor an order. The rows take over the records' memory.
func (r *Records) Alone(keepDeletes bool) (rows Rows, err error) {
	if r.Hidden == nil && (r.Kinds == nil || keepDeletes) {
		return Rows{r.Batch, r.Kinds, r.Arena}, nil
	}
	rows.Arena = r.Arena
	rows.Batch, err = r.Keep(func(row int) bool {
		stays := !r.hides(row) && (keepDeletes || !Retracts(r.kind(row)))
		if stays && keepDeletes {
			rows.Kinds = append(rows.Kinds, r.kind(row))
		}
		return stays
	})
	return rows, err
}

func (r *Records) hides(row int) bool { return r.Hidden != nil && r.Hidden[row] }

func (r *Records) kind(row int) int8 {
	if r.Kinds == nil {
		return Insert
	}
	return r.Kinds[row]
}

func (r *Records) sequence(row int) int64 {
	if r.Sequences == nil {
		return r.Sequence
	}
	return r.Sequences[row]
}

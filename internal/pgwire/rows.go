package pgwire

import (
	"encoding/binary"
	"io"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/jackc/pgx/v5/pgtype"
)

// maxRowSize is PostgreSQL's own limit, which clients rely on.
const maxRowSize = 1 << 30

// A cell appends a column's value at a row, straight from Arrow's buffers.
type cell func(dst []byte, row int) []byte

// A field is a cell with what tells its NULLs. isNull is nil if there are none.
type field struct {
	value  cell
	isNull func(row int) bool
}

// appendTo writes the value behind its length, as both rows and arrays hold it.
func (f field) appendTo(dst []byte, row int) []byte {
	dst = append(dst, 0xff, 0xff, 0xff, 0xff)
	if f.isNull != nil && f.isNull(row) {
		return dst
	}
	start := len(dst)
	dst = f.value(dst, row)
	binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
	return dst
}

// A rowWriter turns a result's batches into DataRow messages.
type rowWriter struct {
	columns []Column
	formats []int16
	zone    *time.Location

	fields    []field
	next, end int
	// err is set by a cell whose value PostgreSQL's type cannot hold.
	err error
}

func (w *rowWriter) reset(batch arrow.RecordBatch) {
	w.fields, w.next, w.end = w.fields[:0], 0, int(batch.NumRows())
	for i, column := range batch.Columns() {
		encode := w.textCell
		if formatAt(w.formats, i) == pgtype.BinaryFormatCode {
			encode = w.binaryCell
		}
		w.fields = append(w.fields, field{encode(column, w.columns[i].Type), nullsOf(column)})
	}
}

func (w *rowWriter) left() int { return w.end - w.next }

func (w *rowWriter) appendRow(dst []byte) ([]byte, error) {
	start := len(dst)
	dst = append(dst, 'D', 0, 0, 0, 0, byte(len(w.fields)>>8), byte(len(w.fields)))
	for _, field := range w.fields {
		dst = field.appendTo(dst, w.next)
	}
	w.next++
	size := len(dst) - start - 1
	if size > maxRowSize {
		w.err = Errorf(codeLimit, "a row of %d bytes is over the protocol's limit of %d", size, maxRowSize)
	}
	if w.err != nil {
		return dst[:start], w.err
	}
	binary.BigEndian.PutUint32(dst[start+1:], uint32(size))
	return dst, nil
}

func nullsOf(column arrow.Array) func(row int) bool {
	switch column := column.(type) {
	case *array.Null:
		return func(int) bool { return true }
	case *array.SparseUnion:
		members := make([]func(int) bool, column.NumFields())
		for i := range members {
			members[i] = nullsOf(column.Field(i))
		}
		return func(row int) bool { isNull := members[column.ChildID(row)]; return isNull != nil && isNull(row) }
	}
	if column.NullN() == 0 {
		return nil
	}
	return column.IsNull
}

// TextResult returns rows of text.
func TextResult(tag string, names []string, rows ...[]string) *Result {
	result := &Result{Tag: tag, Columns: make([]Column, len(names))}
	fields := make([]arrow.Field, len(names))
	for i, name := range names {
		fields[i] = arrow.Field{Name: name, Type: arrow.BinaryTypes.String}
		result.Columns[i] = ColumnOf(fields[i], "")
	}
	builder := array.NewRecordBuilder(memory.NewGoAllocator(), arrow.NewSchema(fields, nil))
	for _, row := range rows {
		for i, text := range row {
			builder.Field(i).(*array.StringBuilder).Append(text)
		}
	}
	batch := builder.NewRecordBatch()
	result.Next = func() (next arrow.RecordBatch, err error) {
		if next, batch = batch, nil; next == nil {
			return nil, io.EOF
		}
		return next, nil
	}
	return result
}

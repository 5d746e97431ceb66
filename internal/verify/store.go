package verify

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/scant-sql/scant/internal/duck"
	"github.com/scant-sql/scant/internal/duck/sqltree"
	"github.com/scant-sql/scant/internal/output"
)

// A store keeps results in the temporary tables of a connection of its own, which
// spill to disk and end with it.
type store struct {
	ctx    context.Context
	conn   *duck.Conn
	tables int
}

// A table holds a result: each row's position as pos, and its values as c0, c1 and so
// on. They are JSON in a BLOB, so that no type, collation or setting blurs equality.
type table struct {
	name   string
	schema *arrow.Schema
	rows   int64
}

// storeError is a failure to keep or compare rows, which says nothing about the query.
type storeError struct{ error }

func (e storeError) Unwrap() error { return e.error }

func (s *store) ask(format string, args ...any) ([][]string, error) {
	rows, err := s.conn.Texts(s.ctx, fmt.Sprintf(format, args...))
	if err != nil {
		return nil, storeError{fmt.Errorf("compare the results: %w", err)}
	}
	return rows, nil
}

// numbers runs a query that gives one row of numbers. NULL is zero.
func (s *store) numbers(format string, args ...any) ([]float64, error) {
	rows, err := s.ask(format, args...)
	if err != nil {
		return nil, err
	}
	numbers := make([]float64, len(rows[0]))
	for i, text := range rows[0] {
		numbers[i], _ = strconv.ParseFloat(text, 64)
	}
	return numbers, nil
}

func (s *store) newName() string {
	s.tables++
	return fmt.Sprint("temp.main.result", s.tables)
}

// drop only frees space early: closing the connection drops what is left.
func (s *store) drop(name string) { _, _ = s.ask("DROP TABLE IF EXISTS %s", name) }

func (s *store) load(schema *arrow.Schema, batches Batches) (*table, error) {
	t := &table{name: s.newName(), schema: schema}
	fields := []arrow.Field{{Name: "pos", Type: arrow.PrimitiveTypes.Int64}}
	for i := range schema.NumFields() {
		fields = append(fields, arrow.Field{Name: cell(i), Type: arrow.BinaryTypes.LargeBinary})
	}
	stored, stream := arrow.NewSchema(fields, nil), make(batchStream)
	s.conn.SetBinder(func(string, string) (duck.Table, error) {
		return duck.Table{Schema: stored, EstimatedRows: 1, Ordered: true, Open: func() duck.Stream { return stream }}, nil
	})
	done := make(chan error, 1)
	go func() {
		_, err := s.ask("CREATE TEMPORARY TABLE %s AS FROM %s('', '')", t.name, sqltree.ScanFunction)
		done <- err
	}()

	for batch, err := range batches {
		if err != nil {
			close(stream)
			err = errors.Join(err, <-done)
			s.drop(t.name)
			return nil, err
		}
		if batch.NumRows() == 0 {
			continue
		}
		select {
		case stream <- encode(stored, batch, t.rows):
			t.rows += batch.NumRows()
		case err := <-done:
			return nil, err
		}
	}
	close(stream)
	return t, <-done
}

func cell(column int) string { return fmt.Sprint("c", column) }

// number reads a stored value as a DOUBLE, which is NULL unless it is finite.
func number(column int) string { return "TRY_CAST(decode(" + cell(column) + ") AS DOUBLE)" }

func encode(stored *arrow.Schema, batch arrow.RecordBatch, first int64) arrow.RecordBatch {
	builder := array.NewRecordBuilder(memory.DefaultAllocator, stored)
	defer builder.Release()
	builder.Reserve(int(batch.NumRows()))
	for row := range batch.NumRows() {
		builder.Field(0).(*array.Int64Builder).Append(first + row)
	}
	var text []byte
	for i, column := range batch.Columns() {
		value, texts := output.JSONValue(column), builder.Field(i+1).(*array.BinaryBuilder)
		for row := range column.Len() {
			text = value(text[:0], row)
			texts.Append(text)
		}
	}
	return builder.NewRecordBatch()
}

// examples returns the first columns of the rows at the positions that a query gives.
func (s *store) examples(t *table, columns int, positions string) ([][]string, error) {
	texts := make([]string, columns)
	for i := range texts {
		texts[i] = "decode(" + cell(i) + ")"
	}
	return s.ask("SELECT %s FROM %s WHERE pos IN (%s) ORDER BY pos", strings.Join(texts, ", "), t.name, positions)
}

// batchStream is a duck.Stream.
type batchStream chan arrow.RecordBatch

func (s batchStream) Next() (arrow.RecordBatch, error) {
	if batch, ok := <-s; ok {
		return batch, nil
	}
	return nil, io.EOF
}

func (batchStream) Close() {}

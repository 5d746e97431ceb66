package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/connector"
)

// session is a warm engine with at most one source, attached as src.
type session struct {
	ctx    context.Context
	engine *scant.Engine
	conn   *scant.Conn
}

func openSession(ctx context.Context, source connector.Source) (*session, error) {
	engine, err := scant.Open(scant.Options{})
	if err != nil {
		return nil, err
	}
	s := &session{ctx: ctx, engine: engine}
	if source != nil {
		err = engine.Attach("src", source)
	}
	if err == nil {
		s.conn, err = engine.Connect()
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *session) close() { _ = s.engine.Close() }

func (s *session) each(sql string, use func(arrow.RecordBatch)) error {
	rows, err := s.conn.Query(s.ctx, sql)
	if err != nil {
		return err
	}
	for batch, err := range rows.Batches() {
		if err != nil {
			return err
		}
		use(batch)
	}
	return nil
}

// draining is the contender that receives a query's whole result as Arrow.
func (s *session) draining(sql string) contender {
	return timed(func() error { return s.each(sql, func(arrow.RecordBatch) {}) })
}

// countReceived receives a query's whole result as Arrow, and answers with its number of rows.
func (s *session) countReceived(sql string) ([]string, error) {
	var rows int64
	err := s.each(sql, func(batch arrow.RecordBatch) { rows += batch.NumRows() })
	return []string{fmt.Sprint(rows)}, err
}

// rows returns each row as its values joined by "|".
func (s *session) rows(sql string) ([]string, error) {
	var rows []string
	err := s.each(sql, func(batch arrow.RecordBatch) {
		values := make([]string, batch.NumCols())
		for row := range int(batch.NumRows()) {
			for i, column := range batch.Columns() {
				values[i] = column.ValueStr(row)
			}
			rows = append(rows, strings.Clone(strings.Join(values, "|")))
		}
	})
	return rows, err
}

// rowsWithin is rows under another context.
func (s *session) rowsWithin(ctx context.Context, sql string) ([]string, error) {
	return (&session{ctx, s.engine, s.conn}).rows(sql)
}

// referenceRows is rows with pushdown off.
func (s *session) referenceRows(sql string) ([]string, error) {
	if err := s.conn.Set(s.ctx, "pushdown", "false"); err != nil {
		return nil, err
	}
	rows, err := s.rows(sql)
	if err != nil {
		return nil, err
	}
	return rows, s.conn.Set(s.ctx, "pushdown", "true")
}

// checkLimit checks that a limit on a table whose first column is its key id gives
// that many of the rows that the table has with pushdown off.
func (s *session) checkLimit(table string, limit int) error {
	got, err := s.rows(fmt.Sprintf("FROM %s LIMIT %d", table, limit))
	if err != nil {
		return err
	}
	if len(got) != limit {
		return fmt.Errorf("LIMIT %d gave %d rows", limit, len(got))
	}
	ids := make([]string, len(got))
	for i, row := range got {
		ids[i], _, _ = strings.Cut(row, "|")
	}
	want, err := s.referenceRows(fmt.Sprintf("FROM %s WHERE id IN (%s)", table, strings.Join(ids, ", ")))
	if err != nil {
		return err
	}
	return sameRows(got, want)
}

func sameRows(got, want []string) error {
	slices.Sort(got)
	slices.Sort(want)
	if len(want) == 0 || !slices.Equal(got, want) {
		return fmt.Errorf("the answers differ or are empty: Scant has %d rows, and its peer %d", len(got), len(want))
	}
	return nil
}

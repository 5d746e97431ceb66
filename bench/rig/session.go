package rig

import (
	"fmt"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/bench/race"
	"github.com/scant-sql/scant/bench/score"
	"github.com/scant-sql/scant/connector"
)

// A Session is Scant in this process, with at most one source, attached as src.
type Session struct {
	Conn *scant.Conn

	bench  *Bench
	engine *scant.Engine
}

// Session opens an engine. The source may be nil.
func (b *Bench) Session(source connector.Source) (*Session, error) {
	engine, err := scant.Open(scant.Options{})
	if err != nil {
		return nil, err
	}
	s := &Session{bench: b, engine: engine}
	b.Cleanup(s.Close)
	if source != nil {
		if err := engine.Attach("src", source); err != nil {
			return nil, err
		}
	}
	s.Conn, err = engine.Connect()
	return s, err
}

// Close frees the engine before the workload's end.
func (s *Session) Close() { _ = s.engine.Close() }

// Contender is Scant doing a run. Its memory is that of this process and of Scant's workers.
func (s *Session) Contender(run race.Run) race.Contender {
	return race.Contender{Name: "Scant", Role: score.Scant, Run: run, Probes: []race.Probe{s.bench.Self().Memory}}
}

// Each receives a query's result as Arrow.
func (s *Session) Each(sql string, use func(arrow.RecordBatch)) error {
	rows, err := s.Conn.Query(s.bench.Ctx, sql)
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

// Exec runs statements, and drops their rows.
func (s *Session) Exec(statements ...string) error {
	for _, statement := range statements {
		if err := s.Each(statement, func(arrow.RecordBatch) {}); err != nil {
			return err
		}
	}
	return nil
}

// Draining is the run that receives a query's whole result as Arrow.
func (s *Session) Draining(sql string) race.Run {
	return race.Timed(func() error { return s.Exec(sql) })
}

// CountReceived receives a query's whole result as Arrow, and answers with its number of rows.
func (s *Session) CountReceived(sql string) ([]string, error) {
	var rows int64
	err := s.Each(sql, func(batch arrow.RecordBatch) { rows += batch.NumRows() })
	return []string{fmt.Sprint(rows)}, err
}

// Rows is a [race.Asker].
func (s *Session) Rows(sql string) (rows []string, err error) {
	err = s.Each(sql, func(batch arrow.RecordBatch) { rows = appendRows(rows, batch) })
	return rows, err
}

// FirstRow is the run that times a query to its first row, and counts only if all its rows are those wanted.
func (s *Session) FirstRow(want []string, sql string) race.Run {
	return func() (elapsed time.Duration, err error) {
		var rows []string
		start := time.Now()
		if err := s.Each(sql, func(batch arrow.RecordBatch) {
			if len(rows) == 0 {
				elapsed = time.Since(start)
			}
			rows = appendRows(rows, batch)
		}); err != nil {
			return 0, err
		}
		return elapsed, race.SameRows(rows, want)
	}
}

// null is how Arrow writes one.
const null = "(null)"

func appendRows(rows []string, batch arrow.RecordBatch) []string {
	values := make([]string, batch.NumCols())
	for row := range int(batch.NumRows()) {
		for i, column := range batch.Columns() {
			values[i] = column.ValueStr(row)
		}
		rows = append(rows, strings.Clone(strings.Join(values, "|")))
	}
	return rows
}

// ReferenceRows is Rows with pushdown off.
func (s *Session) ReferenceRows(sql string) ([]string, error) {
	if err := s.Conn.Set(s.bench.Ctx, "pushdown", "false"); err != nil {
		return nil, err
	}
	rows, err := s.Rows(sql)
	if err != nil {
		return nil, err
	}
	return rows, s.Conn.Set(s.bench.Ctx, "pushdown", "true")
}

// IDs lists the first value of each row, for an IN.
func IDs(rows []string) string {
	ids := make([]string, len(rows))
	for i, row := range rows {
		ids[i], _, _ = strings.Cut(row, "|")
	}
	return strings.Join(ids, ", ")
}

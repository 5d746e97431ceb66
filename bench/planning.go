package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/bench/race"
	"github.com/scant-sql/scant/bench/rig"
	"github.com/scant-sql/scant/bench/score"
)

const (
	plannedRows = "SELECT i::BIGINT AS id, (i % 7)::BIGINT AS a, 'row ' || i AS label FROM generate_series(1, 1000) g(i)"
	duckDBAlone = "DuckDB alone"
)

// A planner is Scant and DuckDB, each with the table planned. In a query, TABLE stands for it.
type planner struct {
	bench *rig.Bench
	scant *rig.Session
	duck  *rig.DuckDB
}

func inScant(sql string) string  { return strings.ReplaceAll(sql, "TABLE", "src.planned") }
func inDuckDB(sql string) string { return strings.ReplaceAll(sql, "TABLE", "planned") }

func (p planner) scantPlans(sql string) error {
	_, err := p.scant.Conn.Explain(p.bench.Ctx, inScant(sql), scant.ExplainOptions{})
	return err
}

func (p planner) duckDBPlans(sql string) error {
	return p.duck.Exec("EXPLAIN (FORMAT json) " + inDuckDB(sql))
}

// agree is the check that both give a query the same answer.
func (p planner) agree(sql string) func() error {
	return func() error {
		want, err := p.duck.Rows(inDuckDB(sql))
		if err != nil {
			return err
		}
		return race.Asking(want, p.scant.Rows, inScant(sql))()
	}
}

// planningSimple has its table in memory, so that no look-up is remote.
func planningSimple(b *rig.Bench) error {
	s, duck, err := inMemoryTwice(b, map[string]string{"planned": plannedRows})
	if err != nil {
		return err
	}
	p := planner{b, s, duck}
	const lookUp = "SELECT id, a, label FROM TABLE WHERE id = #"
	for _, query := range []struct{ id, name, sql string }{
		{"lookup", "a look-up", lookUp},
		{"top", "a filter with a top 10", "SELECT id, label FROM TABLE WHERE a = 3 AND id > # ORDER BY id LIMIT 10"},
		{"group", "a filter with a `GROUP BY`", "SELECT a, count(*), max(id) FROM TABLE WHERE id > # GROUP BY a"},
	} {
		if err := b.Race(race.Race{ID: query.id, Title: "Planning " + query.name, Rounds: 21, Goals: []score.Goal{score.Within(5, duckDBAlone)}},
			inProcess(varying(query.sql, p.scantPlans)).Checked(p.agree(numbered(query.sql, 500))),
			inProcess(varying(query.sql, p.duckDBPlans)).As(duckDBAlone, score.Limit)); err != nil {
			return err
		}
	}
	// Running adds what an explanation leaves out: DuckDB's second plan, of the statement that Scant has written.
	return b.Race(race.Race{ID: "run", Title: "Planning and running a look-up in 1,000 rows in memory", Rounds: 21},
		inProcess(varying(inScant(lookUp), func(sql string) error { return s.Exec(sql) })).Checked(p.agree(numbered(lookUp, 500))),
		inProcess(varying(inDuckDB(lookUp), duck.Exec)).As(duckDBAlone, score.Limit))
}

func numbered(sql string, number int) string {
	return strings.ReplaceAll(sql, "#", strconv.Itoa(number))
}

// varying gives the mean time of 20 queries, each with a new number for its #.
func varying(sql string, do func(sql string) error) race.Run {
	number := 0
	return race.Mean(20, race.Timed(func() error {
		number++
		return do(numbered(sql, number))
	}))
}

// A shape is a query that grows by a term at a time.
type shape struct {
	id, name, query, term, separator string
	terms                            int
}

var shapes = []shape{
	{"union", "unioned scans", "SELECT sum(a)::BIGINT FROM (%s)", "SELECT a FROM TABLE WHERE id = #", " UNION ALL ", 1000},
	{"sum", "terms of a sum", "SELECT sum(%s)::BIGINT FROM TABLE WHERE a = 1", "id", " + ", 900},
	{"or", "terms of an `OR`", "SELECT count(*) FROM TABLE WHERE %s", "id + # = 2 * a", " OR ", 900},
	{"in", "values of an `IN` list", "SELECT count(*) FROM TABLE WHERE id IN (%s)", "#0", ", ", 100_000},
}

func (s shape) sql(terms int) string {
	texts := make([]string, terms)
	for i := range texts {
		texts[i] = numbered(s.term, i)
	}
	return fmt.Sprintf(s.query, strings.Join(texts, s.separator))
}

// planningGrowth plans each shape at two sizes over PostgreSQL, beside DuckDB's own planning of the larger.
func planningGrowth(b *rig.Bench) error {
	const create = "CREATE TABLE planned AS " + plannedRows
	_, s, err := attach(b.Database("planning", func(d *rig.Database) error { return d.Exec(create) }))
	duck, duckErr := b.DuckDB()
	if err := errors.Join(err, duckErr); err != nil {
		return err
	}
	if err := duck.Exec(create); err != nil {
		return err
	}
	p := planner{b, s, duck}
	nearLinear := func(m *score.Measure) score.Target {
		return score.AtMost("10× the terms in 15× the time", m.TimeGrowth(), 15, "×")
	}
	for _, shape := range shapes {
		terms := b.Sized(shape.terms / 10)
		small, large := shape.sql(terms), shape.sql(10*terms)
		// Checking the smaller first also opens the connection, which a run that stands alone must not pay for.
		if err := p.agree(small)(); err != nil {
			return fmt.Errorf("%s: %w", shape.id, err)
		}
		if err := b.Race(race.Race{
			ID: shape.id, Title: fmt.Sprintf("Planning %s %s", score.Count(10*terms), shape.name), Rounds: 3, LongRun: 1500 * time.Millisecond,
			Goals: []score.Goal{nearLinear},
		}, inProcess(race.Timed(func() error { return p.scantPlans(large) })).Checked(p.agree(large)),
			inProcess(race.Timed(func() error { return p.scantPlans(small) })).As(score.Tenth, score.Baseline),
			inProcess(race.Timed(func() error { return p.duckDBPlans(large) })).As(duckDBAlone, score.Limit)); err != nil {
			return err
		}
	}
	return nil
}

package main

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	_ "github.com/duckdb/duckdb-go/v2" // The peer.

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/sources/postgres"
)

// A shape is a query that grows by a term at a time. TABLE stands for its table.
type shape struct {
	name, query, term, separator string
	small                        int
}

var shapes = []shape{
	{"unioned scans", "SELECT sum(a)::BIGINT FROM (%s)", "SELECT a FROM TABLE WHERE id = #", " UNION ALL ", 100},
	{"terms of a sum", "SELECT sum(%s)::BIGINT FROM TABLE WHERE a = 1", "id", " + ", 90},
	{"terms of an OR", "SELECT count(*) FROM TABLE WHERE %s", "id + # = 2 * a", " OR ", 90},
	{"values of an IN list", "SELECT count(*) FROM TABLE WHERE id IN (%s)", "#0", ", ", 10_000},
}

func (s shape) sql(table string, terms int) string {
	texts := make([]string, terms)
	for i := range texts {
		texts[i] = strings.ReplaceAll(s.term, "#", fmt.Sprint(i))
	}
	return strings.ReplaceAll(fmt.Sprintf(s.query, strings.Join(texts, s.separator)), "TABLE", table)
}

// planningGrowth plans each shape at two sizes over PostgreSQL, beside DuckDB's own
// planning of the larger over a table of its own.
func planningGrowth(ctx context.Context, c config) ([]outcome, error) {
	const create = "CREATE TABLE planned AS SELECT i::BIGINT AS id, (i % 7)::BIGINT AS a FROM generate_series(1, 1000) g(i)"
	server, err := load(ctx, c, "DROP TABLE IF EXISTS planned", create, "ANALYZE planned")
	if err != nil {
		return nil, err
	}
	defer func() { _ = server.Close(ctx) }()
	peer, err := sql.Open("duckdb", "")
	if err != nil {
		return nil, err
	}
	defer func() { _ = peer.Close() }()
	if _, err := peer.ExecContext(ctx, create); err != nil {
		return nil, err
	}
	source, err := postgres.New(c.postgres)
	if err != nil {
		return nil, err
	}
	s, err := openSession(ctx, source)
	if err != nil {
		return nil, err
	}
	defer s.close()
	var outcomes []outcome
	for _, shape := range shapes {
		o, err := shape.measure(c, s, peer)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", shape.name, err)
		}
		outcomes = append(outcomes, o)
	}
	return outcomes, nil
}

func (shape shape) measure(c config, s *session, peer *sql.DB) (outcome, error) {
	small := c.sized(shape.small)
	large := 10 * small
	got, err := s.rows(shape.sql("src.planned", large))
	if err != nil {
		return outcome{}, err
	}
	var want string
	if err := peer.QueryRowContext(s.ctx, shape.sql("planned", large)).Scan(&want); err != nil {
		return outcome{}, err
	}
	if err := sameRows(got, []string{want}); err != nil {
		return outcome{}, err
	}
	planning := func(query string) contender {
		return timed(func() error {
			_, err := s.conn.Explain(s.ctx, query, scant.ExplainOptions{})
			return err
		})
	}
	bare := timed(func() error {
		_, err := peer.ExecContext(s.ctx, "EXPLAIN (FORMAT json) "+shape.sql("planned", large))
		return err
	})
	timings, err := raceWarm(3, planning(shape.sql("src.planned", small)), planning(shape.sql("src.planned", large)), bare)
	if err != nil {
		return outcome{}, err
	}
	growth := timings[1].over(timings[0])
	return outcome{
		measure: fmt.Sprintf("Planning %d and %d %s", small, large, shape.name),
		scant:   timings[0].String() + " and " + timings[1].String(), peer: timings[2].String() + ", DuckDB alone on the larger",
		result: fmt.Sprintf("grows %.0f×; %.1f× DuckDB", growth, timings[1].over(timings[2])), target: "grows under 15×", met: growth < 15,
	}, nil
}

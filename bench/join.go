package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/scant-sql/scant/sources/sqldb/postgres"
)

// joinSQL is valid both for Scant and for PostgreSQL, given the prefix of its tables.
const joinSQL = `SELECT o.id, o.cents, c.name
FROM %[1]sorders o TABLESAMPLE BERNOULLI (10) REPEATABLE (42)
JOIN %[1]scustomers c ON o.customer_id = c.id`

func sampledJoin(ctx context.Context, c config) ([]outcome, error) {
	orders, customers := c.sized(2_000_000), c.sized(200_000)
	server, err := load(ctx, c,
		fmt.Sprintf(`CREATE TABLE customers AS SELECT i::bigint AS id, 'customer ' || i AS name, i %% 50 AS region
			FROM generate_series(1, %d) i`, customers),
		fmt.Sprintf(`CREATE TABLE orders AS SELECT i::bigint AS id, 1 + i::bigint * 7919 %% %d AS customer_id, i %% 9000 * 31 AS cents,
			DATE '2020-01-01' + i %% 1500 AS placed FROM generate_series(1, %d) i`, customers, orders),
		"ALTER TABLE customers ADD PRIMARY KEY (id)", "ALTER TABLE orders ADD PRIMARY KEY (id)", "VACUUM ANALYZE", "CHECKPOINT")
	if err != nil {
		return nil, err
	}
	defer func() { _ = server.Close(ctx) }()
	source, err := postgres.New(c.postgres)
	if err != nil {
		return nil, err
	}
	s, err := openSession(ctx, source)
	if err != nil {
		return nil, err
	}
	defer s.close()

	ours, byHand := fmt.Sprintf(joinSQL, "src."), fmt.Sprintf(joinSQL, "")
	got, err := s.rows(ours)
	if err != nil {
		return nil, err
	}
	var text strings.Builder
	if _, err := server.CopyTo(ctx, &text, "COPY ("+byHand+") TO STDOUT (DELIMITER '|')"); err != nil {
		return nil, err
	}
	if err := sameRows(got, strings.Split(strings.TrimSpace(text.String()), "\n")); err != nil {
		return nil, err
	}

	// The peer decodes nothing, and gets the faster of PostgreSQL's two ways to send rows.
	// Like Scant, each way has a connection of its own.
	second, err := load(ctx, c)
	if err != nil {
		return nil, err
	}
	defer func() { _ = second.Close(ctx) }()
	timings, err := race(c.sized(41), s.draining(ours),
		timed(func() error {
			_, err := server.CopyTo(ctx, io.Discard, "COPY ("+byHand+") TO STDOUT (FORMAT binary)")
			return err
		}),
		timed(func() error {
			_, err := second.ExecParams(ctx, byHand, nil, nil, nil, []int16{1}).Close()
			return err
		}))
	if err != nil {
		return nil, err
	}
	peer := timings[1]
	if timings[2].over(peer) < 1 {
		peer = timings[2]
	}
	ratio := timings[0].over(peer)
	return []outcome{{
		measure: fmt.Sprintf("A 10%% sample of %d rows joined to %d, in PostgreSQL", orders, customers),
		scant:   timings[0].String(), peer: peer.String() + ", hand-written SQL",
		result: fmt.Sprintf("%.2f×", ratio), target: "within 1.15×", met: ratio <= 1.15,
	}}, nil
}

// load connects to the benchmark's server and runs the statements that make its tables.
func load(ctx context.Context, c config, statements ...string) (*pgconn.PgConn, error) {
	if c.postgres == "" {
		return nil, errors.New("there is no PostgreSQL server: run `make bench`")
	}
	server, err := pgconn.Connect(ctx, c.postgres)
	if err != nil {
		return nil, err
	}
	for _, statement := range statements {
		if err := server.Exec(ctx, statement).Close(); err != nil {
			return nil, errors.Join(err, server.Close(ctx))
		}
	}
	return server, nil
}

package main

import (
	"context"
	"fmt"
	"slices"
)

// These are valid both for Scant and for PostgreSQL, given the prefix of their tables.
const (
	sampledJoinSQL = ` FROM %[1]sorders o TABLESAMPLE BERNOULLI (10) REPEATABLE (42) JOIN %[1]scustomers c ON o.customer_id = c.id`
	joinedRowsSQL  = `SELECT o.id, o.cents, c.name` + sampledJoinSQL
	joinedSumsSQL  = `SELECT c.region, count(*), sum(o.cents)` + sampledJoinSQL + ` GROUP BY c.region`
)

func sampledJoin(ctx context.Context, c config) ([]outcome, error) {
	orders, customers := c.sized(2_000_000), c.sized(200_000)
	d, err := openDatabase(ctx, c, fmt.Sprint("orders_", orders), func(d *database) error {
		return d.exec(
			fmt.Sprintf(`CREATE TABLE customers AS SELECT i::bigint AS id, 'customer ' || i AS name, i %% 50 AS region
				FROM generate_series(1, %d) i`, customers),
			fmt.Sprintf(`CREATE TABLE orders AS SELECT i::bigint AS id, 1 + i::bigint * 7919 %% %d AS customer_id, i %% 9000 * 31 AS cents,
				DATE '2020-01-01' + i %% 1500 AS placed FROM generate_series(1, %d) i`, customers, orders),
			"ALTER TABLE customers ADD PRIMARY KEY (id)", "ALTER TABLE orders ADD PRIMARY KEY (id)")
	})
	if err != nil {
		return nil, err
	}
	defer d.close()
	measure := fmt.Sprintf("A 10%% sample of %d rows joined to %d, in PostgreSQL", orders, customers)
	joined, err := d.raceHandWritten(measure, joinedRowsSQL)
	if err != nil {
		return nil, err
	}
	grouped, err := d.raceHandWritten(measure+", grouped", joinedSumsSQL)
	return []outcome{joined, grouped}, err
}

func (d *database) raceHandWritten(measure, sql string) (outcome, error) {
	ours, byHand := fmt.Sprintf(sql, "src."), fmt.Sprintf(sql, "")
	got, err := d.engine.rows(ours)
	if err != nil {
		return outcome{}, err
	}
	want, err := d.rows(byHand)
	if err != nil {
		return outcome{}, err
	}
	if err := nearlySameRows(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))); err != nil {
		return outcome{}, err
	}

	// The peer decodes nothing, and gets the faster of PostgreSQL's two ways to send rows.
	// Like Scant, each way has a connection of its own.
	second, err := load(d.ctx, d.config)
	if err != nil {
		return outcome{}, err
	}
	defer func() { _ = second.Close(d.ctx) }()
	timings, err := race(d.sized(31), d.engine.draining(ours), d.copying(byHand), timed(func() error {
		_, err := second.ExecParams(d.ctx, byHand, nil, nil, nil, []int16{1}).Close()
		return err
	}))
	if err != nil {
		return outcome{}, err
	}
	peer := timings[1]
	if timings[2].over(peer) < 1 {
		peer = timings[2]
	}
	return within(1.15, measure, timings[0], peer, "hand-written SQL"), nil
}

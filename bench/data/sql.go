// Package data makes the benchmarks' tables, and keeps those that take long to make.
// Sizes are those of a full run. A quick run gets a sliver of each.
package data

import (
	"fmt"

	"github.com/scant-sql/scant/bench/rig"
)

// The rows of the tables in PostgreSQL.
const (
	SaleRows       = 2_000_000
	ServedSaleRows = 1_000_000
	OrderRows      = 2_000_000
	EventRows      = 20_000_000
)

// Sales is a database whose table sales has 8 columns and the key id.
func Sales(b *rig.Bench, rows int) (*rig.Database, error) {
	rows = b.Sized(rows)
	return b.Database(fmt.Sprint("sales_", rows), func(d *rig.Database) error {
		return d.Exec(fmt.Sprintf(`CREATE TABLE sales AS SELECT i::bigint AS id, i %% 1000 AS shop,
			(i %% 99991 / 100.0)::numeric(12, 2) AS price, i %% 4001 / 8.0::float8 + 0.0625 AS weight, md5(i::text) AS code,
			(ARRAY['open', 'paid', 'shipped'])[1 + i %% 3] AS status, DATE '2020-01-01' + i %% 1500 AS day,
			TIMESTAMP '2020-01-01' + i * INTERVAL '61 seconds' AS sold FROM generate_series(1, %d) i`, rows),
			"ALTER TABLE sales ADD PRIMARY KEY (id)")
	})
}

// Orders is a database of orders, and of a tenth as many customers.
func Orders(b *rig.Bench, rows int) (*rig.Database, error) {
	orders, customers := b.Sized(rows), b.Sized(rows/10)
	return b.Database(fmt.Sprint("orders_", orders), func(d *rig.Database) error {
		return d.Exec(
			fmt.Sprintf(`CREATE TABLE customers AS SELECT i::bigint AS id, 'customer ' || i AS name, i %% 50 AS region
				FROM generate_series(1, %d) i`, customers),
			fmt.Sprintf(`CREATE TABLE orders AS SELECT i::bigint AS id, 1 + i::bigint * 7919 %% %d AS customer_id, i %% 9000 * 31 AS cents,
				DATE '2020-01-01' + i %% 1500 AS placed FROM generate_series(1, %d) i`, customers, orders),
			"ALTER TABLE customers ADD PRIMARY KEY (id)", "ALTER TABLE orders ADD PRIMARY KEY (id)")
	})
}

// Events is a database whose table events has 5 columns and the key id.
func Events(b *rig.Bench, rows int) (*rig.Database, error) {
	rows = b.Sized(rows)
	return b.Database(fmt.Sprint("events_", rows), func(d *rig.Database) error {
		return d.Exec(fmt.Sprintf(`CREATE TABLE events AS SELECT i::bigint AS id, i %% 1000 AS kind, 'event number ' || i AS label,
			DATE '2020-01-01' + i %% 1500 AS day, (i %% 100000 / 100.0)::numeric(10, 2) AS amount FROM generate_series(1, %d) i`, rows),
			"ALTER TABLE events ADD PRIMARY KEY (id)")
	})
}

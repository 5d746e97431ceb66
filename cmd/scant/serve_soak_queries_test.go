package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
)

// A soakQuery works out its own answer, without SQL, and returns an error for any other.
type soakQuery struct {
	name   string
	weight int
	run    func(*soakClient) error
}

var soakQueries = []soakQuery{
	{"look-up in PostgreSQL", 30, soakLookUp},
	{"look-up in SQLite", 10, func(c *soakClient) error {
		id := c.pick(soakCustomers)
		return c.want(soakRow("customer", id, id%10), "SELECT name, region FROM lite.customers WHERE id = $1", id)
	}},
	{"look-up in Paimon", 8, func(c *soakClient) error {
		row := c.lake[c.random.IntN(len(c.lake))]
		return c.want(soakRow(row.Status, row.Version), "SELECT status, version FROM lake.many_level0 WHERE id = $1", row.ID)
	}},
	{"look-up in Python", 8, func(c *soakClient) error {
		id := c.pick(1000)
		return c.want(soakRow(id*id), "SELECT square FROM py.squares WHERE id = $1", id)
	}},
	{"aggregate in PostgreSQL", 8, func(c *soakClient) error {
		last := c.pick(5000)
		return c.want(soakTotals(func(id int) bool { return id <= last }), "SELECT count(*), sum(cents)::BIGINT FROM pg.orders WHERE id <= $1", last)
	}},
	{"join of PostgreSQL and SQLite", 6, func(c *soakClient) error {
		customer := c.pick(soakCustomers)
		return c.want(soakTotals(func(id int) bool { return soakCustomerOf(id) == customer }),
			"SELECT count(*), sum(cents)::BIGINT FROM pg.orders o JOIN lite.customers c ON c.id = o.customer WHERE c.name = $1", fmt.Sprint("customer ", customer))
	}},
	{"join of all four", 3, soakJoinOfAll},
	{"stream of 100,000 rows", 1, soakStream},
	{"stream left by hanging up", 2, func(c *soakClient) error {
		defer c.disconnect()
		_, err := c.beginSquares(soakEndless(c), c.pick(2000))
		return cmp.Or(err, c.conn.PgConn().Conn().Close())
	}},
	{"stream cancelled", 1, func(c *soakClient) error {
		rows, err := c.beginSquares(soakEndless(c), c.pick(2000))
		if err != nil {
			return err
		}
		if err := c.conn.PgConn().CancelRequest(c.ctx); err != nil {
			return err
		}
		rows.Close()
		return soakFailure(rows.Err(), "57014", "user request")
	}},
	{"cursor left open", 1, func(c *soakClient) error {
		simple := pgx.QueryExecModeSimpleProtocol
		return cmp.Or(c.want("", "BEGIN", simple), c.want("", "DECLARE c CURSOR FOR SELECT id, square FROM ("+soakEndless(c)+")", simple),
			c.want("1 1; 2 4", "FETCH 2 FROM c", simple), c.want("3 9", "FETCH 1 FROM c", simple), c.want("", "ROLLBACK", simple))
	}},
	{"wait cancelled", 3, func(c *soakClient) error {
		return c.cancelling(func() error { _, err := c.answer("SELECT id + 1 FROM pg.asleep"); return err })
	}},
	{"bad statement", 5, func(c *soakClient) error {
		bad := soakBadStatements[c.random.IntN(len(soakBadStatements))]
		return c.wantFailure(bad.code, bad.words, bad.sql)
	}},
	{"source that fails midway", 1, func(c *soakClient) error { return c.wantFailure("HV000", "ConnectionError", "FROM py.failing") }},
	{"reconnection", 3, func(c *soakClient) error {
		c.disconnect()
		if err := c.connect(); err != nil {
			return err
		}
		return soakLookUp(c)
	}},
}

// soakStuckQueries include joins, which hold a healthy source's places too.
var soakStuckQueries = []soakQuery{
	{name: "slow source", run: func(c *soakClient) error { return c.want("7", "FROM slow.held") }},
	{name: "slow source, joined", run: func(c *soakClient) error {
		return c.want("order 7", "SELECT note FROM slow.held JOIN pg.orders USING (id) WHERE orders.id < 100")
	}},
	{name: "dead source", run: func(c *soakClient) error { return c.wantFailure("HV000", `source "dead"`, "FROM dead.t") }},
	{name: "dead source, joined", run: func(c *soakClient) error {
		return c.wantFailure("HV000", `source "dead"`, "FROM pg.orders JOIN dead.t USING (id)")
	}},
}

var soakBadStatements = []struct{ code, words, sql string }{
	{"42601", "syntax error", "SELECT id FROM pg.orders WHERE"},
	{"42P01", "missing", "FROM pg.missing"},
	{"42703", "missing", "SELECT missing FROM lite.customers"},
	{"22P02", "order 5", "SELECT note::INTEGER FROM pg.orders WHERE id = 5"},
	{"42501", "", "DELETE FROM pg.orders"},
}

func soakEndless(c *soakClient) string {
	return []string{"FROM pg.endless", "SELECT *, repeat('x', 200) FROM py.endless"}[c.random.IntN(2)]
}

func soakLookUp(c *soakClient) error {
	id := c.pick(soakOrders)
	return c.want(soakRow(soakCustomerOf(id), soakCentsOf(id), "order", id), "SELECT customer, cents, note FROM pg.orders WHERE id = $1", id)
}

// soakTotals returns the count and the cents of some orders.
func soakTotals(counts func(id int) bool) string {
	count, cents := 0, 0
	for id := 1; id <= soakOrders; id++ {
		if counts(id) {
			count, cents = count+1, cents+soakCentsOf(id)
		}
	}
	return soakRow(count, cents)
}

func soakJoinOfAll(c *soakClient) error {
	last, count, total := 10+c.pick(500), 0, 0
	for _, row := range c.lake {
		if row.ID <= last {
			count, total = count+1, total+row.Version+row.ID*row.ID+soakCustomerOf(row.ID)%10
		}
	}
	return c.want(soakRow(count, total), `SELECT count(*), sum(l.version + s.square + c.region)::BIGINT FROM lake.many_level0 l
		JOIN py.squares s ON s.id = l.id JOIN pg.orders o ON o.id = l.id JOIN lite.customers c ON c.id = o.customer WHERE l.id <= $1`, last)
}

func soakStream(c *soakClient) error {
	rows, _ := c.conn.Query(c.ctx, "SELECT id, cents, note FROM pg.orders") // The rows hold the error.
	seen := make([]bool, soakOrders)
	var id, cents int
	var note string
	_, err := pgx.ForEachRow(rows, []any{&id, &cents, &note}, func() error {
		if id < 1 || id > soakOrders || seen[id-1] || cents != soakCentsOf(id) || note != fmt.Sprint("order ", id) {
			return fmt.Errorf("the row %d, %d, %q is wrong or repeated", id, cents, note)
		}
		seen[id-1] = true
		return nil
	})
	if missing := slices.Index(seen, false); err == nil && missing >= 0 {
		return fmt.Errorf("order %d is missing", missing+1)
	}
	return err
}

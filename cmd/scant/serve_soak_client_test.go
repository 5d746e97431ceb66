package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/scant-sql/scant/internal/faulttest"
)

// soakModes are prepared statements with binary values, unnamed ones with text, and simple queries.
var soakModes = []pgx.QueryExecMode{pgx.QueryExecModeCacheStatement, pgx.QueryExecModeExec, pgx.QueryExecModeSimpleProtocol}

// A soakClient is one user's connection. Only asking and finished may be read while it works.
type soakClient struct {
	*soakWorld
	number int
	random *rand.Rand
	// ctx is the current query's, which ends before test only if the query hangs.
	test, ctx context.Context
	conn      *pgx.Conn
	asking    atomic.Value
	finished  atomic.Int64
	times     map[string][]time.Duration
}

func newSoakClient(ctx context.Context, w *soakWorld, number int) *soakClient {
	return &soakClient{soakWorld: w, number: number, random: rand.New(rand.NewPCG(uint64(number), 0)), test: ctx, times: map[string][]time.Duration{}}
}

// work picks queries by their weights, but for the first: between them, the clients start with all.
func (c *soakClient) work(t *testing.T, stop <-chan struct{}) {
	var deck []soakQuery
	for _, query := range soakQueries {
		for range query.weight {
			deck = append(deck, query)
		}
	}
	for query := soakQueries[c.number%len(soakQueries)]; !t.Failed(); query = deck[c.random.IntN(len(deck))] {
		select {
		case <-stop:
			return
		case <-c.test.Done():
			return
		case <-time.After(time.Duration(2 * c.random.Float64() * float64(*soakThink))):
			c.try(t, query)
		}
	}
}

func (c *soakClient) try(t *testing.T, query soakQuery) {
	var cancel context.CancelFunc
	c.ctx, cancel = context.WithTimeout(c.test, 6*faulttest.Patience)
	defer cancel()
	c.asking.Store(query.name)
	start := time.Now()
	err := c.connect()
	if err == nil {
		err = query.run(c)
	}
	if err != nil && c.test.Err() == nil {
		t.Errorf("client %d, %s: %v", c.number, query.name, err)
	}
	c.times[query.name] = append(c.times[query.name], time.Since(start))
	c.finished.Add(1)
}

func (c *soakClient) connect() error {
	if c.conn != nil {
		return nil
	}
	config, err := pgx.ParseConfig(c.server.URL("scant", c.server.Password) + "?sslmode=disable")
	if err != nil {
		return err
	}
	config.DefaultQueryExecMode = soakModes[c.random.IntN(len(soakModes))]
	c.conn, err = pgx.ConnectConfig(c.ctx, config)
	return err
}

func (c *soakClient) disconnect() {
	if c.conn != nil {
		_ = c.conn.Close(c.test) // Its socket may be closed already.
		c.conn = nil
	}
}

// pick returns a number from 1 to most.
func (c *soakClient) pick(most int) int { return 1 + c.random.IntN(most) }

// answer returns rows as "a b; c d".
func (c *soakClient) answer(sql string, args ...any) (string, error) {
	rows, _ := c.conn.Query(c.ctx, sql, args...) // The rows hold the error.
	lines, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (string, error) {
		values, err := row.Values()
		return soakRow(values...), err
	})
	return strings.Join(lines, "; "), err
}

func soakRow(values ...any) string { return strings.TrimSuffix(fmt.Sprintln(values...), "\n") }

func (c *soakClient) want(want, sql string, args ...any) error {
	got, err := c.answer(sql, args...)
	if err != nil || got != want {
		return fmt.Errorf("%s %v\n got %q, %v\nwant %q", sql, args, got, err, want)
	}
	return nil
}

func (c *soakClient) wantFailure(code, words, sql string) error {
	_, err := c.answer(sql)
	return soakFailure(err, code, words)
}

func soakFailure(err error, code, words string) error {
	if failure, ok := errors.AsType[*pgconn.PgError](err); !ok || failure.Code != code || !strings.Contains(failure.Message, words) {
		return fmt.Errorf("got %v, want SQLSTATE %s with %q", err, code, words)
	}
	return nil
}

// cancelling sends cancel requests until ask returns, since one that overtakes its query is lost.
// The last has been handled before the next query is sent.
func (c *soakClient) cancelling(ask func() error) error {
	done, conn := make(chan error), c.conn.PgConn()
	go func() { done <- ask() }()
	for pause := time.Duration(c.pick(50)) * time.Millisecond; ; pause *= 2 {
		select {
		case err := <-done:
			return soakFailure(err, "57014", "user request")
		case <-time.After(pause):
			if err := conn.CancelRequest(c.ctx); err != nil {
				return errors.Join(err, <-done)
			}
		}
	}
}

// beginSquares reads and checks the first rows of a result whose columns start with an id and its square.
func (c *soakClient) beginSquares(sql string, count int) (pgx.Rows, error) {
	rows, _ := c.conn.Query(c.ctx, sql) // The rows hold the error.
	for want := range int64(count) {
		if want++; !rows.Next() {
			return nil, fmt.Errorf("%s ended at row %d: %v", sql, want, rows.Err())
		}
		values, err := rows.Values()
		if err != nil || values[0] != want || values[1] != want*want {
			return nil, fmt.Errorf("%s: row %d is %v, %v", sql, want, values, err)
		}
	}
	return rows, nil
}

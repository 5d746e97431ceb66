package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	lookUpSQL = "SELECT id, shop, price, weight, code, status, day FROM %s WHERE id = %v"
	// lookUpsPerTurn keeps what one contender leaves running, such as a collector, from weighing on the next.
	lookUpsPerTurn = 20
	// lookUpWarmUps are turns. Spark's planner takes many queries to be compiled.
	lookUpWarmUps = 100
)

// A finder returns the rows that have a key, in the form of database.rows.
type finder func(key int) ([]string, error)

func servedLookUp(ctx context.Context, c config) ([]outcome, error) {
	s, err := serveSales(ctx, c, salesRows)
	if err != nil {
		return nil, err
	}
	defer s.close()
	spark := &sqlPeer{sqlEngine: sparkLookingUp, database: s.database, tables: layout{Keys: map[string]string{"sales": "id"}}}
	defer spark.close()
	ours := s.finder(s.through, "pg.sales")
	sparks := func(key int) ([]string, error) { return spark.rows(fmt.Sprintf(lookUpSQL, "sales", key)) }
	if err := s.checkPushed(ours); err != nil {
		return nil, err
	}
	if err := s.checkPushed(sparks); err != nil && !errors.Is(err, errNoPeer) {
		return nil, fmt.Errorf("%s: %w", spark.name, err)
	}
	measure := fmt.Sprintf("One row of %d by its key, through `scant serve`", c.sized(salesRows))
	return raceRivals(measure, c.sized(51), s.lookingUp(ours),
		rival{name: spark.name, run: s.lookingUp(sparks), warmUps: c.sized(lookUpWarmUps), speed: 10, target: "10× Spark"},
		rival{name: "PostgreSQL directly", run: s.lookingUp(s.finder(s.direct, "sales"))})
}

// finder passes the key as a parameter of a statement that pgx keeps prepared.
func (s *servedSales) finder(conn *pgx.Conn, table string) finder {
	sql := fmt.Sprintf(lookUpSQL, table, "$1")
	return func(key int) ([]string, error) {
		rows, _ := conn.Query(s.ctx, sql, pgx.QueryResultFormats{pgx.TextFormatCode}, key) // The rows hold the error.
		return pgx.CollectRows(rows, func(row pgx.CollectableRow) (string, error) {
			return string(bytes.Join(row.RawValues(), []byte("|"))), nil
		})
	}
}

// checkPushed makes sure that a look-up takes one row from PostgreSQL.
func (s *servedSales) checkPushed(find finder) error {
	if _, err := find(1); err != nil { // A peer starts here.
		return err
	}
	moved, err := s.movedBy(func() error { _, err := find(2); return err })
	if err == nil && moved != 1 {
		return fmt.Errorf("a look-up moved %d rows", moved)
	}
	return err
}

// lookingUp gives the mean time of a turn's look-ups. Each has a new key, and must give PostgreSQL's answer.
func (s *servedSales) lookingUp(find finder) contender {
	const stride = 7919
	key := 0
	return func() (time.Duration, error) {
		var keys [lookUpsPerTurn]int
		var answers [lookUpsPerTurn][]string
		start := time.Now()
		for i := range keys {
			key = (key + stride) % s.sized(salesRows)
			keys[i] = 1 + key
			var err error
			if answers[i], err = find(keys[i]); err != nil {
				return 0, err
			}
		}
		elapsed := time.Since(start)
		for i, got := range answers {
			want, err := s.rows(fmt.Sprintf(lookUpSQL, "sales", keys[i]))
			if err != nil {
				return 0, err
			}
			if sameRows(got, want) != nil {
				return 0, fmt.Errorf("the answer is %q, and must be %q", got, want)
			}
		}
		return elapsed / lookUpsPerTurn, nil
	}
}

package main

import (
	"errors"
	"fmt"

	"github.com/scant-sql/scant/bench/data"
	"github.com/scant-sql/scant/bench/race"
	"github.com/scant-sql/scant/bench/rig"
	"github.com/scant-sql/scant/bench/score"
)

// These are valid both for Scant and for PostgreSQL, given the prefix of their tables.
const (
	sampledJoinSQL = ` FROM %[1]sorders o TABLESAMPLE BERNOULLI (10) REPEATABLE (42) JOIN %[1]scustomers c ON o.customer_id = c.id`
	joinedRowsSQL  = `SELECT o.id, o.cents, c.name` + sampledJoinSQL
	joinedSumsSQL  = `SELECT c.region, count(*), sum(o.cents)` + sampledJoinSQL + ` GROUP BY c.region`
)

func sampledJoin(b *rig.Bench) error {
	d, s, err := attach(data.Orders(b, data.OrderRows))
	if err != nil {
		return err
	}
	orders := b.Sized(data.OrderRows)
	title := fmt.Sprintf("A 10%% sample of %s rows joined to %s, in PostgreSQL", score.Count(orders), score.Count(orders/10))
	if err := raceHandWritten(b, d, s, "rows", title, joinedRowsSQL); err != nil {
		return err
	}
	return raceHandWritten(b, d, s, "grouped", title+", grouped", joinedSumsSQL)
}

// raceHandWritten gives the hand-written statement both of PostgreSQL's ways to send rows, and
// decodes nothing of them. Like Scant, each way has a connection of its own.
func raceHandWritten(b *rig.Bench, d *rig.Database, s *rig.Session, id, title, sql string) error {
	ours, byHand := fmt.Sprintf(sql, "src."), fmt.Sprintf(sql, "")
	want, err := d.Rows(byHand)
	copier, copierErr := b.Connect(d.URL)
	selector, selectorErr := b.Connect(d.URL)
	if err := errors.Join(err, copierErr, selectorErr); err != nil {
		return err
	}
	return b.Race(race.Race{ID: id, Title: title, Rounds: 21, Goals: []score.Goal{score.WithinFastest(1.15, score.Limit, "hand-written SQL")}},
		s.Contender(s.Draining(ours)).With(d.Traffic).Checked(race.Asking(want, s.Rows, ours)),
		d.Limit("a binary `COPY`", copier.Copying(byHand)),
		d.Limit("a binary `SELECT`", race.Timed(func() error {
			_, err := selector.Conn.ExecParams(b.Ctx, byHand, nil, nil, nil, []int16{1}).Close()
			return err
		})))
}

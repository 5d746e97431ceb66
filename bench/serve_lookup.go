package main

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/scant-sql/scant/bench/data"
	"github.com/scant-sql/scant/bench/peer"
	"github.com/scant-sql/scant/bench/race"
	"github.com/scant-sql/scant/bench/rig"
	"github.com/scant-sql/scant/bench/score"
)

const (
	// lookUpsPerTurn keeps what one contender leaves running, such as a collector, from weighing on the next.
	lookUpsPerTurn = 20
	// lookUpWarmUps are turns. A JVM's planner takes many queries to be compiled.
	lookUpWarmUps = 100
	// lookUpKeys is more than any contender looks up, so each key is new to it.
	lookUpKeys = 4000
)

func servedLookUp(b *rig.Bench) error {
	d, server, err := serve(data.Sales(b, data.SaleRows))
	if err != nil {
		return err
	}
	l, err := newLookUps(b, d, "id, shop, price, weight, code, status, day", "sales", data.SaleRows)
	if err != nil {
		return err
	}
	direct, err := b.Client(d.URL)
	if err != nil {
		return err
	}
	// Spark runs both ways in one JVM, whose warm-ups they share.
	spark, trino := peer.SparkLookingUp.On(b, d, salesLayout), peer.Trino.On(b, d, salesLayout)
	contenders := []race.Contender{
		l.through(server),
		l.by(spark, lookUpWarmUps/2, compiling(true)...),
		l.by(spark, lookUpWarmUps/2, compiling(false)...).As("Spark, not compiling", score.Peer),
		l.by(trino, lookUpWarmUps/2),
	}
	return b.Race(race.Race{
		ID: "key", Title: fmt.Sprintf("One row of %s by its key, through `scant serve`", score.Count(b.Sized(data.SaleRows))), Rounds: 15,
		Goals: []score.Goal{score.FasterThanPeers(10), moving(1)},
	}, append(contenders, d.Limit("PostgreSQL directly", l.turn(l.prepared(direct, ""))).With(perLookUp))...)
}

// compiling sets what may not pay for itself on one row. Spark's default is on.
func compiling(on bool) []string {
	return []string{fmt.Sprint("SET spark.sql.adaptive.enabled=", on), fmt.Sprint("SET spark.sql.codegen.wholeStage=", on)}
}

// serve is [rig.Database.Serve] for the results of a function of package data.
func serve(d *rig.Database, err error) (*rig.Database, *rig.Server, error) {
	if err != nil {
		return nil, nil, err
	}
	server, err := d.Serve()
	return d, server, err
}

// lookUps are keys from all over a table, with PostgreSQL's answer for each.
type lookUps struct {
	bench          *rig.Bench
	database       *rig.Database
	columns, table string
	keys           []int
	answers        map[string]string
}

// A finder returns the rows that have a key.
type finder func(key int) ([]string, error)

func newLookUps(b *rig.Bench, d *rig.Database, columns, table string, rows int) (*lookUps, error) {
	const stride = 7919
	l := &lookUps{bench: b, database: d, columns: columns, table: table, answers: map[string]string{}}
	var list []string
	for i := range lookUpKeys {
		l.keys = append(l.keys, 1+i*stride%b.Sized(rows))
		list = append(list, strconv.Itoa(l.keys[i]))
	}
	found, err := d.Rows(l.sql("", "ANY (ARRAY["+strings.Join(list, ", ")+"])"))
	for _, row := range found {
		key, _, _ := strings.Cut(row, "|")
		l.answers[key] = row
	}
	return l, err
}

func (l *lookUps) sql(prefix, key string) string {
	return fmt.Sprintf("SELECT %s FROM %s%s WHERE id = %s", l.columns, prefix, l.table, key)
}

// through is Scant's contender.
func (l *lookUps) through(server *rig.Server) race.Contender {
	return inProcess(l.turn(l.prepared(server.Client, "src.")), server.Memory, l.database.Traffic, perLookUp)
}

// by is a peer's contender. Its settings are made before each turn, and are not timed.
func (l *lookUps) by(p *peer.Peer, warmUps int, settings ...string) race.Contender {
	turn := l.turn(func(key int) ([]string, error) { return p.Rows(l.sql("", strconv.Itoa(key))) })
	c := p.Contender(func() (time.Duration, error) {
		for _, setting := range settings {
			if _, err := p.Rows(setting); err != nil {
				return 0, err
			}
		}
		return turn()
	})
	c.WarmUps = warmUps
	return c.With(perLookUp)
}

// prepared passes the key as a parameter.
func (l *lookUps) prepared(conn *pgx.Conn, prefix string) finder {
	sql := l.sql(prefix, "$1")
	return func(key int) ([]string, error) {
		rows, _ := conn.Query(l.bench.Ctx, sql, pgx.QueryResultFormats{pgx.TextFormatCode}, key) // The rows hold the error.
		return pgx.CollectRows(rows, func(row pgx.CollectableRow) (string, error) {
			return string(bytes.Join(row.RawValues(), []byte("|"))), nil
		})
	}
}

// turn gives the mean time of some look-ups.
func (l *lookUps) turn(find finder) race.Run {
	done := 0
	return race.Mean(lookUpsPerTurn, func() (time.Duration, error) {
		key := l.keys[done%lookUpKeys]
		done++
		return race.Answering([]string{l.answers[strconv.Itoa(key)]}, func(string) ([]string, error) { return find(key) }, "")()
	})
}

// perLookUp is the probe that turns a turn's traffic into that of one look-up, rounded up.
func perLookUp(entry *score.Entry, run func() error) error {
	err := run()
	for _, figure := range []*int64{&entry.Source.Rows, &entry.Source.Bytes, &entry.Source.Requests} {
		*figure = (*figure + lookUpsPerTurn - 1) / lookUpsPerTurn
	}
	return err
}

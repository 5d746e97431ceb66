package main

import (
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/scant-sql/scant/bench/data"
	"github.com/scant-sql/scant/bench/peer"
	"github.com/scant-sql/scant/bench/race"
	"github.com/scant-sql/scant/bench/rig"
	"github.com/scant-sql/scant/bench/score"
)

func tpchInPostgres(b *rig.Bench) error {
	return tpchOver(b, "in PostgreSQL", nil, peer.Scanner, peer.ADBC, peer.SparkPartitioned, peer.SparkPushing, peer.Trino)
}

// tpchSplit puts the tables where most queries have to join across sources.
func tpchSplit(b *rig.Bench) error {
	return tpchOver(b, "over PostgreSQL and Parquet", []string{"lineitem", "part", "nation"}, peer.Scanner, peer.ADBC, peer.SparkPartitioned, peer.Trino)
}

// A tpchSetUp is TPC-H at one scale, with Scant ready for it.
type tpchSetUp struct {
	data.TPCHFiles
	queries  []data.Query
	database *rig.Database
	session  *rig.Session
}

func setUpTPCH(b *rig.Bench, scale float64, files []string) (t tpchSetUp, err error) {
	if t.TPCHFiles, err = data.TPCH(b, scale); err != nil {
		return t, err
	}
	if t.queries, err = t.Queries(); err != nil {
		return t, err
	}
	if t.database, t.session, err = attach(t.Database()); err != nil {
		return t, err
	}
	// A first run may stand alone, and must not be the one that fetches a table or an index from the disk.
	if err := t.database.Exec(`CREATE EXTENSION IF NOT EXISTS pg_prewarm;
		SELECT pg_prewarm(oid) FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'i')`); err != nil {
		return t, err
	}
	return t, t.session.Use(t.Layout(files...))
}

func tpchOver(b *rig.Bench, where string, files []string, engines ...peer.SQLEngine) error {
	t, wholeErr := setUpTPCH(b, 1, files)
	tenth, tenthErr := setUpTPCH(b, 0.1, files)
	if err := errors.Join(wholeErr, tenthErr); err != nil {
		return err
	}
	d := t.database
	itself, err := cappedConnection(b, d)
	if err != nil {
		return err
	}
	var peers []*peer.Peer
	for _, engine := range engines {
		p := engine.On(b, d, t.Layout(files...))
		p.WarmUp = []string{t.queries[21].SQL, t.queries[15].SQL, t.queries[10].SQL}
		peers = append(peers, p)
	}
	r := race.Race{Rounds: 3, LongRun: 1500 * time.Millisecond, Goals: []score.Goal{score.FasterThanPeers(1), race.NoPartOver(2), linear}}
	return raceTPCH(b, fmt.Sprintf("TPC-H at scale %v %s", t.Scale, where), t.queries, r, func(i int, q data.Query) []race.Contender {
		contenders := []race.Contender{
			t.session.Contender(inOrder(q, t.session.Rows, race.SameInOrder)).With(d.Traffic),
			inProcess(inOrder(tenth.queries[i], tenth.session.Rows, race.SameInOrder), d.Traffic).As(score.Tenth, score.Baseline),
		}
		for j, p := range peers {
			same := race.SameInOrder
			if engines[j] == peer.Trino {
				same = race.SameWhenRounded
			}
			contenders = append(contenders, p.Contender(endingOthers(d, inOrder(q, p.Rows, same))))
		}
		if len(files) == 0 {
			contenders = append(contenders, d.Limit("PostgreSQL itself", inOrder(q, itself, race.SameInOrder)))
		}
		return contenders
	})
}

// raceTPCH races each query, and records them as one suite that is judged by the race's goals.
func raceTPCH(b *rig.Bench, title string, queries []data.Query, r race.Race, contenders func(int, data.Query) []race.Contender) error {
	var parts []*score.Measure
	for i, q := range queries {
		part, err := b.Measure(race.Race{
			ID: fmt.Sprint("q", i+1), Title: fmt.Sprint("query ", i+1), Rounds: r.Rounds, LongRun: r.LongRun,
		}, contenders(i, q)...)
		if err != nil {
			return err
		}
		if parts = append(parts, part); !b.Quick {
			log.Print(score.Line(part))
		}
	}
	suite := race.Suite("all", title, parts)
	suite.Judge(r.Goals...)
	b.Measures = append(b.Measures, suite)
	return nil
}

// inOrder is the run whose time counts only if it gives the query's answer.
func inOrder(q data.Query, ask race.Asker, same func(got, want []string) error) race.Run {
	return race.Comparing(q.Want, ask, q.SQL, same)
}

// endingOthers ends what a run that was cut short has left on the server, which would slow the next.
func endingOthers(d *rig.Database, run race.Run) race.Run {
	return func() (time.Duration, error) {
		elapsed, err := run()
		if errors.Is(err, race.ErrCutShort) {
			err = errors.Join(err, d.EndOthers())
		}
		return elapsed, err
	}
}

// cappedConnection asks PostgreSQL itself, which cuts a query short when the peers would.
func cappedConnection(b *rig.Bench, d *rig.Database) (race.Asker, error) {
	const cancelled = "57014"
	own, err := b.Connect(d.URL)
	if err != nil {
		return nil, err
	}
	return func(sql string) ([]string, error) {
		rows, err := own.Rows(sql)
		if failure, ok := errors.AsType[*pgconn.PgError](err); ok && failure.Code == cancelled {
			err = race.ErrCutShort
		}
		return rows, err
	}, own.Exec(fmt.Sprint("SET statement_timeout = ", peer.Cap.Milliseconds()))
}

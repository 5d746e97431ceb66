package main

import (
	"fmt"
	"path/filepath"

	"github.com/scant-sql/scant/bench/data"
	"github.com/scant-sql/scant/bench/peer"
	"github.com/scant-sql/scant/bench/race"
	"github.com/scant-sql/scant/bench/rig"
	"github.com/scant-sql/scant/bench/score"
	"github.com/scant-sql/scant/internal/sqltext"
)

const wantedKeys = 100

// A keyFile is the CSV table wanted, whose ids are spread over a table in PostgreSQL.
type keyFile struct {
	layout rig.Layout
	// sql gives the same rows.
	sql string
}

// writeKeys makes both tables known to the session.
func writeKeys(b *rig.Bench, s *rig.Session, table string, rows int) (keyFile, error) {
	dir, err := b.TempDir()
	if err != nil {
		return keyFile{}, err
	}
	path := filepath.Join(dir, "wanted.csv")
	k := keyFile{
		rig.Layout{Keys: map[string]string{table: "id"}, Files: map[string]string{"wanted": path}},
		fmt.Sprintf("SELECT i * %d AS id, 'note ' || i AS note FROM generate_series(1, %d) t(i)", b.Sized(rows)/wantedKeys-1, wantedKeys),
	}
	if err := s.Exec(fmt.Sprintf("COPY (%s) TO %s", k.sql, sqltext.QuoteString(path))); err != nil {
		return k, err
	}
	return k, s.Use(k.layout)
}

// byHand is a query as PostgreSQL alone can run it.
func (k keyFile) byHand(sql string) string { return "WITH wanted AS (" + k.sql + ") " + sql }

// keyJoin joins a small file to a large table on its key.
func keyJoin(b *rig.Bench) error {
	// It has no ORDER BY, for which Spark would read the table twice.
	const sql = "SELECT s.id, s.price, s.code, w.note FROM wanted w JOIN sales s ON s.id = w.id"
	d, s, err := attach(data.Sales(b, data.SaleRows))
	if err != nil {
		return err
	}
	k, err := writeKeys(b, s, "sales", data.SaleRows)
	if err != nil {
		return err
	}
	want, err := d.Rows(k.byHand(sql))
	if err != nil {
		return err
	}
	contenders := []race.Contender{s.Contender(race.Answering(want, s.Rows, sql)).With(d.Traffic)}
	for _, engine := range []peer.SQLEngine{peer.Scanner, peer.ADBC, peer.SparkPartitioned, peer.Trino} {
		p := engine.On(b, d, k.layout)
		c := p.Contender(race.Answering(want, p.Rows, sql))
		if c.WarmUps = engine.WarmUps(); engine == peer.Trino {
			c.WarmUps = 30 // It sends the keys too, so its time is that of its planner.
		}
		contenders = append(contenders, c)
	}
	return b.Race(race.Race{
		ID: "csv", Title: fmt.Sprintf("A CSV of %d keys joined to %s rows in PostgreSQL", wantedKeys, score.Count(b.Sized(data.SaleRows))), Rounds: 5,
		Goals: []score.Goal{score.Faster(10, peer.SparkPartitioned.Name), moving(wantedKeys)},
	}, append(contenders, d.Limit("hand-written SQL", race.Answering(want, d.Rows, k.byHand(sql))))...)
}

// moving bounds the rows that Scant takes from the source.
func moving(rows float64) score.Goal {
	return func(m *score.Measure) score.Target {
		return score.AtMost(fmt.Sprintf("at most %g moved", rows), float64(m.Ours().Source.Rows), rows, "")
	}
}

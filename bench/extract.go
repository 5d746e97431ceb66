package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/scant-sql/scant/bench/data"
	"github.com/scant-sql/scant/bench/peer"
	"github.com/scant-sql/scant/bench/race"
	"github.com/scant-sql/scant/bench/rig"
	"github.com/scant-sql/scant/bench/score"
)

// salesTotalsSQL reads every value. Spark and Trino push no aggregate beside one of reverse.
const salesTotalsSQL = `SELECT count(*), sum(id), sum(shop), sum(price), sum(weight), max(reverse(code)), sum(length(status)),
	max(day), substr(CAST(max(sold) AS VARCHAR(30)), 1, 19) FROM sales`

var salesLayout = rig.Layout{Keys: map[string]string{"sales": "id"}}

func extract(b *rig.Bench) error {
	d, s, err := attach(data.Sales(b, data.SaleRows))
	if err != nil {
		return err
	}
	if err := s.Use(salesLayout); err != nil {
		return err
	}
	want, err := d.Rows(salesTotalsSQL)
	if err != nil {
		return err
	}
	rows := b.Sized(data.SaleRows)
	contenders := []race.Contender{
		s.Contender(race.Answering(count(rows), s.CountReceived, "FROM src.sales")).With(d.Traffic).Checked(race.Asking(want, s.ReferenceRows, salesTotalsSQL)),
	}
	var peers []*peer.Peer
	for _, engine := range []peer.SQLEngine{peer.Scanner, peer.ADBC, peer.SparkPartitioned, peer.Trino} {
		p := engine.On(b, d, salesLayout)
		receiving := race.Timed(func() error { _, err := p.Rows("receive sales"); return err })
		peers, contenders = append(peers, p), append(contenders, p.Contender(receiving).Checked(race.Asking(want, p.Rows, salesTotalsSQL)))
	}
	title := fmt.Sprintf("Extracting %s rows of 8 columns from PostgreSQL", score.Count(rows))
	if err := b.Race(race.Race{ID: "arrow", Title: title, Rounds: 5, Goals: []score.Goal{score.FasterThanPeers(1.2)}},
		append(contenders, d.Limit("one binary `COPY`", d.Copying("TABLE sales")))...); err != nil {
		return err
	}
	for _, p := range peers {
		p.Close()
	}
	s.Close()
	return extractCSV(b, d, title+" as CSV, a whole process")
}

func extractCSV(b *rig.Bench, d *rig.Database, title string) error {
	const name = "psql's `COPY`"
	want, err := d.CSV("sales")
	if err != nil {
		return err
	}
	psql := func() *exec.Cmd {
		return b.Command(filepath.Join(os.Getenv("SCANT_TEST_POSTGRES_BIN"), "psql"), "--no-psqlrc", "--quiet", d.URL,
			"--command", "SET synchronize_seqscans = off", "--command", "COPY sales TO STDOUT (FORMAT csv, HEADER)")
	}
	// The timed runs write to the null device, so that no reader takes a core from them.
	process := func(name string, role score.Role, command func() *exec.Cmd) race.Contender {
		return rig.Process(name, role, command, rig.Finishing).With(d.Traffic).Checked(func() error {
			_, err := rig.Printing(want)(command())
			return err
		})
	}
	return b.Race(race.Race{ID: "csv", Title: title, Rounds: 5, Goals: []score.Goal{score.Within(1.25, name)}},
		process("Scant", score.Scant, func() *exec.Cmd { return b.Query(d.URL, "FROM src.sales") }), process(name, score.Limit, psql))
}

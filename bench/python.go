package main

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strconv"

	"github.com/scant-sql/scant/bench/data"
	"github.com/scant-sql/scant/bench/peer"
	"github.com/scant-sql/scant/bench/race"
	"github.com/scant-sql/scant/bench/rig"
	"github.com/scant-sql/scant/bench/score"
	"github.com/scant-sql/scant/sources/python"
)

const (
	tupleRows = 2_000_000
	batchRows = 20_000_000

	pythonRounds = 5
)

func pythonCold(b *rig.Bench) error {
	// With one partition, every engine must return the same five rows.
	p := data.Products{Table: "tuples", Rows: tupleRows, Partitions: 1}
	want := p.First(5)
	// Scant is timed to its exit, and a peer only to its answer.
	cold := func(engine *peer.Peer) race.Contender {
		run := race.Timed(func() error {
			if err := engine.Start(); err != nil {
				return err
			}
			return race.Asking(want, engine.Rows, "SELECT * FROM products LIMIT 5")()
		})
		closing := func(entry *score.Entry, run func() error) error {
			defer engine.Close()
			if err := run(); err != nil {
				return err
			}
			entry.PeakBytes = max(entry.PeakBytes, engine.Tree().Peak())
			return nil
		}
		return race.Contender{Name: engine.Name, Role: score.Peer, Run: run}.With(closing)
	}
	return b.Race(race.Race{
		ID: "limit", Title: "`LIMIT 5` on a Python source, a whole process from cold", Rounds: 5,
		Goals: []score.Goal{score.Faster(30, "Spark"), score.Faster(1, "Sail")},
	}, pythonProcess(b, "SELECT * FROM "+p.InScant()+" LIMIT 5", rig.Answering(want)), cold(peer.Spark(b, p)), cold(peer.Sail(b, p)))
}

func pythonTuples(b *rig.Bench) error {
	p := data.Products{Table: "tuples", Rows: b.Sized(tupleRows), Partitions: runtime.NumCPU()}
	s, err := b.Session(python.New(data.ProductsScript))
	if err != nil {
		return err
	}
	want := p.Totals()
	// Sail reads all partitions in one interpreter, where they only contend for its lock.
	inOne := data.Products{Table: p.Table, Rows: p.Rows, Partitions: 1}
	return b.Race(race.Race{
		ID: "totals", Title: fmt.Sprintf("Totals of %s tuples from Python", score.Count(p.Rows)), Rounds: pythonRounds,
		Goals: []score.Goal{score.Faster(3, "Spark"), score.Faster(1, "Sail")},
	}, s.Contender(race.Answering(want, s.Rows, data.ProductTotalsSQL+p.InScant())),
		totalling(peer.Spark(b, p), want, peer.JVMWarmUps), totalling(peer.Sail(b, inOne), want, 0), peer.Bare(b, p, want))
}

func totalling(p *peer.Peer, want []string, warmUps int) race.Contender {
	c := p.Contender(race.Answering(want, p.Rows, data.ProductTotalsSQL+"products"))
	c.WarmUps = warmUps
	return c
}

// pythonBatches has a source that spends most of the time itself, on computing its batches.
func pythonBatches(b *rig.Bench) error {
	return raceBatches(b, "computed", data.Products{Table: "batches", Rows: b.Sized(batchRows), Partitions: runtime.NumCPU()})
}

// pythonStored has a source that costs next to nothing, which leaves the engines' own work.
func pythonStored(b *rig.Bench) error {
	dir, err := b.TempDir()
	if err != nil {
		return err
	}
	p := data.Products{Table: "stored", Rows: b.Sized(batchRows), Partitions: runtime.NumCPU(), Path: filepath.Join(dir, "products.arrow")}
	if err := b.Script(b.Python, "store.py", strconv.Itoa(p.Rows), p.Path).Run(); err != nil {
		return fmt.Errorf("write the Arrow file: %w", err)
	}
	return raceBatches(b, "memory-mapped", p)
}

func raceBatches(b *rig.Bench, kind string, p data.Products) error {
	s, err := b.Session(python.New(data.ProductsScript))
	if err != nil {
		return err
	}
	want := p.Totals()
	bare, nearBare := peer.Bare(b, p, want), score.Faster(0.8, peer.BareName)
	rows := fmt.Sprintf("%s rows in %s Arrow batches from Python", score.Count(p.Rows), kind)
	if err := b.Race(race.Race{ID: "totals", Title: "Totals of " + rows, Rounds: pythonRounds, Goals: []score.Goal{score.Faster(5, "Spark"), nearBare}},
		s.Contender(race.Answering(want, s.Rows, data.ProductTotalsSQL+p.InScant())),
		totalling(peer.Spark(b, p), want, peer.JVMWarmUps), totalling(peer.Sail(b, p), want, 0), bare); err != nil {
		return err
	}
	// The bare generator computes no totals, so this shows what the transport alone costs.
	return b.Race(race.Race{ID: "receive", Title: "Receiving " + rows, Rounds: pythonRounds, Goals: []score.Goal{nearBare}},
		s.Contender(race.Answering(count(p.Rows), s.CountReceived, "FROM "+p.InScant())), bare)
}

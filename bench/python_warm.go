package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"time"

	"github.com/scant-sql/scant/sources/python"
)

const (
	warmRounds = 5
	// sparkWarmUps lets the JVM's compiler settle.
	sparkWarmUps = 2
)

func pythonTuples(ctx context.Context, c config) ([]outcome, error) {
	p := products{table: "tuples", rows: c.sized(2_000_000), partitions: runtime.NumCPU()}
	s, err := openSession(ctx, python.New(productsScript))
	if err != nil {
		return nil, err
	}
	defer s.close()
	want := []string{p.totals().String()}
	spark, stopSpark := peerTotals(ctx, c, "spark", p, want)
	defer stopSpark()
	// Sail reads all partitions in one interpreter, where they only contend for its lock.
	sail, stopSail := peerTotals(ctx, c, "sail", products{table: p.table, rows: p.rows, partitions: 1}, want)
	defer stopSail()

	return raceRivals(fmt.Sprintf("Totals of %d tuples from Python", p.rows), c.sized(warmRounds),
		answering(want, s.rows, totalsSQL+p.inScant()),
		rival{name: "Spark", run: spark, warmUps: sparkWarmUps, speed: 3, target: "3× Spark"},
		rival{name: "Sail", run: sail, speed: 1, target: "ahead of Sail"})
}

// pythonBatches has a source that spends most of the time itself, on computing its batches.
func pythonBatches(ctx context.Context, c config) ([]outcome, error) {
	return raceBatches(ctx, c, "computed", products{table: "batches", rows: c.sized(20_000_000), partitions: runtime.NumCPU()})
}

// pythonStored has a source that costs next to nothing, which leaves the engines' own work.
func pythonStored(ctx context.Context, c config) ([]outcome, error) {
	folder, err := os.MkdirTemp("", "scant-bench")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	p := products{table: "stored", rows: c.sized(20_000_000), partitions: runtime.NumCPU(), path: filepath.Join(folder, "products.arrow")}
	if err := script(ctx, c.python, "store.py", strconv.Itoa(p.rows), p.path).Run(); err != nil {
		return nil, fmt.Errorf("write the Arrow file: %w", err)
	}
	return raceBatches(ctx, c, "memory-mapped", p)
}

func raceBatches(ctx context.Context, c config, kind string, p products) ([]outcome, error) {
	s, err := openSession(ctx, python.New(productsScript))
	if err != nil {
		return nil, err
	}
	defer s.close()
	pipes, err := startPipes(ctx, c, p)
	if err != nil {
		return nil, err
	}
	defer pipes.close()
	want := []string{p.totals().String()}
	spark, stopSpark := peerTotals(ctx, c, "spark", p, want)
	defer stopSpark()
	sail, stopSail := peerTotals(ctx, c, "sail", p, want)
	defer stopSail()

	rows := fmt.Sprintf("%d rows in %s Arrow batches from Python", p.rows, kind)
	bare := rival{name: "the bare generator writing to pipes", run: timed(pipes.drain), speed: 0.8, target: "0.8× the bare generator"}
	totalled, err := raceRivals("Totals of "+rows, c.sized(warmRounds), answering(want, s.rows, totalsSQL+p.inScant()),
		rival{name: "Spark", run: spark, warmUps: sparkWarmUps, speed: 5, target: "5× Spark"},
		rival{name: "Sail", run: sail}, bare)
	if err != nil {
		return nil, err
	}
	// The bare generator computes no totals, so this shows what the transport alone costs.
	received, err := raceRivals("Receiving "+rows, c.sized(warmRounds),
		answering([]string{strconv.Itoa(p.rows)}, s.countReceived, "FROM "+p.inScant()), bare)
	return append(totalled, received...), err
}

// peerTotals starts a peer, and returns the contender that runs totalsSQL in it.
func peerTotals(ctx context.Context, c config, engine string, p products, want []string) (run contender, stop func()) {
	peer, err := startPeer(ctx, c, engine, p)
	if err != nil {
		return func() (time.Duration, error) { return 0, err }, func() {}
	}
	return answering(want, peer.rows, totalsSQL+"products"), peer.close
}

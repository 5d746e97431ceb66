package main

import (
	"context"
	"fmt"
	"runtime"
	"time"

	"github.com/scant-sql/scant/sources/python"
)

// warmUps is how many queries a peer runs before the race, for the JVM's compiler to settle.
const warmUps = 3

func pythonTuples(ctx context.Context, c config) ([]outcome, error) {
	p := products{table: "tuples", rows: c.sized(2_000_000), partitions: runtime.NumCPU()}
	return raceTotals(ctx, c, p, 3)
}

func pythonBatches(ctx context.Context, c config) ([]outcome, error) {
	p := products{table: "batches", rows: c.sized(20_000_000), partitions: runtime.NumCPU()}
	pipes, err := startPipes(ctx, c, p)
	if err != nil {
		return nil, err
	}
	defer pipes.close()
	return raceTotals(ctx, c, p, 5, rival{"the bare generator writing to pipes", timed(pipes.drain), 0.8, "0.8× the bare generator"})
}

// raceTotals times totalsSQL in warm engines, beside any other rivals.
func raceTotals(ctx context.Context, c config, p products, timesSpark float64, others ...rival) ([]outcome, error) {
	s, err := openSession(ctx, python.New(productsScript))
	if err != nil {
		return nil, err
	}
	defer s.close()
	want := []string{p.totals().String()}

	rivals := []rival{
		{name: "Spark", speed: timesSpark, target: fmt.Sprintf("%g× Spark", timesSpark)},
		{name: "Sail", speed: 1, target: "ahead of Sail"},
	}
	for i, r := range rivals {
		peer, err := startPeer(ctx, c, r.name, p)
		if err == nil {
			defer peer.close()
			rivals[i].run = answering(want, peer.rows, totalsSQL+"products")
			_, err = race(warmUps-1, rivals[i].run)
		}
		if err != nil {
			rivals[i].run = func() (time.Duration, error) { return 0, err }
		}
	}
	measure := fmt.Sprintf("Totals of %d rows from a Python source of %s, warm", p.rows, p.table)
	return raceRivals(measure, c.sized(7), answering(want, s.rows, totalsSQL+p.inScant()), append(rivals, others...)...)
}

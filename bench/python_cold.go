package main

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"time"
)

// fromCSV rewrites rows of products in the form that the other answers have.
var fromCSV = strings.NewReplacer(".0,", "|", ",", "|")

func pythonCold(ctx context.Context, c config) ([]outcome, error) {
	// With one partition, every engine must return the same five rows.
	p := products{table: "tuples", rows: 2_000_000, partitions: 1}
	want := p.first(5)

	ours := answering(want, func(sql string) ([]string, error) {
		cmd := exec.CommandContext(ctx, c.scant, "query", "--attach", "src=python:"+productsScript, "--format", "csv", sql)
		cmd.Stderr = os.Stderr
		csv, err := cmd.Output()
		return strings.Split(fromCSV.Replace(strings.TrimSpace(string(csv))), "\n")[1:], err
	}, "SELECT * FROM "+p.inScant()+" LIMIT 5")

	// Scant is timed to its exit, and a peer only to its answer.
	cold := func(engine string) contender {
		return func() (time.Duration, error) {
			start := time.Now()
			peer, err := startPeer(ctx, c, engine, p)
			if err != nil {
				return 0, err
			}
			defer peer.close()
			_, err = answering(want, peer.rows, "SELECT * FROM products LIMIT 5")()
			return time.Since(start), err
		}
	}
	return raceRivals("`LIMIT 5` on a Python source, a whole process from cold", c.sized(3), ours,
		rival{name: "Spark", run: cold("spark"), speed: 30, target: "30× Spark"},
		rival{name: "Sail", run: cold("sail"), speed: 1, target: "ahead of Sail"})
}

package main

import (
	"bufio"
	"fmt"
	"os/exec"
	"time"

	"github.com/scant-sql/scant/bench/race"
	"github.com/scant-sql/scant/bench/rig"
	"github.com/scant-sql/scant/bench/score"
)

func startup(b *rig.Bench) error {
	const bare = "a bare Go program that opens DuckDB"
	ours := func() *exec.Cmd { return b.Command(b.Scant, "query", "--format", "jsonl", "SELECT 1 AS one") }
	return b.Race(
		race.Race{ID: "select-1", Title: "Start-up to the first row of `SELECT 1`", Rounds: 51, Goals: []score.Goal{score.Within(1.5, bare)}},
		rig.Process("Scant", score.Scant, ours, firstLine(`{"one":1}`)),
		rig.Process(bare, score.Limit, func() *exec.Cmd { return b.Command(b.Bare) }, firstLine("1")))
}

// firstLine times a process from its start to its first line, which must be want.
func firstLine(want string) func(*exec.Cmd) (time.Duration, error) {
	return func(cmd *exec.Cmd) (time.Duration, error) {
		out, err := cmd.StdoutPipe()
		if err != nil {
			return 0, err
		}
		start := time.Now()
		if err := cmd.Start(); err != nil {
			return 0, err
		}
		lines := bufio.NewScanner(out)
		lines.Scan()
		elapsed := time.Since(start)
		if err := cmd.Wait(); err != nil {
			return 0, err
		}
		if lines.Text() != want {
			return 0, fmt.Errorf("%w: it printed %q, not %q", race.ErrWrong, lines.Text(), want)
		}
		return elapsed, nil
	}
}

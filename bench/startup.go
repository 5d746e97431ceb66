package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"time"
)

func startup(ctx context.Context, c config) ([]outcome, error) {
	timings, err := race(c.sized(101),
		firstRow(ctx, `{"one":1}`, c.scant, "query", "--format", "jsonl", "SELECT 1 AS one"),
		firstRow(ctx, "1", c.bare))
	if err != nil {
		return nil, err
	}
	ratio := timings[0].over(timings[1])
	return []outcome{{
		measure: "Start-up to the first row of `SELECT 1`",
		scant:   timings[0].String(), peer: timings[1].String() + ", a bare Go program that opens DuckDB",
		result: fmt.Sprintf("%.2f×", ratio), target: "within 1.5×", met: ratio <= 1.5,
	}}, nil
}

// firstRow times a process from its start to its first line, which must be want.
func firstRow(ctx context.Context, want, program string, args ...string) contender {
	return func() (time.Duration, error) {
		cmd := exec.CommandContext(ctx, program, args...)
		cmd.Stderr = os.Stderr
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
			return 0, fmt.Errorf("%s printed %q, not %q", program, lines.Text(), want)
		}
		return elapsed, nil
	}
}

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// exportMemory exports the table of streamMemory, and reads each file back to compare it with PostgreSQL's own totals.
func exportMemory(ctx context.Context, c config) (outcomes []outcome, err error) {
	rows := c.sized(20_000_000)
	server, err := load(ctx, c, eventsSetup(rows))
	if err != nil {
		return nil, err
	}
	defer func() { _ = server.Close(ctx) }()
	const totals = `SELECT concat_ws(' ', count(*), sum(id), sum(kind), sum(length(label)),
		sum(day - DATE '2020-01-01'), sum(amount::DECIMAL(10, 2))) AS totals FROM `
	results, err := server.Exec(ctx, totals+"events").ReadAll()
	if err != nil {
		return nil, err
	}
	want := string(results[0].Rows[0][0])
	dir, err := os.MkdirTemp("", "scant-bench-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	query := func(sql string) (*exec.Cmd, string, error) {
		scant, err := filepath.Abs(c.scant)
		if err != nil {
			return nil, "", err
		}
		cmd := exec.CommandContext(ctx, scant, "query", "--attach", "pg="+c.postgres, "--format", "csv", sql)
		cmd.Dir, cmd.Stderr = dir, os.Stderr
		output, err := cmd.Output()
		return cmd, string(output), err
	}

	for _, file := range []string{"events.parquet", "events.csv", "events.json"} {
		export, _, err := query("COPY pg.events TO '" + file + "'")
		if err != nil {
			return nil, err
		}
		if _, got, err := query(totals + "'" + file + "'"); err != nil {
			return nil, err
		} else if got != "totals\n"+want+"\n" {
			return nil, fmt.Errorf("%s has the totals %q, and PostgreSQL %q", file, got, want)
		}
		if err := os.Remove(filepath.Join(dir, file)); err != nil {
			return nil, err
		}
		megabytes := peakMegabytes(export.ProcessState)
		outcomes = append(outcomes, outcome{
			measure: fmt.Sprintf("Peak memory, COPY of %d rows from PostgreSQL to %s", rows, file),
			scant:   fmt.Sprintf("%.0f MB", megabytes), peer: "none",
			result: fmt.Sprintf("%.0f MB", megabytes), target: "under 300 MB", met: megabytes < 300,
		})
	}
	return outcomes, nil
}

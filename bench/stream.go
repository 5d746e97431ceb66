package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
)

// eventsSetup replaces the table that another workload, or an earlier run, has left.
func eventsSetup(rows int) string {
	return fmt.Sprintf(`DROP TABLE IF EXISTS events;
		CREATE UNLOGGED TABLE events AS SELECT i::bigint AS id, i %% 1000 AS kind, 'event number ' || i AS label,
		DATE '2020-01-01' + i %% 1500 AS day, (i %% 100000 / 100.0)::numeric(10, 2) AS amount FROM generate_series(1, %d) i`, rows)
}

func streamMemory(ctx context.Context, c config) ([]outcome, error) {
	rows := c.sized(20_000_000)
	server, err := load(ctx, c, eventsSetup(rows))
	if err != nil {
		return nil, err
	}
	defer func() { _ = server.Close(ctx) }()
	want, got := sha256.New(), sha256.New()
	if _, err := server.CopyTo(ctx, want, "COPY events TO STDOUT (FORMAT csv, HEADER)"); err != nil {
		return nil, err
	}

	cmd := exec.CommandContext(ctx, c.scant, "query", "--attach", "pg="+c.postgres, "--format", "csv", "FROM pg.events")
	cmd.Stdout, cmd.Stderr = got, os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, err
	}
	if !bytes.Equal(got.Sum(nil), want.Sum(nil)) {
		return nil, errors.New("the CSV differs from PostgreSQL's own")
	}

	megabytes := peakMegabytes(cmd.ProcessState)
	return []outcome{{
		measure: fmt.Sprintf("Peak memory, %d rows from PostgreSQL to a pipe as CSV", rows),
		scant:   fmt.Sprintf("%.0f MB", megabytes), peer: "none",
		result: fmt.Sprintf("%.0f MB", megabytes), target: "under 300 MB", met: megabytes < 300,
	}}, nil
}

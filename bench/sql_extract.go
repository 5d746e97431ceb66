package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	salesRows = 2_000_000
	// salesTotalsSQL reads every value. Spark pushes no aggregate beside one of reverse.
	salesTotalsSQL = `SELECT count(*), sum(id), sum(shop), sum(price), sum(weight), max(reverse(code)), sum(length(status)),
		max(day), CAST(max(sold) AS VARCHAR(19)) FROM sales`
	// keyJoinSQL has no ORDER BY, for which Spark would read the table twice.
	keyJoinSQL = `SELECT s.id, s.price, s.code, w.note FROM wanted w JOIN sales s ON s.id = w.id`
)

func openSales(ctx context.Context, c config, rows int) (*database, error) {
	return openDatabase(ctx, c, fmt.Sprint("sales_", c.sized(rows)), func(d *database) error {
		return d.exec(fmt.Sprintf(`CREATE TABLE sales AS SELECT i::bigint AS id, i %% 1000 AS shop,
			(i %% 99991 / 100.0)::numeric(12, 2) AS price, i %% 4001 / 8.0::float8 + 0.0625 AS weight, md5(i::text) AS code,
			(ARRAY['open', 'paid', 'shipped'])[1 + i %% 3] AS status, DATE '2020-01-01' + i %% 1500 AS day,
			TIMESTAMP '2020-01-01' + i * INTERVAL '61 seconds' AS sold FROM generate_series(1, %d) i`, c.sized(rows)),
			"ALTER TABLE sales ADD PRIMARY KEY (id)")
	})
}

func extract(ctx context.Context, c config) ([]outcome, error) {
	d, err := openSales(ctx, c, salesRows)
	if err != nil {
		return nil, err
	}
	defer d.close()
	tables := layout{Keys: map[string]string{"sales": "id"}}
	if err := d.engine.use(tables); err != nil {
		return nil, err
	}
	want, err := d.rows(salesTotalsSQL)
	if err != nil {
		return nil, err
	}
	check := func(rows func(string) ([]string, error)) error {
		got, err := rows(salesTotalsSQL)
		if err != nil {
			return err
		}
		return nearlySameRows(got, want)
	}
	if err := check(d.engine.referenceRows); err != nil {
		return nil, err
	}

	rivals := []rival{{name: "one binary COPY, not decoded", run: d.copying("TABLE sales")}}
	for _, engine := range []sqlEngine{scanner, adbc, sparkPartitioned} {
		p := &sqlPeer{sqlEngine: engine, database: d, tables: tables}
		defer p.close()
		failure := check(p.rows)
		rivals = append(rivals, rival{name: engine.name, speed: 1.2, target: "1.2× each peer", run: timed(func() error {
			if failure == nil {
				_, failure = p.rows("receive sales")
			}
			return failure
		})})
	}
	measure := fmt.Sprintf("Extracting %d rows of 8 columns from PostgreSQL", c.sized(salesRows))
	outcomes, err := raceRivals(measure, c.sized(7), d.engine.draining("FROM src.sales"), rivals...)
	if err != nil {
		return nil, err
	}
	csv, err := d.raceCSV(measure + " as CSV, a whole process")
	return append(outcomes, csv), err
}

func (d *database) raceCSV(measure string) (outcome, error) {
	commands := [][]string{
		{d.scant, "query", "--attach", "pg=" + d.postgres, "--format", "csv", "FROM pg.sales"},
		{filepath.Join(os.Getenv("SCANT_TEST_POSTGRES_BIN"), "psql"), "--no-psqlrc", "--quiet", d.postgres,
			"--command", "COPY sales TO STDOUT (FORMAT csv, HEADER)"},
	}
	var sums [][]byte
	var contenders []contender
	for _, command := range commands {
		run := func(output io.Writer) error {
			cmd := exec.CommandContext(d.ctx, command[0], command[1:]...)
			cmd.Stdout, cmd.Stderr = output, os.Stderr
			return cmd.Run()
		}
		sum := sha256.New()
		if err := run(sum); err != nil {
			return outcome{}, err
		}
		sums, contenders = append(sums, sum.Sum(nil)), append(contenders, timed(func() error { return run(nil) }))
	}
	if !bytes.Equal(sums[0], sums[1]) {
		return outcome{}, errors.New("the CSV differs from psql's")
	}
	timings, err := raceWarm(d.sized(7), contenders...)
	if err != nil {
		return outcome{}, err
	}
	return within(1.25, measure, timings[0], timings[1], "psql's COPY"), nil
}

// keyJoin joins a small file to a large table on its key.
func keyJoin(ctx context.Context, c config) ([]outcome, error) {
	const keys = 100
	d, err := openSales(ctx, c, salesRows)
	if err != nil {
		return nil, err
	}
	defer d.close()
	folder, err := os.MkdirTemp("", "scant-bench")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	tables := layout{map[string]string{"sales": "id"}, map[string]string{"wanted": filepath.Join(folder, "wanted.csv")}}
	wanted := fmt.Sprintf("SELECT i * %d AS id, 'note ' || i AS note FROM generate_series(1, %d) t(i)", c.sized(salesRows)/keys-1, keys)
	if _, err := d.engine.rows(fmt.Sprintf("COPY (%s) TO %s", wanted, quoted(tables.Files["wanted"]))); err != nil {
		return nil, err
	}
	want, err := d.rows(fmt.Sprintf("WITH wanted AS (%s) %s", wanted, keyJoinSQL))
	if err := errors.Join(err, d.engine.use(tables)); err != nil {
		return nil, err
	}
	slices.Sort(want)

	// joining notes in moved the rows that its last run took from the server.
	joining := func(rows func(string) ([]string, error), moved *int64) contender {
		return func() (elapsed time.Duration, err error) {
			var got []string
			*moved, err = d.movedBy(func() (err error) {
				elapsed, err = timed(func() (err error) { got, err = rows(keyJoinSQL); return err })()
				return err
			})
			slices.Sort(got)
			return elapsed, cmp.Or(err, nearlySameRows(got, want))
		}
	}
	engines := []sqlEngine{sparkPartitioned, scanner, adbc}
	moved := make([]int64, 1+len(engines))
	var rivals []rival
	for i, engine := range engines {
		p := &sqlPeer{sqlEngine: engine, database: d, tables: tables}
		defer p.close()
		rivals = append(rivals, rival{name: engine.name, run: joining(p.rows, &moved[1+i])})
	}
	rivals[0].warmUps, rivals[0].speed, rivals[0].target = sparkWarmUps, 10, "10× Spark"
	measure := fmt.Sprintf("A CSV of %d keys joined to %d rows in PostgreSQL", keys, c.sized(salesRows))
	outcomes, err := raceRivals(measure, c.sized(5), joining(d.engine.rows, &moved[0]), rivals...)
	return append(outcomes, outcome{
		measure: measure + ": rows moved", scant: fmt.Sprint(moved[0]), peer: movedText(engines, moved[1:]),
		result: fmt.Sprint(moved[0]), target: fmt.Sprint(keys), met: moved[0] == keys,
	}), err
}

// movedText lists the engines that ran, with the rows that each moved.
func movedText(engines []sqlEngine, moved []int64) string {
	var texts []string
	for i, engine := range engines {
		if moved[i] > 0 {
			texts = append(texts, fmt.Sprintf("%d, %s", moved[i], engine.name))
		}
	}
	return cmp.Or(strings.Join(texts, "; "), "none")
}

package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// An sqlEngine is one of those in python/sql_peer.py.
type sqlEngine struct{ id, name, environment string }

var (
	scanner = sqlEngine{"scanner", "DuckDB's scanner", "duckdb"}
	adbc    = sqlEngine{"adbc", "ADBC", "duckdb"}
	// Spark pushes no join of tables that it reads in partitions, so it runs both ways.
	sparkPartitioned = sqlEngine{"spark-partitioned", "Spark, partitioned", "spark"}
	sparkPushing     = sqlEngine{"spark-pushing", "Spark, joins pushed", "spark"}
	sparkLookingUp   = sqlEngine{"spark-lookup", "Spark", "spark"}
)

// A layout says where the tables are that queries name.
type layout struct {
	// Keys gives an integer column for each table in PostgreSQL, to partition it by.
	Keys map[string]string `json:"keys"`
	// Files gives the path of each Parquet or CSV table.
	Files map[string]string `json:"files"`
}

// use makes a layout's tables known to Scant by their bare names.
func (s *session) use(tables layout) error {
	var views []string
	for name := range tables.Keys {
		views = append(views, fmt.Sprintf("CREATE OR REPLACE VIEW %[1]s AS FROM src.%[1]s", name))
	}
	for name, path := range tables.Files {
		views = append(views, fmt.Sprintf("CREATE OR REPLACE VIEW %s AS FROM %s", name, quoted(path)))
	}
	for _, view := range views {
		if _, err := s.rows(view); err != nil {
			return err
		}
	}
	return nil
}

func quoted(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// An sqlPeer starts at its first query, and again after one that was cut short.
type sqlPeer struct {
	sqlEngine
	database *database
	tables   layout
	// warmUp is run after each start.
	warmUp []string

	running peer
	kill    context.CancelFunc
}

func (p *sqlPeer) start() error {
	if p.kill != nil {
		return nil
	}
	c := p.database.config
	if c.peers == "" {
		return errNoPeer
	}
	tables, err := json.Marshal(p.tables)
	if err != nil {
		return err
	}
	ctx, kill := context.WithCancel(p.database.ctx)
	cmd := script(ctx, filepath.Join(c.peers, p.environment, "bin", "python"), "sql_peer.py",
		p.id, string(tables), filepath.Join(c.peers, "jdbc", "postgresql.jar"))
	cmd.Env = append(cmd.Env, "SCANT_TEST_POSTGRES="+c.postgres)
	started, err := startChild(cmd)
	if err != nil {
		kill()
		return fmt.Errorf("%w: %w", errNoPeer, err)
	}
	p.running, p.kill = peer{started}, kill
	// The first line is empty, or says why the engine cannot run.
	if reason, err := started.output.ReadString('\n'); reason != "\n" {
		p.close()
		return fmt.Errorf("%w: %s", errNoPeer, strings.TrimSpace(cmp.Or(reason, fmt.Sprint(err))))
	}
	for _, sql := range p.warmUp {
		if _, err := p.rows(sql); err != nil {
			return err
		}
	}
	return nil
}

func (p *sqlPeer) rows(sql string) ([]string, error) { return p.rowsWithin(p.database.ctx, sql) }

func (p *sqlPeer) rowsWithin(ctx context.Context, sql string) ([]string, error) {
	if err := p.start(); err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, p.kill)()
	rows, err := p.running.rows(strings.ReplaceAll(sql, "\n", " "))
	if errors.Is(err, errNoPeer) {
		p.close()
		return nil, errors.New("it ended without an answer")
	}
	return rows, err
}

func (p *sqlPeer) close() {
	if p.kill != nil {
		p.running.close()
		p.kill()
		p.kill = nil
	}
}

// within is the outcome of a race against a limit that Scant may pass by a factor.
func within(factor float64, measure string, ours, limit timing, name string) outcome {
	ratio := ours.over(limit)
	return outcome{
		measure: measure, scant: ours.String(), peer: limit.String() + ", " + name,
		result: fmt.Sprintf("%.2f×", ratio), target: fmt.Sprintf("within %g×", factor), met: ratio <= factor,
	}
}

// nearlySameRows compares rows in order. Fractions may differ in their sixth decimal
// or twelfth digit, as engines round averages differently.
func nearlySameRows(got, want []string) error {
	if len(got) != len(want) {
		return fmt.Errorf("the answer has %d rows, and must have %d", len(got), len(want))
	}
	for i := range got {
		if !slices.EqualFunc(strings.Split(got[i], "|"), strings.Split(want[i], "|"), func(got, want string) bool {
			a, errA := strconv.ParseFloat(got, 64)
			b, errB := strconv.ParseFloat(want, 64)
			return got == want || errA == nil && errB == nil && math.Abs(a-b) <= 1e-6+1e-12*math.Abs(b)
		}) {
			return fmt.Errorf("row %d of the answer is %q, and must be %q", i+1, got[i], want[i])
		}
	}
	return nil
}

package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	tpchQueries = flag.String("tpch-queries", "", "run only these TPC-H queries, such as 1,17")
	tpchEngines = flag.String("tpch-engines", "", "run only these on TPC-H: scant, postgres, scanner, adbc, spark-partitioned, spark-pushing")
	tpchTimeout = flag.Duration("tpch-timeout", time.Minute, "cut a TPC-H query short after this long")
)

const (
	tpchRounds = 3
	// A run that takes longer than longRun is not repeated.
	longRun = 1500 * time.Millisecond
)

func tpchInPostgres(ctx context.Context, c config) ([]outcome, error) {
	return raceTPCH(ctx, c, "in PostgreSQL")
}

// tpchSplit puts the tables where most queries have to join across sources.
func tpchSplit(ctx context.Context, c config) ([]outcome, error) {
	return raceTPCH(ctx, c, "over PostgreSQL and Parquet", "lineitem", "part", "nation")
}

// An entrant is an engine in the TPC-H race, and its result for each query.
type entrant struct {
	id, name string
	// prepare, if set, is the work before a run that does not count.
	prepare func() error
	rows    func(ctx context.Context, sql string) ([]string, error)
	isPeer  bool

	missing error
	results []result
}

type result struct {
	times    []time.Duration
	moved    int64
	timedOut bool
	// final is set when the first run was long enough to stand alone.
	final bool
}

func (r result) time() time.Duration { return slices.Sorted(slices.Values(r.times))[len(r.times)/2] }

func selected(list, item string) bool {
	return list == "" || slices.Contains(strings.Split(list, ","), item)
}

func raceTPCH(ctx context.Context, c config, where string, files ...string) ([]outcome, error) {
	t, err := openTPCH(ctx, c)
	if err != nil {
		return nil, err
	}
	defer t.close()
	oracle, err := openSession(ctx, nil)
	if err != nil {
		return nil, err
	}
	defer oracle.close()
	queries, err := oracle.rows("SELECT rtrim(query, E'; \\n') FROM tpch_queries() ORDER BY query_nr")
	tables := t.layout(files...)
	if err := errors.Join(err, oracle.use(t.layout(slices.Collect(maps.Keys(tpchKeys))...)), t.engine.use(tables)); err != nil {
		return nil, err
	}

	entrants := []*entrant{{id: "scant", name: "Scant", rows: t.engine.rowsWithin}}
	engines := []sqlEngine{scanner, adbc, sparkPartitioned}
	if len(files) == 0 {
		entrants = append(entrants, &entrant{id: "postgres", name: "PostgreSQL itself", rows: t.rowsWithin})
		engines = append(engines, sparkPushing)
	}
	for _, engine := range engines {
		p := &sqlPeer{sqlEngine: engine, database: t.database, tables: tables, warmUp: []string{queries[21], queries[15], queries[10]}}
		defer p.close()
		entrants = append(entrants, &entrant{id: engine.id, name: engine.name, prepare: p.start, rows: p.rowsWithin, isPeer: true})
	}
	entrants = slices.DeleteFunc(entrants, func(e *entrant) bool { return !selected(*tpchEngines, e.id) })

	measure := fmt.Sprintf("TPC-H at scale %v %s", t.scale, where)
	var numbers []int
	for i, sql := range queries {
		if !selected(*tpchQueries, strconv.Itoa(i+1)) {
			continue
		}
		want, err := oracle.rows(sql)
		if err == nil {
			err = t.raceQuery(entrants, sql, want)
		}
		if err != nil {
			return nil, fmt.Errorf("query %d: %w", i+1, err)
		}
		numbers = append(numbers, i+1)
		logQuery(entrants, i+1)
	}
	if len(numbers) == 0 || len(entrants) == 0 {
		return nil, errors.New("-tpch-queries and -tpch-engines leave nothing to run")
	}
	return tpchOutcomes(measure, entrants, numbers), nil
}

// raceQuery adds a result to each entrant. They take turns. The first round only warms
// up those for whom the query is short.
func (t tpch) raceQuery(entrants []*entrant, sql string, want []string) error {
	for round := range 1 + t.sized(tpchRounds) {
		for _, e := range entrants {
			if e.missing == nil && e.prepare != nil && round == 0 {
				if e.missing = e.prepare(); e.missing != nil && !errors.Is(e.missing, errNoPeer) {
					return fmt.Errorf("%s: %w", e.name, e.missing)
				}
			}
			if e.missing != nil {
				continue
			}
			if round == 0 {
				e.results = append(e.results, result{})
			}
			r := &e.results[len(e.results)-1]
			if r.timedOut || round > 0 && r.final {
				continue
			}
			elapsed, err := t.runOnce(e, r, sql, want)
			if err != nil {
				return fmt.Errorf("%s: %w", e.name, err)
			}
			if r.final = round == 0 && elapsed > longRun; r.final || r.timedOut || round > 0 {
				r.times = append(r.times, elapsed)
			}
		}
	}
	return nil
}

func (t tpch) runOnce(e *entrant, r *result, sql string, want []string) (elapsed time.Duration, err error) {
	r.moved, err = t.movedBy(func() error {
		ctx, cancel := context.WithTimeout(t.ctx, *tpchTimeout)
		defer cancel()
		start := time.Now()
		got, err := e.rows(ctx, sql)
		elapsed = min(time.Since(start), *tpchTimeout)
		if r.timedOut = err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded); r.timedOut {
			// What the entrant left running would slow the next.
			return t.exec(`SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
				WHERE datname = current_database() AND state = 'active' AND pid <> pg_backend_pid()`)
		}
		return cmp.Or(err, nearlySameRows(got, want))
	})
	return elapsed, err
}

// rowsWithin cancels the query when ctx ends, and keeps the connection.
func (d *database) rowsWithin(ctx context.Context, sql string) ([]string, error) {
	defer context.AfterFunc(ctx, func() { _ = d.server.CancelRequest(d.ctx) })()
	return d.rows(sql)
}

package scant_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/internal/faulttest"
	"github.com/scant-sql/scant/sources/sqlite"
)

func TestAnEngineServesManyGoroutines(t *testing.T) {
	const tables, goroutines = 6, 16
	var setup []string
	for i := range tables {
		setup = append(setup, fmt.Sprintf("CREATE TABLE t%d (id BIGINT PRIMARY KEY)", i), fmt.Sprintf("INSERT INTO t%d VALUES (%d), (100)", i, i))
	}
	path := sqliteFile(t, setup...)
	engine := openEngine(t, sources{"src": sqlite.New(path), "used": sqlite.New(path)})
	answer := func(rows *scant.Rows, err error) (text string, _ error) {
		if err != nil {
			return "", err
		}
		for batch, err := range rows.Batches() {
			if err != nil {
				return "", err
			}
			text += batch.Column(0).String()
		}
		return text, nil
	}

	// All meet each table for the first time at once, in each way that makes a view of it.
	for table := range tables {
		var running sync.WaitGroup
		for n := range goroutines {
			running.Go(func() {
				query, want := fmt.Sprintf("FROM src.t%d WHERE id < $1", table), fmt.Sprintf("[%d]", table)
				var got string
				var err error
				switch n {
				case 0:
					var plan *scant.Plan
					if plan, err = engine.Explain(t.Context(), query, scant.ExplainOptions{}, 50); err == nil && strings.Contains(plan.String(), "PushedFilters: [id < 50]") {
						got = want
					}
				case 1:
					var v *scant.Verification
					if v, err = engine.Verify(t.Context(), query, 50); err == nil && v.Verdict == scant.Same {
						got = want
					}
				case 2:
					name := fmt.Sprint("late", table)
					if err = engine.Attach(name, sqlite.New(path)); err == nil {
						got, err = answer(engine.Query(t.Context(), strings.Replace(query, "src", name, 1), 50))
					}
				case 3, 4, 5:
					made := fmt.Sprint("made", table, "_", n)
					if _, err = engine.Query(t.Context(), "CREATE TABLE "+made+" AS "+query, 50); err == nil {
						got, err = answer(engine.Query(t.Context(), "FROM "+made))
					}
				case 6, 7, 8, 9, 10:
					var conn *scant.Conn
					if conn, err = engine.Connect(); err == nil {
						_, err = conn.Query(t.Context(), "USE used")
					}
					if err == nil {
						got, err = answer(conn.Query(t.Context(), strings.Replace(query, "src.", "", 1), 50))
					}
				default:
					got, err = answer(engine.Query(t.Context(), query, 50))
				}
				if got != want || err != nil {
					t.Errorf("goroutine %d, table %d: got %q, %v", n, table, got, err)
				}
			})
		}
		running.Wait()
	}

	for _, statement := range []string{"BEGIN", "SET pushdown = false", "USE src", "CREATE OR REPLACE TEMP TABLE t (n INT)", "PREPARE p AS SELECT 1"} {
		if _, err := engine.Query(t.Context(), statement); err == nil || !strings.Contains(err.Error(), "Connect") {
			t.Errorf("%s gave %v", statement, err)
		}
	}
	_, err := engine.Query(t.Context(), "SET GLOBAL threads = 2")
	must(t, err)
}

func TestClosingAnEngineEndsItsQueries(t *testing.T) {
	t.Chdir(t.TempDir())
	flowing, stalled := endless(false), endless(true)
	engine := openEngine(t, sources{"flowing": oneTable{flowing}, "stalled": oneTable{stalled}})
	read := func(query string) func() error {
		return func() error {
			rows, err := engine.Query(t.Context(), query)
			if err == nil {
				for _, err = range rows.Batches() {
				}
			}
			return err
		}
	}
	calls := []func() error{
		read("FROM flowing.t"), read("SELECT n + 1 FROM flowing.t"), read("FROM stalled.t"), read("SELECT sum(n) FROM stalled.t"),
		read("COPY stalled.t TO 'never.parquet'"), read("CREATE TABLE never AS FROM stalled.t"),
		func() error { _, err := engine.Verify(t.Context(), "FROM stalled.t"); return err },
		func() error {
			_, err := engine.Explain(t.Context(), "FROM stalled.t", scant.ExplainOptions{Analyze: true})
			return err
		},
	}
	var running sync.WaitGroup
	for i, call := range calls {
		running.Go(func() {
			if err := call(); !errors.Is(err, scant.ErrClosed) {
				t.Errorf("call %d gave %v", i, err)
			}
		})
	}
	unread, err := engine.Query(t.Context(), "SELECT n + 1 FROM flowing.t")
	must(t, err)
	inLoop, err := engine.Query(t.Context(), "SELECT 'row ' || range FROM range(100000)")
	must(t, err)
	faulttest.Await(t, "all are reading", func() bool {
		return t.Failed() || flowing.running.Load()+stalled.running.Load() > int64(len(calls))
	})

	var kept arrow.RecordBatch
	for batch, failure := range inLoop.Batches() {
		if err = failure; kept == nil {
			kept = batch
			kept.Retain()
			running.Go(func() { _ = engine.Close() })
			must(t, engine.Close())
		}
	}
	if got := kept.Column(0).ValueStr(7); !errors.Is(err, scant.ErrClosed) || got != "row 7" {
		t.Errorf("closing within a loop gave %v, and left %q", err, got)
	}
	kept.Release()
	if left := flowing.running.Load() + stalled.running.Load(); left != 0 {
		t.Errorf("%d reads outlive Close", left)
	}
	running.Wait()
	must(t, unread.Close())
	if _, err := engine.Query(t.Context(), "SELECT 1"); !errors.Is(err, scant.ErrClosed) || len(tree(t)) > 0 {
		t.Errorf("after Close: %v, and the files %q", err, tree(t))
	}
}

package main

import (
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"time"

	"github.com/scant-sql/scant/bench/data"
	"github.com/scant-sql/scant/bench/race"
	"github.com/scant-sql/scant/bench/rig"
	"github.com/scant-sql/scant/bench/score"
	"github.com/scant-sql/scant/examples/rest"
	"github.com/scant-sql/scant/sources/python"
)

// flat wants ten times the rows to take about as long.
func flat(m *score.Measure) score.Target {
	return score.AtMost("flat: 10× the rows in 1.5× the time", m.TimeGrowth(), 1.5, "×")
}

// linear wants ten times the rows to take about ten times as long.
func linear(m *score.Measure) score.Target {
	return score.AtMost("linear: 10× the rows in 12× the time", m.TimeGrowth(), 12, "×")
}

// flatMemory is for contenders that have a process each.
func flatMemory(m *score.Measure) score.Target {
	return score.AtMost("10× the rows in 1.25× the memory", m.MemoryGrowth(), 1.25, "×")
}

// atTwoSizes returns Scant at a size, and then at a tenth of it.
func atTwoSizes(size int, at func(size int) (race.Contender, error)) ([]race.Contender, error) {
	whole, wholeErr := at(size)
	tenth, tenthErr := at(size / 10)
	return []race.Contender{whole, tenth.As(score.Tenth, score.Baseline)}, errors.Join(wholeErr, tenthErr)
}

// A grower is a task that Scant does at two sizes.
type grower struct {
	// title has a place for the size.
	id, title string
	size      int
	// rounds is zero for one long run.
	rounds int
	goals  []score.Goal
	at     func(b *rig.Bench, size int) (race.Contender, error)
}

// growers start with whole processes, since a child's peak memory starts from its parent's.
var growers = []grower{
	{"python-limit", "`LIMIT 5` on %s tuples from Python, a whole process", 10 * tupleRows, 5, []score.Goal{flat}, limitOnTuples},
	{"python-tuples", "Totals of %s tuples from Python, a whole process", 10 * tupleRows, 0, []score.Goal{linear, flatMemory}, totalsOf("tuples")},
	{"python-batches", "Totals of %s rows in Arrow batches from Python, a whole process", batchRows, 3, []score.Goal{linear, flatMemory}, totalsOf("batches")},
	{"limit", "`LIMIT 10` on %s rows in PostgreSQL", data.EventRows, 31, []score.Goal{flat}, limitOnEvents},
	{"keys", "A CSV of 100 keys joined to %s rows in PostgreSQL", data.EventRows, 31, []score.Goal{flat}, keysOfEvents},
	{"serve-lookup", "One row of %s by its key, through `scant serve`", data.EventRows, 31, []score.Goal{flat}, servedEvent},
	{"serve-stream", "%s rows of 5 columns through `scant serve`", data.EventRows, 0, []score.Goal{linear, flatMemory}, servedEvents},
	{"extract", "Extracting %s rows of 5 columns from PostgreSQL", data.EventRows, 0, []score.Goal{linear}, extractEvents},
	{"join", "A 10%% sample of %s rows, joined in PostgreSQL", data.OrderRows, 7, []score.Goal{linear}, joinOrders},
	{"rest", "`LIMIT 5` on a REST source of %s rows", 10 * rest.Pages * rest.PageSize, 31, []score.Goal{flat}, limitOnREST},
}

// growth has the tasks whose own workloads do not run them at two sizes.
func growth(b *rig.Bench) error {
	for _, g := range growers {
		r := race.Race{ID: g.id, Title: fmt.Sprintf(g.title, score.Count(g.size)), Rounds: g.rounds, Goals: g.goals}
		if g.rounds == 0 {
			r.LongRun = alone
		}
		contenders, err := atTwoSizes(g.size, func(size int) (race.Contender, error) { return g.at(b, size) })
		if err == nil {
			err = b.Race(r, contenders...)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", g.id, err)
		}
		b.Close()
	}
	return nil
}

// inProcess gives no figure for memory, which both sizes share.
func inProcess(run race.Run, probes ...race.Probe) race.Contender {
	return race.Contender{Name: "Scant", Role: score.Scant, Run: run, Probes: probes}
}

// attach is [rig.Database.Session] for the results of a function of package data.
func attach(d *rig.Database, err error) (*rig.Database, *rig.Session, error) {
	if err != nil {
		return nil, nil, err
	}
	s, err := d.Session()
	return d, s, err
}

func limitOnEvents(b *rig.Bench, rows int) (race.Contender, error) {
	d, s, err := attach(data.Events(b, rows))
	if err != nil {
		return race.Contender{}, err
	}
	const sql = "FROM src.events LIMIT 10"
	check := func() error {
		got, err := s.Rows(sql)
		if err != nil {
			return err
		}
		return race.Asking(got, d.Rows, "SELECT * FROM events WHERE id IN ("+rig.IDs(got)+")")()
	}
	return inProcess(race.Answering(count(10), s.CountReceived, sql), d.Traffic).Checked(check), nil
}

func keysOfEvents(b *rig.Bench, rows int) (race.Contender, error) {
	d, s, err := attach(data.Events(b, rows))
	if err != nil {
		return race.Contender{}, err
	}
	const sql = "SELECT e.id, e.amount, e.label, w.note FROM wanted w JOIN events e ON e.id = w.id"
	k, err := writeKeys(b, s, "events", rows)
	if err != nil {
		return race.Contender{}, err
	}
	want, err := d.Rows(k.byHand(sql))
	return inProcess(race.Answering(want, s.Rows, sql), d.Traffic), err
}

func servedEvent(b *rig.Bench, rows int) (race.Contender, error) {
	d, server, err := serve(data.Events(b, rows))
	if err != nil {
		return race.Contender{}, err
	}
	l, err := newLookUps(b, d, "id, kind, label, day, amount", "events", rows)
	if err != nil {
		return race.Contender{}, err
	}
	return l.through(server), nil
}

func servedEvents(b *rig.Bench, rows int) (race.Contender, error) {
	d, server, err := serve(data.Events(b, rows))
	if err != nil {
		return race.Contender{}, err
	}
	n := int64(b.Sized(rows))
	sumOfIDs := func(sql string) ([]string, error) {
		result, _ := server.Client.Query(b.Ctx, sql) // The rows hold the error.
		defer result.Close()
		var id, sum int64
		for result.Next() && result.Scan(&id, nil, nil, nil, nil) == nil {
			sum += id
		}
		return []string{fmt.Sprint(sum)}, result.Err()
	}
	return inProcess(race.Answering([]string{fmt.Sprint(n * (n + 1) / 2)}, sumOfIDs, "SELECT * FROM src.events"), server.Memory, d.Traffic), nil
}

func extractEvents(b *rig.Bench, rows int) (race.Contender, error) {
	d, s, err := attach(data.Events(b, rows))
	if err != nil {
		return race.Contender{}, err
	}
	return inProcess(race.Answering(count(b.Sized(rows)), s.CountReceived, "FROM src.events"), d.Traffic), nil
}

func joinOrders(b *rig.Bench, rows int) (race.Contender, error) {
	d, s, err := attach(data.Orders(b, rows))
	if err != nil {
		return race.Contender{}, err
	}
	ours := fmt.Sprintf(joinedRowsSQL, "src.")
	want, err := d.Rows(fmt.Sprintf(joinedRowsSQL, ""))
	return inProcess(s.Draining(ours), d.Traffic).Checked(race.Asking(want, s.Rows, ours)), err
}

func limitOnREST(b *rig.Bench, rows int) (race.Contender, error) {
	api := startREST(b)
	want, apiErr := getFive(api.url)
	s, err := b.Session(python.New(restScript))
	if err := errors.Join(apiErr, err); err != nil {
		return race.Contender{}, err
	}
	return inProcess(race.Answering(want, s.Rows, "FROM "+restTable(api.url, rows/rest.PageSize)+" LIMIT 5"), api.traffic), nil
}

func limitOnTuples(b *rig.Bench, rows int) (race.Contender, error) {
	p := data.Products{Table: "tuples", Rows: b.Sized(rows), Partitions: 1}
	return pythonProcess(b, "SELECT * FROM "+p.InScant()+" LIMIT 5", rig.Answering(p.First(5))), nil
}

func totalsOf(table string) func(*rig.Bench, int) (race.Contender, error) {
	return func(b *rig.Bench, rows int) (race.Contender, error) {
		p := data.Products{Table: table, Rows: b.Sized(rows), Partitions: runtime.NumCPU()}
		return pythonProcess(b, data.ProductTotalsSQL+p.InScant(), rig.Answering(p.Totals())), nil
	}
}

func pythonProcess(b *rig.Bench, sql string, run func(*exec.Cmd) (time.Duration, error)) race.Contender {
	return rig.Process("Scant", score.Scant, func() *exec.Cmd { return b.Query("python:"+data.ProductsScript, sql) }, run)
}

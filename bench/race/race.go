// Package race times engines against each other, and counts no time whose answer is wrong.
package race

import (
	"errors"
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/scant-sql/scant/bench/score"
)

// patience is how much time a peer's rounds may take. A slow one so sits out the later rounds.
const patience = 10 * time.Second

// ErrCutShort is what a Run returns, beside the time so far, when it was stopped at a cap.
var ErrCutShort = errors.New("cut short")

// NotRun is the error of an engine that cannot take part. It is the reason, and is published.
type NotRun string

func (n NotRun) Error() string { return string(n) }

// A Run does an engine's work once, and returns the time that counts.
type Run func() (time.Duration, error)

// Timed counts all the time that work takes.
func Timed(work func() error) Run {
	return func() (time.Duration, error) {
		start := time.Now()
		err := work()
		return time.Since(start), err
	}
}

// Mean repeats a run that is too short to stand alone.
func Mean(times int, run Run) Run {
	return func() (total time.Duration, err error) {
		for i := 0; i < times && err == nil; i++ {
			var elapsed time.Duration
			elapsed, err = run()
			total += elapsed
		}
		return total / time.Duration(times), err
	}
}

// A Probe notes in an entry what one run cost besides time. It must call run once.
type Probe func(entry *score.Entry, run func() error) error

// A Contender is an engine in a race. Only Name, Role and Run are needed.
type Contender struct {
	Name string
	Role score.Role
	// Start readies the engine, and is not timed.
	Start func() error
	Run   Run
	// Check compares the engine's answer, if Run does not. It follows the first run, which so stays cold.
	Check func() error
	// WarmUps is how many runs it needs after the first.
	WarmUps int
	Probes  []Probe
}

// With returns the contender with more probes.
func (c Contender) With(probes ...Probe) Contender {
	c.Probes = slices.Concat(c.Probes, probes)
	return c
}

// Checked returns the contender with a check.
func (c Contender) Checked(check func() error) Contender {
	c.Check = check
	return c
}

// As returns the contender under another name and role.
func (c Contender) As(name string, role score.Role) Contender {
	c.Name, c.Role = name, role
	return c
}

// A Race is a task for several contenders, of which the first is Scant.
type Race struct {
	ID, Title string
	Rounds    int
	// A first run that takes longer than LongRun, if that is set, is not repeated.
	LongRun time.Duration
	Goals   []score.Goal
}

// Run gives each contender its cold run and its warm-ups. They then take turns, so that
// a change in the machine's speed falls on all alike.
//
// Any failure or wrong answer of Scant's is an error. Others that fail or are wrong are listed as not run.
func (r Race) Run(contenders ...Contender) (*score.Measure, error) {
	m := &score.Measure{ID: r.ID, Title: r.Title}
	lanes := make([]*lane, len(contenders))
	for i, c := range contenders {
		lanes[i] = &lane{Contender: c, entry: &score.Entry{Engine: c.Name, Role: c.Role}}
		m.Entries = append(m.Entries, lanes[i].entry)
		if err := lanes[i].excuse(lanes[i].warmUp(r.LongRun)); err != nil {
			return nil, fmt.Errorf("%s: %w", r.ID, err)
		}
	}
	for range r.Rounds {
		for _, l := range lanes {
			if l.done {
				continue
			}
			if err := l.excuse(l.round()); err != nil {
				return nil, fmt.Errorf("%s: %w", r.ID, err)
			}
		}
	}
	for i, l := range lanes {
		if l.entry.NotRun != "" {
			continue
		}
		if l.entry.Warm = l.times.spread(); i > 0 {
			l.entry.Speed = score.Round(l.times.over(lanes[0].times))
		}
	}
	m.Judge(r.Goals...)
	return m, nil
}

// A lane is a contender's progress through a race.
type lane struct {
	Contender
	entry *score.Entry
	times timing
	done  bool
}

func (l *lane) warmUp(longRun time.Duration) error {
	if l.Start != nil {
		if err := l.Start(); err != nil {
			return err
		}
	}
	cold, err := l.once()
	if err != nil {
		return err
	}
	l.entry.Cold, l.entry.ColdSource = millis(float64(cold)), l.entry.Source
	if l.done = l.done || longRun > 0 && cold > longRun; l.done {
		l.times = timing{cold}
	}
	if l.Check != nil {
		err = l.Check()
	}
	for i := 0; i < l.WarmUps && err == nil && !l.done; i++ {
		_, err = l.Run()
	}
	return err
}

func (l *lane) round() error {
	elapsed, err := l.once()
	l.times = append(l.times, elapsed)
	l.done = l.done || l.Role == score.Peer && l.times.total() > patience
	return err
}

func (l *lane) once() (elapsed time.Duration, err error) {
	run := func() (err error) {
		if elapsed, err = l.Run(); errors.Is(err, ErrCutShort) {
			l.entry.CutShort, l.done, err = 1, true, nil
		}
		return err
	}
	for _, probe := range l.Probes {
		inner := run
		run = func() error { return probe(l.entry, inner) }
	}
	err = run()
	return elapsed, err
}

// excuse takes a contender that failed out of the race, and returns the errors that end it.
func (l *lane) excuse(err error) error {
	if err == nil {
		return nil
	}
	if l.Role == score.Scant || l.Role == score.Baseline {
		return fmt.Errorf("%s: %w", l.Name, err)
	}
	reason, missing := errors.AsType[NotRun](err)
	if !missing {
		log.Printf("%s failed: %v", l.Name, err)
		if reason = "it failed"; errors.Is(err, ErrWrong) {
			reason = "its answer was wrong"
		}
	}
	*l.entry, l.done = score.Entry{Engine: l.Name, Role: l.Role, NotRun: string(reason), Failed: !missing}, true
	return nil
}

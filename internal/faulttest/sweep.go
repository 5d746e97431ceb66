package faulttest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/scantest"
)

// trialsAtOnce hides the waits for time-outs, and leaves a server room for other tests.
const trialsAtOnce = 12

// A Subject is a connector under faults.
type Subject struct {
	// URL is the server's, and Open makes a source from one like it.
	URL  string
	Open func(url string) (connector.Source, error)
	// Settings should make the source impatient.
	Settings map[string]string
	// Query does all that the engine would for one query.
	Query func(context.Context, connector.Session) ([]string, error)
	// Clear matches the errors that say what broke and what to do.
	Clear *regexp.Regexp
	// Slow matches those that a healthy server can cause on a busy machine.
	Slow *regexp.Regexp
	// Busy, if set, lists the server's statements and transactions.
	Busy func() []string
}

// Sweep has each fault strike at many places of a new source's first query: at and within
// each turn of the talk, and evenly over the bytes. The query must end by itself in the
// right rows or a clear error. The source must then serve the next, and close its connections.
// SCANT_FAULT_OFFSETS sets the number of places for each fault.
func Sweep(t *testing.T, s Subject) {
	healthy := s.start(t)
	want, err := healthy.runPatiently()
	if err != nil || len(want) == 0 {
		t.Fatalf("with no fault there are %d rows; error %v", len(want), err)
	}
	turns, size := healthy.proxy.Traffic()
	healthy.finish()

	for i, fault := range Faults {
		var mu sync.Mutex
		outcomes := map[string]int{}
		for offsets := range slices.Chunk(places(turns, size, i), trialsAtOnce) {
			s.together(t, fault, offsets, want, func(outcome string) {
				mu.Lock()
				defer mu.Unlock()
				outcomes[varying.ReplaceAllString(outcome, "#")]++
			})
		}
		for _, outcome := range slices.Sorted(maps.Keys(outcomes)) {
			t.Logf("%s, %d times: %s", fault, outcomes[outcome], outcome)
		}
		if len(outcomes) == 0 {
			t.Errorf("the %s never struck", fault)
		}
	}
}

var varying = regexp.MustCompile(`s3://\S+|[0-9][0-9.:]*`)

// places picks other offsets for each fault, so that a quick run covers more.
func places(turns []Turn, size int64, shift int) []int64 {
	count := int64(trialsAtOnce)
	if n, err := strconv.ParseInt(os.Getenv("SCANT_FAULT_OFFSETS"), 10, 64); err == nil && n > 0 {
		count = n
	}
	var inTurns, offsets []int64
	for i, turn := range turns {
		end := size
		if i+1 < len(turns) {
			end = turns[i+1].Offset
		}
		inTurns = append(inTurns, turn.Offset, (turn.Offset+end)/2, end-1)
	}
	even, kinds := (count+3)/4, int64(len(Faults))
	for i := range count {
		if step := i*kinds + int64(shift); i < even {
			offsets = append(offsets, size*step/(even*kinds))
		} else {
			offsets = append(offsets, inTurns[int64(len(inTurns))*(step-even*kinds)/((count-even)*kinds)])
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(offsets)))
}

// together runs a trial for each offset.
func (s Subject) together(t *testing.T, fault Fault, offsets []int64, want []string, record func(string)) {
	trials := make([]*trial, len(offsets))
	for i := range trials {
		trials[i] = s.start(t)
	}
	each := func(step func(tr *trial, where string)) {
		var running sync.WaitGroup
		for i, tr := range trials {
			running.Go(func() { step(tr, fmt.Sprintf("%s at byte %d", fault, offsets[i])) })
		}
		running.Wait()
	}
	for i, tr := range trials {
		tr.proxy.Inject(fault, offsets[i])
	}
	each(func(tr *trial, where string) {
		switch rows, err := tr.run(); {
		case err == nil && !slices.Equal(rows, want):
			t.Errorf("%s: got %d rows that are not the %d right ones, and no error", where, len(rows), len(want))
		case err != nil && !s.Clear.MatchString(err.Error()):
			t.Errorf("%s: the error is not clear: %v", where, err)
		case err != nil:
			record(err.Error())
		case tr.proxy.Struck():
			record("the right rows")
		}
		if fault == Freeze {
			tr.proxy.Heal()
		}
	})
	// The broken connections are still broken, so only the source can have told the server.
	if s.Busy != nil && !Await(t, "the server is at rest after a "+string(fault), func() bool { return len(s.Busy()) == 0 }) {
		t.Logf("offsets %d left %.200q", offsets, s.Busy())
	}
	var alone sync.Mutex // Many logins at once could outlast a short connect time-out.
	each(func(tr *trial, where string) {
		tr.proxy.Inject("", 0)
		alone.Lock()
		if rows, err := tr.runPatiently(); err != nil || !slices.Equal(rows, want) {
			t.Errorf("%s: the next query gave %d rows, want %d; error %v", where, len(rows), len(want), err)
		}
		alone.Unlock()
		tr.finish()
	})
}

// A trial is a source behind a proxy of its own.
type trial struct {
	Subject
	t      *testing.T
	proxy  *Proxy
	source connector.Source
}

func (s Subject) start(t *testing.T) *trial {
	proxy, url := Before(t, s.URL)
	source, err := s.Open(url)
	if err != nil {
		t.Fatal(err)
	}
	return &trial{s, t, proxy, source}
}

var errHung = errors.New("the query hung")

func (tr *trial) run() ([]string, error) {
	ctx, cancel := context.WithTimeoutCause(tr.t.Context(), Patience, errHung)
	defer cancel()
	session, err := tr.source.Begin(ctx, scantest.Query(tr.source, tr.Settings))
	if err != nil {
		return nil, err
	}
	rows, err := tr.Query(ctx, session)
	return rows, errors.Join(context.Cause(ctx), err, session.Close())
}

func (tr *trial) runPatiently() (rows []string, err error) {
	for start := time.Now(); time.Since(start) < Patience; {
		if rows, err = tr.run(); err == nil || !tr.Slow.MatchString(err.Error()) {
			break
		}
	}
	return rows, err
}

func (tr *trial) finish() {
	if err := tr.source.Close(); err != nil {
		tr.t.Error(err)
	}
	tr.proxy.Heal()
	Await(tr.t, "the source has closed its connections", func() bool { return tr.proxy.Open() == 0 })
	tr.proxy.Close()
}

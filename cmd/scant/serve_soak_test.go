package main

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/scant-sql/scant/internal/faulttest"
)

var (
	soakTime  = flag.Duration("soak.time", 0, "how long TestSoakServer lasts; it always has one round")
	soakThink = flag.Duration("soak.think", time.Second, "the mean pause between a client's queries in TestSoakServer")
)

const (
	soakClients = 100
	// soakStuckClients ask the slow and the dead source. Each source has more than it has places.
	soakStuckClients = 40
	// soakSettled is the shortest run whose second quarter is past the warm-up.
	soakSettled = 5 * time.Minute
	soakGrowth  = 1.1
)

// TestSoakServer has clients ask mixed queries of healthy sources without a break, and checks every
// answer. Meanwhile, round after round, other clients get stuck on a slow and a dead source.
func TestSoakServer(t *testing.T) {
	w := newSoakWorld(t)
	idleGoroutines := w.server.metric(t, "go_goroutines")
	clients, stuck := make([]*soakClient, soakClients), make([]*soakClient, soakStuckClients)
	for i := range stuck {
		stuck[i] = newSoakClient(t.Context(), w, soakClients+i)
	}
	var working sync.WaitGroup
	t.Cleanup(working.Wait) // After a failure, the end of the test's context stops them.
	stop := make(chan struct{})
	for i := range clients {
		clients[i] = newSoakClient(t.Context(), w, i)
		working.Go(func() { clients[i].work(t, stop) })
	}

	// resident has a sample for each second, or fewer on a busy machine.
	var resident []float64
	start, sampled, rounds := time.Now(), time.Now(), 0
	watch := func() {
		if time.Since(sampled) < time.Second {
			return
		}
		if time.Since(start)/time.Minute > sampled.Sub(start)/time.Minute {
			t.Logf("%4.0f s: %s", time.Since(start).Seconds(), w.load(t))
		}
		resident, sampled = append(resident, w.server.metric(t, "process_resident_memory_bytes")/1e6), time.Now()
	}
	for ; rounds == 0 || time.Since(start) < *soakTime; rounds++ {
		if soakRound(t, w, clients, stuck, watch); t.Failed() {
			t.Fatalf("the server's log ends:\n%s", w.logEnd())
		}
	}
	close(stop)
	working.Wait()
	for _, c := range slices.Concat(clients, stuck) {
		c.disconnect()
	}

	w.awaitRest(t, idleGoroutines)
	t.Logf("%d rounds in %.0f s; at rest: %s", rounds, time.Since(start).Seconds(), w.load(t))
	reportSoak(t, slices.Concat(clients, stuck))
	if *soakTime >= soakSettled {
		early, late, flat := soakTrend(resident)
		t.Logf("resident memory: %.0f MB in the second quarter, %.0f MB in the last, %.0f MB at most", early, late, slices.Max(resident))
		if !flat {
			t.Errorf("the server's memory is not flat: %.0f", resident)
		}
	}
}

// soakRound keeps the slow and the dead source silent until every other client has begun and
// ended a query. A server that lets those two stall the rest never gets that far.
// It calls watch while it waits.
func soakRound(t *testing.T, w *soakWorld, clients, stuck []*soakClient, watch func()) {
	release := w.silence(t)
	var asking sync.WaitGroup
	var answered atomic.Int32
	for i, c := range stuck {
		asking.Go(func() {
			c.try(t, soakStuckQueries[i%len(soakStuckQueries)])
			answered.Add(1)
		})
	}
	faulttest.Await(t, "the slow and the dead source were asked", func() bool { return t.Failed() || w.bothAreAsked(t) })
	goals := map[*soakClient]int64{}
	for _, c := range clients {
		goals[c] = c.finished.Load() + 2
	}
	for _, c := range clients {
		if !faulttest.Await(t, "a client had an answer from the healthy sources", func() bool {
			watch()
			return t.Failed() || c.finished.Load() >= goals[c]
		}) {
			t.Logf("client %d is stuck at %q, with %s", c.number, c.asking.Load(), w.load(t))
		}
	}
	if count := answered.Load(); count > 0 {
		t.Errorf("%d queries ended while their source was silent", count)
	}
	release()
	asking.Wait()
}

func reportSoak(t *testing.T, clients []*soakClient) {
	times := map[string][]time.Duration{}
	for _, c := range clients {
		for name, own := range c.times {
			times[name] = append(times[name], own...)
		}
	}
	for _, query := range slices.Concat(soakQueries, soakStuckQueries) {
		if times[query.name] == nil {
			t.Errorf("no client tried %q", query.name)
		}
	}
	report, total := "", 0
	for _, name := range slices.Sorted(maps.Keys(times)) {
		sorted := slices.Sorted(slices.Values(times[name]))
		total += len(sorted)
		report += fmt.Sprintf("\n%-36s %6d times, median %6d ms, 99%% within %6d ms",
			name, len(sorted), sorted[len(sorted)/2].Milliseconds(), sorted[len(sorted)*99/100].Milliseconds())
	}
	t.Logf("%d answers were checked:%s", total, report)
}

// soakTrend compares the medians of the second and the last quarter.
func soakTrend(samples []float64) (early, late float64, flat bool) {
	median := func(quarter int) float64 {
		sorted := slices.Sorted(slices.Values(samples[len(samples)*quarter/4 : len(samples)*(quarter+1)/4]))
		return sorted[len(sorted)/2]
	}
	early, late = median(1), median(3)
	return early, late, early > 0 && late <= early*soakGrowth
}

func TestSoakTellsALeakFromAWarmUp(t *testing.T) {
	for _, test := range []struct {
		samples []float64
		flat    bool
	}{
		{[]float64{100, 200, 280, 300, 290, 310, 300, 305, 295, 450, 300, 310}, true},
		{[]float64{300, 310, 320, 330, 340, 350, 360, 370, 380, 390, 400, 410}, false},
		{[]float64{0, 0, 0, 0}, false}, // The server did not say.
	} {
		if _, _, flat := soakTrend(test.samples); flat != test.flat {
			t.Errorf("%v: flat is %t", test.samples, flat)
		}
	}
}

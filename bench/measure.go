package main

import (
	"fmt"
	"slices"
	"time"
)

// timing is one contender's time in each round.
type timing []time.Duration

// over returns the median of the ratios within each round, which the machine's
// drift from round to round cannot skew.
func (t timing) over(peer timing) float64 {
	ratios := make([]float64, len(t))
	for round := range t {
		ratios[round] = float64(t[round]) / float64(peer[round])
	}
	slices.Sort(ratios)
	return ratios[len(ratios)/2]
}

// String gives the median and the quartiles.
func (t timing) String() string {
	sorted := slices.Sorted(slices.Values(t))
	ms := func(quarters int) float64 { return float64(sorted[len(t)*quarters/4]) / float64(time.Millisecond) }
	decimals := 1
	if ms(2) < 10 {
		decimals = 2
	}
	return fmt.Sprintf("%.*f ms (%.*f–%.*f)", decimals, ms(2), decimals, ms(1), decimals, ms(3))
}

// A contender does its work once, and returns the time that counts.
type contender func() (time.Duration, error)

// timed counts all the time that work takes.
func timed(work func() error) contender {
	return func() (time.Duration, error) {
		start := time.Now()
		err := work()
		return time.Since(start), err
	}
}

// race runs the contenders in turn, round after round, so that a change in the
// machine's speed falls on all alike. A first round warms them up and is not counted.
func race(rounds int, contenders ...contender) ([]timing, error) {
	if _, err := raceWarm(1, contenders...); err != nil {
		return nil, err
	}
	return raceWarm(rounds, contenders...)
}

// raceWarm is race for contenders that have had their first round.
func raceWarm(rounds int, contenders ...contender) ([]timing, error) {
	timings := make([]timing, len(contenders))
	for range rounds {
		for i, run := range contenders {
			elapsed, err := run()
			if err != nil {
				return nil, err
			}
			timings[i] = append(timings[i], elapsed)
		}
	}
	return timings, nil
}

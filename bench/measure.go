package main

import (
	"fmt"
	"slices"
	"time"
)

// timing is the sorted times of one contender.
type timing []time.Duration

func (t timing) median() time.Duration { return t[len(t)/2] }

func (t timing) over(peer timing) float64 { return float64(t.median()) / float64(peer.median()) }

// String gives the median and the quartiles.
func (t timing) String() string {
	ms := func(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
	return fmt.Sprintf("%.1f ms (%.1f–%.1f)", ms(t.median()), ms(t[len(t)/4]), ms(t[len(t)*3/4]))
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
	timings := make([]timing, len(contenders))
	for round := range rounds + 1 {
		for i, run := range contenders {
			elapsed, err := run()
			if err != nil {
				return nil, err
			}
			if round > 0 {
				timings[i] = append(timings[i], elapsed)
			}
		}
	}
	for _, t := range timings {
		slices.Sort(t)
	}
	return timings, nil
}

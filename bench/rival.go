package main

import (
	"errors"
	"fmt"
)

// A rival is a peer that may be missing, and the target that Scant has against it.
type rival struct {
	name string
	run  contender
	// warmUps is how many runs it needs beyond the one that every contender gets.
	warmUps int
	// speed is the least that Scant's speed may be, as a multiple of the rival's. It is
	// zero where there is no target.
	speed  float64
	target string
}

// raceRivals gives an outcome for each rival. One that cannot run at first is reported
// as not run. Any later failure, and any wrong answer, is an error.
func raceRivals(measure string, rounds int, ours contender, rivals ...rival) ([]outcome, error) {
	if _, err := ours(); err != nil {
		return nil, err
	}
	outcomes := make([]outcome, len(rivals))
	contenders := []contender{ours}
	var running []int
	for i, r := range rivals {
		outcomes[i] = outcome{measure: measure, target: r.target}
		switch _, err := raceWarm(1+r.warmUps, r.run); {
		case errors.Is(err, errNoPeer):
			outcomes[i].peer, outcomes[i].result, outcomes[i].peerless = fmt.Sprintf("%s, %v", r.name, err), "none", true
		case err != nil:
			return nil, fmt.Errorf("%s: %w", r.name, err)
		default:
			contenders, running = append(contenders, r.run), append(running, i)
		}
	}
	timings, err := raceWarm(rounds, contenders...)
	if err != nil {
		return nil, err
	}
	for i := range outcomes {
		outcomes[i].scant = timings[0].String()
	}
	for place, i := range running {
		theirs := timings[1+place]
		speed := theirs.over(timings[0])
		outcomes[i].peer = fmt.Sprintf("%s, %s", theirs, rivals[i].name)
		outcomes[i].result, outcomes[i].met = fmt.Sprintf("%.2f× as fast", speed), speed >= rivals[i].speed
	}
	return outcomes, nil
}

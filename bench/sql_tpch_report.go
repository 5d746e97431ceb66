package main

import (
	"fmt"
	"log"
	"math"
	"strings"
	"time"
)

func (r result) String() string {
	if r.timedOut {
		return fmt.Sprintf("over %s", *tpchTimeout)
	}
	return fmt.Sprintf("%d ms, %d rows", r.time().Milliseconds(), r.moved)
}

// logQuery prints the latest results as a line of a table, apart from the report.
func logQuery(entrants []*entrant, number int) {
	var names, cells []string
	first := false
	for _, e := range entrants {
		if e.missing == nil {
			names, cells = append(names, e.name), append(cells, e.results[len(e.results)-1].String())
			first = len(e.results) == 1
		}
	}
	if first {
		log.Printf("\n| Query | %s |\n|---|%s", strings.Join(names, " | "), strings.Repeat("---|", len(names)))
	}
	log.Printf("| %d | %s |", number, strings.Join(cells, " | "))
}

// mean is the geometric mean, in which a query that was cut short has the time-out.
func (e *entrant) mean() time.Duration {
	var sum float64
	for _, r := range e.results {
		sum += math.Log(float64(r.time()))
	}
	return time.Duration(math.Exp(sum / float64(len(e.results))))
}

func (e *entrant) summary() string {
	var moved, timedOut int64
	for _, r := range e.results {
		if moved += r.moved; r.timedOut {
			timedOut++
		}
	}
	text := fmt.Sprintf("%d ms, %d rows moved", e.mean().Milliseconds(), moved)
	if timedOut > 0 {
		text += fmt.Sprintf(", %d cut short at %s", timedOut, *tpchTimeout)
	}
	return text
}

func tpchOutcomes(measure string, entrants []*entrant, numbers []int) []outcome {
	ours := entrants[0]
	if ours.id != "scant" {
		ours = nil
	}
	var outcomes []outcome
	for _, e := range entrants {
		o := outcome{measure: measure + ", geometric mean", scant: "none", result: "none", peerless: true}
		if ours != nil {
			o.scant = ours.summary()
		}
		switch {
		case e == ours && len(entrants) > 1:
			continue
		case e == ours:
			o.peer = "none"
		case e.missing != nil:
			o.peer = fmt.Sprintf("%s, %v", e.name, e.missing)
		default:
			o.peer = e.summary() + ", " + e.name
			if ours != nil {
				speed := float64(e.mean()) / float64(ours.mean())
				o.result, o.met, o.peerless = fmt.Sprintf("%.2f× as fast", speed), speed > 1, false
			}
		}
		if e.isPeer {
			o.target = "ahead"
		}
		outcomes = append(outcomes, o)
	}
	if ours != nil {
		outcomes = append(outcomes, worstQuery(measure, ours, entrants, numbers))
	}
	return outcomes
}

// worstQuery finds where Scant stands worst against a peer.
func worstQuery(measure string, ours *entrant, entrants []*entrant, numbers []int) outcome {
	o := outcome{measure: measure + ", worst query", scant: "none", peer: "none", result: "none", target: "within 2× the best peer", peerless: true}
	var worst float64
	finished := true
	for _, e := range entrants {
		if !e.isPeer || e.missing != nil {
			continue
		}
		for i, theirs := range e.results {
			finished = finished && !ours.results[i].timedOut
			if ratio := float64(ours.results[i].time()) / float64(theirs.time()); ratio > worst {
				worst = ratio
				o.scant, o.peer = ours.results[i].String(), fmt.Sprintf("%s, %s", theirs, e.name)
				o.result, o.peerless = fmt.Sprintf("%.2f× on query %d", ratio, numbers[i]), false
			}
		}
	}
	o.met = finished && worst <= 2
	return o
}

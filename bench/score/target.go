package score

import "fmt"

// A Target is a goal, and how a measure stood against it.
type Target struct {
	Text  string  `json:"text"`
	Value float64 `json:"value,omitempty"`
	// Unit follows the value as it stands: "×", "%" or " MB".
	Unit string `json:"unit,omitempty"`
	// Against names the engine or the query that decided it, where Text does not.
	Against string  `json:"against,omitempty"`
	Verdict Verdict `json:"verdict"`
}

// A Verdict says whether a target holds.
type Verdict string

// A target is not judged if a peer or a figure is missing.
const (
	Met       Verdict = "met"
	Missed    Verdict = "missed"
	NotJudged Verdict = "not judged"
)

// A Goal judges a finished measure.
type Goal func(*Measure) Target

// Judge adds a target for each goal.
func (m *Measure) Judge(goals ...Goal) {
	for _, goal := range goals {
		m.Targets = append(m.Targets, goal(m))
	}
}

// AtMost judges a value that must not pass a bound. Zero was not measured.
func AtMost(text string, value, bound float64, unit string) Target {
	return judged(text, value, unit, value <= bound)
}

// AtLeast judges a value that must reach a bound. Zero was not measured.
func AtLeast(text string, value, bound float64, unit string) Target {
	return judged(text, value, unit, value >= bound)
}

func judged(text string, value float64, unit string, holds bool) Target {
	switch {
	case value == 0:
		return Target{Text: text, Verdict: NotJudged}
	case holds:
		return Target{Text: text, Value: Round(value), Unit: unit, Verdict: Met}
	}
	return Target{Text: text, Value: Round(value), Unit: unit, Verdict: Missed}
}

// Faster wants Scant's speed to be at least a multiple of an engine's.
func Faster(factor float64, engine string) Goal {
	return func(m *Measure) Target { return faster(factor, engine, m.Entry(engine)) }
}

// FasterThanPeers is Faster for the fastest peer that ran.
func FasterThanPeers(factor float64) Goal {
	return func(m *Measure) Target {
		fastest := m.Fastest(Peer)
		return faster(factor, "the fastest peer", fastest).against(fastest)
	}
}

func faster(factor float64, name string, e *Entry) Target {
	text := fmt.Sprintf("%g× the speed of %s", factor, name)
	if factor == 1 {
		text = "ahead of " + name
	}
	if e == nil {
		return Target{Text: text, Verdict: NotJudged}
	}
	return AtLeast(text, e.Speed, factor, "×")
}

// Within wants Scant's time to be at most a multiple of an engine's.
func Within(factor float64, engine string) Goal {
	return func(m *Measure) Target { return within(factor, engine, m.Entry(engine)) }
}

// WithinFastest is Within for the fastest entry of a role, which the target calls by a name.
func WithinFastest(factor float64, role Role, name string) Goal {
	return func(m *Measure) Target {
		fastest := m.Fastest(role)
		return within(factor, name, fastest).against(fastest)
	}
}

func within(factor float64, name string, e *Entry) Target {
	text := fmt.Sprintf("within %g× the time of %s", factor, name)
	if e == nil || e.Speed == 0 {
		return Target{Text: text, Verdict: NotJudged}
	}
	return AtMost(text, 1/e.Speed, factor, "×")
}

// PeakUnder bounds Scant's memory.
func PeakUnder(megabytes float64) Goal {
	return func(m *Measure) Target {
		return AtMost(fmt.Sprintf("under %g MB", megabytes), float64(m.Ours().PeakBytes)/1e6, megabytes, " MB")
	}
}

func (t Target) against(e *Entry) Target {
	if e != nil {
		t.Against = e.Engine
	}
	return t
}

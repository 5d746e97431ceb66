// Package score holds what the benchmarks record. It is plain data, which
// bench/results.json keeps and bench/publish turns into a page.
package score

import (
	"cmp"
	"slices"
)

// A Result is one run of one workload.
type Result struct {
	Date     string     `json:"date"`
	Seconds  int        `json:"seconds"`
	Setting  Setting    `json:"setting"`
	Measures []*Measure `json:"measures"`
}

// A Setting is the hardware and the software of a run.
type Setting struct {
	CPU      string `json:"cpu"`
	Cores    int    `json:"cores"`
	MemoryGB int    `json:"memory_gb"`
	System   string `json:"system"`
	// Versions are each a name and a number.
	Versions []string `json:"versions"`
}

// A Measure is one task that several engines did.
type Measure struct {
	// ID names the measure within its workload.
	ID    string `json:"id"`
	Title string `json:"title"`
	// Entries start with Scant's.
	Entries []*Entry `json:"entries"`
	Targets []Target `json:"targets,omitempty"`
	// Parts are the queries of a suite, whose own times are geometric means.
	Parts []*Measure `json:"parts,omitempty"`
}

// A Role says why an engine is in a measure.
type Role string

const (
	// Scant is the subject.
	Scant Role = "scant"
	// Peer is another engine that does the same task.
	Peer Role = "peer"
	// Limit does only the work that no engine can avoid, such as hand-written SQL.
	Limit Role = "limit"
	// Baseline is Scant on another task, such as a smaller table.
	Baseline Role = "baseline"
)

// Tenth names the baseline that shows how Scant's costs grow.
const Tenth = "Scant on a tenth"

// An Entry is one engine's figures. Zero means that a figure was not measured.
type Entry struct {
	Engine string `json:"engine"`
	Role   Role   `json:"role"`
	// NotRun says why there are no figures. Failed is set if the engine is installed, and broke.
	NotRun string `json:"not_run,omitempty"`
	Failed bool   `json:"failed,omitempty"`

	// Cold is the time of the first run, and Warm that of the rounds.
	Cold Millis `json:"cold_ms,omitempty"`
	Warm Spread `json:"warm_ms,omitzero"`
	// Speed is Scant's speed as a multiple of this engine's.
	Speed float64 `json:"speed,omitempty"`
	// CutShort counts the queries that were stopped at a cap, which stands as their time.
	CutShort int `json:"cut_short,omitempty"`

	PeakBytes int64 `json:"peak_bytes,omitempty"`
	// Source is the traffic of the last run, and ColdSource that of the first.
	Source     Traffic `json:"source,omitzero"`
	ColdSource Traffic `json:"cold_source,omitzero"`
}

// Millis is a time in milliseconds.
type Millis float64

// A Spread is the median and the quartiles of some rounds.
type Spread struct {
	Median Millis `json:"median"`
	Low    Millis `json:"low"`
	High   Millis `json:"high"`
	Rounds int    `json:"rounds"`
}

// Traffic is the work that a source did, as counted outside the engine.
type Traffic struct {
	Rows     int64 `json:"rows,omitempty"`
	Bytes    int64 `json:"bytes,omitempty"`
	Requests int64 `json:"requests,omitempty"`
	// RoundTrips counts requests that waited for one another, so those made at once count as one.
	RoundTrips int64 `json:"round_trips,omitempty"`
}

// Ours returns Scant's entry.
func (m *Measure) Ours() *Entry { return m.Entries[0] }

// Entry returns an engine's entry, or nil if it did not run.
func (m *Measure) Entry(engine string) *Entry {
	for _, e := range m.Entries {
		if e.Engine == engine && e.NotRun == "" {
			return e
		}
	}
	return nil
}

// Ranked returns the entries of a role that ran, from the fastest.
func (m *Measure) Ranked(role Role) []*Entry {
	ranked := slices.DeleteFunc(slices.Clone(m.Entries), func(e *Entry) bool { return e.Role != role || e.Speed == 0 })
	slices.SortStableFunc(ranked, func(a, b *Entry) int { return cmp.Compare(a.Speed, b.Speed) })
	return ranked
}

// Fastest returns the fastest entry of a role, or nil if none ran.
func (m *Measure) Fastest(role Role) *Entry {
	if ranked := m.Ranked(role); len(ranked) > 0 {
		return ranked[0]
	}
	return nil
}

// TimeGrowth is Scant's time as a multiple of its time on a [Tenth], or zero if that did not run.
func (m *Measure) TimeGrowth() float64 {
	if tenth := m.Entry(Tenth); tenth != nil && tenth.Speed > 0 {
		return 1 / tenth.Speed
	}
	return 0
}

// MemoryGrowth is TimeGrowth for peak memory.
func (m *Measure) MemoryGrowth() float64 {
	if tenth := m.Entry(Tenth); tenth != nil && tenth.PeakBytes > 0 {
		return float64(m.Ours().PeakBytes) / float64(tenth.PeakBytes)
	}
	return 0
}

package connector

import (
	"context"
	"fmt"
	"strconv"
)

// SamplePusher is a Scan that can draw a sample of its table.
type SamplePusher interface {
	// PushSample is offered only as the first offer, so never twice. A scan must
	// refuse unless it honours every field. The same seed must draw the same rows
	// from the same data.
	PushSample(ctx context.Context, sample TableSample) (Answer, error)
}

// TableSample describes a random part of a table. Without replacement, each row
// (or block, for System) draws a number in [0, 1) and is kept when that lies in
// [LowerBound, UpperBound). With replacement, each row is repeated a
// Poisson-distributed number of times, with mean UpperBound - LowerBound.
type TableSample struct {
	LowerBound      float64
	UpperBound      float64
	WithReplacement bool
	// Seed is always set: the engine draws one when the query names none.
	Seed   int64
	Method SampleMethod
}

// SampleMethod is the unit that a sample draws.
type SampleMethod int

const (
	// Bernoulli draws each row by itself.
	Bernoulli SampleMethod = iota
	// System draws whole blocks of rows, of a size that suits the source.
	System
)

// String returns the method's SQL keyword.
func (m SampleMethod) String() string {
	if m == System {
		return "SYSTEM"
	}
	return "BERNOULLI"
}

// Fraction is the expected size of the sample relative to the table.
func (s TableSample) Fraction() float64 { return s.UpperBound - s.LowerBound }

// Percent is the fraction as a percentage in decimal notation, free of the
// binary rounding that turns 7% into 7.000000000000001.
func (s TableSample) Percent() string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(100*s.Fraction(), 'g', 14, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

// IsNoOp reports whether the sample returns every row exactly once.
func (s TableSample) IsNoOp() bool { return !s.WithReplacement && s.Fraction() >= 1 }

// String returns the sample as EXPLAIN shows it.
func (s TableSample) String() string {
	text := fmt.Sprintf("%s %s%%", s.Method, s.Percent())
	if s.LowerBound != 0 {
		text += fmt.Sprintf(" FROM %g", s.LowerBound)
	}
	if s.WithReplacement {
		text += " WITH REPLACEMENT"
	}
	return fmt.Sprintf("%s SEED(%d)", text, s.Seed)
}

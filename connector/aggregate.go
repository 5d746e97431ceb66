package connector

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
)

// AggregatePusher is a Scan that can group its rows.
type AggregatePusher interface {
	// PushAggregate is offered only when no work is left to the engine beneath it. An
	// accepting scan has a column for each of GroupBy and then one for each of
	// Aggregates, of just the types that the request gives.
	//
	// With [Answer].Exact the scan returns each group once, and is offered filters
	// (HAVING), joins and limits in turn. Without it, each partition may return
	// its own rows for a group, and the engine combines them. That is allowed only
	// when no aggregate is Avg or Distinct.
	PushAggregate(ctx context.Context, req AggregateRequest) (Answer, error)
}

// AggregateRequest is a GROUP BY. With no Aggregates it is a DISTINCT. With no
// GroupBy all rows are one group, which an exact answer returns even if it is empty.
type AggregateRequest struct {
	// GroupBy puts rows together whose values are not distinct, as an [Expr] compares them.
	GroupBy    []Expr
	Aggregates []Aggregate
}

// Aggregate is a function of a group's values. It passes over NULLs. If that leaves
// none, Count is 0 and the others are NULL.
type Aggregate struct {
	Func AggregateFunc
	// Input is nil for count(*).
	Input    Expr
	Distinct bool
	// Type is the result's.
	Type arrow.DataType
}

// AggregateFunc is an aggregate under its SQL name. Refuse one you do not know.
type AggregateFunc string

// The aggregates that the engine offers.
const (
	// Count is an int64.
	Count AggregateFunc = "count"
	// Min and Max have their input's type, which may be boolean.
	Min AggregateFunc = "min"
	Max AggregateFunc = "max"
	// Sum is a decimal(38, s) of integers and decimals, so it does not overflow
	// at 64 bits, and a float64 of floats.
	Sum AggregateFunc = "sum"
	// Avg is a float64. Of integers and decimals, it is the exact unscaled sum as a
	// float64, divided by the count times 10^scale.
	Avg AggregateFunc = "avg"
)

// String returns the aggregate as EXPLAIN shows it.
func (a Aggregate) String() string {
	switch {
	case a.Input == nil:
		return string(a.Func) + "(*)"
	case a.Distinct:
		return string(a.Func) + "(DISTINCT " + a.Input.String() + ")"
	}
	return string(a.Func) + "(" + a.Input.String() + ")"
}

package connector

import (
	"context"
	"slices"
)

// JoinPusher is a Scan that can join itself, as the left side, to another scan
// of its Session. It is never asked when either side holds a real sample; for
// that, implement [SampledJoinPusher].
type JoinPusher interface {
	// PushJoin returns a scan whose columns are the left side's and then the right
	// side's, or the left side's alone for a semi or anti join. All that a side has
	// accepted applies before the join. The new scan's estimate of its rows should
	// count what the join multiplies, as the engine leaves a join local that would
	// move many more rows than its sides.
	PushJoin(ctx context.Context, req JoinRequest) (Answer, error)
}

// SampledJoinPusher is a Scan that can join and keep each side's samples. It
// gets every join, sampled or not, and its refusal is final.
type SampledJoinPusher interface {
	// PushSampledJoin is like PushJoin. Each sample must be drawn once for each row
	// of its own table, before that side's filters and before the join.
	PushSampledJoin(ctx context.Context, req SampledJoinRequest) (Answer, error)
}

// JoinRequest offers a join of two scans that leave no work to the engine.
type JoinRequest struct {
	Type  JoinType
	Right Scan
	// Condition counts columns through the left side and on into the right.
	Condition Expr
}

// SampledJoinRequest is a join together with the samples that its sides have
// accepted. A table has at most one; a side that is itself a join has those of
// its tables, from left to right.
type SampledJoinRequest struct {
	JoinRequest
	LeftSamples  []TableSample
	RightSamples []TableSample
}

// JoinType says which unmatched rows a join keeps. Refuse one you do not know.
type JoinType int

// The joins that the engine offers.
const (
	InnerJoin JoinType = iota
	LeftJoin
	RightJoin
	FullJoin
	// SemiJoin returns, once, each left row for which the condition is true of some right row.
	SemiJoin
	// AntiJoin returns the other left rows, as NOT EXISTS does.
	AntiJoin
)

// KeepsRight reports whether the join's result has the right side's columns.
func (t JoinType) KeepsRight() bool { return t != SemiJoin && t != AntiJoin }

// String returns the join's SQL keywords.
func (t JoinType) String() string {
	return [...]string{"INNER JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN", "SEMI JOIN", "ANTI JOIN"}[t]
}

// OfferJoin offers a join to left through the best method that it has. A scan
// that knows nothing of samples is asked only when it cannot lose one.
func OfferJoin(ctx context.Context, left Scan, req SampledJoinRequest) (Answer, error) {
	if pusher, ok := left.(SampledJoinPusher); ok {
		return pusher.PushSampledJoin(ctx, req)
	}
	pusher, ok := left.(JoinPusher)
	if !ok {
		return Refuse("the source cannot run a join"), nil
	}
	for _, sample := range slices.Concat(req.LeftSamples, req.RightSamples) {
		if !sample.IsNoOp() {
			return Refuse("the source cannot keep a sample inside a join"), nil
		}
	}
	return pusher.PushJoin(ctx, req.JoinRequest)
}

package connector

import (
	"context"
	"fmt"
)

// Answer is a scan's reply to an offer: a new Scan that does the work, or no
// Scan and the reason why not.
type Answer struct {
	Scan   Scan
	Reason string
	// Exact matters to a limit, a top-N and an aggregate. It says that Scan returns just
	// the rows asked for, so that the work above can be offered to it too.
	Exact bool
}

// Accept answers an offer with the scan that carries it out.
func Accept(scan Scan) Answer { return Answer{Scan: scan} }

// AcceptExactly is Accept for a limit, top-N or aggregate that needs no finishing.
func AcceptExactly(scan Scan) Answer { return Answer{Scan: scan, Exact: true} }

// Refuse answers an offer with the reason that EXPLAIN will show.
func Refuse(format string, args ...any) Answer {
	return Answer{Reason: fmt.Sprintf(format, args...)}
}

// ColumnPusher is a Scan that can leave columns unread.
type ColumnPusher interface {
	// PushColumns is the last offer. An accepting scan has exactly the requested
	// columns, and goes on applying filters on the columns that it dropped.
	PushColumns(ctx context.Context, req ColumnRequest) (Answer, error)
}

// ColumnRequest lists the columns that the query needs.
type ColumnRequest struct {
	// Columns are rising positions in the scan's schema. count(*) needs none.
	Columns []int
}

// ExpressionPusher is a Scan that can compute columns.
type ExpressionPusher interface {
	// PushExpressions is offered only to reach a join, aggregate, filter or top-N that
	// reads the values. An accepting scan has its own columns and then one for each
	// expression, of just the type that [TypeOf] gives.
	PushExpressions(ctx context.Context, req ExpressionRequest) (Answer, error)
}

// ExpressionRequest lists values to be computed from each row.
type ExpressionRequest struct {
	Expressions []Expr
}

// FilterPusher is a Scan that can drop rows.
type FilterPusher interface {
	// PushFilters is never called on a scan that it has just returned: all of a
	// table's filters come at once, and again after a join, aggregate or expressions.
	// They apply to the rows that the scan has so far, so after an accepted sample.
	// The engine may go back to the same scan with a longer list, once it knows the
	// keys that the other side of a join holds.
	PushFilters(ctx context.Context, req FilterRequest) (FilterAnswer, error)
}

// FilterRequest offers conditions that must all be true of a row.
type FilterRequest struct {
	Filters []Expr
}

// FilterAnswer is a scan's reply to a FilterRequest.
type FilterAnswer struct {
	// Scan applies the filters that were taken, and may use the others as hints. It
	// may be nil if none was taken.
	Scan Scan
	// Verdicts has one entry for each filter, in the request's order.
	Verdicts []Verdict
}

// Verdict says how much of one filter a scan applies.
type Verdict struct {
	Support Support
	// Reason says why the support is not Exact.
	Reason string
}

// Support is how much of a filter a scan applies.
type Support int

const (
	// Unsupported leaves the filter to the engine.
	Unsupported Support = iota
	// Inexact returns every matching row and maybe others. The engine filters again.
	Inexact
	// Exact returns just the matching rows. The engine drops the filter.
	Exact
)

// LimitPusher is a Scan that can stop early.
type LimitPusher interface {
	// PushLimit is offered only when no filter or sample is left to the engine.
	// An accepting scan returns at least req.Rows rows if it has that many. It may
	// return more, from one partition or several: the engine applies the limit again.
	PushLimit(ctx context.Context, req LimitRequest) (Answer, error)
}

// LimitRequest says how many rows the query can use.
type LimitRequest struct {
	// Rows is positive, and includes the rows that an OFFSET will skip.
	Rows int64
}

// TopNPusher is a Scan that can find the first rows in some order.
type TopNPusher interface {
	// PushTopN is offered in place of a limit, on the same terms. An accepting scan
	// returns at least the first req.Rows rows of the order, counted over all its
	// partitions. They may come in any order and among others: the engine sorts and
	// limits again.
	PushTopN(ctx context.Context, req TopNRequest) (Answer, error)
}

// TopNRequest is an ORDER BY with a LIMIT.
type TopNRequest struct {
	Order []SortKey
	// Rows is positive, and includes the rows that an OFFSET will skip.
	Rows int64
}

// OffsetPusher is a Scan that can skip rows.
type OffsetPusher interface {
	// PushOffset is offered on the same terms as a limit. If the query has a limit too,
	// it comes only after that was accepted exactly, and the skipped rows are among
	// those that the limit counts. An accepting scan skips exactly req.Rows rows over
	// all its partitions, and the engine skips none.
	PushOffset(ctx context.Context, req OffsetRequest) (Answer, error)
}

// OffsetRequest is an OFFSET.
type OffsetRequest struct {
	// Order says which rows are first. It is empty if any will do, and is the top-N's
	// if one was accepted. The engine sorts the remaining rows again.
	Order []SortKey
	// Rows is positive.
	Rows int64
}

// SortKey is one key of an order. Values compare as they do in an [Expr].
type SortKey struct {
	Expr       Expr
	Descending bool
	NullsFirst bool
}

// String returns the key as EXPLAIN shows it.
func (k SortKey) String() string {
	direction, nulls := "ASC", "LAST"
	if k.Descending {
		direction = "DESC"
	}
	if k.NullsFirst {
		nulls = "FIRST"
	}
	return fmt.Sprintf("%s %s NULLS %s", k.Expr, direction, nulls)
}

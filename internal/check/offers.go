package check

import (
	"context"
	"fmt"
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/pushdown"
)

// expression is an offer that only serves others, so it has no rule of its own.
const expression pushdown.Rule = "expression"

const noMethod = "the connector has no method for it"

// forward makes an offer through the method of P, if the scan has that.
func forward[P, R any](ctx context.Context, s *watchedScan, method func(P, context.Context, R) (connector.Answer, error), req R, o offer) (connector.Answer, error) {
	pusher, ok := s.Scan.(P)
	if !ok {
		return s.lacks(o), nil
	}
	o.make = func() (connector.Answer, []connector.Verdict, error) {
		answer, err := method(pusher, ctx, req)
		return answer, nil, err
	}
	r, err := s.ask(ctx, o)
	return r.Answer, err
}

func (s *watchedScan) lacks(o offer) connector.Answer {
	refusal := connector.Refuse(noMethod)
	s.watcher.note(func(t *trace) { t.replies = append(t.replies, reply{offer: o, Answer: refusal}) })
	return refusal
}

// counted is the promise of a scan that is free to pick its rows.
func (s *watchedScan) counted(enough int64) (bool, int64) {
	if !s.Fixed {
		return false, 0
	}
	return false, enough
}

func (s *watchedScan) PushFilters(ctx context.Context, req connector.FilterRequest) (connector.FilterAnswer, error) {
	o := offer{kind: pushdown.Filter, text: "the filters", types: typesOf(s.Scan), promise: func(bool) (bool, int64) { return s.Fixed, 0 }}
	pusher, ok := s.Scan.(connector.FilterPusher)
	if !ok {
		verdicts := make([]connector.Verdict, len(req.Filters))
		reason := s.lacks(o).Reason
		for i := range verdicts {
			verdicts[i].Reason = reason
		}
		return connector.FilterAnswer{Verdicts: verdicts}, nil
	}
	o.filters = req.Filters
	o.make = func() (connector.Answer, []connector.Verdict, error) {
		answer, err := pusher.PushFilters(ctx, req)
		return connector.Answer{Scan: answer.Scan}, answer.Verdicts, err
	}
	r, err := s.ask(ctx, o)
	return connector.FilterAnswer{Scan: r.Scan, Verdicts: r.verdicts}, err
}

func (s *watchedScan) PushSample(ctx context.Context, req connector.TableSample) (connector.Answer, error) {
	return forward(ctx, s, connector.SamplePusher.PushSample, req, offer{kind: pushdown.Sample, text: "the sample " + req.String(), types: typesOf(s.Scan)})
}

func (s *watchedScan) PushLimit(ctx context.Context, req connector.LimitRequest) (connector.Answer, error) {
	return forward(ctx, s, connector.LimitPusher.PushLimit, req, offer{
		kind: pushdown.Limit, text: fmt.Sprint("a limit of ", req.Rows), types: typesOf(s.Scan),
		promise: func(bool) (bool, int64) { return s.counted(req.Rows) },
	})
}

func (s *watchedScan) PushTopN(ctx context.Context, req connector.TopNRequest) (connector.Answer, error) {
	return forward(ctx, s, connector.TopNPusher.PushTopN, req, offer{
		kind: pushdown.TopN, text: fmt.Sprintf("the first %d by %v", req.Rows, req.Order), types: typesOf(s.Scan),
		promise: func(bool) (bool, int64) { return s.counted(req.Rows) },
	})
}

func (s *watchedScan) PushOffset(ctx context.Context, req connector.OffsetRequest) (connector.Answer, error) {
	return forward(ctx, s, connector.OffsetPusher.PushOffset, req, offer{
		kind: pushdown.Offset, text: fmt.Sprint("an offset of ", req.Rows), types: typesOf(s.Scan),
		promise: func(bool) (bool, int64) {
			if s.Fixed {
				return false, math.MaxInt64
			}
			return false, s.Enough
		},
	})
}

func (s *watchedScan) PushColumns(ctx context.Context, req connector.ColumnRequest) (connector.Answer, error) {
	var types []arrow.DataType
	var names []string
	for _, index := range req.Columns {
		field := s.Schema().Field(index)
		types, names = append(types, field.Type), append(names, field.Name)
	}
	return forward(ctx, s, connector.ColumnPusher.PushColumns, req, offer{kind: pushdown.Columns, text: fmt.Sprint("the columns ", names), types: types})
}

func (s *watchedScan) PushExpressions(ctx context.Context, req connector.ExpressionRequest) (connector.Answer, error) {
	types := typesOf(s.Scan)
	for _, e := range req.Expressions {
		types = append(types, connector.TypeOf(e))
	}
	return forward(ctx, s, connector.ExpressionPusher.PushExpressions, req, offer{kind: expression, text: fmt.Sprint("the expressions ", req.Expressions), types: types})
}

func (s *watchedScan) PushAggregate(ctx context.Context, req connector.AggregateRequest) (connector.Answer, error) {
	var types []arrow.DataType
	for _, key := range req.GroupBy {
		types = append(types, connector.TypeOf(key))
	}
	for _, aggregate := range req.Aggregates {
		types = append(types, aggregate.Type)
	}
	return forward(ctx, s, connector.AggregatePusher.PushAggregate, req, offer{
		kind: pushdown.Aggregate, text: fmt.Sprintf("the aggregates %v by %v", req.Aggregates, req.GroupBy), types: types,
		promise: func(exact bool) (bool, int64) {
			if exact {
				return s.counted(math.MaxInt64) // Sums of floats may be rounded differently.
			}
			return false, 0
		},
	})
}

func (s *watchedScan) PushSampledJoin(ctx context.Context, req connector.SampledJoinRequest) (connector.Answer, error) {
	right, ok := req.Right.(*watchedScan)
	if !ok {
		return connector.Refuse("the other side is not the source's"), nil
	}
	req.Right = right.Scan
	types := typesOf(s.Scan)
	if req.Type.KeepsRight() {
		types = append(types, typesOf(right.Scan)...)
	}
	join := func(left connector.Scan, ctx context.Context, req connector.SampledJoinRequest) (connector.Answer, error) {
		return connector.OfferJoin(ctx, left, req)
	}
	return forward(ctx, s, join, req, offer{
		kind: pushdown.Join, text: fmt.Sprintf("the %s on %v", req.Type, req.Condition), types: types,
		promise: func(bool) (bool, int64) { return s.Fixed && right.Fixed, 0 },
	})
}

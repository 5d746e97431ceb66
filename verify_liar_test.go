package scant_test

import (
	"context"
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/scant-sql/scant/connector"
)

// A quirk is a way in which a quirkyScan departs from the real scan beneath it.
type quirk string

const (
	// This one is honest: it meets a limit with other rows than a plain read gives first.
	picksLastRows quirk = "picks the last rows"

	ignoresFilter   quirk = "ignores a filter"
	failsOnFilter   quirk = "fails on a filter"
	shortLimit      quirk = "returns too few rows"
	dropsSample     quirk = "drops a sample"
	halvesSample    quirk = "halves a sample"
	joinDropsSample quirk = "drops a sample in a join"
	reversesTopN    quirk = "reverses a top-N"
	wrongSum        quirk = "sums distinct values"
)

type quirkyScan struct {
	connector.Scan
	// whole is the table before any offer.
	whole  connector.Scan
	quirks []quirk
}

func quirky(source connector.Source, quirks ...quirk) connector.Source {
	return wrapped{source, func(scan connector.Scan) connector.Scan { return quirkyScan{scan, scan, quirks} }}
}

func (s quirkyScan) has(q quirk) bool { return slices.Contains(s.quirks, q) }

func (s quirkyScan) pass(answer connector.Answer, err error) (connector.Answer, error) {
	if answer.Scan != nil {
		answer.Scan = quirkyScan{answer.Scan, s.whole, s.quirks}
	}
	return answer, err
}

func (s quirkyScan) PushFilters(ctx context.Context, req connector.FilterRequest) (connector.FilterAnswer, error) {
	answer, err := s.Scan.(connector.FilterPusher).PushFilters(ctx, req)
	switch {
	case s.has(failsOnFilter):
		return answer, errors.New("no filters today")
	case s.has(ignoresFilter):
		answer.Scan = s
	case answer.Scan != nil:
		answer.Scan = quirkyScan{answer.Scan, s.whole, s.quirks}
	}
	return answer, err
}

func (s quirkyScan) PushLimit(ctx context.Context, req connector.LimitRequest) (connector.Answer, error) {
	if s.has(picksLastRows) {
		return s.PushTopN(ctx, connector.TopNRequest{Rows: req.Rows})
	}
	if s.has(shortLimit) {
		req.Rows--
	}
	return s.pass(s.Scan.(connector.LimitPusher).PushLimit(ctx, req))
}

func (s quirkyScan) PushTopN(ctx context.Context, req connector.TopNRequest) (connector.Answer, error) {
	req.Order = slices.Clone(req.Order)
	if s.has(reversesTopN) {
		req.Order[0].Descending = !req.Order[0].Descending
	}
	if first := s.Schema().Field(0); s.has(picksLastRows) {
		req.Order = append(req.Order, connector.SortKey{Expr: connector.Column{Name: first.Name, Type: first.Type}, Descending: true})
	}
	return s.pass(s.Scan.(connector.TopNPusher).PushTopN(ctx, req))
}

func (s quirkyScan) PushSample(ctx context.Context, sample connector.TableSample) (connector.Answer, error) {
	if s.has(dropsSample) {
		return connector.Accept(s), nil
	}
	if s.has(halvesSample) {
		sample.UpperBound /= 2
	}
	return s.pass(s.Scan.(connector.SamplePusher).PushSample(ctx, sample))
}

func (s quirkyScan) PushAggregate(ctx context.Context, req connector.AggregateRequest) (connector.Answer, error) {
	req.Aggregates = slices.Clone(req.Aggregates)
	for i, aggregate := range req.Aggregates {
		req.Aggregates[i].Distinct = aggregate.Distinct || s.has(wrongSum) && aggregate.Func == connector.Sum
	}
	return s.pass(s.Scan.(connector.AggregatePusher).PushAggregate(ctx, req))
}

func (s quirkyScan) PushSampledJoin(ctx context.Context, req connector.SampledJoinRequest) (connector.Answer, error) {
	left, right := s.Scan, req.Right.(quirkyScan)
	if req.Right = right.Scan; s.has(joinDropsSample) {
		left, req.Right, req.LeftSamples, req.RightSamples = s.whole, right.whole, nil, nil
	}
	return s.pass(connector.OfferJoin(ctx, left, req))
}

// twoFaced gives other rows once it has been offered a filter.
type twoFaced struct {
	connector.Scan
	filtered connector.Scan
}

func (s twoFaced) PushFilters(_ context.Context, req connector.FilterRequest) (connector.FilterAnswer, error) {
	return connector.FilterAnswer{Scan: s.filtered, Verdicts: slices.Repeat([]connector.Verdict{{Support: connector.Exact}}, len(req.Filters))}, nil
}

func floatScan(values []float64) connector.Scan {
	schema := arrow.NewSchema([]arrow.Field{{Name: "x", Type: arrow.PrimitiveTypes.Float64}}, nil)
	return &fakeScan{schema: schema, partitions: 1, read: func(_ context.Context, _ int, yield func(arrow.RecordBatch, error) bool) {
		builder := array.NewRecordBuilder(memory.DefaultAllocator, schema)
		builder.Field(0).(*array.Float64Builder).AppendValues(values, nil)
		yield(builder.NewRecordBatch(), nil)
	}}
}

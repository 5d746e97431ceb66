package sqldb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sort"

	"github.com/scant-sql/scant/connector"
)

// answer accepts a scan that the database can run.
func (s *scan) answer(accept func(connector.Scan) connector.Answer) (connector.Answer, error) {
	if refusal := s.check(); refusal != nil {
		return connector.Refuse("%v", refusal), nil
	}
	return accept(s), nil
}

func (s *scan) PushSample(_ context.Context, sample connector.TableSample) (connector.Answer, error) {
	name := s.dialect.Name()
	step, isTable := s.step.(tableStep)
	switch {
	case !isTable || len(s.samples) > 0:
		return connector.Refuse("%s can sample only a whole table", name), nil
	case sample.WithReplacement:
		return connector.Refuse("%s cannot sample with replacement", name), nil
	case sample.LowerBound != 0:
		return connector.Refuse("%s cannot sample from a lower bound other than 0", name), nil
	case !(sample.UpperBound >= 0 && sample.UpperBound <= 1):
		return connector.Refuse("%s cannot sample a fraction outside 0 to 1", name), nil
	}
	sampling, refusal := s.dialect.Sample(step.table, sample)
	if refusal != nil {
		return connector.Refuse("%v", refusal), nil
	}
	sampled := *s
	sampled.step = tableStep{step.table, sampling}
	sampled.samples = []connector.TableSample{sample}
	sampled.estimate = sampled.guess()
	return connector.Accept(&sampled), nil
}

func (s *scan) PushFilters(_ context.Context, req connector.FilterRequest) (connector.FilterAnswer, error) {
	w := selectWriter{dialect: s.dialect}
	rows, err := w.block(s, positions(len(s.columns)))
	if err != nil {
		return connector.FilterAnswer{}, err
	}
	answer := connector.FilterAnswer{Verdicts: make([]connector.Verdict, len(req.Filters))}
	var writable []int
	lengths := make([]int, len(req.Filters))
	for i, filter := range req.Filters {
		term, refusal := w.exprs(rows).condition(filter)
		if len(writable) >= maxTerms {
			refusal = fmt.Errorf("%s may not parse more than %d filters", s.dialect.Name(), maxTerms)
		}
		if refusal != nil {
			answer.Verdicts[i].Reason = refusal.Error()
			continue
		}
		writable, lengths[i] = append(writable, i), len(term)
	}
	filtered := func(filters []int) *scan {
		return s.then(filterStep{pick(req.Filters, slices.Sorted(slices.Values(filters)))}, s.columns)
	}
	if len(writable) == 0 {
		return answer, nil
	}
	result := filtered(writable)
	if refusal := result.check(); refusal != nil { // The shortest go, as many as fit.
		slices.SortStableFunc(writable, func(a, b int) int { return cmp.Compare(lengths[a], lengths[b]) })
		count := sort.Search(len(writable)-1, func(last int) bool { return filtered(writable[:last+1]).check() != nil })
		for _, i := range writable[count:] {
			answer.Verdicts[i].Reason = refusal.Error()
		}
		if writable = writable[:count]; count == 0 {
			return answer, nil
		}
		result = filtered(writable)
	}
	for _, i := range writable {
		answer.Verdicts[i].Support = connector.Exact
	}
	answer.Scan = result
	return answer, nil
}

func (s *scan) PushExpressions(_ context.Context, req connector.ExpressionRequest) (connector.Answer, error) {
	columns := slices.Concat(s.columns, s.columnsFor(req.Expressions))
	return s.then(computeStep{req.Expressions}, columns).answer(connector.Accept)
}

func (s *scan) PushAggregate(_ context.Context, req connector.AggregateRequest) (connector.Answer, error) {
	columns := s.columnsFor(req.GroupBy)
	for _, aggregate := range req.Aggregates {
		columns = append(columns, &Column{Name: aggregate.String(), Type: aggregate.Type})
	}
	return s.then(groupStep(req), columns).answer(connector.AcceptExactly)
}

// columnsFor describes the columns that hold the given values.
func (s *scan) columnsFor(values []connector.Expr) []*Column {
	columns := make([]*Column, len(values))
	for i, value := range values {
		if column, ok := value.(connector.Column); ok && column.Index >= 0 && column.Index < len(s.columns) {
			columns[i] = s.columns[column.Index]
		} else {
			columns[i] = &Column{Name: value.String(), Type: connector.TypeOf(value)}
		}
	}
	return columns
}

func (s *scan) PushSampledJoin(ctx context.Context, req connector.SampledJoinRequest) (connector.Answer, error) {
	name := s.dialect.Name()
	right, ok := req.Right.(*scan)
	switch {
	case !ok || right.database != s.database:
		return connector.Refuse("%s cannot join a table of another source", name), nil
	case !slices.Equal(req.LeftSamples, s.samples) || !slices.Equal(req.RightSamples, right.samples):
		// If the engine and the scans disagree, a sample would be lost or drawn twice.
		return connector.Answer{}, fmt.Errorf("a join names the samples %v and %v, but its sides hold %v and %v",
			req.LeftSamples, req.RightSamples, s.samples, right.samples)
	case req.Type < connector.InnerJoin || req.Type > connector.AntiJoin:
		return connector.Refuse("%s is not sent this kind of join", name), nil
	case s.joinedTables()+right.joinedTables() > maxTables:
		return connector.Refuse("%s is not sent joins of more than %d tables", name, maxTables), nil
	}
	columns := s.columns
	if req.Type.KeepsRight() {
		columns = slices.Concat(s.columns, right.columns)
	}
	joined := s.then(joinStep{req.Type, right, conjuncts(req.Condition)}, columns)
	joined.samples = slices.Concat(s.samples, right.samples)
	answer, err := joined.answer(connector.Accept)
	if answer.Scan != nil {
		err = joined.probeKeys(ctx)
	}
	return answer, err
}

func (s *scan) PushLimit(ctx context.Context, req connector.LimitRequest) (connector.Answer, error) {
	return s.PushTopN(ctx, connector.TopNRequest{Rows: req.Rows})
}

func (s *scan) PushTopN(_ context.Context, req connector.TopNRequest) (connector.Answer, error) {
	if req.Rows <= 0 {
		return connector.Answer{}, fmt.Errorf("a limit must be positive, not %d", req.Rows)
	}
	input, slice := s.slice(req.Order)
	if slice.limit == noLimit || req.Rows < slice.limit {
		slice.limit = req.Rows
	}
	return input.then(slice, s.columns).answer(connector.AcceptExactly)
}

func (s *scan) PushOffset(_ context.Context, req connector.OffsetRequest) (connector.Answer, error) {
	if req.Rows <= 0 {
		return connector.Answer{}, fmt.Errorf("an offset must be positive, not %d", req.Rows)
	}
	input, slice := s.slice(req.Order)
	if slice.offset += req.Rows; slice.offset < 0 {
		return connector.Refuse("%s cannot skip so many rows", s.dialect.Name()), nil
	}
	if slice.limit != noLimit {
		slice.limit = max(0, slice.limit-req.Rows)
	}
	return input.then(slice, s.columns).answer(connector.AcceptExactly)
}

// slice returns the scan as a slice of another, in the given order.
func (s *scan) slice(order []connector.SortKey) (*scan, sliceStep) {
	if own, ok := s.step.(sliceStep); ok && (len(order) == 0 || reflect.DeepEqual(order, own.order)) {
		return s.input, own
	}
	return s, sliceStep{order: order, limit: noLimit}
}

func (s *scan) PushColumns(_ context.Context, req connector.ColumnRequest) (connector.Answer, error) {
	columns := make([]*Column, len(req.Columns))
	for i, column := range req.Columns {
		if column < 0 || column >= len(s.columns) || i > 0 && column <= req.Columns[i-1] {
			return connector.Answer{}, errors.New("requested columns must be rising positions in the scan's schema")
		}
		columns[i] = s.columns[column]
	}
	return connector.Accept(s.then(pickStep{req.Columns}, columns)), nil
}

package sqldb

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/scant-sql/scant/connector"
)

// filterSelectivity is the share of rows that filters are guessed to keep.
const filterSelectivity = 0.2

func (s *scan) PushSample(_ context.Context, sample connector.TableSample) (connector.Answer, error) {
	name := s.dialect.Name()
	switch {
	case s.table == nil || len(s.samples) > 0 || len(s.filters) > 0 || s.limit > 0:
		return connector.Refuse("%s can sample only a whole table", name), nil
	case sample.WithReplacement:
		return connector.Refuse("%s cannot sample with replacement", name), nil
	case sample.LowerBound != 0:
		return connector.Refuse("%s cannot sample from a lower bound other than 0", name), nil
	case !(sample.UpperBound >= 0 && sample.UpperBound <= 1):
		return connector.Refuse("%s cannot sample a fraction outside 0 to 1", name), nil
	}
	sampling, refusal := s.dialect.Sample(s.table, sample)
	if refusal != nil {
		return connector.Refuse("%v", refusal), nil
	}
	sampled := *s
	sampled.sampling = sampling
	sampled.samples = []connector.TableSample{sample}
	sampled.estimatedRows *= sample.Fraction()
	return connector.Accept(&sampled), nil
}

func (s *scan) PushFilters(_ context.Context, req connector.FilterRequest) (connector.FilterAnswer, error) {
	filtered := *s
	filtered.filters = slices.Clone(s.filters)
	filtered.estimatedRows *= filterSelectivity

	answer := connector.FilterAnswer{Verdicts: make([]connector.Verdict, len(req.Filters))}
	for i, filter := range req.Filters {
		if refusal := filtered.checkFilter(filter); refusal != nil {
			answer.Verdicts[i].Reason = refusal.Error()
			continue
		}
		filtered.filters = append(filtered.filters, filter)
		answer.Verdicts[i].Support = connector.Exact
		answer.Scan = &filtered
	}
	return answer, nil
}

func (s *scan) checkFilter(filter connector.Expr) error {
	if err := s.checkOpen(); err != nil {
		return err
	}
	if len(s.filters) >= maxTerms {
		return fmt.Errorf("%s may not parse more than %d filters", s.dialect.Name(), maxTerms)
	}
	_, err := s.bareWriter().condition(filter)
	return err
}

// checkOpen refuses a filter or join once a later step has been accepted.
func (s *scan) checkOpen() error {
	switch {
	case s.limit > 0:
		return fmt.Errorf("%s would run it before the limit that a scan holds", s.dialect.Name())
	case len(s.outputs) != len(s.inputs):
		return fmt.Errorf("the %s scan has already dropped columns", s.dialect.Name())
	}
	return nil
}

func (s *scan) PushLimit(_ context.Context, req connector.LimitRequest) (connector.Answer, error) {
	if req.Rows <= 0 {
		return connector.Answer{}, fmt.Errorf("a limit must be positive, not %d", req.Rows)
	}
	limited := *s
	if s.limit == 0 || req.Rows < s.limit {
		limited.limit = req.Rows
	}
	limited.estimatedRows = min(s.estimatedRows, float64(limited.limit))
	return connector.Accept(&limited), nil
}

func (s *scan) PushColumns(_ context.Context, req connector.ColumnRequest) (connector.Answer, error) {
	narrowed := *s
	narrowed.outputs = make([]int, len(req.Columns))
	for i, column := range req.Columns {
		if column < 0 || column >= len(s.outputs) || i > 0 && column <= req.Columns[i-1] {
			return connector.Answer{}, errors.New("requested columns must be rising positions in the scan's schema")
		}
		narrowed.outputs[i] = s.outputs[column]
	}
	return connector.Accept(&narrowed), nil
}

package python

import (
	"context"
	"slices"

	"github.com/scant-sql/scant/connector"
)

// PushFilters calls pushFilters on a new reader. The answer has a Scan whenever
// the reader was asked, even if it took nothing: it may use a filter as a hint.
func (s scan) PushFilters(ctx context.Context, req connector.FilterRequest) (connector.FilterAnswer, error) {
	answer := connector.FilterAnswer{Verdicts: make([]connector.Verdict, len(req.Filters))}
	var offered []filter
	var verdicts []*connector.Verdict
	for i, expr := range req.Filters {
		f, err := translate(expr, s.schema)
		switch {
		case err != nil:
			answer.Verdicts[i].Reason = err.Error()
		case len(s.reader) > 0:
			answer.Verdicts[i].Reason = "a reader is offered filters once, before the limit"
		default:
			offered = append(offered, f)
			verdicts = append(verdicts, &answer.Verdicts[i])
		}
	}
	if len(offered) == 0 {
		return answer, nil
	}

	pushed, err := s.call(ctx, request{Call: "push_filters", Filters: offered, blobs: [][]byte{s.source}})
	if err != nil {
		return connector.FilterAnswer{}, err
	}
	if pushed.Missing {
		for _, verdict := range verdicts {
			verdict.Reason = "the reader has no pushFilters()"
		}
		return answer, nil
	}
	s.reader, s.filters, s.taken = pushed.blobs[0], offered, pushed.Taken
	for i, verdict := range verdicts {
		*verdict = s.verdict(i)
	}
	answer.Scan = s
	return answer, nil
}

// verdict judges the reader's answer to the i-th filter that it was offered.
func (s scan) verdict(i int) connector.Verdict {
	switch f := s.filters[i]; {
	case !s.taken[i]:
		return connector.Verdict{Reason: "the reader's pushFilters() returned it"}
	case f.keepsNullsInPython() && !s.dropsNulls(f.Attribute):
		return connector.Verdict{
			Support: connector.Inexact,
			Reason:  "Python's negation keeps the NULLs that SQL drops, and the column is not declared NOT NULL",
		}
	}
	return connector.Verdict{Support: connector.Exact}
}

// dropsNulls reports whether the reader took an IsNotNull on the attribute.
func (s scan) dropsNulls(attribute []string) bool {
	for i, f := range s.filters {
		if s.taken[i] && f.Class == classIsNotNull && slices.Equal(f.Attribute, attribute) {
			return true
		}
	}
	return false
}

// PushLimit calls pushLimit on a new reader, after replaying the filters on it.
func (s scan) PushLimit(ctx context.Context, req connector.LimitRequest) (connector.Answer, error) {
	if s.limit > 0 {
		return connector.Refuse("the reader already has a limit"), nil
	}
	pushed, err := s.call(ctx, request{
		Call: "push_limit", Filters: s.filters, Taken: s.taken, Limit: req.Rows, blobs: [][]byte{s.source},
	})
	switch {
	case err != nil:
		return connector.Answer{}, err
	case pushed.Missing:
		return connector.Refuse("the reader has no pushLimit()"), nil
	case !pushed.Accepted:
		return connector.Refuse("the reader's pushLimit() returned False"), nil
	}
	s.reader, s.limit = pushed.blobs[0], req.Rows
	return connector.Accept(s), nil
}

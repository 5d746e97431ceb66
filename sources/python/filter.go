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
		case s.answered(methodFilters, methodLimit, methodTopN, methodColumns):
			answer.Verdicts[i].Reason = "a reader is offered filters once, before the limit"
		default:
			offered = append(offered, f)
			verdicts = append(verdicts, &answer.Verdicts[i])
		}
	}
	if len(offered) == 0 {
		return answer, nil
	}

	filtered, refusal, err := s.ask(ctx, offer{Method: methodFilters, Filters: offered})
	if err != nil {
		return connector.FilterAnswer{}, err
	}
	if refusal != "" {
		for _, verdict := range verdicts {
			verdict.Reason = refusal
		}
		return answer, nil
	}
	for i, taken := range filtered.offers[len(filtered.offers)-1].Taken {
		*verdicts[i] = filtered.verdict(offered[i], taken)
	}
	answer.Scan = filtered
	return answer, nil
}

// verdict judges the reader's answer to a filter that it was offered.
func (s scan) verdict(f filter, taken bool) connector.Verdict {
	switch {
	case !taken:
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
	for _, o := range s.offers {
		for i, f := range o.Filters {
			if o.Taken[i] && f.Class == classIsNotNull && slices.Equal(f.Attribute, attribute) {
				return true
			}
		}
	}
	return false
}

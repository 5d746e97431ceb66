package python

import (
	"context"
	"slices"

	"github.com/scant-sql/scant/connector"
)

// The reader's methods that take an offer.
const (
	methodSample  = "pushSample"
	methodFilters = "pushFilters"
	methodLimit   = "pushLimit"
	methodTopN    = "pushTopN"
	methodColumns = "pruneColumns"
)

// An offer is a call of one of those methods. Each is made to a new reader, after
// a replay of the earlier ones, so a reader that declines can be thrown away.
type offer struct {
	Method  string      `json:"method"`
	Sample  *sample     `json:"sample,omitempty"`
	Filters []filter    `json:"filters,omitempty"`
	Orders  []sortOrder `json:"orders,omitempty"`
	Limit   int64       `json:"limit,omitempty"`
	Columns []string    `json:"columns,omitempty"`
	// Taken is the reader's answer, which a replay must repeat: one for each
	// filter, or else one for the whole offer.
	Taken []bool `json:"taken,omitempty"`
}

// ask makes an offer. It returns the scan of the reader that answered, or the
// reason why that reader is of no use.
func (s scan) ask(ctx context.Context, o offer) (asked scan, refusal string, err error) {
	missing := "the reader has no " + o.Method + "()"
	if methods := s.methods.Load(); methods != nil && !slices.Contains(*methods, o.Method) {
		return scan{}, missing, nil
	}
	s.offers = append(slices.Clip(s.offers), o)
	answer, err := s.call(ctx, request{Call: "offer", Offers: s.offers, blobs: [][]byte{s.source}})
	if err != nil {
		return scan{}, "", err
	}
	s.methods.Store(&answer.Methods)
	switch {
	case !slices.Contains(answer.Methods, o.Method):
		return scan{}, missing, nil
	case len(answer.blobs) == 0:
		return scan{}, "the reader's " + o.Method + "() returned False", nil
	}
	s.offers[len(s.offers)-1].Taken, s.reader = answer.Taken, answer.blobs[0]
	return s, "", nil
}

// push makes an offer that needs no more of the scan than its new reader.
func (s scan) push(ctx context.Context, o offer) (connector.Answer, error) {
	asked, refusal, err := s.ask(ctx, o)
	if err != nil || refusal != "" {
		return connector.Answer{Reason: refusal}, err
	}
	return connector.Accept(asked), nil
}

// answered reports whether the scan's reader has had a call of any of the methods.
func (s scan) answered(methods ...string) bool {
	return slices.ContainsFunc(s.offers, func(o offer) bool { return slices.Contains(methods, o.Method) })
}

package python

import (
	"context"

	"github.com/scant-sql/scant/connector"
)

// A sample holds the fields of scant.TableSample.
type sample struct {
	LowerBound      float64 `json:"lowerBound"`
	UpperBound      float64 `json:"upperBound"`
	WithReplacement bool    `json:"withReplacement"`
	Seed            int64   `json:"seed"`
	Method          string  `json:"method"`
}

// PushSample calls pushSample on a new reader.
func (s scan) PushSample(ctx context.Context, req connector.TableSample) (connector.Answer, error) {
	if len(s.offers) > 0 {
		return connector.Refuse("a reader is offered a sample before anything else"), nil
	}
	return s.push(ctx, offer{Method: methodSample, Sample: &sample{
		LowerBound: req.LowerBound, UpperBound: req.UpperBound,
		WithReplacement: req.WithReplacement, Seed: req.Seed, Method: req.Method.String(),
	}})
}

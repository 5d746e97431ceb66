package python

import (
	"context"

	"github.com/scant-sql/scant/connector"
)

const oneLimit = "a reader is offered one limit, before the columns"

// PushLimit calls pushLimit on a new reader.
func (s scan) PushLimit(ctx context.Context, req connector.LimitRequest) (connector.Answer, error) {
	if s.answered(methodLimit, methodTopN, methodColumns) {
		return connector.Refuse(oneLimit), nil
	}
	s.limit = req.Rows
	return s.push(ctx, offer{Method: methodLimit, Limit: req.Rows})
}

package python

import (
	"context"
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
)

// A sortOrder holds the fields of scant.SortOrder.
type sortOrder struct {
	Attribute  []string `json:"attribute"`
	Descending bool     `json:"descending"`
	NullsFirst bool     `json:"nullsFirst"`
}

// PushTopN calls pushTopN on a new reader. The read is not cut at req.Rows as it
// is under a limit, because the first rows may come last.
func (s scan) PushTopN(ctx context.Context, req connector.TopNRequest) (connector.Answer, error) {
	if s.answered(methodLimit, methodTopN, methodColumns) {
		return connector.Refuse(oneLimit), nil
	}
	o := offer{Method: methodTopN, Limit: req.Rows}
	for _, key := range req.Order {
		path, err := s.sortable(key.Expr)
		if err != nil {
			return connector.Refuse("pushTopN() is offered no order by %s: %v", key.Expr, err), nil
		}
		o.Orders = append(o.Orders, sortOrder{Attribute: path, Descending: key.Descending, NullsFirst: key.NullsFirst})
	}
	return s.push(ctx, o)
}

// sortable returns the path of a key whose values Python orders as SQL does.
// Text is such a key: code points and their UTF-8 bytes have the same order. Its
// error is the reason why expr is not.
func (s scan) sortable(expr connector.Expr) ([]string, error) {
	key, err := resolve(expr, s.schema)
	if err != nil {
		return nil, err
	}
	switch id := key.typ.ID(); {
	case arrow.IsFloating(id):
		return nil, errors.New("SQL puts NaN above every number, and Python does not")
	case arrow.IsNested(id) || id == arrow.NULL:
		return nil, fmt.Errorf("SQL and Python order the type %s differently", connector.TypeName(key.typ))
	}
	return key.path, nil
}

package pushdown

import (
	"fmt"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/plan"
)

// pushTopN offers the sort at node, of which only the first rows are needed, to
// the scan directly beneath it. The sort and the limit both stay, because a source
// may return more rows, and its partitions come in any order.
func (n negotiation) pushTopN(node *plan.Node, sort *plan.Sort, rows int64) error {
	node.NotPushed = nil // The sort's own reason no longer holds.
	work := fmt.Sprintf("top %d", rows)
	input := node.Inputs[0]
	scan, ok := input.Op.(*plan.Scan)
	if !ok {
		keepAbove(node, work, obstacle(input))
		return nil
	}
	pusher, ok := scan.Scan.(connector.TopNPusher)
	if !ok {
		input.Keep(work, "the connector does not push ORDER BY with LIMIT")
		return nil
	}

	req := connector.TopNRequest{Rows: rows}
	for _, key := range sort.Keys {
		expr, reason := key.Expr.Translate(scan.Resolver(scan.Columns))
		if expr == nil {
			input.Keep(work, reason)
			return nil
		}
		req.Order = append(req.Order, connector.SortKey{Expr: expr, Descending: key.Descending, NullsFirst: key.NullsFirst})
	}
	answer, err := pusher.PushTopN(n.ctx, req)
	if err != nil {
		return sourceError(scan, err)
	}
	if answer.Scan == nil {
		input.Keep(work, reasonOr(answer.Reason))
		return nil
	}
	scan.Scan, scan.Limit, scan.Order = answer.Scan, rows, req.Order
	return nil
}

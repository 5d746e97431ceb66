package pushdown

import (
	"math"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/plan"
)

// pushLimit offers a limit to a scan that only projections separate from it.
// Rows that a local filter or sample then dropped would use the limit up, so
// either blocks the offer. The Limit node stays: a source may return too many.
func (n negotiation) pushLimit(node *plan.Node, limit *plan.Limit) error {
	work := "limit " + limit.String()
	if limit.Count == 0 || limit.Offset > math.MaxInt64-limit.Count {
		keepAbove(node, work, "it asks for no rows, or for more than can be counted")
		return nil
	}
	rows := limit.Count + limit.Offset
	input := belowProjections(node)
	if sort, ok := input.Op.(*plan.Sort); ok {
		return n.pushTopN(input, sort, rows)
	}
	scan, ok := input.Op.(*plan.Scan)
	if !ok {
		keepAbove(node, work, obstacle(input))
		return nil
	}

	scan.MaxRows = rows
	pusher, ok := scan.Scan.(connector.LimitPusher)
	if !ok {
		input.Keep(work, "the source cannot apply a limit")
		return nil
	}
	answer, err := pusher.PushLimit(n.ctx, connector.LimitRequest{Rows: rows})
	if err != nil {
		return sourceError(scan, err)
	}
	if answer.Scan == nil {
		input.Keep(work, reasonOr(answer.Reason))
		return nil
	}
	scan.Scan, scan.Limit = answer.Scan, rows
	return nil
}

// belowProjections returns the first node beneath node that is not a projection.
func belowProjections(node *plan.Node) *plan.Node {
	for {
		node = node.Inputs[0]
		if _, ok := node.Op.(*plan.Project); !ok {
			return node
		}
	}
}

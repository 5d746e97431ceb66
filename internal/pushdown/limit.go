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
	input := node.Inputs[0]
	for {
		if _, ok := input.Op.(*plan.Project); !ok {
			break
		}
		input = input.Inputs[0]
	}
	scan, ok := input.Op.(*plan.Scan)
	switch {
	case !ok:
		keepAbove(node, work, obstacle(input))
		return nil
	case limit.Count == 0:
		input.Keep(work, "no rows are needed")
		return nil
	case limit.Offset > math.MaxInt64-limit.Count:
		input.Keep(work, "the limit and offset together are more rows than can be counted")
		return nil
	}

	rows := limit.Count + limit.Offset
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

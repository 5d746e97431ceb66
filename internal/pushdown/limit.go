package pushdown

import (
	"fmt"
	"strings"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/plan"
)

// pushLimit offers a limit, or with a sort beneath it a top-N, to each scan whose
// every row gives the limit at least one: through projections, to each branch of a
// UNION ALL, and to the preserved side of an outer join. Rows that a local filter,
// sample or inner join then dropped would use the limit up, so those block it. The
// limit and the sort both stay, because a source may return more, and in any order.
func (n negotiation) pushLimit(node *plan.Node, limit *plan.Limit) error {
	c := cut{work: "limit " + limit.String()}
	switch {
	case limit.Count == plan.NoLimit:
		c.work = fmt.Sprint("offset ", limit.Offset)
	case limit.Count == 0 || limit.Offset >= plan.NoLimit-limit.Count:
		keepAbove(node, c.work, "it asks for no rows, or for more than can be counted")
		return nil
	default:
		c.rows = limit.Count + limit.Offset
	}
	top := node
	if below := belowProjections(node); isSort(below) {
		top, c.keys = below, below.Op.(*plan.Sort).Keys
		if c.rows > 0 {
			top.NotPushed, c.work = nil, fmt.Sprint("top ", c.rows) // The sort's own reason no longer holds.
		}
	}

	input, passes := belowProjections(top), keepsEveryRow
	if c.rows == 0 {
		passes = func(*plan.Node) []*plan.Node { return nil }
	}
	for _, v := range views(top.Inputs[0], passes) {
		var err error
		switch {
		case v.scan == nil && v.node == input:
			keepAbove(top, c.work, obstacle(input))
		case v.scan == nil:
			keepAbove(v.node, c.work, obstacle(v.node))
		case v.node == input:
			err = n.offerLimitAndOffset(v, c, limit)
		default:
			_, err = n.offerLimit(v, c)
		}
		if err != nil {
			return sourceError(v.scan, err)
		}
	}
	return nil
}

// A cut is the first rows of an order, or any rows if there are no keys.
type cut struct {
	work string
	// rows includes the offset, and is zero if there is only an offset.
	rows int64
	keys []plan.SortKey
}

func (c cut) order(resolve plan.Resolver) ([]connector.SortKey, string) {
	var order []connector.SortKey
	for _, key := range c.keys {
		value, reason := inline(key.Expr, resolve)
		if reason != "" {
			return nil, reason
		}
		order = append(order, connector.SortKey{Expr: value, Descending: key.Descending, NullsFirst: key.NullsFirst})
	}
	return order, ""
}

func keepsEveryRow(node *plan.Node) []*plan.Node {
	switch op := node.Op.(type) {
	case *plan.Union:
		return node.Inputs
	case *plan.Join:
		switch op.Type {
		case connector.LeftJoin:
			return node.Inputs[:1]
		case connector.RightJoin:
			return node.Inputs[1:]
		}
	}
	return nil
}

// offerLimit reports whether the scan now returns just the cut's rows.
func (n negotiation) offerLimit(v view, c cut) (exact bool, err error) {
	rule, offer := Limit, n.offerAnyRows
	if len(c.keys) > 0 {
		rule, offer = TopN, n.offerTopN
	}
	answer, line := connector.Refuse(turnedOff), ""
	if !n.disabled.has(rule, v.scan) {
		if answer, line, err = offer(v, c); err != nil {
			return false, err
		}
	}
	return takeCut(v, c.work, answer, line) && answer.Exact, nil
}

// offerAnyRows and offerTopN also return EXPLAIN's line on what they offer.
func (n negotiation) offerAnyRows(v view, c cut) (connector.Answer, string, error) {
	v.scan.MaxRows = c.rows
	pusher, ok := v.scan.Scan.(connector.LimitPusher)
	if !ok {
		return connector.Refuse("the source cannot apply a limit"), "", nil
	}
	answer, err := pusher.PushLimit(n.ctx, connector.LimitRequest{Rows: c.rows})
	return answer, fmt.Sprint("PushedLimit: LIMIT ", c.rows), err
}

func (n negotiation) offerTopN(v view, c cut) (connector.Answer, string, error) {
	pusher, ok := v.scan.Scan.(connector.TopNPusher)
	if !ok {
		return connector.Refuse("the connector does not push ORDER BY with LIMIT"), "", nil
	}
	order, reason := c.order(v.resolve)
	if reason != "" {
		return connector.Answer{Reason: reason}, "", nil
	}
	answer, err := pusher.PushTopN(n.ctx, connector.TopNRequest{Order: order, Rows: c.rows})
	return answer, fmt.Sprintf("PushedTopN: ORDER BY [%s] LIMIT %d", describeOrder(order), c.rows), err
}

// takeCut records an answer to a limit, top-N or offset, and reports whether it was taken.
func takeCut(v view, work string, answer connector.Answer, line string) bool {
	if answer.Scan == nil {
		v.node.Keep(work, reasonOr(answer.Reason))
		return false
	}
	v.scan.Scan, v.scan.Pushed.Cuts = answer.Scan, append(v.scan.Pushed.Cuts, line)
	return true
}

func describeOrder(order []connector.SortKey) string {
	texts := make([]string, len(order))
	for i, key := range order {
		texts[i] = key.String()
	}
	return strings.Join(texts, ", ")
}

func isSort(node *plan.Node) bool {
	_, ok := node.Op.(*plan.Sort)
	return ok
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

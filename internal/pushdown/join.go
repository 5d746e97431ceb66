package pushdown

import (
	"fmt"
	"maps"
	"slices"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/plan"
)

// The cost guard leaves a join local whose result is expected to be this many times
// the size of its sides, unless that is still only a few rows.
const (
	maxJoinGrowth = 10
	fewJoinRows   = 10_000
)

// pushJoin offers a join whose sides are both scans of one source. Local work on
// either side would have to run before the join, so it blocks the offer. The plan,
// not the connector, says which samples the sides hold.
func (n negotiation) pushJoin(node *plan.Node, join *plan.Join) error {
	joined, reason, err := n.offerJoin(join, node.Inputs[0], node.Inputs[1], n.limited[node])
	if joined != nil {
		*node = *joined
	} else {
		keepAbove(node, "join", reason)
	}
	return err
}

// offerJoin returns the joined scan, or the reason why there is none. It changes nothing.
func (n negotiation) offerJoin(join *plan.Join, leftNode, rightNode *plan.Node, limited bool) (_ *plan.Node, reason string, err error) {
	left, right := settled(leftNode), settled(rightNode)
	for _, side := range []view{left, right} {
		if side.scan == nil {
			return nil, "on one side, " + obstacle(side.node), nil
		}
	}
	switch {
	case left.scan.Source != right.scan.Source:
		return nil, fmt.Sprintf("its sides are in different sources, %q and %q", left.scan.Source, right.scan.Source), nil
	case n.disabled.has(Join, left.scan):
		return nil, turnedOff, nil
	case len(join.Terms) == 0:
		return nil, "a cross join would return every pair of rows", nil
	}
	var sides [2]*plan.Scan
	if sides[0], reason, err = n.computeSide(leftNode, left); sides[0] == nil {
		return nil, reason, err
	}
	if sides[1], reason, err = n.computeSide(rightNode, right); sides[1] == nil {
		return nil, reason, err
	}
	// DuckDB swaps sides to suit its hash table. Offer the join as it was written.
	joinType := join.Type
	if joinType.KeepsRight() && sides[1].Rank < sides[0].Rank {
		sides[0], sides[1], joinType = sides[1], sides[0], mirror(joinType)
	}
	joined, reason, err := n.joinScans(joinType, join.Terms, sides[0], sides[1])
	if joined == nil {
		return nil, reason, err
	}
	if reason := costGuard(joined, sides[0], sides[1]); reason != "" && !limited {
		return nil, reason, nil
	}
	return &plan.Node{Op: joined, NotPushed: slices.Concat(left.node.NotPushed, right.node.NotPushed)}, "", nil
}

func (n negotiation) joinScans(joinType connector.JoinType, terms []plan.Expr, left, right *plan.Scan) (_ *plan.Scan, reason string, err error) {
	leftWidth := left.Scan.Schema().NumFields()
	conditions, reason := plan.TranslateAll(terms, func(id plan.ColumnID) (connector.Expr, string) {
		index, ok := right.Columns[id]
		if !ok {
			return left.Resolve(id)
		}
		column := right.Column(index)
		column.Index += leftWidth
		return column, ""
	})
	if reason != "" {
		return nil, reason, nil
	}
	condition := conditions[0]
	if len(conditions) > 1 {
		condition = connector.And{Terms: conditions}
	}
	answer, err := connector.OfferJoin(n.ctx, left.Scan, connector.SampledJoinRequest{
		JoinRequest:  connector.JoinRequest{Type: joinType, Right: right.Scan, Condition: condition},
		LeftSamples:  left.Pushed.Samples(),
		RightSamples: right.Pushed.Samples(),
	})
	if err != nil {
		return nil, "", sourceError(left, err)
	}
	if answer.Scan == nil {
		return nil, reasonOr(answer.Reason), nil
	}

	pushed := &plan.PushedJoin{Type: joinType, Condition: plan.Conjunction(terms), Left: left.Pushed, Right: right.Pushed}
	joined, types := successor(left, answer.Scan, plan.Pushed{Join: pushed}), columnTypes(left.Scan)
	maps.Copy(joined.Columns, left.Columns)
	if joinType.KeepsRight() {
		types = append(types, columnTypes(right.Scan)...)
		for id, index := range right.Columns {
			joined.Columns[id] = leftWidth + index
		}
	}
	if err := checkColumns("join", answer.Scan, types); err != nil {
		return nil, "", sourceError(left, err)
	}
	return joined, "", nil
}

// costGuard returns a reason if a join would move many more rows than its sides do.
func costGuard(joined, left, right *plan.Scan) string {
	rows, leftRows, rightRows := joined.EstimatedRows(), left.EstimatedRows(), right.EstimatedRows()
	if leftRows == 0 || rightRows == 0 || rows <= fewJoinRows || rows/maxJoinGrowth <= leftRows+rightRows {
		return ""
	}
	return fmt.Sprintf("its result would be much larger than its inputs: about %d rows from %d", rows, leftRows+rightRows)
}

// limitedJoins finds the joins whose size does not matter, as a limit ends the read.
func limitedJoins(root *plan.Node) map[*plan.Node]bool {
	limited := map[*plan.Node]bool{}
	for node := range root.All() {
		if limit, ok := node.Op.(*plan.Limit); ok && max(limit.Count, limit.Offset) <= fewJoinRows {
			limited[belowProjections(node)] = true
		}
	}
	return limited
}

func mirror(joinType connector.JoinType) connector.JoinType {
	switch joinType {
	case connector.LeftJoin:
		return connector.RightJoin
	case connector.RightJoin:
		return connector.LeftJoin
	}
	return joinType
}

package pushdown

import (
	"fmt"
	"maps"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/plan"
)

// pushJoin offers a join whose sides are both bare scans of one source. Local
// work on either side would have to run before the join, so it blocks the offer.
// The plan, not the connector, says which samples the sides hold.
func (n negotiation) pushJoin(node *plan.Node, join *plan.Join) error {
	var sides [2]*plan.Scan
	for i, input := range node.Inputs {
		scan, ok := input.Op.(*plan.Scan)
		if !ok {
			keepAbove(node, "join", "on one side, "+obstacle(input))
			return nil
		}
		sides[i] = scan
	}
	left, right, joinType := sides[0], sides[1], join.Type
	if left.Source != right.Source {
		node.Keep("join", fmt.Sprintf("its sides are in different sources, %q and %q", left.Source, right.Source))
		return nil
	}
	// DuckDB swaps sides to suit its hash table. Offer the join as it was written.
	if right.Rank < left.Rank {
		left, right, joinType = right, left, mirror(joinType)
	}

	leftWidth := left.Scan.Schema().NumFields()
	condition, reason := join.Condition.Translate(func(id plan.ColumnID) (connector.Column, bool) {
		if column, ok := left.Resolver(left.Columns)(id); ok {
			return column, true
		}
		column, ok := right.Resolver(right.Columns)(id)
		column.Index += leftWidth
		return column, ok
	})
	if condition == nil {
		node.Keep("join", reason)
		return nil
	}

	answer, err := connector.OfferJoin(n.ctx, left.Scan, connector.SampledJoinRequest{
		JoinRequest:  connector.JoinRequest{Type: joinType, Right: right.Scan, Condition: condition},
		LeftSamples:  left.Pushed.Samples(),
		RightSamples: right.Pushed.Samples(),
	})
	if err != nil {
		return sourceError(left, err)
	}
	if answer.Scan == nil {
		node.Keep("join", reasonOr(answer.Reason))
		return nil
	}
	if got, want := answer.Scan.Schema().NumFields(), leftWidth+right.Scan.Schema().NumFields(); got != want {
		return sourceError(left, fmt.Errorf("the connector's join has %d columns, and its sides have %d", got, want))
	}

	joined := &plan.Scan{Feed: left.Feed, Columns: maps.Clone(left.Columns), Rank: left.Rank}
	joined.Scan = answer.Scan
	joined.Pushed.Join = &plan.PushedJoin{Type: joinType, Condition: join.Condition.String(), Left: left.Pushed, Right: right.Pushed}
	for id, index := range right.Columns {
		joined.Columns[id] = leftWidth + index
	}
	*node = plan.Node{Op: joined, NotPushed: append(node.Inputs[0].NotPushed, node.Inputs[1].NotPushed...)}
	return nil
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

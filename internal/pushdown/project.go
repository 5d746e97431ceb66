package pushdown

import (
	"maps"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/plan"
)

// absorbProject lets a scan stand in for a subquery that only renames its
// columns, so that what lies above the subquery meets the scan directly.
func absorbProject(node *plan.Node, project *plan.Project) {
	if len(project.Computed()) > 0 {
		keepAbove(node, "expressions", "a source computes them only for a filter, join, aggregate or sort")
		return
	}
	scan, ok := node.Inputs[0].Op.(*plan.Scan)
	if !ok || !project.Subquery {
		return
	}
	renamed := project.Renamed(scan.Columns)
	for _, item := range project.Items {
		if _, ok := renamed[item.ID]; !ok && !item.Unused {
			return
		}
	}
	maps.Copy(scan.Columns, renamed)
	absorb(node)
}

// computeSide returns a scan that supplies all that a join reads from one side, which
// may be a subquery that computes columns. Those must be the source's own: above an
// outer join, they would be computed from the NULLs of an unmatched row too.
func (n negotiation) computeSide(side *plan.Node, v view) (_ *plan.Scan, reason string, err error) {
	if side == v.node {
		return v.scan, "", nil
	}
	project, ok := side.Op.(*plan.Project)
	if !ok || !project.Subquery {
		return nil, "on one side, " + obstacle(side), nil
	}
	computed := successor(v.scan, v.scan.Scan, v.scan.Pushed)
	types := columnTypes(v.scan.Scan)
	var req connector.ExpressionRequest
	for _, item := range project.Items {
		if item.Unused {
			continue
		}
		value, reason := v.resolve(item.ID)
		if reason != "" {
			return nil, "on one side, " + reason, nil
		}
		if column, ok := value.(connector.Column); ok {
			computed.Columns[item.ID] = column.Index
			continue
		}
		computed.Columns[item.ID] = len(types) + len(req.Expressions)
		req.Expressions = append(req.Expressions, value)
	}
	if len(req.Expressions) == 0 {
		return computed, "", nil
	}

	pusher, ok := v.scan.Scan.(connector.ExpressionPusher)
	if !ok {
		return nil, "on one side, an expression still runs after the scan", nil
	}
	answer, err := pusher.PushExpressions(n.ctx, req)
	if err == nil && answer.Scan != nil {
		err = checkColumns("projection", answer.Scan, append(types, typesOf(req.Expressions)...))
	}
	if err != nil {
		return nil, "", sourceError(v.scan, err)
	}
	if computed.Scan = answer.Scan; answer.Scan == nil {
		return nil, "on one side, " + reasonOr(answer.Reason), nil
	}
	return computed, "", nil
}

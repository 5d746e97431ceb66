// Package pushdown negotiates a plan with its sources. One walk from the scans
// upward offers each operator to the scan beneath it. An operator that a source
// takes over becomes that scan, so the next one up can be offered too. Whatever
// stays local gets a reason.
package pushdown

import (
	"context"
	"fmt"
	"strings"

	"github.com/scant-sql/scant/internal/plan"
)

// Negotiate rewrites the plan in place, and returns what is left to do once the
// query runs. An error is a source's failure.
func Negotiate(ctx context.Context, root *plan.Node, disabled Disabled) (*RuntimeFilters, error) {
	n := negotiation{ctx: ctx, disabled: disabled, slices: findSlices(root), limited: limitedJoins(root)}
	// An item that nothing reads must not come between an operator and its scan.
	usedColumns(root)
	simplifyNullSafeKeys(root)
	if err := n.visit(root); err != nil {
		return nil, err
	}
	pace(root, false, false)
	runtime := &RuntimeFilters{ctx: ctx, disabled: disabled, flows: findFlows(root)}
	return runtime, n.pushColumns(root)
}

type negotiation struct {
	ctx      context.Context
	disabled Disabled
	slices   map[sliceKey]bool
	// limited holds the joins of which a limit reads only the first rows.
	limited map[*plan.Node]bool
}

func (n negotiation) visit(node *plan.Node) error {
	if _, ok := node.Op.(*plan.Filter); ok {
		return n.pushFilters(node)
	}
	if isInnerJoin(node) {
		return n.pushInnerJoins(node)
	}
	for _, input := range node.Inputs {
		if err := n.visit(input); err != nil {
			return err
		}
	}
	switch op := node.Op.(type) {
	case *plan.Project:
		absorbProject(node, op)
	case *plan.Sample:
		return n.pushSample(node, op)
	case *plan.Join:
		return n.pushJoin(node, op)
	case *plan.Aggregate:
		return n.pushAggregate(node, op)
	case *plan.Union:
		keepAbove(node, "union", "Scant does not push set operations")
	case *plan.Sort:
		keepAbove(node, "sort", "a source is offered a sort only together with a limit")
	case *plan.Limit:
		return n.pushLimit(node, op)
	case *plan.Opaque:
		if op.Reason != "" {
			keepAbove(node, strings.ToLower(op.Name), op.Reason)
		}
	}
	return nil
}

// absorb makes node stand for its first input, which now does its work.
func absorb(node *plan.Node) { *node = *node.Inputs[0] }

// keepAbove records why work at node stays local. The reason goes to the scan
// that would have been offered the work, or else to the node. Work on local data
// alone needs none.
func keepAbove(node *plan.Node, work, reason string) {
	if !node.ReadsSource() {
		return
	}
	switch node.Op.(type) {
	case *plan.Filter, *plan.Sample, *plan.Limit:
		if scan := scanBeneath(node); scan != nil {
			node = scan
		}
	}
	node.Keep(work, reason)
}

// scanBeneath returns the scan that only filters, projections and samples
// separate from node, if there is one.
func scanBeneath(node *plan.Node) *plan.Node {
	for {
		node = node.Inputs[0]
		switch node.Op.(type) {
		case *plan.Scan:
			return node
		case *plan.Filter, *plan.Project, *plan.Sample:
		default:
			return nil
		}
	}
}

// obstacle says why nothing above node, which is not a scan, can reach a source.
func obstacle(node *plan.Node) string {
	if !node.ReadsSource() {
		return "the rows are not from an attached source"
	}
	work := "a filter"
	switch op := node.Op.(type) {
	case *plan.Project:
		if _, isScan := node.Inputs[0].Op.(*plan.Scan); !isScan {
			return obstacle(node.Inputs[0])
		}
		work = "an expression"
	case *plan.Sample:
		work = "a sample"
	case *plan.Join:
		work = "a join"
	case *plan.Aggregate:
		work = "an aggregate"
	case *plan.Union:
		work = "a union"
	case *plan.Sort:
		work = "a sort"
	case *plan.Limit:
		work = "a limit"
	case *plan.Opaque:
		if op.Indirect {
			return "the rows come from a CTE that is computed once for all its uses"
		}
		work = "the " + strings.ToLower(op.Name)
	}
	return work + " still runs after the scan"
}

func sourceError(scan *plan.Scan, err error) error {
	return fmt.Errorf("source %q: %w", scan.Source, err)
}

// reasonOr covers for a connector that refuses without saying why.
func reasonOr(reason string) string {
	if reason == "" {
		return "the source declined"
	}
	return reason
}

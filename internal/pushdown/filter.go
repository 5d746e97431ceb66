package pushdown

import (
	"context"
	"fmt"
	"slices"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/plan"
)

// pushFilters offers a scan, in one call, the terms of all the filters stacked
// on it. Filters commute with each other and with projections, so any term may
// go first. A term is dropped only when the source applies it exactly.
func (n negotiation) pushFilters(top *plan.Node) error {
	var stack []*plan.Node
	base := top
	for isFilterOrProject(base) {
		stack = append(stack, base)
		base = base.Inputs[0]
	}
	slices.Reverse(stack)
	if err := n.visit(base); err != nil {
		return err
	}

	if scan, ok := base.Op.(*plan.Scan); ok {
		if err := n.offerFilters(scan, translateTerms(scan, stack)); err != nil {
			return sourceError(scan, err)
		}
	} else {
		for _, node := range stack {
			if filter, ok := node.Op.(*plan.Filter); ok {
				for _, term := range filter.Terms {
					keepTerm(node, term, obstacle(base))
				}
			}
		}
	}

	for _, node := range stack {
		switch op := node.Op.(type) {
		case *plan.Project:
			absorbProject(node, op)
		case *plan.Filter:
			if len(op.Terms) == 0 {
				absorb(node)
			}
		}
	}
	return nil
}

func isFilterOrProject(node *plan.Node) bool {
	switch node.Op.(type) {
	case *plan.Filter, *plan.Project:
		return true
	}
	return false
}

// candidate is a term of the filter at node, in the connectors' terms.
type candidate struct {
	node *plan.Node
	term plan.Expr
	expr connector.Expr
}

func translateTerms(scan *plan.Scan, stack []*plan.Node) []candidate {
	resolve := scan.Resolve
	var candidates []candidate
	for _, node := range stack {
		switch op := node.Op.(type) {
		case *plan.Project:
			resolve = through(op.Items, resolve)
		case *plan.Filter:
			for _, term := range op.Terms {
				if expr, reason := term.Translate(resolve); expr != nil {
					candidates = append(candidates, candidate{node, term, expr})
				} else {
					keepTerm(node, term, reason)
				}
			}
		}
	}
	return candidates
}

func (n negotiation) offerFilters(scan *plan.Scan, candidates []candidate) error {
	pusher, ok := scan.Scan.(connector.FilterPusher)
	reason := "the source cannot apply a filter"
	if n.disabled.has(Filter, scan) {
		ok, reason = false, turnedOff
	}
	if !ok || len(candidates) == 0 {
		for _, c := range candidates {
			keepTerm(c.node, c.term, reason)
		}
		return nil
	}
	var req connector.FilterRequest
	for _, c := range candidates {
		req.Filters = append(req.Filters, c.expr)
	}
	answer, err := askFilters(n.ctx, pusher, req)
	if err != nil {
		return err
	}
	scan.Replay = plan.Replay{Base: scan.Scan, Filters: req.Filters, Verdicts: answer.Verdicts}
	if answer.Scan != nil {
		scan.Scan = answer.Scan
	}
	for i, c := range candidates {
		verdict := answer.Verdicts[i]
		if verdict.Support == connector.Unsupported {
			keepTerm(c.node, c.term, reasonOr(verdict.Reason))
			continue
		}
		scan.Pushed.Filters = append(scan.Pushed.Filters, c.expr.String())
		if verdict.Support == connector.Exact {
			filter := c.node.Op.(*plan.Filter)
			filter.Terms = slices.DeleteFunc(filter.Terms, func(term plan.Expr) bool { return term == c.term })
		} else {
			keepTerm(c.node, c.term, "the source applies it only in part, so it runs again"+aside(verdict.Reason))
		}
	}
	return nil
}

// askFilters makes the offer, and checks that the answer is whole.
func askFilters(ctx context.Context, pusher connector.FilterPusher, req connector.FilterRequest) (connector.FilterAnswer, error) {
	answer, err := pusher.PushFilters(ctx, req)
	if err != nil {
		return answer, err
	}
	if len(answer.Verdicts) != len(req.Filters) {
		return answer, fmt.Errorf("the connector gave %d verdicts on %d filters", len(answer.Verdicts), len(req.Filters))
	}
	for i, verdict := range answer.Verdicts {
		if verdict.Support != connector.Unsupported && answer.Scan == nil {
			return answer, fmt.Errorf("the connector took the filter %s but returned no scan", req.Filters[i])
		}
	}
	return answer, nil
}

func keepTerm(node *plan.Node, term plan.Expr, reason string) {
	keepAbove(node, "filter "+term.String(), reason)
}

func aside(text string) string {
	if text == "" {
		return ""
	}
	return " (" + text + ")"
}

package pushdown

import (
	"fmt"
	"maps"
	"slices"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/plan"
)

// pushColumns asks each scan for only the columns that local operators read. It
// comes last, so a column that only a pushed filter or join needed is not read.
func (n negotiation) pushColumns(root *plan.Node) error {
	used := usedColumns(root)
	for node := range root.All() {
		if scan, ok := node.Op.(*plan.Scan); ok {
			if err := n.offerColumns(node, scan, used); err != nil {
				return err
			}
		}
	}
	return nil
}

// usedColumns returns the columns that the plan reads, and marks the items of
// subqueries that it does not.
func usedColumns(root *plan.Node) map[plan.ColumnID]bool {
	used := map[plan.ColumnID]bool{}
	var visit func(*plan.Node)
	visit = func(node *plan.Node) {
		markUses(node.Op, used)
		// The right side of a lateral join reads columns of the left, so it goes first.
		for _, input := range slices.Backward(node.Inputs) {
			visit(input)
		}
	}
	visit(root)
	return used
}

func markUses(op plan.Op, used map[plan.ColumnID]bool) {
	mark := func(ids []plan.ColumnID) {
		for _, id := range ids {
			used[id] = true
		}
	}
	switch op := op.(type) {
	case *plan.Filter:
		for _, term := range op.Terms {
			mark(term.Uses())
		}
	case *plan.Join:
		for _, term := range op.Terms {
			mark(term.Uses())
		}
	case *plan.Aggregate:
		mark(op.Partial)
		for _, group := range op.Groups {
			mark(group.Expr.Uses())
		}
		for _, call := range op.Calls {
			mark(call.Uses())
		}
	case *plan.Sort:
		for _, key := range op.Keys {
			mark(key.Expr.Uses())
		}
	case *plan.Opaque:
		mark(op.Uses)
	case *plan.Project:
		for i, item := range op.Items {
			if op.Subquery && !used[item.ID] {
				op.Items[i].Unused = true
			} else {
				mark(item.Expr.Uses())
			}
		}
	}
}

func (n negotiation) offerColumns(node *plan.Node, scan *plan.Scan, used map[plan.ColumnID]bool) error {
	maps.DeleteFunc(scan.Columns, func(id plan.ColumnID, _ int) bool { return !used[id] })
	needed := slices.Compact(slices.Sorted(maps.Values(scan.Columns)))
	if len(needed) == scan.Scan.Schema().NumFields() {
		return nil
	}
	pusher, ok := scan.Scan.(connector.ColumnPusher)
	switch {
	case n.disabled.has(Columns, scan):
		node.Keep("columns", turnedOff)
		return nil
	case !ok:
		node.Keep("columns", "the source always returns every column")
		return nil
	case scan.KeepColumns != "":
		node.Keep("columns", scan.KeepColumns)
		return nil
	}
	req := connector.ColumnRequest{Columns: needed}
	answer, err := pusher.PushColumns(n.ctx, req)
	if err != nil {
		return sourceError(scan, err)
	}
	if answer.Scan == nil {
		node.Keep("columns", reasonOr(answer.Reason))
		return nil
	}
	if got := answer.Scan.Schema().NumFields(); got != len(needed) {
		return sourceError(scan, fmt.Errorf("the connector kept %d columns when asked for %d", got, len(needed)))
	}
	if scan.Replay.Base == nil {
		scan.Replay.Base = scan.Scan
	}
	scan.Scan, scan.Replay.Columns = answer.Scan, &req
	for id, index := range scan.Columns {
		scan.Columns[id], _ = slices.BinarySearch(needed, index)
	}
	return nil
}

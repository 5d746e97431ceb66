package pushdown

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/plan"
)

// pushAggregate offers a grouping to a scan that leaves no work beneath it. An exact
// answer takes its place. Otherwise it stays, to combine the partitions' results.
func (n negotiation) pushAggregate(node *plan.Node, aggregate *plan.Aggregate) error {
	work := "aggregate"
	if len(aggregate.Calls) == 0 {
		work = "distinct"
	}
	v := settled(node.Inputs[0])
	if v.scan == nil {
		keepAbove(node, work, obstacle(v.node))
		return nil
	}
	if n.disabled.has(Aggregate, v.scan) {
		node.Keep(work, turnedOff)
		return nil
	}
	pusher, ok := v.scan.Scan.(connector.AggregatePusher)
	if !ok {
		node.Keep(work, "the source cannot group rows")
		return nil
	}
	req, ids, reason := translateAggregate(aggregate, v.resolve)
	if reason != "" {
		node.Keep(work, reason)
		return nil
	}
	answer, err := pusher.PushAggregate(n.ctx, req)
	if err == nil && answer.Scan != nil {
		err = checkAggregate(req, answer)
	}
	if err != nil {
		return sourceError(v.scan, err)
	}
	if answer.Scan == nil {
		node.Keep(work, reasonOr(answer.Reason))
		return nil
	}

	pushed := &plan.PushedAggregate{AggregateRequest: req, Partial: !answer.Exact, Input: v.scan.Pushed}
	grouped := successor(v.scan, answer.Scan, plan.Pushed{Aggregate: pushed})
	if pushed.Partial {
		for i := range ids {
			ids[i].Table += "_parts"
		}
		aggregate.Partial = ids
		node.Keep(work, "the source returns a result for each partition, and these are combined")
		node.Inputs[0] = &plan.Node{}
		node = node.Inputs[0]
	}
	for i, id := range ids {
		grouped.Columns[id] = i
	}
	*node = plan.Node{Op: grouped, NotPushed: v.node.NotPushed}
	return nil
}

// translateAggregate returns the request, and the IDs of the columns that it asks for.
func translateAggregate(aggregate *plan.Aggregate, resolve plan.Resolver) (req connector.AggregateRequest, ids []plan.ColumnID, reason string) {
	for _, group := range aggregate.Groups {
		value, reason := inline(group.Expr, resolve)
		if reason != "" {
			return req, nil, reason
		}
		req.GroupBy, ids = append(req.GroupBy, value), append(ids, group.ID)
	}
	for _, call := range aggregate.Calls {
		translated, reason := call.Translate(resolve)
		if reason != "" {
			return req, nil, reason
		}
		req.Aggregates, ids = append(req.Aggregates, translated), append(ids, call.ID())
	}
	return req, ids, ""
}

func checkAggregate(req connector.AggregateRequest, answer connector.Answer) error {
	types := typesOf(req.GroupBy)
	for _, call := range req.Aggregates {
		if !answer.Exact && (call.Distinct || call.Func == connector.Avg) {
			return fmt.Errorf("the connector gives %s in parts, which cannot be combined", call)
		}
		types = append(types, call.Type)
	}
	return checkColumns("aggregate", answer.Scan, types)
}

func typesOf(exprs []connector.Expr) []arrow.DataType {
	types := make([]arrow.DataType, len(exprs))
	for i, expr := range exprs {
		types[i] = connector.TypeOf(expr)
	}
	return types
}

func columnTypes(scan connector.Scan) []arrow.DataType {
	var types []arrow.DataType
	for _, field := range scan.Schema().Fields() {
		types = append(types, field.Type)
	}
	return types
}

// checkColumns keeps a connector's mistake from changing the type of a result.
func checkColumns(work string, scan connector.Scan, want []arrow.DataType) error {
	got := columnTypes(scan)
	if !slices.EqualFunc(got, want, func(a, b arrow.DataType) bool { return arrow.TypeEqual(a, b) }) {
		return fmt.Errorf("the connector's %s has the columns %v, and should have %v", work, got, want)
	}
	return nil
}

package sqltree

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/plan"
)

var aggregateFuncs = map[string]connector.AggregateFunc{
	"count": connector.Count, "count_star": connector.Count,
	"sum": connector.Sum, "sum_no_overflow": connector.Sum, "count_if": connector.Sum, "countif": connector.Sum,
	"min": connector.Min, "bool_and": connector.Min, "max": connector.Max, "bool_or": connector.Max,
	"avg": connector.Avg, "mean": connector.Avg,
}

// aggregateCall is a plan.AggregateCall that keeps its part of the tree.
type aggregateCall struct {
	id   plan.ColumnID
	expr *expr
}

func (a *aggregateCall) ID() plan.ColumnID     { return a.id }
func (a *aggregateCall) Uses() []plan.ColumnID { return a.expr.Uses() }

// function returns the call itself, without the cast that states its type.
func (a *aggregateCall) function() object {
	if a.expr.tree.text("class") == "CAST" {
		return a.expr.tree.get("child")
	}
	return a.expr.tree
}

func (a *aggregateCall) String() string {
	function := a.function()
	name, arguments := function.text("function_name"), a.expr.describe(argumentsOf(function))
	if name == "count_star" {
		name, arguments = "count", "*"
	}
	if function.flag("distinct") {
		arguments = "DISTINCT " + arguments
	}
	text := name + "(" + arguments + ")"
	if filter := function.get("filter"); filter != nil {
		text += " FILTER (WHERE " + a.expr.describe([]object{filter}) + ")"
	}
	return text
}

func (a *aggregateCall) Translate(resolve plan.Resolver) (connector.Aggregate, string) {
	function := a.function()
	name, arguments := function.text("function_name"), argumentsOf(function)
	call := connector.Aggregate{Func: aggregateFuncs[name], Distinct: function.flag("distinct")}
	switch {
	case function.flag("export_state"):
		return call, "sources are not offered ROLLUP, CUBE or GROUPING SETS"
	case call.Func == "" || function.text("catalog") != "system":
		return call, "sources are offered only count, sum, min, max and avg, not " + name
	case len(arguments) > 1 || len(function.get("order_bys").values("orders")) > 0 || !isPure([]any{function["arguments"], function["filter"]}):
		return call, "sources are not asked to compute " + a.String()
	}

	t := translator{resolve: resolve, settings: a.expr.settings}
	if len(arguments) == 1 {
		call.Input = t.expr(arguments[0])
	}
	var filter connector.Expr
	if tree := function.get("filter"); tree != nil {
		filter = t.expr(tree)
	}
	if t.reason != "" {
		return call, t.reason
	}
	call.Input = aggregateInput(call, filter)
	call.Type = aggregateType(call)
	if stated := a.expr.tree.get("type_expr"); call.Type == nil || stated != nil && !sameSQLType(arrowType(stated), call.Type) {
		return call, "sources are not offered " + a.String() + " of this type"
	}
	return call, ""
}

// aggregateInput folds what connectors are not told of into the value that is aggregated.
func aggregateInput(call connector.Aggregate, filter connector.Expr) connector.Expr {
	input := call.Input
	number := func(n int64) connector.Expr { return connector.Literal{Type: arrow.PrimitiveTypes.Int32, Value: n} }
	if literal, ok := input.(connector.Literal); ok && literal.Value != nil && call.Func == connector.Count && !call.Distinct {
		input = nil
	}
	if input != nil && call.Func == connector.Sum && arrow.TypeEqual(connector.TypeOf(input), arrow.FixedWidthTypes.Boolean) {
		input = connector.Case{
			Whens: []connector.When{{Condition: input, Value: number(1)}, {Condition: connector.Not{Input: input}, Value: number(0)}},
			Else:  connector.Literal{Type: arrow.PrimitiveTypes.Int32},
		}
	}
	if filter == nil {
		return input
	}
	if input == nil {
		input = number(1)
	}
	return connector.Case{Whens: []connector.When{{Condition: filter, Value: input}}, Else: connector.Literal{Type: connector.TypeOf(input)}}
}

// aggregateType returns nil for an input of which the function is not offered.
func aggregateType(call connector.Aggregate) arrow.DataType {
	if call.Input == nil {
		return bigint
	}
	input := connector.TypeOf(call.Input)
	decimal, isDecimal := input.(*arrow.Decimal128Type)
	switch {
	case input == nil:
		return nil
	case call.Func == connector.Count:
		return bigint
	case call.Func == connector.Min || call.Func == connector.Max:
		return input
	case !isDecimal && !isInteger(input) && !isFloat(input):
		return nil
	case call.Func == connector.Avg || isFloat(input):
		return double
	case isDecimal:
		return &arrow.Decimal128Type{Precision: 38, Scale: decimal.Scale}
	}
	return hugeint
}

// sameSQLType allows for the name of the zone that a source labels its instants with.
func sameSQLType(a, b arrow.DataType) bool { return arrow.TypeEqual(a, b) || isZoned(a) && isZoned(b) }

// combining returns the aggregate that makes the call's result of its parts.
func (a *aggregateCall) combining(parts object) object {
	switch function := aggregateFuncs[a.function().text("function_name")]; function {
	case connector.Count:
		total := object{"class": "OPERATOR", "type": "OPERATOR_COALESCE", "children": anys(systemCall("sum", parts), constant("INTEGER", "0"))}
		return cast(total, "BIGINT")
	default:
		return systemCall(string(function), parts)
	}
}

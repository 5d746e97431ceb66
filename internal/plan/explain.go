package plan

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/plantree"
)

// Explain draws the plan as a tree. With analyzed, each scan also shows its work.
func Explain(root *Node, analyzed bool) string { return Describe(root, analyzed, nil).String() }

// Describe returns the plan as data. flows holds what is known of the local steps' rows.
func Describe(root *Node, analyzed bool, flows Flows) *plantree.Tree {
	return &plantree.Tree{Version: plantree.Version, Analyzed: analyzed, Root: describe(root, analyzed, flows)}
}

// String names the node's own step, as a plan does.
func (n *Node) String() string { return n.Op.label() }

func describe(node *Node, analyzed bool, flows Flows) *plantree.Node {
	label := node.Op.label()
	if label == "" {
		return describe(node.Inputs[0], analyzed, flows)
	}
	shown := &plantree.Node{}
	shown.Operator, shown.Detail, _ = strings.Cut(label, " ")
	for _, note := range node.Detected {
		shown.Properties = append(shown.Properties, plantree.Property{Name: "Detected", Value: note})
	}
	for _, reason := range node.NotPushed {
		shown.Properties = append(shown.Properties, plantree.Property{Name: plantree.NotPushed, Value: reason})
	}
	if scan, ok := node.Op.(*Scan); ok {
		describeScan(shown, scan, analyzed)
	} else if flow, ok := flows[node]; ok {
		if shown.Rows = &flow.Rows; flow.Bytes > 0 {
			shown.EstimatedBytes = &flow.Bytes
		}
	}
	for _, input := range node.Inputs {
		shown.Inputs = append(shown.Inputs, describe(input, analyzed, flows))
	}
	return shown
}

func describeScan(shown *plantree.Node, scan *Scan, analyzed bool) {
	shown.Source = scan.Source
	shown.Properties = slices.Concat(pushedProperties(scan.Pushed), fromLines(scan.RuntimeFilters...), shown.Properties,
		fromLines("ReadSchema: "+connector.TypeName(arrow.StructOf(scan.Scan.Schema().Fields()...))))
	for _, detail := range scan.Scan.Describe().Details {
		shown.Properties = append(shown.Properties, plantree.Property{Name: detail.Name, Value: detail.Value})
	}
	if rows := scan.EstimatedRows(); rows > 0 {
		shown.EstimatedRows = &rows
	}
	if stats := scan.Stats; analyzed {
		shown.Rows = new(stats.Rows.Load())
		shown.Work = &plantree.Work{
			Bytes: stats.Bytes.Load(), Requests: stats.Requests.Load(), Partitions: stats.Partitions.Load(),
			Seconds: time.Duration(stats.Nanos.Load()).Seconds(),
		}
	}
}

func pushedProperties(pushed Pushed) []plantree.Property {
	var properties []plantree.Property
	if join := pushed.Join; join != nil {
		properties = []plantree.Property{{
			Name: "PushedJoins", Value: fmt.Sprintf("%s ON %s", join.Type, join.Condition),
			Left: sideProperties(join.Left), Right: sideProperties(join.Right),
		}}
	}
	var lines []string
	filtersName := "PushedFilters"
	if aggregate := pushed.Aggregate; aggregate != nil {
		properties, lines, filtersName = pushedProperties(aggregate.Input), aggregateLines(aggregate), "PushedHaving"
	}
	if pushed.Sample != nil {
		lines = append(lines, "PushedSample: "+pushed.Sample.String())
	}
	if len(pushed.Filters) > 0 {
		lines = append(lines, filtersName+": ["+strings.Join(pushed.Filters, ", ")+"]")
	}
	return append(properties, fromLines(append(lines, pushed.Cuts...)...)...)
}

func aggregateLines(aggregate *PushedAggregate) []string {
	lines := []string{"PushedAggregates: [" + join(aggregate.Aggregates, ", ") + "]"}
	if aggregate.Partial {
		lines[0] += ", in parts"
	}
	if len(aggregate.GroupBy) > 0 {
		lines = append(lines, "PushedGroupByExpressions: ["+join(aggregate.GroupBy, ", ")+"]")
	}
	return lines
}

func sideProperties(side Pushed) []plantree.Property {
	if side.Join != nil {
		return pushedProperties(side)
	}
	return append([]plantree.Property{{Name: plantree.Table, Value: side.Tables()}}, pushedProperties(side)...)
}

// fromLines reads lines of the form "Name: value".
func fromLines(lines ...string) []plantree.Property {
	properties := make([]plantree.Property, len(lines))
	for i, line := range lines {
		properties[i].Name, properties[i].Value, _ = strings.Cut(line, ": ")
	}
	return properties
}

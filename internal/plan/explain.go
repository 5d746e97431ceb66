package plan

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
)

// Explain draws the plan as a tree. With analyzed, each scan also shows its work.
func Explain(root *Node, analyzed bool) string {
	var text strings.Builder
	for _, line := range draw(root, analyzed) {
		text.WriteString(line + "\n")
	}
	return text.String()
}

func draw(node *Node, analyzed bool) []string {
	label := node.Op.label()
	if label == "" {
		return draw(node.Inputs[0], analyzed)
	}
	details := indent(node.NotPushed, "NotPushed: ", "NotPushed: ")
	if scan, ok := node.Op.(*Scan); ok {
		details = scanDetails(scan, details, analyzed)
	}
	margin := "  "
	if len(node.Inputs) > 0 {
		margin = "│ "
	}
	lines := append([]string{label}, indent(details, margin, margin)...)
	for i, input := range node.Inputs {
		first, rest := "├─ ", "│  "
		if i == len(node.Inputs)-1 {
			first, rest = "└─ ", "   "
		}
		lines = append(lines, indent(draw(input, analyzed), first, rest)...)
	}
	return lines
}

func scanDetails(scan *Scan, notPushed []string, analyzed bool) []string {
	lines := slices.Concat(pushedDetails(scan.Pushed), scan.RuntimeFilters, notPushed)
	lines = append(lines, "ReadSchema: "+connector.TypeName(arrow.StructOf(scan.Scan.Schema().Fields()...)))
	for _, detail := range scan.Scan.Describe().Details {
		lines = append(lines, detail.Name+": "+detail.Value)
	}
	if stats := scan.Stats; analyzed {
		lines = append(lines, fmt.Sprintf("Actual: rows=%d bytes=%d requests=%d partitions=%d time=%s",
			stats.Rows.Load(), stats.Bytes.Load(), stats.Requests.Load(), stats.Partitions.Load(),
			time.Duration(stats.Nanos.Load()).Round(10*time.Microsecond)))
	}
	return lines
}

func pushedDetails(pushed Pushed) []string {
	var lines []string
	if join := pushed.Join; join != nil {
		lines = slices.Concat(
			[]string{fmt.Sprintf("PushedJoins: %s ON %s", join.Type, join.Condition)},
			indent(sideDetails(join.Left), "  [L]: ", "       "),
			indent(sideDetails(join.Right), "  [R]: ", "       "))
	}
	filtersName := "PushedFilters"
	if aggregate := pushed.Aggregate; aggregate != nil {
		lines, filtersName = append(pushedDetails(aggregate.Input), aggregateDetails(aggregate)...), "PushedHaving"
	}
	if pushed.Sample != nil {
		lines = append(lines, "PushedSample: "+pushed.Sample.String())
	}
	if len(pushed.Filters) > 0 {
		lines = append(lines, filtersName+": ["+strings.Join(pushed.Filters, ", ")+"]")
	}
	return append(lines, pushed.Cuts...)
}

func aggregateDetails(aggregate *PushedAggregate) []string {
	lines := []string{"PushedAggregates: [" + join(aggregate.Aggregates, ", ") + "]"}
	if aggregate.Partial {
		lines[0] += ", in parts"
	}
	if len(aggregate.GroupBy) > 0 {
		lines = append(lines, "PushedGroupByExpressions: ["+join(aggregate.GroupBy, ", ")+"]")
	}
	return lines
}

func sideDetails(side Pushed) []string {
	if side.Join != nil {
		return pushedDetails(side)
	}
	return append([]string{side.Tables()}, pushedDetails(side)...)
}

func indent(lines []string, first, rest string) []string {
	indented := make([]string, len(lines))
	for i, line := range lines {
		indented[i] = first + line
		first = rest
	}
	return indented
}

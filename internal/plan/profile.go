package plan

import (
	"maps"
	"slices"
	"strings"
)

// An Operator is a step of the plan that DuckDB ran, with the rows that left it.
type Operator struct {
	Type string
	Flow
	// Function or Table is what a TABLE_SCAN reads, and Columns are its names for the columns.
	Function, Table string
	Columns         []string
	Inputs          []*Operator
}

// A Flow is what left a step. Bytes is only an estimate, and zero if there is none.
type Flow struct{ Rows, Bytes int64 }

// Flows holds the nodes whose rows are known.
type Flows map[*Node]Flow

// A Profile is the run of the statement that computed one part of a plan.
type Profile struct {
	Top *Operator
	// ScanFunction is the function that reads a source.
	ScanFunction string
	// Staged holds the temporary tables that stand for parts which ran earlier.
	Staged map[*Node]string
}

// Flows gives each node at and beneath root the rows of its operator. DuckDB optimises
// the statement again, and its operators do not say where they came from. So this gives
// nothing unless the two trees have the same shape, and it is clear which leaf is which.
func (p Profile) Flows(root *Node) Flows {
	m := matcher{p, root}
	if m.joins(root) > 1 && !m.leavesDiffer() {
		return nil // Joins of the same shape could have been made in another order.
	}
	flows, _ := m.match(root, p.Top)
	return flows
}

type matcher struct {
	Profile
	root *Node
}

// operatorTypes lists what DuckDB can run for each word of the plan.
var operatorTypes = map[string][]string{
	"Filter":    {"FILTER"},
	"Limit":     {"LIMIT", "STREAMING_LIMIT"},
	"Offset":    {"LIMIT", "STREAMING_LIMIT"},
	"Sort":      {"ORDER_BY"},
	"Aggregate": {"HASH_GROUP_BY", "PERFECT_HASH_GROUP_BY", "UNGROUPED_AGGREGATE"},
	"Distinct":  {"HASH_GROUP_BY", "PERFECT_HASH_GROUP_BY"},
	"Join":      {"HASH_JOIN", "NESTED_LOOP_JOIN", "BLOCKWISE_NL_JOIN", "PIECEWISE_MERGE_JOIN", "IE_JOIN", "CROSS_PRODUCT"},
	"Union":     {"UNION"},
	"Sample":    {"STREAMING_SAMPLE", "RESERVOIR_SAMPLE"},
	"Window":    {"WINDOW", "STREAMING_WINDOW"},
	"Unnest":    {"UNNEST"},
}

func word(node *Node) string {
	word, _, _ := strings.Cut(node.Op.label(), " ")
	return word
}

func (m matcher) isStaged(node *Node) bool { return node != m.root && m.Staged[node] != "" }

func (m matcher) isLeaf(node *Node) bool { return len(node.Inputs) == 0 || m.isStaged(node) }

// below skips projections, which keep every row.
func (m matcher) below(node *Node) *Node {
	for !m.isLeaf(node) && isProject(node) {
		node = node.Inputs[0]
	}
	return node
}

func isProject(node *Node) bool {
	_, ok := node.Op.(*Project)
	return ok
}

func (m matcher) match(node *Node, op *Operator) (Flows, bool) {
	outer := op
	for op.Type == "PROJECTION" && len(op.Inputs) == 1 {
		op = op.Inputs[0]
	}
	inner := m.below(node)
	flows, ok := m.matchStep(inner, op)
	if flow, known := flows[inner]; known {
		if outer != op {
			flow.Bytes = outer.Bytes
		}
		for ; node != inner; node = node.Inputs[0] {
			flows[node] = flow
		}
	}
	return flows, ok
}

func (m matcher) matchStep(node *Node, op *Operator) (Flows, bool) {
	if m.isLeaf(node) {
		return Flows{node: op.Flow}, m.canBe(node, op)
	}
	inputs, first := node.Inputs, m.below(node.Inputs[0])
	switch {
	case word(node) == "Filter" && word(first) == "Read" && !m.isStaged(first) && m.canBe(first, op):
		return Flows{node: op.Flow}, true // The read applies the filter.
	case word(node) == "Limit" && word(first) == "Sort" && !m.isStaged(first) && op.Type == "TOP_N":
		inputs = first.Inputs
	case !slices.Contains(operatorTypes[word(node)], op.Type):
		return nil, false
	}

	flows, ok := m.matchAll(inputs, op.Inputs)
	if word(node) == "Join" && len(op.Inputs) == 2 {
		swapped, swappedOK := m.matchAll(inputs, []*Operator{op.Inputs[1], op.Inputs[0]})
		if ok && swappedOK {
			maps.DeleteFunc(flows, func(n *Node, flow Flow) bool { other, known := swapped[n]; return !known || other != flow })
		} else if swappedOK {
			flows, ok = swapped, true
		}
	}
	if !ok {
		return nil, false
	}
	flows[node] = op.Flow
	if limit, isLimit := node.Op.(*Limit); isLimit && op.Type == "TOP_N" && limit.Offset == 0 {
		flows[first] = op.Flow // The sort keeps no more rows than the limit takes.
	}
	return flows, true
}

func (m matcher) matchAll(nodes []*Node, ops []*Operator) (Flows, bool) {
	if len(nodes) != len(ops) {
		return nil, false
	}
	all := Flows{}
	for i, node := range nodes {
		flows, ok := m.match(node, ops[i])
		if !ok {
			return nil, false
		}
		maps.Copy(all, flows)
	}
	return all, true
}

// canBe reports whether nothing says that op is not the leaf.
func (m matcher) canBe(leaf *Node, op *Operator) bool {
	scan, isScan := leaf.Op.(*Scan)
	read, _ := leaf.Op.(*Opaque)
	table := strings.Trim(op.Table[strings.LastIndex(op.Table, ".")+1:], `"`)
	switch {
	case len(op.Inputs) > 0:
		return false
	case m.isStaged(leaf):
		return table == m.Staged[leaf]
	case isScan:
		hasColumns := !slices.ContainsFunc(op.Columns, func(name string) bool { return !scan.Scan.Schema().HasField(name) })
		return strings.EqualFold(op.Function, m.ScanFunction) && op.Rows <= scan.Stats.Rows.Load() &&
			(hasColumns || scan.Scan.Schema().NumFields() == 0)
	case read == nil:
		return false
	case read.Name == "Values":
		return op.Type == "COLUMN_DATA_SCAN" || op.Type == "DUMMY_SCAN"
	case op.Function != "":
		return read.Name == "Read" && strings.HasPrefix(strings.ToUpper(read.Detail), op.Function+"(")
	}
	return read.Name == "Read" && table != "" && table == read.Detail
}

func (m matcher) joins(node *Node) int {
	if m.isLeaf(node) {
		return 0
	}
	count := 0
	if word(node) == "Join" {
		count++
	}
	for _, input := range node.Inputs {
		count += m.joins(input)
	}
	return count
}

// leavesDiffer reports whether each of DuckDB's leaves can be only one of the plan's,
// once those that are clear have been taken away.
func (m matcher) leavesDiffer() bool {
	nodes := leaves(m.root, func(n *Node) []*Node {
		if m.isLeaf(n) {
			return nil
		}
		return n.Inputs
	})
	ops := leaves(m.Top, func(op *Operator) []*Operator { return op.Inputs })
	for before := -1; len(ops) != before; {
		before = len(ops)
		ops = slices.DeleteFunc(ops, func(op *Operator) bool {
			others := slices.DeleteFunc(slices.Clone(nodes), func(n *Node) bool { return m.canBe(n, op) })
			isClear := len(others) == len(nodes)-1
			if isClear {
				nodes = others
			}
			return isClear
		})
	}
	return len(ops) == 0
}

func leaves[T any](top T, inputs func(T) []T) []T {
	var found []T
	for _, input := range inputs(top) {
		found = append(found, leaves(input, inputs)...)
	}
	if found == nil {
		return []T{top}
	}
	return found
}

// Note records what left a node, and so the steps beneath its projections too.
func (f Flows) Note(node *Node, flow Flow) {
	for f[node] = flow; isProject(node); f[node] = flow {
		node = node.Inputs[0]
	}
}

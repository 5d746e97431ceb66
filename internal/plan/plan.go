// Package plan is the typed plan of a query, and its EXPLAIN text.
package plan

import (
	"fmt"
	"iter"
)

// A Node is a place in the plan. Nodes keep their identity while the plan is
// rewritten: when a source takes over an operator, its node becomes the Scan.
type Node struct {
	Op     Op
	Inputs []*Node
	// NotPushed says why work at or just above this node stayed local.
	NotPushed []string
	// Detected says how the local files that are read here were saved.
	Detected []string
}

// Op is *Scan, *Filter, *Project, *Sample, *Join, *Aggregate, *Union, *Sort, *Limit or *Opaque.
type Op interface {
	// label is the node's line in EXPLAIN.
	label() string
}

// New returns a node that applies op to inputs.
func New(op Op, inputs ...*Node) *Node { return &Node{Op: op, Inputs: inputs} }

// Keep records why some work stays local.
func (n *Node) Keep(work, reason string) {
	n.NotPushed = append(n.NotPushed, fmt.Sprintf("%s: %s", work, reason))
}

// All yields the node and then every node beneath it.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(yield) }
}

func (n *Node) walk(yield func(*Node) bool) bool {
	if !yield(n) {
		return false
	}
	for _, input := range n.Inputs {
		if !input.walk(yield) {
			return false
		}
	}
	return true
}

// Scans returns the source scans at and beneath the node.
func (n *Node) Scans() []*Scan {
	var scans []*Scan
	for node := range n.All() {
		if scan, ok := node.Op.(*Scan); ok {
			scans = append(scans, scan)
		}
	}
	return scans
}

// Needs returns the node and all that it takes to compute it: what lies beneath it,
// and the definitions of the CTEs that those read.
func (n *Node) Needs() []*Node {
	needs, seen := []*Node{n}, map[*Node]bool{n: true}
	for i := 0; i < len(needs); i++ {
		next := needs[i].Inputs
		if op, ok := needs[i].Op.(*Opaque); ok && op.CTE != nil {
			next = []*Node{op.CTE}
		}
		for _, node := range next {
			if !seen[node] {
				needs, seen[node] = append(needs, node), true
			}
		}
	}
	return needs
}

// ReadsSource reports whether any of the node's rows come from an attached source.
func (n *Node) ReadsSource() bool {
	for node := range n.All() {
		switch op := node.Op.(type) {
		case *Scan:
			return true
		case *Opaque:
			if op.Indirect {
				return true
			}
		}
	}
	return false
}

// Package plan is the typed plan of a query, and its EXPLAIN text.
package plan

import (
	"fmt"
	"iter"

	"github.com/scant-sql/scant/connector"
)

// A Node is a place in the plan. Nodes keep their identity while the plan is
// rewritten: when a source takes over an operator, its node becomes the Scan.
type Node struct {
	Op     Op
	Inputs []*Node
	// NotPushed says why work at or just above this node stayed local.
	NotPushed []string
}

// Op is *Scan, *Filter, *Project, *Sample, *Join, *Sort, *Limit or *Opaque.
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

// ColumnID names a column. Each table and subquery of a statement has an alias
// of its own, so an ID means the same column wherever it appears.
type ColumnID struct {
	Table string
	Name  string
}

// Resolver finds the column of a scan that an ID stands for.
type Resolver func(ColumnID) (connector.Column, bool)

// Expr is an expression of the query.
type Expr interface {
	// Uses lists the columns that it reads.
	Uses() []ColumnID
	// Translate puts it in the connectors' terms, or says why it cannot be.
	Translate(Resolver) (expr connector.Expr, reason string)
	String() string
}

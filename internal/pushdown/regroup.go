package pushdown

import (
	"fmt"
	"slices"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/plan"
)

// pushInnerJoins pushes a tree of inner joins, first as DuckDB has ordered it. That
// order ignores sources, so it may part two tables of one database. Inner joins can
// be regrouped freely, so each pair of scans that a key links is then offered too.
func (n negotiation) pushInnerJoins(top *plan.Node) error {
	if err := n.pushAsOrdered(top); err != nil || !isInnerJoin(top) {
		return err
	}
	var g joinGraph
	g.add(top, nil)
	waiting := g.parts
	if len(waiting) == 2 {
		return nil
	}
	g.parts = nil
	for _, next := range waiting {
		if err := n.mergeInto(&g, next); err != nil {
			return err
		}
	}
	if len(g.parts) == len(waiting) {
		return nil
	}
	err := n.rebuild(&g)
	*top = *g.parts[0].node
	if join, ok := top.Op.(*plan.Join); ok {
		join.Regrouped = true
	}
	return err
}

func isInnerJoin(node *plan.Node) bool {
	join, ok := node.Op.(*plan.Join)
	return ok && join.Type == connector.InnerJoin
}

func (n negotiation) pushAsOrdered(node *plan.Node) error {
	if !isInnerJoin(node) {
		return n.visit(node)
	}
	for _, input := range node.Inputs {
		if err := n.pushAsOrdered(input); err != nil {
			return err
		}
	}
	return n.pushJoin(node, node.Op.(*plan.Join))
}

// A joinGraph is parts to be joined, and the terms that no join among them holds yet.
type joinGraph struct {
	parts []part
	// terms are in DuckDB's order of joining.
	terms []plan.Expr
}

type part struct {
	node   *plan.Node
	tables plan.Tables
}

func (g *joinGraph) add(node *plan.Node, tables plan.Tables) {
	if !isInnerJoin(node) {
		g.parts = append(g.parts, part{node, tables})
		return
	}
	join := node.Op.(*plan.Join)
	g.add(node.Inputs[0], join.Sides[0])
	g.add(node.Inputs[1], join.Sides[1])
	g.terms = append(g.terms, join.Terms...)
}

// joinOf returns the join of two parts, on all the terms that need no other.
func (g *joinGraph) joinOf(left, right part) *plan.Join {
	join := &plan.Join{Sides: [2]plan.Tables{left.tables, right.tables}}
	both := slices.Concat(left.tables, right.tables)
	for _, term := range g.terms {
		if both.Cover(term) {
			join.Terms = append(join.Terms, term)
		}
	}
	return join
}

// joined returns the part that node, which runs join, makes of two.
func (g *joinGraph) joined(join *plan.Join, node *plan.Node) part {
	g.terms = slices.DeleteFunc(g.terms, func(term plan.Expr) bool { return slices.Contains(join.Terms, term) })
	return part{node, slices.Concat(join.Sides[0], join.Sides[1])}
}

// mergeInto adds a part to the graph, joined with every other that its source will join it to.
func (n negotiation) mergeInto(g *joinGraph, next part) error {
	for i, other := range g.parts {
		join := g.joinOf(other, next)
		join.Terms = append(join.Terms, g.implied(other.tables, next.tables)...)
		if !slices.ContainsFunc(join.Terms, func(term plan.Expr) bool { return links(term, join.Sides) }) {
			continue
		}
		node, _, err := n.offerJoin(join, other.node, next.node, false)
		if err != nil {
			return err
		}
		if node != nil {
			g.parts = slices.Delete(g.parts, i, i+1)
			return n.mergeInto(g, g.joined(join, node))
		}
	}
	g.parts = append(g.parts, next)
	return nil
}

// links reports whether a term equates a value of each side.
func links(term plan.Expr, sides [2]plan.Tables) bool {
	_, ok := keysOf(term, sides)
	return ok
}

// keysOf returns the values that a term equates, in the order of the sides.
func keysOf(term plan.Expr, sides [2]plan.Tables) ([2]plan.Expr, bool) {
	if e, ok := term.(*plan.Equality); ok {
		for _, keys := range [][2]plan.Expr{{e.Left, e.Right}, {e.Right, e.Left}} {
			if sides[0].Supply(keys[0]) && sides[1].Supply(keys[1]) {
				return keys, true
			}
		}
	}
	return [2]plan.Expr{}, false
}

// implied returns the equalities between two sides that hold only by way of other
// tables, as a = c follows from a = b and b = c.
func (g *joinGraph) implied(left, right plan.Tables) []plan.Expr {
	type class struct {
		members []plan.Expr
		linked  bool
	}
	var classes []*class
	find := func(value plan.Expr) *class {
		name := func(e plan.Expr) string { return fmt.Sprint(e.Uses(), e) }
		for _, c := range classes {
			if slices.ContainsFunc(c.members, func(member plan.Expr) bool { return name(member) == name(value) }) {
				return c
			}
		}
		classes = append(classes, &class{members: []plan.Expr{value}})
		return classes[len(classes)-1]
	}
	for _, term := range g.terms {
		if e, ok := term.(*plan.Equality); ok && !e.NullSafe && e.IsPure() {
			first, second := find(e.Left), find(e.Right)
			if first != second {
				first.members, second.members = append(first.members, second.members...), nil
			}
			first.linked = first.linked || second.linked || links(term, [2]plan.Tables{left, right})
		}
	}
	var implied []plan.Expr
	for _, c := range classes {
		l, r := slices.IndexFunc(c.members, left.Supply), slices.IndexFunc(c.members, right.Supply)
		if !c.linked && l >= 0 && r >= 0 {
			implied = append(implied, &plan.Equality{Left: c.members[l], Right: c.members[r]})
		}
	}
	return implied
}

// rebuild joins the graph's parts into one, as near as it can to DuckDB's order.
func (n negotiation) rebuild(g *joinGraph) error {
	for len(g.parts) > 1 {
		i, j := g.nextPair()
		join := g.joinOf(g.parts[i], g.parts[j])
		node := plan.New(join, g.parts[i].node, g.parts[j].node)
		if err := n.pushJoin(node, join); err != nil {
			return err
		}
		g.parts[i] = g.joined(join, node)
		g.parts = slices.Delete(g.parts, j, j+1)
	}
	return nil
}

// nextPair picks the parts that the earliest key links, or else any two.
func (g *joinGraph) nextPair() (int, int) {
	for _, term := range g.terms {
		if e, ok := term.(*plan.Equality); ok {
			i := slices.IndexFunc(g.parts, func(p part) bool { return p.tables.Supply(e.Left) })
			j := slices.IndexFunc(g.parts, func(p part) bool { return p.tables.Supply(e.Right) })
			if i >= 0 && j >= 0 && i != j {
				return i, j
			}
		}
	}
	return 0, 1
}

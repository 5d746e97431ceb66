package sqltree

import "github.com/scant-sql/scant/internal/plan"

// cte is what a reference needs to know of a common table expression.
type cte struct {
	node        *plan.Node
	columns     []columnName
	readsSource bool
}

func (t *Tree) liftCTEs(query object) []*plan.Node {
	var nodes []*plan.Node
	for _, entry := range query.get("cte_map").list("map") {
		name, body := entry.text("key"), entry.get("value").get("query_node")
		node := plan.New(&plan.Opaque{Name: "CTE", Detail: name})
		definition := &cte{node: node}
		t.ctes[name], t.definitions[node] = definition, entry
		node.Inputs = []*plan.Node{t.liftQuery(body, nil)}
		definition.columns, definition.readsSource = t.itemNames(body), node.ReadsSource()
		nodes = append(nodes, node)
	}
	return nodes
}

func (t *Tree) liftRecursion(query object) *plan.Node {
	anchor := t.liftQuery(query.get("left"), nil)
	t.recursive++
	step := t.liftQuery(query.get("right"), nil)
	t.recursive--
	op := plan.Opaque{Name: "Recursion", Reason: "Scant does not push recursive queries", Blocking: true, Repeats: true}
	return t.opaque(op, query.values("key_targets"), anchor, step)
}

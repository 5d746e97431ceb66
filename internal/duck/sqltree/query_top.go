package sqltree

import (
	"maps"
	"strconv"
)

// A Cut is a LIMIT or an OFFSET.
type Cut struct {
	Offset int64
	// Limit is negative if there is none, or if Percent holds.
	Limit int64
	// Percent is negative unless the limit is one.
	Percent float64
}

// top is the SELECTs that decide the result's order and where it is cut.
type top struct {
	// chain leads from the root down through select lists that only compute columns.
	chain      []object
	cut, order object
}

func (q Query) top() top {
	var t top
	for node := q.root; node.text("type") == "SELECT_NODE" && !node.flag(markSettled); node = node.get("from_table").get("subquery").get("node") {
		if limit := modifierOf(node, "LIMIT"); limit != nil {
			if _, isConstant := readCut(limit); t.cut != nil || !isConstant {
				break
			}
			t.cut = node
		}
		t.chain = append(t.chain, node)
		if modifierOf(node, "ORDER") != nil {
			t.order = node
			break
		}
		if !q.mapsRows(node) || node.get("where_clause") != nil || node.flag(markSample) {
			break
		}
	}
	return t
}

func readCut(modifier object) (cut Cut, isConstant bool) {
	cut, isConstant = Cut{Limit: -1, Percent: -1}, true
	if offset := modifier.get("offset"); offset != nil {
		cut.Offset, isConstant = integer(offset)
	}
	switch limit := modifier.get("limit"); {
	case !isConstant || limit == nil:
	case modifier.text("limit_type") == "ROW_COUNT":
		cut.Limit, isConstant = integer(limit)
	default:
		var err error
		cut.Percent, err = strconv.ParseFloat(literalOf(limit).text("text"), 64)
		isConstant = err == nil
	}
	return cut, isConstant
}

// IsOrdered reports whether the order of the result's rows is part of the answer.
func (q Query) IsOrdered() bool {
	return q.top().order != nil || modifierOf(q.root, "ORDER") != nil
}

// Uncut returns the query without its outermost LIMIT and OFFSET. If ranked, a last
// column gives each row's rank in the ORDER BY, which tied rows share.
func (q Query) Uncut(ranked bool) Query {
	q = q.Clone()
	t := q.top()
	if t.cut != nil {
		dropModifier(t.cut, "LIMIT")
	}
	if ranked {
		addRank(t.order)
		for i := len(t.chain) - 2; i >= 0; i-- {
			addItem(t.chain[i], addColumn(t.chain[i].get("from_table")))
		}
	}
	return q
}

// addRank ranks in a SELECT above node, so that DISTINCT and windows come first.
func addRank(node object) {
	inner, alias := maps.Clone(node), freshAlias()
	items := numberedRefs(alias, len(inner.values("select_list")))
	var keys []any
	for _, order := range modifierOf(inner, "ORDER").list("orders") {
		key := maps.Clone(order)
		key["expression"] = columnRef(numbered(alias, len(inner.values("select_list"))))
		keys = append(keys, key)
		addItem(inner, order.get("expression"))
	}
	if modifierOf(inner, "DISTINCT") == nil { // There the order also picks the row to keep.
		dropModifier(inner, "ORDER")
	}
	node.become(selectItems(append(items, windowCall("rank", keys)), subquery(inner, alias, len(inner.values("select_list")))))
}

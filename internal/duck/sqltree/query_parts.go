package sqltree

import "slices"

// A Part is a subquery at which a query's answer becomes open. It can be checked by
// itself, and then be fixed, so that the rest can be checked too.
type Part struct {
	Query Query
	// Name is for people, as in "the sample".
	Name string
	// OrderMatters is set if what reads the part can tell the order of its rows.
	OrderMatters bool

	node object
}

// Settle notes that the part has only one right answer.
func (p *Part) Settle() { p.node[markSettled] = true }

// Pin makes the query read a scan in place of the part.
func (p *Part) Pin(target string, columns int) {
	alias := freshAlias()
	ref := subquery(nil, alias, columns)
	delete(ref, "subquery")
	ref["type"], ref["function"] = "TABLE_FUNCTION", systemCall(ScanFunction, constant("STRING", target), constant("STRING", ""))
	p.node.become(selectItems(numberedRefs(alias, columns), ref))
	p.Settle()
}

// NextPart returns an outermost part that is neither settled nor pinned, or nil. It
// may rearrange the query. CTEs come first, since several parts can read one.
func (q Query) NextPart(isFloat IsFloat) *Part {
	finder := partFinder{q, q.top(), isFloat}
	for _, entry := range cteEntries(q.root) {
		if part := finder.search(entry.get("value")); part != nil {
			return part
		}
	}
	return finder.search(q.root)
}

type partFinder struct {
	Query
	outermost top
	isFloat   IsFloat
}

func (f partFinder) search(value any) (part *Part) {
	walk(value, func(node object) bool {
		if part != nil || node.flag(markSettled) || node.text("type") == "RECURSIVE_CTE_NODE" {
			return false
		}
		if node.text("type") == "SELECT_NODE" {
			part = f.at(node)
		}
		return part == nil
	})
	return part
}

func (f partFinder) at(node object) *Part {
	isInner := !sameNode(node, f.root) && !sameNode(node, f.outermost.cut)
	switch {
	case isInner && node.flag(markSample):
		return f.part(node, "the sample")
	case isInner && modifierOf(node, "LIMIT") != nil:
		return f.part(node, "the inner LIMIT or OFFSET")
	}

	sums, reader := false, ""
	for i, item := range node.list("select_list") {
		for _, call := range ownCalls(item) {
			switch freedom := f.freedom(call); {
			case freedom == Summed:
				sums = sums || f.isFloat(f.alone(node), i)
			case freedom != Fixed:
				reader = call.text("function_name") + "()"
			}
		}
		if distinct := modifierOf(node, "DISTINCT"); distinct != nil && !isDistinctKey(distinct, item) {
			reader = "DISTINCT ON"
		}
	}
	var part *Part
	switch {
	case reader != "":
		if part = f.input(node, "the input of "+reader); part != nil {
			part.OrderMatters = true
		}
	case sums && isInner:
		part = f.part(node, "the floating-point sum")
	case f.isGrouped(node) && draws(node["from_table"]):
		// A source that samples within a join can be judged only by the join's rows.
		part = f.input(node, "the input of the aggregate")
	}
	return part
}

func draws(value any) (found bool) {
	walk(value, func(o object) bool {
		found = found || o.flag(markSample) && !o.flag(markSettled)
		return !o.flag(markSettled)
	})
	return found
}

func (f partFinder) part(node object, name string) *Part {
	return &Part{Query: f.alone(node), Name: name, node: node}
}

// input returns the rows that pass a SELECT's WHERE as a part, unless they are fixed already.
func (f partFinder) input(node object, name string) *Part {
	from, where := node.get("from_table"), node.get("where_clause")
	inner := from.get("subquery").get("node")
	if inner == nil || where != nil {
		if slices.Contains([]string{"EMPTY", "EXPRESSION_LIST"}, from.text("type")) {
			return nil
		}
		delete(node, "where_clause")
		inner = f.isolate(from, object{"where_clause": where})
	}
	if inner.flag(markSettled) {
		return nil
	}
	return f.part(inner, name)
}

package pgsql

import (
	"slices"
	"strings"
)

// A Select is one SELECT of a statement, as far as its tables and conditions go.
type Select struct {
	// Outer is the SELECT in whose expressions this one stands. It is nil if this one
	// reads anything but Tables, which could hide a name of that one's.
	Outer  *Select
	Tables []*Table
	// Conditions hold for every row. They come from WHERE and from inner joins, cut at AND.
	Conditions []List
}

// A Table is a name in a FROM clause that is no function and no WITH query.
type Table struct {
	Select *Select
	Name   []string
	// Node is the name's first token, in the statement itself.
	Node  *Node
	Alias string
	// On holds the conditions under which a LEFT JOIN brings the table in.
	On []List
}

var (
	// afterFrom are the words that end a FROM or a WHERE clause.
	afterFrom = []string{"select", "where", "group", "having", "window", "qualify", "order", "limit", "offset", "fetch", "for"}
	// unusualJoins let through rows that fail a condition, or make a row depend on its neighbours.
	unusualJoins = []string{"right", "full", "anti", "semi", "asof", "positional", "pivot", "unpivot", "tablesample", "sample"}
	joinWords    = slices.Concat(unusualJoins, []string{"join", "inner", "left", "outer", "cross", "natural"})
	queryStarts  = []string{"select", "with", "from", "values", "table", "pivot", "unpivot", "describe", "summarize"}
)

// Tables returns the tables that the statement reads, at any depth.
func Tables(statement List) []*Table {
	var finder tableFinder
	finder.query(statement, nil, nil)
	return finder.found
}

// QueryStart returns how many nodes, such as EXPLAIN, stand before the statement's query.
func QueryStart(statement List) int {
	rest := statement
	if rest.Take("explain") {
		if rest.At(0).Inside.At(0).Is("analyze", "analyse") || rest.At(0).Is("analyze", "analyse") {
			rest = rest[1:]
		}
	}
	if rest.At(0).Is("describe", "summarize") && rest.At(1).Is(queryStarts...) {
		rest = rest[1:]
	}
	return len(statement) - len(rest)
}

// IsQuery reports whether the statement starts as a query can, or explains one.
func IsQuery(statement List) bool {
	first := statement.At(QueryStart(statement))
	return first.Is(queryStarts...) || first.Is("(")
}

type tableFinder struct{ found []*Table }

// query reads what may be a query. defined holds the names of the WITH queries in reach.
func (f *tableFinder) query(list List, outer *Select, defined []string) {
	list = list[QueryStart(list):]
	if !list.At(0).Is(queryStarts...) && !list.Has("union", "intersect", "except") {
		f.expressions(list, outer, defined)
		return
	}
	list, defined = f.with(list, defined)
	for _, branch := range list.Split("union", "intersect", "except") {
		_ = branch.Take("all") || branch.Take("distinct")
		block := &Select{Outer: outer}
		before, from, after := cutFrom(branch)
		plain := f.from(from, block, defined)
		if where := after; plain && where.Take("where") {
			block.Conditions = append(block.Conditions, conjuncts(upTo(where, afterFrom))...)
		}
		f.expressions(before, block, defined)
		f.expressions(after, block, defined)
	}
}

// with reads the WITH clause, if there is one, and returns what follows it.
func (f *tableFinder) with(list List, defined []string) (List, []string) {
	if !list.Take("with") {
		return list, defined
	}
	recursive := list.Take("recursive")
	var bodies []List
	first, defined := len(defined), slices.Clip(defined)
	for more := true; more; more = list.Take(",") {
		body := 1
		for body < len(list) && (!list[body].Is("(") || !list[body-1].Is("as", "materialized")) {
			body++
		}
		if body >= len(list) {
			break
		}
		defined, bodies = append(defined, list[0].Value()), append(bodies, list[body].Inside)
		list = list[body+1:]
	}
	for i, body := range bodies {
		if recursive {
			i = len(bodies)
		}
		f.query(body, nil, defined[:first+i])
	}
	return list, defined
}

func (f *tableFinder) expressions(list List, outer *Select, defined []string) {
	for _, node := range list {
		if node.Kind == Group {
			f.query(node.Inside, outer, defined)
		}
	}
}

// cutFrom finds a query's FROM clause, or the table of DESCRIBE and its like.
func cutFrom(query List) (before, from, after List) {
	for i, node := range query {
		isFrom := node.Is("from") && (!query.At(i-1).Is("distinct") || !query.At(i-2).Is("is", "not"))
		if isFrom || i == 0 && node.Is("table", "describe", "summarize", "pivot", "unpivot") {
			from = upTo(query[i+1:], afterFrom)
			if !isFrom {
				from = upTo(from, []string{"on", "using"})
			}
			return query[:i], from, query[i+1+len(from):]
		}
	}
	return query, nil, nil
}

// from reads a FROM clause, and reports whether its joins are all inner or left.
func (f *tableFinder) from(list List, block *Select, defined []string) (plain bool) {
	plain = !list.Has(unusualJoins...)
	isLeft := false
	for _, item := range list.Split(",", "join") {
		nextIsLeft := false
		for len(item) > 1 && item[len(item)-1].Is(joinWords...) && !item[len(item)-2].Is(".") {
			nextIsLeft = nextIsLeft || item[len(item)-1].Is("left")
			item = item[:len(item)-1]
		}
		table := f.item(item, block, defined)
		if table == nil {
			block.Outer = nil
		}
		// With two ON clauses in a row, joins are nested, and isLeft does not apply to both.
		switch parts := item.Split("on"); {
		case len(parts) != 2 || !plain:
		case !isLeft:
			block.Conditions = append(block.Conditions, conjuncts(parts[1])...)
		case table != nil:
			table.On = conjuncts(parts[1])
		}
		isLeft = nextIsLeft
	}
	return plain
}

// item reads one table of a FROM clause. It returns nil for anything but a name.
func (f *tableFinder) item(item List, block *Select, defined []string) *Table {
	item.Take("lateral")
	alias := ""
	if item.At(1).Is(":") {
		alias, item = item[0].Value(), item[2:]
	}
	name, rest := item.DottedName()
	if inside := item.At(0).Inside; inside.Has("join") && !inside.At(0).Is(queryStarts...) {
		f.from(inside, &Select{}, defined)
		rest = item[1:]
	}
	f.expressions(rest, nil, defined)
	if name == nil || rest.At(0).Is("(") || len(name) == 1 && slices.ContainsFunc(defined, sameName(name[0])) {
		return nil
	}
	if rest.Take("as") || rest.At(0).IsName() && !rest[0].Is("on", "using", "at") && !rest[0].Is(joinWords...) {
		alias = rest.At(0).Value()
	}
	table := &Table{Select: block, Name: name, Node: &item[0], Alias: alias}
	block.Tables, f.found = append(block.Tables, table), append(f.found, table)
	return table
}

// conjuncts cuts a condition at AND. It leaves out what it cannot cut safely.
func conjuncts(condition List) []List {
	if condition.Has("or", "between", "case") {
		return nil
	}
	var parts []List
	for _, part := range condition.Split("and") {
		if len(part) == 1 && part[0].Is("(") && !part[0].Inside.At(0).Is(queryStarts...) {
			parts = append(parts, conjuncts(part[0].Inside)...)
		} else {
			parts = append(parts, part)
		}
	}
	return parts
}

// upTo returns the nodes before the first of the keywords.
func upTo(list List, keywords []string) List {
	for i, node := range list {
		if node.Is(keywords...) && !list.At(i-1).Is(".", "as") {
			return list[:i]
		}
	}
	return list
}

func sameName(name string) func(string) bool {
	return func(other string) bool { return strings.EqualFold(name, other) }
}

package sqltree

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/scant-sql/scant/internal/plan"
)

// A Shape says what SQL leaves open in a query's answer.
type Shape struct {
	// Cut is the outermost LIMIT or OFFSET, or nil.
	Cut *Cut
	// Ranked is set if an ORDER BY fixes the order up to ties. OpenOrder says why its keys can vary.
	Ranked    bool
	OpenOrder string
	// OpenRows says why the rows beneath the cut can vary.
	OpenRows string
	// Drawn is set if that is for a sample or a cut deeper in the query.
	Drawn bool
	// Merges is set if one of several equal values, such as 0.0 and -0.0, may stand for all.
	Merges bool

	columns []Value
}

// Value says how far a column can vary, and why.
type Value struct {
	Freedom Freedom
	Cause   string
	// Sum is set for a value that is Summed.
	Sum *Sum
}

// Column describes the result's column at a position.
func (s Shape) Column(position int) Value { return valueAt(s.columns, position) }

func valueAt(values []Value, position int) Value {
	if position < len(values) {
		return values[position]
	}
	return Value{}
}

func freer(a, b Value) Value {
	if b.Freedom > a.Freedom {
		return b
	}
	return a
}

// computed describes what is computed from a value.
func (v Value) computed() Value {
	if v.Freedom == Summed || v.Freedom == Random {
		return Value{Freedom: v.Freedom + 1, Cause: v.Cause}
	}
	return v
}

// IsFloat reports whether a query's column has a floating-point type. If unsure, it says yes.
type IsFloat func(query Query, column int) bool

// tracer follows values that can vary from where they arise up to the result.
type tracer struct {
	Shape
	query   Query
	top     top
	isFloat IsFloat
	values  map[plan.ColumnID]Value
	ctes    map[string][]Value
}

// Shape works out what is open.
func (q Query) Shape(isFloat IsFloat) Shape {
	t := &tracer{query: q, top: q.top(), isFloat: isFloat, values: map[plan.ColumnID]Value{}, ctes: map[string][]Value{}}
	if t.top.cut != nil {
		cut, _ := readCut(modifierOf(t.top.cut, "LIMIT"))
		t.Cut = &cut
	}
	if t.top.order == nil && q.IsOrdered() {
		t.openRows("an ORDER BY whose keys cannot be read")
	}
	t.columns = t.traceQuery(q.root)
	return t.Shape
}

func sameNode(a, b object) bool {
	return reflect.ValueOf(a).UnsafePointer() == reflect.ValueOf(b).UnsafePointer()
}

func (t *tracer) openRows(cause string) { t.OpenRows = cmp.Or(t.OpenRows, cause) }

// decides notes that an expression decides which rows there are.
func (t *tracer) decides(expr any) { t.openRows(t.traceExpr(expr).Cause) }

func (t *tracer) traceQuery(node object) []Value {
	if node.flag(markSettled) {
		return nil
	}
	for _, entry := range node.get("cte_map").list("map") {
		t.ctes[entry.text("key")] = t.traceQuery(entry.get("value").get("query_node"))
	}
	var columns []Value
	if node.text("type") == "SELECT_NODE" {
		columns = t.traceSelect(node)
	} else {
		columns = t.traceSetOperation(node)
	}
	switch {
	case node.flag(markSample):
		t.OpenRows, t.Drawn = "a sample", true
	case modifierOf(node, "LIMIT") != nil && !sameNode(node, t.top.cut):
		t.OpenRows, t.Drawn = "an inner LIMIT or OFFSET", true
	}
	if sameNode(node, t.top.order) {
		keys := modifierOf(node, "ORDER").list("orders")
		if t.Ranked = t.traceItem(keys[0].get("expression")).Freedom != Random; t.Ranked {
			t.OpenOrder = t.traceExpr(anys(keys...)).Cause
		}
	}
	return columns
}

func (t *tracer) traceSetOperation(node object) []Value {
	keepsAll := node.text("setop_type") == "UNION" && node.flag("setop_all")
	t.Merges = t.Merges || !keepsAll
	var columns []Value
	for _, child := range append(node.list("children"), node.get("left"), node.get("right")) {
		if child == nil {
			continue
		}
		for i, value := range t.traceQuery(child) {
			if i == len(columns) {
				columns = append(columns, Value{})
			}
			if columns[i] = freer(columns[i], value.computed()); !keepsAll {
				t.openRows(value.Cause)
			}
		}
	}
	return columns
}

func (t *tracer) traceSelect(node object) []Value {
	t.traceTable(node.get("from_table"))
	t.decides([]any{node["where_clause"], node["group_expressions"], node["having"], node["qualify"]})
	distinct := modifierOf(node, "DISTINCT")
	t.Merges = t.Merges || distinct != nil || t.query.isGrouped(node)

	var columns []Value
	for i, item := range node.list("select_list") {
		value := t.traceItem(item)
		if freedom := t.query.freedom(item); freedom == Summed || freedom == Rounded {
			value = t.traceFloatCall(node, i, freedom)
		}
		if distinct != nil && isDistinctKey(distinct, item) {
			t.openRows(value.Cause)
		} else if distinct != nil {
			value = Value{Freedom: Arbitrary, Cause: "DISTINCT ON"}
		}
		columns = append(columns, value)
	}
	t.decides(distinct["distinct_on_targets"])
	return columns
}

func isDistinctKey(distinct, item object) bool {
	id, isColumn := columnID(item)
	keys := distinct.list("distinct_on_targets")
	return len(keys) == 0 || isColumn && slices.ContainsFunc(keys, func(key object) bool { return isSame(key, id) })
}

// traceFloatCall is for an item such as a sum, which is exact unless it adds floating-point numbers.
func (t *tracer) traceFloatCall(node object, position int, freedom Freedom) Value {
	call := node.list("select_list")[position]
	own := Value{Freedom: freedom, Cause: call.text("function_name") + "() of floating-point numbers"}
	input := t.traceExpr([]any{call["arguments"], call["children"], call["filter"], call["partitions"], call["orders"]})
	switch {
	case input.Freedom != Fixed || !call.flag("export_state") && !t.isFloat(t.query.alone(node), position):
		return input
	case freedom == Summed:
		own.Sum = &Sum{t.query, node, call}
	}
	return own
}

func (t *tracer) traceItem(item object) Value {
	if id, _ := columnID(item); isColumn(item) {
		return t.values[id]
	}
	if t.query.freedom(item) == Random {
		return Value{Freedom: Random, Cause: item.text("function_name") + "()"}
	}
	return t.traceExpr(item)
}

func (t *tracer) traceExpr(expr any) (value Value) {
	walk(expr, func(o object) bool {
		switch name := o.text("function_name"); {
		case o.text("class") == "COLUMN_REF":
			id, _ := columnID(o)
			value = freer(value, t.values[id].computed())
		case o.get("node") != nil:
			for _, column := range t.traceQuery(o.get("node")) {
				value = freer(value, column.computed())
			}
			return false
		case name == "unnest" || name == "unlist":
			t.decides(o["arguments"])
		case t.query.freedom(o) != Fixed:
			value = freer(value, Value{Freedom: t.query.freedom(o), Cause: name + "()"}.computed())
		}
		return true
	})
	return value
}

func (t *tracer) traceTable(ref object) {
	var columns []Value
	switch ref.text("type") {
	case "SUBQUERY":
		columns = t.traceQuery(ref.get("subquery").get("node"))
	case "BASE_TABLE":
		columns = t.ctes[ref.text("table_name")]
	case "JOIN":
		t.traceTable(ref.get("left"))
		t.traceTable(ref.get("right"))
		t.decides(ref["condition"])
		if kind := ref.text("ref_type"); kind != "REGULAR" && kind != "CROSS" {
			t.openRows("the " + kind + " join")
		}
	default:
		t.decides([]any{ref["function"], ref["values"]})
		if ref.text("with_ordinality") == "WITH_ORDINALITY" {
			t.openRows("WITH ORDINALITY")
		}
	}
	for i, id := range outputs(ref) {
		t.values[id] = valueAt(columns, i)
	}
}

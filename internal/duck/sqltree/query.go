package sqltree

import (
	"crypto/rand"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/scant-sql/scant/internal/plan"
)

// A Query is an exported plan, read for what SQL leaves open in it and not for
// pushdown. It derives the statements that tell which answers are right.
type Query struct {
	root       object
	aggregates []string
}

// Marks on a SELECT, which json_deserialize_sql ignores.
const (
	// markSample is on one that does nothing but draw a sample.
	markSample = "scant_sample"
	// markSettled is on one whose rows are known, whatever is open within it.
	markSettled = "scant_settled"
)

// ReadQuery reads an export, and gives each sample that lacks one a seed. If any
// did, seeded is the statement with those seeds, as JSON.
func ReadQuery(exported string, aggregates []string, seed func() int64) (query Query, seeded string, err error) {
	document, err := decodeObject(exported)
	if err != nil || len(document.list("statements")) != 1 {
		return Query{}, "", errNoStatement
	}
	query = Query{document.list("statements")[0].get("node"), aggregates}
	if query.fixSeeds(seed) {
		if seeded, err = query.JSON(); err != nil {
			return Query{}, "", err
		}
	}
	query.isolateSamples()
	query.isolateSums()
	return query, seeded, nil
}

func decodeObject(text string) (object, error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var decoded object
	err := decoder.Decode(&decoded)
	return decoded, err
}

// JSON returns the query for json_deserialize_sql.
func (q Query) JSON() (string, error) { return encode(statement(q.root)) }

// Clone returns a copy that can be changed by itself.
func (q Query) Clone() Query { return Query{asObject(deepCopy(q.root)), q.aggregates} }

// cteEntries returns the definitions of CTEs within value, each after those that it can read.
func cteEntries(value any) []object {
	var entries []object
	walk(value, func(o object) bool {
		if o.get("value").get("query_node") == nil {
			return true
		}
		entries = append(append(entries, cteEntries(o["value"])...), o)
		return false
	})
	return entries
}

// alone returns a copy of one of the query's SELECTs, with the CTEs that it reads.
func (q Query) alone(node object) Query {
	read := map[string]bool{}
	note := func(value any) {
		walk(value, func(o object) bool {
			read[o.text("table_name")] = true
			return true
		})
	}
	note(node)
	var outer []any
	own := cteEntries(node)
	for _, entry := range slices.Backward(cteEntries(q.root)) {
		name := entry.text("key")
		if read[name] && !slices.ContainsFunc(own, func(o object) bool { return o.text("key") == name }) {
			outer = append([]any{entry}, outer...)
			note(entry)
		}
	}
	root := maps.Clone(node)
	root["cte_map"] = object{"map": append(outer, node.get("cte_map").values("map")...)}
	return Query{root, q.aggregates}.Clone()
}

// isolate moves a table reference into a SELECT of its own, which it returns. That
// also gets the clauses, and lists the columns that the rest of the query reads.
func (q Query) isolate(ref, clauses object) object {
	inside, alias := maps.Clone(ref), freshAlias()
	clear(ref)
	tables := aliases(inside)
	var needed []plan.ColumnID
	var items []object
	for _, use := range columnRefs(q.root) {
		id, _ := columnID(use)
		if !slices.Contains(tables, id.Table) {
			continue
		}
		if !slices.Contains(needed, id) {
			needed, items = append(needed, id), append(items, columnRef(id))
		}
		renamed := numbered(alias, slices.Index(needed, id))
		use["column_names"] = append(anys(renamed.Table, renamed.Name), use.values("column_names")[2:]...)
	}
	if len(items) == 0 {
		items = append(items, constant("INTEGER", "1"))
	}
	node := selectItems(items, inside)
	maps.Copy(node, clauses)
	ref.become(subquery(node, alias, len(items)))
	return node
}

func freshAlias() string { return "v" + strings.ToLower(rand.Text()[:10]) }

func selectItems(items []object, ref object) object {
	node := selectAll(ref)
	node["select_list"] = anys(items...)
	return node
}

func numberedRefs(alias string, count int) []object {
	refs := make([]object, count)
	for i := range refs {
		refs[i] = columnRef(numbered(alias, i))
	}
	return refs
}

func addItem(node, item object) { node["select_list"] = append(node.values("select_list"), item) }

// addColumn names one more column of a subquery, and returns a reference to it.
func addColumn(ref object) object {
	id := plan.ColumnID{Table: ref.text("alias"), Name: freshAlias()}
	ref["column_name_alias"] = append(ref.values("column_name_alias"), id.Name)
	return columnRef(id)
}

func windowCall(name string, orders []any) object {
	return object{
		"class": "WINDOW", "type": "WINDOW_" + strings.ToUpper(name), "function_name": name, "orders": orders,
		"qualified_name": object{"path": anys(name)},
		"start":          "UNBOUNDED_PRECEDING", "end": "CURRENT_ROW_RANGE", "exclude_clause": "NO_OTHER",
		"ignore_nulls": false, "has_ignore_nulls": false, "distinct": false,
	}
}

func modifierOf(node object, kind string) object {
	for _, modifier := range node.list("modifiers") {
		if modifier.text("type") == kind+"_MODIFIER" {
			return modifier
		}
	}
	return nil
}

func dropModifier(node object, kind string) {
	node["modifiers"] = slices.DeleteFunc(node.values("modifiers"), func(modifier any) bool {
		return asObject(modifier).text("type") == kind+"_MODIFIER"
	})
}

// ownCalls returns the calls within value, but not those of its subqueries.
func ownCalls(value any) []object {
	var calls []object
	walk(value, func(o object) bool {
		class := o.text("class")
		if class == "FUNCTION" || class == "WINDOW" {
			calls = append(calls, o)
		}
		return class != "SUBQUERY"
	})
	return calls
}

func (q Query) isAggregate(call object) bool {
	return call.text("class") == "FUNCTION" && slices.Contains(q.aggregates, call.text("function_name"))
}

func (q Query) isGrouped(node object) bool {
	return len(node.values("group_expressions"))+len(node.values("group_sets")) > 0 ||
		slices.ContainsFunc(ownCalls([]any{node["select_list"], node["having"]}), q.isAggregate)
}

// mapsRows reports whether a SELECT makes a row of each row that passes its WHERE, and of that row alone.
func (q Query) mapsRows(node object) bool {
	reshapes := func(call object) bool {
		return call.text("class") == "WINDOW" || call.text("function_name") == "unnest" || call.text("function_name") == "unlist"
	}
	return node.text("type") == "SELECT_NODE" && !q.isGrouped(node) && node.get("qualify") == nil &&
		modifierOf(node, "DISTINCT") == nil && !slices.ContainsFunc(ownCalls(node["select_list"]), reshapes)
}

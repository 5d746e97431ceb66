package sqltree

import (
	"maps"
	"slices"

	"github.com/scant-sql/scant/internal/plan"
)

// A Stage is a part of a lowered statement that can run first, into a temporary table.
type Stage struct {
	// Query selects the part's rows, as JSON for json_deserialize_sql.
	Query string
	// KeyColumns name the columns that hold the keys that were asked for.
	KeyColumns []string
	// ReadFrom makes the statement read the rows from a temporary table.
	ReadFrom func(table string)
}

// Select returns a statement, as JSON, that reads just one side of a join of a lowered plan.
func (t *Tree) Select(side *plan.Node) (string, error) {
	return encode(statement(t.withCTEs(selectAll(t.refs[side]), OuterCTEs(side))))
}

// OuterCTEs returns the definitions that node reads and does not hold, each after those that it reads itself.
func OuterCTEs(node *plan.Node) []*plan.Node {
	var outer []*plan.Node
	seen := map[*plan.Node]bool{}
	var visit func(*plan.Node)
	visit = func(top *plan.Node) {
		for n := range top.All() {
			seen[n] = true
		}
		for n := range top.All() {
			if op, ok := n.Op.(*plan.Opaque); ok && op.CTE != nil && !seen[op.CTE] {
				visit(op.CTE)
				outer = append(outer, op.CTE)
			}
		}
	}
	visit(node)
	return outer
}

func (t *Tree) withCTEs(query object, definitions []*plan.Node) object {
	entries := slices.Clone(t.hoisted)
	for _, definition := range definitions {
		entries = append(entries, t.definitions[definition])
	}
	if len(entries) > 0 {
		query["cte_map"] = object{"map": entries}
	}
	return query
}

// StageCTE prepares to run a CTE first. Those that it reads must have been staged.
func (t *Tree) StageCTE(definition *plan.Node) (Stage, error) {
	entry := t.definitions[definition]
	query := t.withCTEs(selectAll(namedTable("", entry.text("key"))), append(OuterCTEs(definition), definition))
	text, err := encode(statement(query))
	return Stage{Query: text, ReadFrom: func(table string) {
		entry.get("value")["query_node"] = selectAll(temporary("", table))
		delete(entry.get("value"), "key_targets")
	}}, err
}

// StageSide prepares to run one side of a join first. Its OuterCTEs must have been staged.
func (t *Tree) StageSide(side *plan.Node, keys []plan.Expr) (Stage, error) {
	ref := t.refs[side]
	inside := maps.Clone(ref)
	tables := aliases(inside)
	clear(ref) // What is left of the statement shows which columns it needs.
	var needed []plan.ColumnID
	for _, id := range uses(t.query) {
		if slices.Contains(tables, id.Table) && !slices.Contains(needed, id) {
			needed = append(needed, id)
		}
	}
	ref.become(inside)

	var stage Stage
	var items []object
	for _, id := range needed {
		items = append(items, columnRef(id))
	}
	for _, key := range treesOf(keys) {
		stage.KeyColumns = append(stage.KeyColumns, numbered("", len(items)).Name)
		items = append(items, asObject(deepCopy(key)))
	}
	for i, item := range items {
		item["alias"] = numbered("", i).Name
	}
	query := t.withCTEs(selectAll(inside), OuterCTEs(side))
	query["select_list"] = anys(items...)

	stage.ReadFrom = func(table string) {
		ref.become(temporary(table, table))
		renames := map[plan.ColumnID]object{}
		for i, id := range needed {
			renames[id], t.names[numbered(table, i)] = columnRef(numbered(table, i)), t.names[id]
		}
		t.rename(renames)
	}
	var err error
	stage.Query, err = encode(statement(query))
	return stage, err
}

func temporary(alias, table string) object { return namedTable(alias, "temp", "main", table) }

// Statement returns the lowered statement as it now stands, as JSON.
func (t *Tree) Statement() (string, error) { return encode(t.document) }

package sqltree

import (
	"cmp"
	"maps"
	"strings"

	"github.com/scant-sql/scant/internal/plan"
)

// maxNameLength keeps a computed column's name from swamping the plan.
const maxNameLength = 40

// columnName is what EXPLAIN calls a column, which the export only numbers.
type columnName struct {
	table, name string
}

func (t *Tree) expr(tree object) *expr {
	return &expr{tree, func(id plan.ColumnID) string { return cmp.Or(t.names[id].name, id.Name) }, t.env.Settings}
}

// qualifiedExpr is expr with each column's table shown.
func (t *Tree) qualifiedExpr(tree object) *expr {
	return &expr{tree, func(id plan.ColumnID) string {
		column := t.names[id]
		return strings.TrimPrefix(column.table+"."+cmp.Or(column.name, id.Name), ".")
	}, t.env.Settings}
}

func (t *Tree) nameColumns(ids []plan.ColumnID, names []columnName) {
	for i := range min(len(ids), len(names)) {
		t.names[ids[i]] = names[i]
	}
}

// nameLocalColumns asks for the names of a table or file whose columns the export numbers.
func (t *Tree) nameLocalColumns(ref object, table string) {
	if t.env.ColumnNames == nil || len(uses(ref)) > 0 {
		return
	}
	bare := maps.Clone(ref)
	delete(bare, "column_name_alias")
	query, err := encode(statement(selectAll(bare)))
	if err != nil {
		return
	}
	var names []columnName
	for _, name := range t.env.ColumnNames(query) {
		names = append(names, columnName{table, name})
	}
	t.nameColumns(outputs(ref), names)
}

// itemNames names the output columns of a query that has been lifted.
func (t *Tree) itemNames(query object) []columnName {
	var names []columnName
	for _, item := range query.list("select_list") {
		if id, ok := columnID(item); ok {
			names = append(names, columnName{t.names[id].table, cmp.Or(t.names[id].name, id.Name)})
			continue
		}
		for item.text("class") == "CAST" && literalOf(item) == nil {
			item = item.get("child")
		}
		name := []rune(t.expr(item).String())
		if t.isAggregate(item) {
			name = []rune((&aggregateCall{expr: t.expr(item)}).String())
		}
		if len(name) > maxNameLength {
			name = append(name[:maxNameLength], '…')
		}
		names = append(names, columnName{name: string(name)})
	}
	return names
}

func (t *Tree) describe(trees []object) string { return t.expr(nil).describe(trees) }

package sqltree

import (
	"fmt"

	"github.com/scant-sql/scant/internal/plan"
)

func selectAll(ref object) object {
	return object{
		"type": "SELECT_NODE", "cte_map": object{}, "from_table": ref, "aggregate_handling": "STANDARD_HANDLING",
		"select_list": anys(object{"class": "STAR", "type": "STAR"}),
	}
}

func statement(query object) object { return object{"statements": anys(object{"node": query})} }

// numbered is the ID of a column of a table that is made here.
func numbered(alias string, position int) plan.ColumnID {
	return plan.ColumnID{Table: alias, Name: fmt.Sprint("c", position)}
}

func subquery(query object, alias string, columns int) object {
	names := make([]any, columns)
	for i := range names {
		names[i] = numbered(alias, i).Name
	}
	return object{"type": "SUBQUERY", "alias": alias, "column_name_alias": names, "subquery": object{"node": query}}
}

// namedTable refers to a CTE, or by its full path to a table.
func namedTable(alias string, path ...string) object {
	return object{"type": "BASE_TABLE", "alias": alias, "table_name": path[len(path)-1], "qualified_name": object{"path": anys(path...)}}
}

// innerJoin is a cross join if it has no terms.
func innerJoin(left, right object, terms []object) object {
	join := object{"type": "JOIN", "join_type": "INNER", "left": left, "right": right}
	setCondition(join, terms)
	return join
}

func setCondition(join object, terms []object) {
	join["condition"], join["ref_type"] = allOf(terms), "REGULAR"
	switch {
	case len(terms) > 0:
	case join.text("join_type") == "INNER":
		join["ref_type"] = "CROSS"
	default:
		join["condition"] = constant("BOOLEAN", "true")
	}
}

// allOf returns nil for no terms.
func allOf(terms []object) any {
	switch len(terms) {
	case 0:
		return nil
	case 1:
		return terms[0]
	}
	return object{"class": "CONJUNCTION", "type": "CONJUNCTION_AND", "children": anys(terms...)}
}

func columnRef(id plan.ColumnID) object {
	return object{"class": "COLUMN_REF", "type": "COLUMN_REF", "column_names": anys(id.Table, id.Name)}
}

func constant(kind, text string) object {
	return object{"class": "CONSTANT", "type": "VALUE_CONSTANT", "literal": object{"kind": kind, "text": text}}
}

func cast(child object, typeName string) object {
	typ := object{"class": "TYPE", "type": "TYPE", "type_name": typeName, "qualified_name": object{"path": anys(typeName)}}
	return object{"class": "CAST", "type": "OPERATOR_CAST", "child": child, "type_expr": typ}
}

func systemCall(name string, arguments ...object) object {
	named := make([]any, len(arguments))
	for i, argument := range arguments {
		named[i] = object{"expression": argument}
	}
	return object{
		"class": "FUNCTION", "type": "FUNCTION", "function_name": name, "arguments": named,
		"qualified_name": object{"path": anys("system", "main", name)},
		"order_bys":      object{"type": "ORDER_MODIFIER"},
	}
}

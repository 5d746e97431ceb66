// Package sqltree lifts DuckDB's exported plan into Scant's, and lowers the
// negotiated plan back. It works on the JSON of json_serialize_sql, and lowers by
// editing that tree, so whatever it does not understand passes through untouched.
package sqltree

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/scant-sql/scant/internal/plan"
)

// object is a node of the tree. Its accessors give zero values for what is absent.
type object map[string]any

func asObject(value any) object {
	switch value := value.(type) {
	case object:
		return value
	case map[string]any:
		return value
	}
	return nil
}

func (o object) get(key string) object { return asObject(o[key]) }

func (o object) text(key string) string {
	text, _ := o[key].(string)
	return text
}

func (o object) flag(key string) bool { return o[key] == true }

func (o object) number(key string) json.Number {
	number, _ := o[key].(json.Number)
	return number
}

func (o object) values(key string) []any {
	values, _ := o[key].([]any)
	return values
}

func (o object) list(key string) []object {
	var objects []object
	for _, value := range o.values(key) {
		objects = append(objects, asObject(value))
	}
	return objects
}

func (o object) texts(key string) []string {
	var texts []string
	for _, value := range o.values(key) {
		text, _ := value.(string)
		texts = append(texts, text)
	}
	return texts
}

// become replaces the object's contents, wherever it hangs in the tree.
func (o object) become(other object) {
	other = maps.Clone(other)
	clear(o)
	maps.Copy(o, other)
}

// becomeExpr is become for an expression, which keeps its alias.
func (o object) becomeExpr(other object) {
	alias := o.text("alias")
	o.become(other)
	o["alias"] = alias
}

func anys[T any](items ...T) []any {
	values := make([]any, len(items))
	for i, item := range items {
		values[i] = item
	}
	return values
}

// walk visits the objects in value, parents first and in a fixed order. It enters
// those for which visit returns true.
func walk(value any, visit func(object) bool) {
	if list, ok := value.([]any); ok {
		for _, item := range list {
			walk(item, visit)
		}
		return
	}
	o := asObject(value)
	if o == nil || !visit(o) {
		return
	}
	keys := make([]string, 0, 8)
	for key, child := range o {
		if list, _ := child.([]any); len(list) > 0 || asObject(child) != nil {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	for _, key := range keys {
		walk(o[key], visit)
	}
}

func deepCopy(value any) any {
	if list, ok := value.([]any); ok {
		copied := make([]any, len(list))
		for i, item := range list {
			copied[i] = deepCopy(item)
		}
		return copied
	}
	if o := asObject(value); o != nil {
		copied := make(object, len(o))
		for key, child := range o {
			if key == "children" && o.text("type") == "COMPARE_IN" {
				copied[key] = copyInList(o.values(key))
			} else {
				copied[key] = deepCopy(child)
			}
		}
		return copied
	}
	return value
}

// copyInList shares the constants, of which there may be very many, and which nothing edits.
func copyInList(children []any) []any {
	copied := slices.Clone(children)
	for i, child := range children {
		if i == 0 || literalOf(asObject(child)) == nil {
			copied[i] = deepCopy(child)
		}
	}
	return copied
}

// columnID reads a reference to a column. One with no table has an empty Table.
func columnID(expr object) (plan.ColumnID, bool) {
	if expr.text("class") != "COLUMN_REF" {
		return plan.ColumnID{}, false
	}
	names := expr.texts("column_names")
	if len(names) == 1 {
		return plan.ColumnID{Name: names[0]}, true
	}
	return plan.ColumnID{Table: names[0], Name: names[1]}, true
}

// columnRefs returns the references to columns within value.
func columnRefs(value any) []object {
	var refs []object
	walk(value, func(o object) bool {
		if o.text("class") == "COLUMN_REF" {
			refs = append(refs, o)
			return false
		}
		return literalOf(o) == nil
	})
	return refs
}

func uses(value any) []plan.ColumnID {
	var ids []plan.ColumnID
	for _, ref := range columnRefs(value) {
		id, _ := columnID(ref)
		ids = append(ids, id)
	}
	return ids
}

// outputs returns the IDs of a table reference's columns.
func outputs(ref object) []plan.ColumnID {
	var ids []plan.ColumnID
	for _, name := range ref.texts("column_name_alias") {
		ids = append(ids, plan.ColumnID{Table: ref.text("alias"), Name: name})
	}
	return ids
}

func encode(document object) (string, error) {
	text, err := json.Marshal(document)
	// json_deserialize_sql would quietly cut the text short there.
	if bytes.Contains(bytes.ReplaceAll(text, []byte(`\\`), nil), []byte(`\u0000`)) {
		return "", errors.New("a constant holds a NUL character")
	}
	return string(text), err
}

// selects returns the SELECTs within value, outer ones first.
func selects(value any) []object {
	var found []object
	walk(value, func(o object) bool {
		if o.text("type") == "SELECT_NODE" {
			found = append(found, o)
		}
		return o["column_names"] == nil && literalOf(o) == nil
	})
	return found
}

func argumentsOf(function object) []object {
	var arguments []object
	for _, argument := range function.list("arguments") {
		arguments = append(arguments, argument.get("expression"))
	}
	return arguments
}

// Package guard decides what a server's client may run. It works on DuckDB's own
// parse of a statement, and admits only what it knows.
package guard

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Reads is everything that a query names. It is the same for every user.
type Reads struct {
	// Tables leaves out the query's own CTEs.
	Tables    [][]string
	Calls     []Call
	Functions []string
	// Lists is set by SHOW TABLES and its kin.
	Lists bool
	// Explained is for the caller to set, if the query stands in an EXPLAIN.
	Explained bool
	// unknown describes the first thing that no query may hold.
	unknown string
}

// A Call is the use of a table function.
type Call struct {
	Name      []string
	Arguments []Argument
}

// An Argument is what can be told of one without running it.
type Argument struct {
	// Name is empty for one that goes by its position.
	Name string
	// Texts is set for a quoted text, and for a list of them.
	Texts []string
	// Fields is set for a struct that is written out.
	Fields []string
}

type node = map[string]any

// ErrNotQuery is Read's error for a statement of any other type.
var ErrNotQuery = &Refusal{
	Code: codeDenied, Message: "permission denied: this server only runs queries",
	Hint: "It takes SELECT in its many forms, DESCRIBE, SUMMARIZE, SHOW TABLES and EXPLAIN. A PIVOT must list its values with IN.",
}

// Read finds what a statement names, in the tree from json_serialize_sql.
func Read(tree string) (*Reads, error) {
	var parsed struct {
		Error      bool
		Kind       string `json:"error_type"`
		Message    string `json:"error_message"`
		Statements []node
	}
	if err := json.Unmarshal([]byte(tree), &parsed); err != nil {
		return nil, &Refusal{Code: codeTooComplex, Message: "the statement is nested too deeply"}
	}
	switch {
	case parsed.Error && strings.HasPrefix(parsed.Message, "Max expression depth"):
		return nil, &Refusal{Code: codeTooComplex, Message: "the statement nests operators too deeply: give an inner part a name with WITH"}
	case parsed.Error && parsed.Kind == "parser":
		return nil, &Refusal{Code: codeSyntax, Message: parsed.Message}
	case parsed.Error:
		return nil, ErrNotQuery
	case len(parsed.Statements) != 1:
		return nil, &Refusal{Code: codeSyntax, Message: fmt.Sprintf("expected one statement, found %d", len(parsed.Statements))}
	}
	r := &Reads{}
	r.walk(parsed.Statements[0], nil)
	slices.Sort(r.Functions)
	r.Functions = slices.Compact(r.Functions)
	return r, nil
}

// walk visits every part of a tree, whatever its key, so that a clause that is new to us hides nothing.
func (r *Reads) walk(value any, ctes []string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			r.walk(item, ctes)
		}
	case node:
		kind := text(value, "type")
		_, isExpression := value["class"]
		_, hasAlias := value["alias"]
		_, hasCTEs := value["cte_map"]
		switch {
		case hasCTEs:
			r.query(value, kind, ctes)
			return
		case hasAlias && !isExpression && kind != "":
			r.table(value, kind, ctes)
		case text(value, "function_name") != "":
			r.Functions = append(r.Functions, fold(text(value, "function_name")))
		}
		r.walkFields(value, ctes)
	}
}

func (r *Reads) walkFields(n node, ctes []string, except ...string) {
	for _, key := range slices.Sorted(maps.Keys(n)) {
		if !slices.Contains(except, key) {
			r.walk(n[key], ctes)
		}
	}
}

// query follows DuckDB's scopes: a CTE sees those before it, and sees itself only
// after its UNION. Anywhere else, its name is a table's or a file's.
func (r *Reads) query(n node, kind string, ctes []string) {
	for _, entry := range list(child(n, "cte_map"), "map") {
		r.walk(entry["value"], ctes)
		ctes = append(slices.Clip(ctes), fold(text(entry, "key")))
	}
	switch kind {
	case "SELECT_NODE", "SET_OPERATION_NODE":
		r.walkFields(n, ctes, "cte_map")
	case "RECURSIVE_CTE_NODE":
		r.walkFields(n, ctes, "cte_map", "right")
		name := fold(text(n, "cte_name"))
		if ctes = append(slices.Clip(ctes), name); len(list(n, "key_targets")) > 0 {
			ctes = append(ctes, "recurring\x00"+name) // USING KEY gives its rows so far this name.
		}
		r.walk(n["right"], ctes)
	default:
		r.refuse("a write inside a query")
	}
}

func (r *Reads) table(n node, kind string, ctes []string) {
	switch kind {
	case "JOIN", "SUBQUERY", "EXPRESSION_LIST", "EMPTY", "PIVOT":
	case "BASE_TABLE":
		if name := pathOf(n); !slices.Contains(ctes, fold(strings.Join(name, "\x00"))) {
			r.Tables = append(r.Tables, name)
		}
	case "TABLE_FUNCTION":
		function := child(n, "function")
		call := Call{Name: pathOf(function)}
		for _, argument := range list(function, "arguments") {
			call.Arguments = append(call.Arguments, argumentOf(argument))
		}
		r.Calls = append(r.Calls, call)
		delete(function, "function_name") // The walk goes on to the arguments, and this is no scalar.
	case "SHOW_REF":
		r.show(n)
	default:
		r.refuse("a table of the kind " + kind)
	}
}

func (r *Reads) show(n node) {
	switch kind, name := text(n, "show_type"), text(n, "table_name"); {
	case (kind == "DESCRIBE" || kind == "SUMMARY") && child(n, "query") != nil:
	case kind == "DESCRIBE" || kind == "SUMMARY":
		r.Tables = append(r.Tables, pathOf(n))
	case kind == "SHOW_FROM", kind == "SHOW_SPECIAL" && slices.Contains([]string{`"tables"`, `"databases"`, `"schemas"`, "__show_tables_expanded"}, name):
		r.Lists = true
	default:
		r.refuse("SHOW " + name)
	}
}

func (r *Reads) refuse(what string) {
	if r.unknown == "" {
		r.unknown = what
	}
}

func argumentOf(n node) Argument {
	argument, value := Argument{Name: text(n, "name")}, child(n, "expression")
	if left := child(value, "left"); argument.Name == "" && text(value, "type") == "COMPARE_EQUAL" && text(left, "type") == "COLUMN_REF" {
		argument.Name = strings.Join(texts(left, "column_names"), ".") // DuckDB's own functions take name = value.
		return argument
	}
	items := []node{value}
	switch strings.Join(pathOf(value), ".") {
	case "list_value":
		items = nil
		for _, item := range list(value, "arguments") {
			items = append(items, child(item, "expression"))
		}
	case "struct_pack":
		for _, field := range list(value, "arguments") {
			argument.Fields = append(argument.Fields, text(field, "name"))
		}
	}
	for _, item := range items {
		constant := child(item, "literal")
		if text(item, "class") != "CONSTANT" || text(constant, "kind") != "STRING" {
			return Argument{Name: argument.Name, Fields: argument.Fields}
		}
		argument.Texts = append(argument.Texts, text(constant, "text"))
	}
	return argument
}

func text(n node, key string) string {
	value, _ := n[key].(string)
	return value
}

func child(n node, key string) node {
	value, _ := n[key].(node)
	return value
}

func list(n node, key string) []node { return itemsOf[node](n, key) }

func texts(n node, key string) []string { return itemsOf[string](n, key) }

func itemsOf[T any](n node, key string) []T {
	values, _ := n[key].([]any)
	items := make([]T, len(values))
	for i, value := range values {
		items[i], _ = value.(T)
	}
	return items
}

func pathOf(n node) []string { return texts(child(n, "qualified_name"), "path") }

// fold ignores case as DuckDB does. Unicode's folding would make names equal that it keeps apart.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r - 'A' + 'a'
		}
		return r
	}, name)
}

package avrofile

import (
	"encoding/json"
	"fmt"
	"strings"
)

// A node is an Avro type of those that Paimon writes. Each takes a byte at
// least, so that a block's length bounds every count in it.
type node struct {
	kind, logical string
	// parts are a record's fields, or what an array, a map or a union with null holds.
	parts []*node
	names []string
	// nullBranch is the place of null in a union.
	nullBranch int64
}

func parseSchema(text []byte) (*node, error) {
	var tree any
	if err := json.Unmarshal(text, &tree); err != nil {
		return nil, fmt.Errorf("its schema: %w", err)
	}
	return records{}.parse(tree)
}

// records are those that are complete and can be named again, so none can hold itself.
type records map[string]*node

func (known records) parse(tree any) (*node, error) {
	switch tree := tree.(type) {
	case string:
		switch tree {
		case "boolean", "int", "long", "float", "double", "bytes", "string":
			return &node{kind: tree}, nil
		}
		if record := known[unqualified(tree)]; record != nil {
			return record, nil
		}
	case []any:
		for branch := range tree {
			if len(tree) == 2 && tree[branch] == "null" {
				return known.holder(&node{kind: "union", nullBranch: int64(branch)}, tree[1-branch])
			}
		}
	case map[string]any:
		switch kind, _ := tree["type"].(string); kind {
		case "array":
			return known.holder(&node{kind: kind}, tree["items"])
		case "map":
			return known.holder(&node{kind: kind}, tree["values"])
		case "record":
			return known.parseRecord(tree)
		default:
			n, err := known.parse(kind)
			if err == nil {
				n.logical, _ = tree["logicalType"].(string)
			}
			return n, err
		}
	}
	return nil, fmt.Errorf("its schema has the type %.40q, which Paimon does not write", fmt.Sprint(tree))
}

func (known records) holder(n *node, part any) (*node, error) {
	parsed, err := known.parse(part)
	n.parts = []*node{parsed}
	return n, err
}

func (known records) parseRecord(tree map[string]any) (*node, error) {
	record := &node{kind: "record"}
	name, _ := tree["name"].(string)
	fields, _ := tree["fields"].([]any)
	if len(fields) == 0 {
		return nil, fmt.Errorf("its record %.40q has no fields", name)
	}
	for _, field := range fields {
		field, _ := field.(map[string]any)
		part, err := known.parse(field["type"])
		if err != nil {
			return nil, err
		}
		fieldName, _ := field["name"].(string)
		record.parts, record.names = append(record.parts, part), append(record.names, fieldName)
	}
	known[unqualified(name)] = record
	return record, nil
}

func unqualified(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

package sqltree

import (
	"errors"
	"slices"
	"strings"
)

var errNoStatement = errors.New("the statement has no tree")

var (
	effectfulCalls = strings.Fields(`nextval setval setseed write_log checkpoint force_checkpoint dbgen dsdgen
		enable_logging disable_logging enable_profiling disable_profiling truncate_duckdb_logs
		create_external_resource destroy_external_resource register_external_resource
		deregister_external_resource register_external_resource_type`)
	// WritingWords start the statements that change data, and can follow WITH.
	WritingWords = []string{"insert", "update", "delete", "merge", "copy"}
)

// SideEffect names something that a statement's tree changes by running, if it has any.
// It fails if DuckDB gave no tree.
func SideEffect(tree string) (string, error) {
	document, err := decodeObject(tree)
	if err != nil || document.flag("error") {
		return "", errNoStatement
	}
	var effect string
	walk(document, func(o object) bool {
		kind, isQuery := strings.CutSuffix(o.text("type"), "_NODE")
		verb, _, _ := strings.Cut(kind, "_")
		switch name := strings.ToLower(o.text("function_name")); {
		case slices.Contains(effectfulCalls, name):
			effect = name + "()"
		case isQuery && slices.Contains(WritingWords, strings.ToLower(verb)):
			effect = verb
		}
		return effect == ""
	})
	return effect, nil
}

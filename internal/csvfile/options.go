package csvfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Options are those of read_csv or COPY, as the user gave them: each one's value as JSON, by its Canonical name.
type Options map[string]json.RawMessage

// Scant's additions to DuckDB's options.
const (
	keepEmptyRows = "keep_empty_rows"
	keepTotalRow  = "keep_total_row"
)

var aliases = map[string]string{
	"sep": "delim", "separator": "delim", "delimiter": "delim", "null": "nullstr", "column_names": "names",
	"date_format": "dateformat", "timestamp_format": "timestampformat", "column_types": "types", "dtypes": "types",
}

// Canonical returns one name for an option that has several.
func Canonical(name string) string {
	name = strings.ToLower(name)
	if canonical, ok := aliases[name]; ok {
		return canonical
	}
	return name
}

func (o Options) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return o[name] != nil })
}

// Text returns an option's value without any quotes.
func (o Options) Text(name string) string {
	var text string
	if json.Unmarshal(o[name], &text) != nil {
		return string(o[name])
	}
	return text
}

func (o Options) isOn(name string) bool {
	return slices.Contains([]string{"true", "t", "1", "on", "yes"}, strings.ToLower(o.Text(name)))
}

func (o Options) isOff(name string) bool { return o.has(name) && !o.isOn(name) }

func (o Options) list(name string) []string {
	var list []string
	if json.Unmarshal(o[name], &list) != nil && o.has(name) {
		return []string{o.Text(name)}
	}
	return list
}

func (o Options) check() error {
	for _, name := range []string{keepEmptyRows, keepTotalRow} {
		if _, err := strconv.ParseBool(o.Text(name)); err != nil && o.has(name) {
			return fmt.Errorf("the option %s takes true or false", name)
		}
	}
	return nil
}

// lenient reports whether the user has said what becomes of rows that do not fit.
func (o Options) lenient() bool {
	return o.isOn("ignore_errors") || o.isOn("store_rejects") || o.isOn("null_padding") || o.isOff("strict_mode")
}

// typeOf returns the type that the user gave a column, in capitals, or "".
func (o Options) typeOf(index int, name string) string {
	if names := o.list("names"); index < len(names) {
		name = names[index]
	}
	var byName map[string]string
	var inOrder []string
	if json.Unmarshal(o["types"], &byName) != nil {
		inOrder = o.list("types")
	}
	if o.has("columns") {
		inOrder = valuesInOrder(o["columns"])
	}
	for key, declared := range byName {
		if strings.EqualFold(key, name) {
			return strings.ToUpper(declared)
		}
	}
	switch {
	case index < len(inOrder):
		return strings.ToUpper(inOrder[index])
	case o.isOn("all_varchar"):
		return "VARCHAR"
	}
	return ""
}

func valuesInOrder(object json.RawMessage) []string {
	var values []string
	decoder := json.NewDecoder(bytes.NewReader(object))
	for i := 0; ; i++ {
		token, err := decoder.Token()
		if err != nil {
			return values
		}
		if text, ok := token.(string); ok && i%2 == 0 { // The opening brace comes first.
			values = append(values, text)
		}
	}
}

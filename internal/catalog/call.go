package catalog

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/scant-sql/scant/connector"
)

// SampleFunction is the table function that reaches every field of a TableSample.
const SampleFunction = "table_sample"

// Target encodes a dotted name as the text that stands for it in a scan call.
// It holds no query's state, so a view may keep it.
func Target(name []string) string {
	text, _ := json.Marshal(name) // A list of strings always encodes.
	return string(text)
}

// Resolve finds what a scan call reads. target is from Target, PastTarget or Kind.Target,
// or is SampleFunction; arguments is a JSON object, or empty.
func (c *Catalog) Resolve(target, arguments string) (Table, *connector.TableSample, error) {
	if target == SampleFunction {
		return c.resolveSample(arguments)
	}
	if kind, ok := strings.CutPrefix(target, listingPrefix); ok {
		table, err := c.listing(Kind(kind), arguments)
		return table, nil, err
	}
	encoded, isPast := strings.CutPrefix(target, pastPrefix)
	var name []string
	if err := json.Unmarshal([]byte(encoded), &name); err != nil {
		return Table{}, nil, fmt.Errorf("%q does not name a table", target)
	}
	options, err := ParseOptions([]byte(arguments))
	if err != nil {
		return Table{}, nil, err
	}
	if isPast {
		table, err := c.pastTable(name, options)
		return table, nil, err
	}
	table, err := c.Table(name, options)
	return table, nil, err
}

// ParseOptions turns each argument into text, as Spark does: 3 is "3", true is
// "true" and a list is JSON. A NULL argument is left out.
func ParseOptions(arguments []byte) (map[string]string, error) {
	if len(arguments) == 0 {
		return nil, nil
	}
	var values map[string]json.RawMessage
	if json.Unmarshal(arguments, &values) != nil {
		return nil, fmt.Errorf("options must be named, and their numbers finite")
	}
	options := map[string]string{}
	for name, value := range values {
		text := string(value)
		if strings.HasPrefix(text, `"`) {
			if err := json.Unmarshal(value, &text); err != nil {
				return nil, fmt.Errorf("option %q: %w", name, err)
			}
		} else if text == "null" {
			continue
		}
		options[name] = text
	}
	return options, nil
}

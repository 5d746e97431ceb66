package check

import (
	"cmp"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/secret"
	"github.com/scant-sql/scant/internal/sqltext"
)

const namePart = `("([^"]|"")+"|[^\s."()',;]+)`

var (
	plainName = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)
	tableForm = regexp.MustCompile(`(?s)^` + namePart + `(\.` + namePart + `){1,2}(\s*\(.*\))?$`)
	// argument matches a constant, and the name before it if it has one.
	argument = regexp.MustCompile(`(?:['"]?(\w+)['"]?\s*(?::=|=>|=|:)\s*)?('(?:[^']|'')*'|\b\d+)`)
)

// TableSQL writes a source's table as Check takes it.
func (c *Checker) TableSQL(source string, req connector.TableRequest) string {
	name := dotted(source, req.Table, c.quoteName)
	if len(req.Options) == 0 {
		return name
	}
	return name + "(" + c.optionsSQL(req.Options, " := ") + ")"
}

func dotted(source string, table connector.TableName, quote func(string) string) string {
	if table.Schema == "" {
		return quote(source) + "." + quote(table.Name)
	}
	return quote(source) + "." + quote(table.Schema) + "." + quote(table.Name)
}

func (c *Checker) optionsSQL(options map[string]string, sign string) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(options)) {
		pairs = append(pairs, c.quoteName(name)+sign+sqltext.QuoteString(options[name]))
	}
	return strings.Join(pairs, ", ")
}

// secretsIn returns what masks a call's options that look secret, in the texts of a report.
// Other options stay, so that its queries can be run.
func secretsIn(table string) *strings.Replacer {
	var pairs []string
	masked := argument.ReplaceAllStringFunc(table, func(text string) string {
		parts := argument.FindStringSubmatch(text)
		name, value := cmp.Or(parts[1], sqltext.PathOption), parts[2]
		if !secret.IsName(name) && !isSecretURL(strings.Trim(value, "'")) {
			return text
		}
		mask := "'<option " + name + ">'"
		pairs = append(pairs, "'"+strings.Trim(value, "'")+"'", mask) // As table_sample is given it.
		return strings.TrimSuffix(text, value) + mask
	})
	return strings.NewReplacer(append([]string{table, masked}, pairs...)...)
}

func isSecretURL(text string) bool {
	address, err := url.Parse(text)
	if err != nil {
		return strings.Contains(text, "://")
	}
	return address.User != nil || slices.ContainsFunc(slices.Collect(maps.Keys(address.Query())), secret.IsName)
}

package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/scant-sql/scant/connector"
)

// shownTables is how many names an error lists when none is near.
const shownTables = 5

// match finds the one table whose name differs from want only in case.
func match(want connector.TableName, listing connector.Catalog) (connector.TableName, error) {
	schema := cmp.Or(want.Schema, listing.DefaultSchema)
	var found []connector.TableName
	for _, table := range listing.Tables {
		if strings.EqualFold(table.Schema, schema) && strings.EqualFold(table.Name, want.Name) {
			found = append(found, table)
		}
	}
	switch len(found) {
	case 0:
		return want, fmt.Errorf("%w: %q (%s)", connector.ErrNoTable, want, suggest(want, listing))
	case 1:
		return found[0], nil
	}
	return want, fmt.Errorf("%q could be %q or %q: spell it exactly", want, found[0], found[1])
}

func suggest(want connector.TableName, listing connector.Catalog) string {
	if len(listing.Tables) == 0 {
		return "the source has no tables"
	}
	short := func(table connector.TableName) string {
		if table.Schema == listing.DefaultSchema && want.Schema == "" {
			return table.Name
		}
		return table.String()
	}
	schema := cmp.Or(want.Schema, listing.DefaultSchema)
	nearest := slices.MinFunc(listing.Tables, func(a, b connector.TableName) int {
		return cmp.Or(distance(a.Name, want.Name)-distance(b.Name, want.Name), distance(a.Schema, schema)-distance(b.Schema, schema))
	})
	if isNear(nearest.Name, want.Name) {
		return fmt.Sprintf("did you mean %q?", short(nearest))
	}
	if _, err := MatchSchema(schema, listing); err != nil {
		return err.Error()
	}
	var names []string
	for _, table := range listing.Tables[:min(len(listing.Tables), shownTables)] {
		names = append(names, short(table))
	}
	if more := len(listing.Tables) - shownTables; more > 0 {
		names = append(names, fmt.Sprintf("and %d more: see SHOW TABLES", more))
	}
	return "it has " + strings.Join(names, ", ")
}

// schemasOf returns the default schema and those that hold a table.
func schemasOf(listing connector.Catalog) []string {
	var schemas []string
	if listing.DefaultSchema != "" {
		schemas = append(schemas, listing.DefaultSchema)
	}
	for _, table := range listing.Tables {
		schemas = append(schemas, table.Schema)
	}
	slices.Sort(schemas)
	return slices.Compact(schemas)
}

// MatchSchema returns a schema's name as the source spells it.
func MatchSchema(want string, listing connector.Catalog) (string, error) {
	schemas := schemasOf(listing)
	nearest, ok := Nearest(want, schemas)
	switch {
	case slices.Contains(schemas, want):
		return want, nil
	case strings.EqualFold(nearest, want):
		return nearest, nil
	case ok:
		return "", fmt.Errorf("it has no schema %q: did you mean %q?", want, nearest)
	}
	return "", fmt.Errorf("it has no schema %q: see SHOW SCHEMAS", want)
}

// Nearest returns the name that want is most likely a misspelling of, if any is near.
func Nearest(want string, names []string) (string, bool) {
	if len(names) == 0 {
		return "", false
	}
	nearest := slices.MinFunc(names, func(a, b string) int { return distance(a, want) - distance(b, want) })
	return nearest, isNear(nearest, want)
}

func distance(a, b string) int {
	return levenshtein.ComputeDistance(strings.ToLower(a), strings.ToLower(b))
}

func isNear(name, want string) bool { return distance(name, want) <= max(2, len(want)/3) }

// NoSource returns the error for a name that none of sources has.
func NoSource(name string, sources []Source) error {
	var names []string
	for _, source := range sources {
		names = append(names, source.Name)
	}
	if nearest, ok := Nearest(name, names); ok {
		return fmt.Errorf("no source is attached as %q: did you mean %q?", name, nearest)
	}
	return fmt.Errorf("no source is attached as %q", name)
}

// ColumnNames returns the columns of the tables that have been looked up.
func (c *Catalog) ColumnNames() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	var names []string
	for _, table := range c.tables {
		for _, field := range table.Scan.Schema().Fields() {
			names = append(names, field.Name)
		}
	}
	slices.Sort(names)
	return names
}

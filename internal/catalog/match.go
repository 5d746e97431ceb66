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
	distance := func(table connector.TableName) int {
		return levenshtein.ComputeDistance(strings.ToLower(table.Name), strings.ToLower(want.Name))
	}
	short := func(table connector.TableName) string {
		if table.Schema == listing.DefaultSchema {
			return table.Name
		}
		return table.String()
	}
	nearest := slices.MinFunc(listing.Tables, func(a, b connector.TableName) int {
		return cmp.Compare(distance(a), distance(b))
	})
	if distance(nearest) <= max(2, len(want.Name)/3) {
		return fmt.Sprintf("did you mean %q?", short(nearest))
	}
	var names []string
	for _, table := range listing.Tables[:min(len(listing.Tables), shownTables)] {
		names = append(names, short(table))
	}
	if more := len(listing.Tables) - shownTables; more > 0 {
		names = append(names, fmt.Sprintf("and %d more: see SHOW ALL TABLES", more))
	}
	return "it has " + strings.Join(names, ", ")
}

package pgcatalog

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/pgsql"
	"github.com/scant-sql/scant/internal/pgwire"
	"github.com/scant-sql/scant/internal/sqltext"
)

// foundFor is how long a bare name is taken to mean the same table, which spares
// a run of quick queries the listing.
const foundFor = 5 * time.Second

type foundTable struct {
	sql string
	// path is the search path on which the table was found.
	path []string
	at   time.Time
}

// source returns an attached source's own spelling of its name, or nothing.
func (t *Translator) source(name string) string { return anyCase(t.Sources.Names(), name) }

func (t *Translator) view(name string) string { return anyCase(t.Sources.Views(), name) }

// anyCase finds a name as DuckDB does, but prefers an exact match.
func anyCase(names []string, name string) (found string) {
	for _, other := range names {
		if other == name || found == "" && strings.EqualFold(other, name) {
			found = other
		}
	}
	return found
}

// splitSchema takes apart the name of a source's schema. For the default one, schema is empty.
func (t *Translator) splitSchema(name string) (source, schema string) {
	for end := len(name); end > 0; end = strings.LastIndexByte(name[:end], '.') {
		if source = t.source(name[:end]); source != "" {
			return source, strings.TrimPrefix(name[end:], ".")
		}
	}
	return "", ""
}

// schemaOf is the catalog's name for the schema of a source's table.
func schemaOf(source string, listing connector.Catalog, table connector.TableName) string {
	if table.Schema == listing.DefaultSchema {
		return source
	}
	return source + "." + table.Schema
}

// isSchema reports whether a schema could exist, which takes no listing.
func (t *Translator) isSchema(name string) bool {
	source, _ := t.splitSchema(name)
	return source != "" || name == ViewSchema || name == catalogSchema || name == standardSchema
}

// path returns the schemas of the search path that could exist, in their sources' spelling.
func (t *Translator) path() []string {
	var path []string
	for _, name := range t.Session.SearchPath() {
		if source, schema := t.splitSchema(name); source != "" {
			name = strings.TrimSuffix(source+"."+schema, ".")
		}
		if t.isSchema(name) && !slices.Contains(path, name) {
			path = append(path, name)
		}
	}
	return path
}

// catalogTable returns the catalog's table that a FROM clause names, or nil.
func catalogTable(mention *pgsql.Table) *table {
	if len(mention.Name) > 1 || strings.HasPrefix(mention.Name[0], helperPrefix) {
		return nil
	}
	return tableByName()[mention.Name[0]]
}

// placeTables edits each bare name of a table to say where the search path finds it.
// DuckDB's own search path will not do: it knows only the tables that were read before.
func (t *translation) placeTables(mentions []*pgsql.Table) error {
	for _, mention := range mentions {
		name := mention.Name[0]
		switch short, isStandard := strings.CutPrefix(name, standardSchema+"."); {
		case len(mention.Name) > 1:
		case tableByName()[name] == nil:
			if mention.Node.Kind == pgsql.Word {
				name = mention.Node.Text
			}
			found, err := t.find(name)
			if err != nil {
				return err
			}
			mention.Node.Text = cmp.Or(found, mention.Node.Text)
		case isStandard && mention.Alias == "":
			mention.Node.Text += " AS " + sqltext.QuoteName(short)
		}
	}
	return nil
}

// find returns the SQL for the first table on the search path that has the name, or nothing.
func (t *translation) find(name string) (string, error) {
	path := t.path()
	if found, ok := t.found[name]; ok && time.Since(found.at) < foundFor && slices.Equal(found.path, path) {
		return found.sql, nil
	}
	for _, schema := range path {
		if schema == ViewSchema && t.view(name) != "" {
			return "", nil
		}
		source, _ := t.splitSchema(schema)
		if source == "" {
			continue
		}
		var err error
		listing, ok := t.listed[source]
		if !ok {
			listing, err = t.list(source)
			t.listed[source] = listing
		}
		if t.ctx.Err() != nil {
			return "", context.Cause(t.ctx)
		} else if err != nil {
			// To pass over it might be to read another table than yesterday.
			failure := pgwire.Errorf("58000", "cannot tell whether %q is a table of %s, which is on the search path: %v", name, source, err)
			failure.Hint = "Name the table as source.table, or leave that source out with SET search_path."
			return "", failure
		}
		if sql := findIn(source, listing, schema, name); sql != "" {
			if t.found == nil {
				t.found = map[string]foundTable{}
			}
			t.found[strings.Clone(name)] = foundTable{sql, path, time.Now()}
			return sql, nil
		}
	}
	return "", nil
}

func findIn(source string, listing connector.Catalog, schema, name string) string {
	for _, table := range listing.Tables {
		if !strings.EqualFold(table.Name, name) || !strings.EqualFold(schemaOf(source, listing, table), schema) {
			continue
		}
		// The name stays as it was typed, for the engine to choose between tables that differ in case.
		sql := sqltext.QuoteName(source) + "."
		if table.Schema != listing.DefaultSchema {
			sql += sqltext.QuoteName(table.Schema) + "."
		}
		return sql + sqltext.QuoteName(name)
	}
	return ""
}

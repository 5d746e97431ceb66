package pgcatalog

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/scant-sql/scant/internal/pgsql"
)

// needs is what a statement must know of the sources. Each is a union of scopes.
type needs struct {
	schemas, tables, columns []scope
	// path is set when it matters which tables the search path finds.
	path bool
}

// A role is what a catalog column says about a schema or a table.
type role int

const (
	tableID role = iota + 1
	tableName
	schemaID
	schemaName
)

var roles = map[string]role{
	"pg_class.oid": tableID, "attrelid": tableID,
	"relname": tableName, "tablename": tableName, "viewname": tableName, "table_name": tableName,
	"pg_namespace.oid": schemaID, "relnamespace": schemaID,
	"nspname": schemaName, "schemaname": schemaName, "table_schema": schemaName, "schema_name": schemaName,
}

var (
	ofSchemas = []string{"pg_namespace", "information_schema.schemata"}
	ofColumns = []string{"pg_attribute", "information_schema.columns"}
	ofTables  = []string{"pg_class", "pg_tables", "information_schema.tables", "information_schema.table_privileges"}
	ofViews   = []string{"pg_views", "information_schema.views"}
)

// Past these sizes a statement is not narrowed, so that narrowing stays quick.
const (
	maxTables     = 64
	maxConditions = 64
	maxPattern    = 1000
)

// findNeeds works out from the statement's conditions which sources must be asked, and for what.
func (t *translation) findNeeds(mentions []*pgsql.Table) {
	for _, mention := range mentions {
		table := catalogTable(mention)
		if table == nil {
			continue
		}
		t.readsCatalog = true
		var s scope
		if len(mentions) <= maxTables && !t.dry {
			s = t.scopeOf(mention, map[*pgsql.Table]bool{})
		}
		switch {
		case slices.Contains(ofSchemas, table.name):
			t.needs.schemas = append(t.needs.schemas, s)
		case slices.Contains(ofColumns, table.name):
			t.needs.tables, t.needs.columns = append(t.needs.tables, s), append(t.needs.columns, s)
		case slices.Contains(ofTables, table.name):
			t.needs.tables = append(t.needs.tables, s)
		case slices.Contains(ofViews, table.name):
			t.needs.tables = append(t.needs.tables, scope{schemas: []pattern{{exact: []string{ViewSchema, catalogSchema, standardSchema}}}})
		}
	}
}

// scopeOf returns the rows of one mention that can reach its SELECT's result. It follows
// equalities to the other tables of that SELECT, and of the one around it.
func (t *translation) scopeOf(mention *pgsql.Table, seen map[*pgsql.Table]bool) (s scope) {
	if seen[mention] {
		return s
	}
	seen[mention] = true
	conditions := slices.Concat(mention.On, mention.Select.Conditions)
	for _, other := range mention.Select.Tables {
		if other != mention && t.mustMatch(other) {
			conditions = append(conditions, other.On...)
		}
	}
	for _, condition := range conditions[:min(len(conditions), maxConditions)] {
		s = s.and(t.pinned(mention, condition))
		if sides := condition.Split("="); len(sides) == 2 {
			s = s.and(t.joined(mention, sides[0], sides[1], seen)).and(t.joined(mention, sides[1], sides[0], seen))
		}
	}
	return s
}

// mustMatch reports whether WHERE drops the rows for which a left join found nothing in the table.
func (t *translation) mustMatch(mention *pgsql.Table) bool {
	conditions := mention.Select.Conditions
	return len(mention.On) > 0 && slices.ContainsFunc(conditions[:min(len(conditions), maxConditions)], func(condition pgsql.List) bool {
		s := t.pinned(mention, condition)
		return len(s.schemas)+len(s.names)+len(s.oids) > 0
	})
}

// pinned reads a condition that compares one of the mention's columns with constants.
func (t *translation) pinned(mention *pgsql.Table, condition pgsql.List) scope {
	if len(condition) == 2 && condition[0].Is("pg_table_is_visible") {
		return scope{visible: roleIn(mention, condition[1].Inside) == tableID}
	}
	_, rest := condition.DottedName()
	role := roleIn(mention, condition[:len(condition)-len(rest)])
	if role == 0 || len(rest) < 2 {
		return scope{}
	}
	operator, right := rest[0], rest[1:]
	if name, ok := t.regclassConstant(right); ok && role == tableID && operator.Is("=") {
		return scopeOfName(name)
	}
	p, ok := t.patternOf(operator, right)
	switch {
	case ok && role == schemaName:
		return scope{schemas: []pattern{p}}
	case ok && role == tableName:
		return scope{names: []pattern{p}}
	case ok && operator.Is("=", "in"):
		for i, text := range p.exact {
			oid, err := strconv.ParseUint(text, 10, 32)
			if err != nil || role != tableID {
				return scope{}
			}
			p.exact[i] = fmt.Sprint(oid)
		}
		return scope{oids: []pattern{p}}
	}
	return scope{}
}

func (t *translation) patternOf(operator pgsql.Node, right pgsql.List) (p pattern, ok bool) {
	if operator.Is("in") && len(right) == 1 {
		for _, element := range right[0].Inside.Split(",") {
			text, ok := t.constant(element)
			if !ok {
				return p, false
			}
			p.exact = append(p.exact, text)
		}
		return p, len(p.exact) > 0
	}
	switch text, ok := t.constant(right); {
	case !ok || len(text) > maxPattern:
	case operator.Is("="):
		return pattern{exact: []string{text}}, true
	case operator.Is("like"):
		return likePattern(text)
	case operator.Is("~"):
		return regexpPattern(text)
	}
	return p, false
}

// joined reads an equality between one of the mention's columns and another column.
func (t *translation) joined(mention *pgsql.Table, own, other pgsql.List, seen map[*pgsql.Table]bool) scope {
	role := roleIn(mention, own)
	name, rest := other.DottedName()
	if role == 0 || name == nil || len(rest) > 0 {
		return scope{}
	}
	if (role == tableID || role == schemaID) && isForeignToSources(name[len(name)-1]) {
		return scope{builtIn: true}
	}
	for _, partner := range inReach(mention.Select, name) {
		if partner == mention || roleIn(partner, other) != role {
			continue
		}
		switch s := t.scopeOf(partner, seen); {
		case role == tableID || slices.Contains(ofSchemas, mention.Name[0]):
			return s
		case role == tableName:
			return scope{names: s.names}
		default:
			return scope{schemas: s.schemas, builtIn: s.builtIn}
		}
	}
	return scope{}
}

// inReach returns the tables that a column could belong to.
func inReach(block *pgsql.Select, column []string) []*pgsql.Table {
	isNamed := func(table *pgsql.Table) bool { return strings.EqualFold(aliasOf(table), column[0]) }
	if len(column) == 2 && block.Outer != nil && !slices.ContainsFunc(block.Tables, isNamed) {
		return block.Outer.Tables
	}
	return block.Tables
}

func aliasOf(mention *pgsql.Table) string {
	return cmp.Or(mention.Alias, strings.TrimPrefix(mention.Name[len(mention.Name)-1], standardSchema+"."))
}

// roleIn returns the role of an expression that is a column of the mention, and otherwise 0.
func roleIn(mention *pgsql.Table, expression pgsql.List) role {
	name, rest := expression.DottedName()
	table := catalogTable(mention)
	if table == nil || name == nil || len(name) > 2 || len(rest) > 0 {
		return 0
	}
	column := name[len(name)-1]
	if !table.has(column) || len(name) == 2 && name[0] != aliasOf(mention) {
		return 0
	}
	return max(roles[column], roles[table.name+"."+column])
}

// isForeignToSources reports whether a catalog column of that name holds oids, but never
// a source's: it belongs to the indexes, constraints or types, say.
func isForeignToSources(column string) bool {
	if column == "oid" || roles[column] != 0 {
		return false
	}
	return slices.ContainsFunc(catalogTables(), func(t *table) bool {
		return slices.ContainsFunc(t.columns, func(c Column) bool { return c.Name == column && typeByOID[c.Type].name == "oid" })
	})
}

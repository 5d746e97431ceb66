package pgcatalog

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scant-sql/scant/internal/pgsql"
	"github.com/scant-sql/scant/internal/pgwire"
	"github.com/scant-sql/scant/internal/sqltext"
)

// missingObjects holds, for each type that finds an object by its name, the error when there is none.
var missingObjects = map[string]struct{ code, noun string }{
	"regclass": {"42P01", "relation"}, "regtype": {"42704", "type"}, "regnamespace": {"3F000", "schema"}, "regrole": {"42704", "role"},
}

// renamedTypes are PostgreSQL's types that DuckDB has under another name.
var renamedTypes = map[string]string{
	"name": "VARCHAR", "regproc": "VARCHAR", "jsonb": "JSON", "xid": "BIGINT",
	"sql_identifier": "VARCHAR", "character_data": "VARCHAR", "yes_or_no": "VARCHAR", "cardinal_number": "INTEGER",
}

var lookUpTypes = slices.Collect(maps.Keys(missingObjects))

func isLookUpType(name string) bool { return missingObjects[name].code != "" }

// A namedObject is a constant that was cast to one of those types.
type namedObject struct{ typ, name string }

// lookUpKey and lookUpKeySQL drop the quotes from a name, which is then compared as DuckDB would.
func lookUpKey(name string) string { return strings.ReplaceAll(name, `"`, "") }

func lookUpKeySQL(typ string) string {
	if typ == "regtype" {
		return `regexp_replace($1::VARCHAR, '"|\(.*\)', '', 'g')`
	}
	return `replace($1::VARCHAR, '"', '')`
}

// lookUp returns the macro for a cast to regclass or its like, which gives an oid or, asText, a name.
func lookUp(typ string, asText bool) pgsql.List {
	oid := fmt.Sprintf(`coalesce(%s, error('%s "' || $1::VARCHAR || '" does not exist'))`, macros()["to_"+typ], missingObjects[typ].noun)
	if !asText {
		return pgsql.MustParse(oid)
	}
	return pgsql.MustParse(fmt.Sprintf(`coalesce((SELECT any_value(_name) FROM "scant.%s" WHERE _oid = %s), $1::VARCHAR)`, typ, oid))
}

// need notes what must be listed for an expression to be looked up as typ.
func (t *translation) need(typ string, expression pgsql.List, mustExist bool) {
	name, isConstant := t.constant(expression)
	if isConstant && mustExist && !isNumber(name) && typ != "regtype" {
		t.named = append(t.named, namedObject{typ, name})
	}
	switch {
	case !isConstant && t.readsCatalog && hasCatalogColumn(expression):
		// It names what the statement's own rows do.
	case typ == "regclass" && isConstant:
		t.needs.tables = append(t.needs.tables, scopeOfName(name))
	case typ == "regclass":
		t.needs.tables, t.needs.path = append(t.needs.tables, scope{}), true
	case typ == "regnamespace" && isConstant && !isNumber(name):
		t.needs.schemas = append(t.needs.schemas, scope{schemas: []pattern{{exact: []string{lookUpKey(name)}}}})
	case typ == "regnamespace":
		t.needs.schemas = append(t.needs.schemas, scope{})
	}
}

func isNumber(text string) bool {
	_, err := strconv.Atoi(text)
	return err == nil
}

func hasCatalogColumn(expression pgsql.List) (found bool) {
	expression.Each(func(n *pgsql.Node) {
		found = found || n.IsName() && slices.ContainsFunc(catalogTables(), func(t *table) bool { return t.has(n.Value()) })
	})
	return found
}

// checkNamed gives a constant that names nothing PostgreSQL's own error.
func (s *snapshot) checkNamed() error {
	for _, object := range s.named {
		rows, err := s.rows(helperPrefix + object.typ)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(rows, func(r row) bool { return strings.EqualFold(r["_key"].(string), lookUpKey(object.name)) }) {
			missing := missingObjects[object.typ]
			return pgwire.Errorf(missing.code, "%s %q does not exist", missing.noun, object.name)
		}
	}
	return nil
}

var plainName = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)

// QuoteIfNeeded writes a name as PostgreSQL shows it.
func QuoteIfNeeded(name string) string {
	if plainName.MatchString(name) {
		return name
	}
	return sqltext.QuoteName(name)
}

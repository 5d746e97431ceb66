package pgcatalog

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/scant-sql/scant/internal/pgwire"
	"github.com/scant-sql/scant/internal/sqltext"
)

//go:embed tables.txt
var tablesText string

// helperPrefix starts the names of the tables in which PostgreSQL's functions look things
// up. Their columns start with _, so that they capture no name in a function's arguments.
const helperPrefix = "scant."

const helpersText = `
scant.regclass 0 v
	_key:text _oid:oid _name:text
scant.regtype 0 v
	_key:text _oid:oid _name:text
scant.regnamespace 0 v
	_key:text _oid:oid _name:text
scant.regrole 0 v
	_key:text _oid:oid _name:text
scant.visible 0 v
	_oid:oid
scant.settings 0 v
	_key:text _value:text
scant.keywords 0 v
	word:text catcode:char
`

// A table is one of the catalog's own.
type table struct {
	// name is also that of the WITH query which stands for the table.
	name    string
	oid     uint32
	kind    string
	columns []Column
}

// A row holds values by column name. A column that is left out has its blank value.
type row map[string]any

var catalogTables = sync.OnceValue(func() []*table { return parseTables(tablesText) })

var tableByName = sync.OnceValue(func() map[string]*table {
	byName := map[string]*table{}
	for _, t := range slices.Concat(catalogTables(), parseTables(helpersText)) {
		byName[t.name] = t
	}
	return byName
})

func parseTables(text string) []*table {
	var tables []*table
	for line := range strings.Lines(text) {
		switch fields := strings.Fields(line); {
		case len(fields) == 0 || fields[0] == "#":
		case line[0] != '\t':
			oid, _ := strconv.ParseUint(fields[1], 10, 32)
			tables = append(tables, &table{name: fields[0], oid: uint32(oid), kind: fields[2]})
		default:
			last := tables[len(tables)-1]
			for _, field := range fields {
				name, typ, _ := strings.Cut(field, ":")
				last.columns = append(last.columns, Column{Column: pgwire.Column{Name: name, Type: typeByName[typ].oid, Modifier: -1}})
			}
		}
	}
	return tables
}

func (t *table) has(column string) bool {
	return slices.ContainsFunc(t.columns, func(c Column) bool { return c.Name == column })
}

// blank is what PostgreSQL's own tables hold where there is nothing to say.
func (t *table) blank(column Column) any {
	switch typ := typeByOID[column.Type]; {
	case t.kind != "r":
		return nil
	case typ.name == "bool":
		return false
	case typ.name == "char":
		return ""
	case typ.name == "regproc":
		return "-"
	case typ.category == "N":
		return 0
	}
	return nil
}

// query returns SQL that gives the rows. They are written as JSON, column by column, and
// the columns that do not vary share one object: DuckDB reads that far faster than VALUES.
func (t *table) query(rows []row) string {
	var types, varying []string
	constants := row{}
	for i, column := range t.columns {
		duckType := typeByOID[column.Type].duckType()
		types = append(types, fmt.Sprintf("%q:%q", column.Name, duckType))
		values, varies := t.values(column, rows)
		switch {
		case varies || i == 0 && len(rows) > 1: // One column at least must give the number of rows.
			varying = append(varying, fmt.Sprintf(`unnest(from_json(%s, '[%q]')) AS %q`, jsonLiteral(values), duckType, column.Name))
		case len(rows) > 0 && values[0] != nil:
			constants[column.Name] = values[0]
		}
	}
	query := fmt.Sprintf(`SELECT unnest(from_json(%s, '{%s}'))`, jsonLiteral(constants), strings.Join(types, ","))
	switch len(rows) {
	case 0:
		return query + " WHERE false"
	case 1:
		return query
	}
	return fmt.Sprintf("SELECT * REPLACE (%s) FROM (%s)", strings.Join(varying, ", "), query)
}

func (t *table) values(column Column, rows []row) (values []any, varies bool) {
	blank := t.blank(column)
	values = make([]any, len(rows))
	for i, row := range rows {
		value, ok := row[column.Name]
		if !ok {
			value = blank
		}
		values[i], varies = value, varies || value != values[0] && i > 0
	}
	return values, varies
}

// A singleton is an array of one text. Unlike a slice, it can be compared.
type singleton [1]string

func jsonLiteral(value any) string {
	text, _ := json.Marshal(value) // Rows hold only what JSON can.
	return sqltext.QuoteString(string(text))
}

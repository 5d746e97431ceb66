package mysql

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/scant-sql/scant/connector"
)

// An entry is what the server's catalog holds on a table, as rows of entryParts.
type entry struct {
	// name has the schema that asked may leave out.
	asked, name connector.TableName
	// table is nil if there is none.
	table            []string
	columns, indexes [][]string
}

// entryParts are read by one UNION ALL, as MariaDB would open every table to join them.
// Each part's rows are then sorted by its rank.
var entryParts = []struct {
	view, rank string
	columns    []string
	add        func(e *entry, row []string)
}{
	{"tables", "''", strings.Fields("table_schema table_name table_type engine table_rows data_length"), func(e *entry, row []string) {
		if row[0] == e.name.Schema && row[1] == e.name.Name { // The server's own = may ignore case and trailing spaces.
			e.table = row
		}
	}},
	{"columns", "LPAD(ordinal_position, 5, '0')", strings.Fields(`column_name data_type column_type is_nullable numeric_precision numeric_scale
		character_maximum_length character_octet_length character_set_name collation_name extra`),
		func(e *entry, row []string) { e.columns = append(e.columns, row) }},
	{"statistics", "CONCAT_WS(' ', index_name <> 'PRIMARY', HEX(UPPER(index_name)), HEX(index_name), LPAD(seq_in_index, 5, '0'))",
		strings.Fields("index_name non_unique column_name cardinality index_type"),
		func(e *entry, row []string) { e.indexes = append(e.indexes, row) }},
}

const (
	// entryWidth is the most columns that a part has.
	entryWidth = 11
	// entriesAtOnce bounds a statement, for each branch of which MariaDB makes a temporary table.
	entriesAtOnce = 16
)

// readEntries returns an entry for each of the tables that exists.
func (c *connection) readEntries(ctx context.Context, names []connector.TableName) ([]*entry, error) {
	var entries []*entry
	for _, asked := range names {
		name := connector.TableName{Schema: cmp.Or(asked.Schema, c.database), Name: asked.Name}
		if isName(name.Schema) && isName(name.Name) {
			entries = append(entries, &entry{asked: asked, name: name})
		}
	}
	for some := range slices.Chunk(entries, entriesAtOnce) {
		rows, err := c.texts(ctx, entriesSQL(some))
		if err != nil {
			return nil, err
		}
		slices.SortFunc(rows, func(a, b []string) int { return strings.Compare(a[1], b[1]) })
		for _, row := range rows {
			branch := int(number(row[0]))
			entryParts[branch%len(entryParts)].add(some[branch/len(entryParts)], row[2:])
		}
	}
	return slices.DeleteFunc(entries, func(e *entry) bool { return e.table == nil }), nil
}

// entriesSQL leads each row with the number of its branch, and its rank.
func entriesSQL(entries []*entry) string {
	var branches []string
	for _, e := range entries {
		for _, part := range entryParts {
			values := slices.Concat([]string{part.rank}, part.columns, slices.Repeat([]string{"''"}, entryWidth-len(part.columns)))
			// The views' collations do not mix.
			branches = append(branches, fmt.Sprintf("SELECT %d, CAST(%s AS BINARY) FROM information_schema.%s WHERE table_schema = %s AND table_name = %s",
				len(branches), strings.Join(values, " AS BINARY), CAST("), part.view, textLiteral(e.name.Schema), textLiteral(e.name.Name)))
		}
	}
	return strings.Join(branches, " UNION ALL ")
}

// isName reports whether the server could hold a name. It fails to compare with others.
func isName(name string) bool {
	return name != "" && utf8.ValidString(name) && !strings.ContainsFunc(name, func(r rune) bool { return r == 0 || !isBasicPlane(r) })
}

package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/internal/sqldb"
)

const mainSchema = "main"

const (
	tablesSQL = `SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' ORDER BY name`

	// A view can take its collations from anywhere in the schema.
	tableSQL = `SELECT l.type, l.wr, l.strict,
  EXISTS (SELECT 1 FROM pragma_index_list(s.name) WHERE origin = 'pk'),
  iif(s.type = 'view', (SELECT group_concat(sql, ';') FROM sqlite_schema), s.sql)
FROM sqlite_schema s, pragma_table_list(s.name) l WHERE s.name = ? AND s.type IN ('table', 'view') AND l.schema = 'main'`

	// A virtual table's hidden columns have hidden = 1; generated ones have more.
	columnsSQL = `SELECT name, type, pk > 0, hidden > 1, "notnull" FROM pragma_table_xinfo(?) WHERE hidden <> 1 ORDER BY cid`
)

// relation is what the dialect needs to know of a table.
type relation struct {
	view, virtual        bool
	withoutRowid, strict bool
	// keyHasIndex is false for a primary key that is the rowid under another name.
	keyHasIndex bool
	collations  collations
	// rowid is a name for the rowid that no column hides, if there is one.
	rowid string
	// key lists the columns of the primary key, quoted.
	key []string
}

// isRowid reports whether a column is the rowid under another name.
func (r *relation) isRowid(d declaration) bool {
	return !r.view && !r.virtual && d.inKey && !r.keyHasIndex
}

// collations says which collations a table's columns may have. SQLite reports a
// column's only in the text of its definition.
type collations int

const (
	onlyBinary collations = iota
	onlyBuiltIn
	// anyCollation includes an application's own, which fail here when used.
	anyCollation
)

var (
	collateWord      = regexp.MustCompile(`(?i)\bCOLLATE\b`)
	groupingWord     = regexp.MustCompile(`(?i)\b(DISTINCT|GROUP|UNION|INTERSECT|EXCEPT|OVER)\b`)
	builtInCollation = regexp.MustCompile(`(?i)\bCOLLATE\s+["'\[]?(BINARY|NOCASE|RTRIM)\b`)
)

func collationsIn(definition string) collations {
	switch len(collateWord.FindAllString(definition, -1)) {
	case 0:
		return onlyBinary
	case len(builtInCollation.FindAllString(definition, -1)):
		return onlyBuiltIn
	}
	return anyCollation
}

func (s *session) Catalog(ctx context.Context) (connector.Catalog, error) {
	if _, err := s.file(); err != nil {
		return connector.Catalog{}, err
	}
	catalog := connector.Catalog{DefaultSchema: mainSchema}
	name := connector.TableName{Schema: mainSchema}
	err := s.forEachRow(ctx, tablesSQL, nil, []any{&name.Name}, func() { catalog.Tables = append(catalog.Tables, name) })
	return catalog, s.explain(ctx, err)
}

func (s *session) Table(ctx context.Context, req connector.TableRequest) (connector.Scan, error) {
	if len(req.Options) > 0 {
		return nil, fmt.Errorf("SQLite table %s takes no options; name it without arguments", req.Table)
	}
	file, err := s.file()
	if err != nil {
		return nil, err
	}
	table, err := s.describeTable(ctx, req.Table, file)
	if err != nil {
		return nil, s.explain(ctx, err)
	}
	return sqldb.NewScan(s, dialect{encoding: file.encoding}, table), nil
}

func (s *session) describeTable(ctx context.Context, name connector.TableName, file fileInfo) (*sqldb.Table, error) {
	var rel relation
	var kind, definition string
	err := s.db.QueryRowContext(ctx, tableSQL, name.Name).Scan(&kind, &rel.withoutRowid, &rel.strict, &rel.keyHasIndex, &definition)
	if errors.Is(err, sql.ErrNoRows) || name.Schema != "" && name.Schema != mainSchema {
		return nil, fmt.Errorf("%w: %s", connector.ErrNoTable, name)
	} else if err != nil {
		return nil, err
	}
	rel.view, rel.virtual, rel.collations = kind == "view", kind == "virtual", collationsIn(definition)

	columns, err := s.declarations(ctx, name.Name, rel.view)
	if err != nil {
		return nil, err
	}
	name.Schema = mainSchema
	table := &sqldb.Table{Name: name, Native: &rel}
	if rel.view && rel.collations != onlyBinary && groupingWord.MatchString(definition) {
		table.Fence = " LIMIT -1 OFFSET 0"
	}
	rowids := []string{"rowid", "_rowid_", "oid"}
	for i, d := range columns {
		typ := mapType(d, &rel)
		column := &sqldb.Column{Table: name, Name: d.column, Type: typ.kind.arrow(), Native: typ}
		column.Stats.NotNull = d.notNull && !rel.view && !rel.virtual
		if rel.isRowid(d) {
			column.Stats = sqldb.Statistics{NotNull: true, Indexed: true}
			table.Keys = append(table.Keys, []int{i})
		}
		table.Columns = append(table.Columns, column)
		rowids = slices.DeleteFunc(rowids, func(rowid string) bool { return strings.EqualFold(rowid, d.column) })
		if d.inKey {
			rel.key = append(rel.key, sqldb.QuoteName(d.column))
		}
	}
	if rel.view {
		return table, s.countJoins(ctx, table)
	} else if rel.virtual {
		return table, nil
	}
	if !rel.withoutRowid && len(rowids) > 0 {
		rel.rowid = rowids[0]
		if err := s.addRowids(ctx, table, rel.rowid, file); err != nil {
			return nil, err
		}
	}
	return table, s.addIndexes(ctx, table)
}

// countJoins counts the loops in a view's plan. SQLite moves them into a join with the view,
// and fails if that then has too many.
func (s *session) countJoins(ctx context.Context, view *sqldb.Table) error {
	var unused any
	var step string
	query := "EXPLAIN QUERY PLAN SELECT * FROM " + sqldb.QuoteName(view.Name.Name)
	_ = s.forEachRow(ctx, query, nil, []any{&unused, &unused, &unused, &step}, func() { // A read meets the error too, if it matters.
		if strings.HasPrefix(step, "SCAN ") || strings.HasPrefix(step, "SEARCH ") {
			view.Joins++
		}
	})
	return ctx.Err()
}

func (s *session) declarations(ctx context.Context, table string, view bool) ([]declaration, error) {
	var columns []declaration
	var d declaration
	err := s.forEachRow(ctx, columnsSQL, []any{table}, []any{&d.column, &d.typ, &d.inKey, &d.generated, &d.notNull}, func() {
		columns = append(columns, d)
	})
	if err != nil || !view {
		return columns, err
	}
	// The catalog also says BLOB for a view's column of no type. A statement does not.
	rows, err := s.db.QueryContext(ctx, "SELECT * FROM "+sqldb.QuoteName(table)+" LIMIT 0")
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	types, err := rows.ColumnTypes()
	for i := range min(len(columns), len(types)) {
		if columns[i].typ == "BLOB" && !strings.EqualFold(types[i].DatabaseTypeName(), "BLOB") {
			columns[i].typ = ""
		}
	}
	return columns, err
}

func (s *session) forEachRow(ctx context.Context, query string, args, into []any, use func()) error {
	rows, err := s.db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		use()
	}
	return rows.Err()
}

func (s *session) Resume(ctx context.Context, req connector.ResumeRequest) (connector.Scan, error) {
	return sqldb.Resume(ctx, s, req)
}

package mysql

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/internal/sqldb"
)

// The server's own databases can be read, but are listed only when one is the default.
const tablesSQL = `SELECT table_schema, table_name FROM information_schema.tables
WHERE table_schema NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys') OR table_schema = DATABASE()
ORDER BY 1, 2`

// These take the condition that names a table. MariaDB would open every table to join them.
const (
	tableSQL = `SELECT table_schema, table_name, table_type, engine, table_rows, data_length
FROM information_schema.tables WHERE %s`
	columnsSQL = `SELECT column_name, data_type, column_type, is_nullable, numeric_precision, numeric_scale,
  character_maximum_length, character_octet_length, character_set_name, collation_name, extra
FROM information_schema.columns WHERE %s ORDER BY ordinal_position`
	indexesSQL = `SELECT index_name, non_unique, column_name, cardinality, index_type
FROM information_schema.statistics WHERE %s ORDER BY index_name <> 'PRIMARY', index_name, seq_in_index`
)

// guessedRowBytes sizes a table whose statistics have not caught up with its rows.
const guessedRowBytes = 100

// relation is what the dialect needs to know of a table.
type relation struct {
	isView bool
	// rowKey tells every row from every other. It is empty if no key does.
	rowKey []*sqldb.Column
}

func (s *session) Catalog(ctx context.Context) (connector.Catalog, error) {
	catalog := connector.Catalog{}
	err := s.with(ctx, func(conn *connection) error {
		catalog.DefaultSchema = conn.database
		rows, err := conn.texts(ctx, tablesSQL)
		for _, row := range rows {
			catalog.Tables = append(catalog.Tables, connector.TableName{Schema: row[0], Name: row[1]})
		}
		return err
	})
	return catalog, err
}

func (s *session) Table(ctx context.Context, req connector.TableRequest) (connector.Scan, error) {
	if len(req.Options) > 0 {
		return nil, fmt.Errorf("MySQL table %s takes no options; name it without arguments", req.Table)
	}
	var scan connector.Scan
	err := s.with(ctx, func(conn *connection) error {
		table, err := s.describe(ctx, conn, req.Table)
		if err == nil {
			scan = sqldb.NewScan(s, dialect{conn.server}, table)
		}
		return err
	})
	return scan, err
}

func (s *session) describe(ctx context.Context, conn *connection, name connector.TableName) (*sqldb.Table, error) {
	missing := fmt.Errorf("%w: %s", connector.ErrNoTable, name)
	if name.Schema == "" {
		name.Schema = conn.database
	}
	if !isName(name.Schema) || !isName(name.Name) {
		return nil, missing
	}
	where := "table_schema = " + textLiteral(name.Schema) + " AND table_name = " + textLiteral(name.Name)
	rows, err := conn.texts(ctx, fmt.Sprintf(tableSQL, where))
	if err != nil {
		return nil, err
	}
	// The server's own = may ignore case and trailing spaces.
	found := slices.IndexFunc(rows, func(row []string) bool { return row[0] == name.Schema && row[1] == name.Name })
	if found < 0 {
		return nil, missing
	}
	kind, engine, count, bytes := rows[found][2], rows[found][3], number(rows[found][4]), number(rows[found][5])
	table := &sqldb.Table{Name: name, EstimatedRows: count, EstimatedBytes: bytes}
	rel := relation{isView: strings.HasSuffix(kind, "VIEW")}
	if count == 0 && !rel.isView {
		table.EstimatedRows = max(1, bytes/guessedRowBytes)
	}

	columns, err := s.describeColumns(ctx, conn, table, where, rel.isView)
	if err != nil {
		return nil, err
	}
	if !rel.isView {
		if rows, err = conn.texts(ctx, fmt.Sprintf(indexesSQL, where)); err != nil {
			return nil, err
		}
		indexes := gatherIndexes(rows, columns)
		rel.rowKey = noteIndexes(table, indexes)
		if engine == "InnoDB" { // Other engines have no snapshots.
			table.RangeKey = s.rangeKey(table, indexes)
		}
	}
	table.Native = rel
	return table, nil
}

// isName reports whether the server could hold a name. It fails to compare with others.
func isName(name string) bool {
	return name != "" && utf8.ValidString(name) && !strings.ContainsFunc(name, func(r rune) bool { return r == 0 || !isBasicPlane(r) })
}

// describeColumns gives the table the columns that SELECT * has, and returns the invisible ones too.
func (s *session) describeColumns(ctx context.Context, conn *connection, table *sqldb.Table, where string, inView bool) (map[string]*sqldb.Column, error) {
	rows, err := conn.texts(ctx, fmt.Sprintf(columnsSQL, where))
	if err != nil {
		return nil, err
	}
	columns := map[string]*sqldb.Column{}
	for _, row := range rows {
		typ, native := mapType(declaration{
			dataType: row[1], fullType: row[2], precision: int32(number(row[4])), scale: int32(number(row[5])),
			characters: number(row[6]), bytes: number(row[7]), charset: row[8], collation: row[9], inView: inView,
		}, conn.server, s.settings)
		column := &sqldb.Column{Table: table.Name, Name: row[0], Type: typ, Native: native}
		native.declaredNotNull = row[3] == "NO" && !inView
		column.Stats.NotNull = native.declaredNotNull && !native.isDate
		columns[column.Name] = column
		if !strings.Contains(row[10], "INVISIBLE") {
			table.Columns = append(table.Columns, column)
		}
	}
	if len(table.Columns) == 0 { // It is a broken view or is not granted, and the server says which.
		if _, err := conn.texts(ctx, "SELECT * FROM "+quoteTable(table.Name)+" LIMIT 0"); err != nil {
			return nil, err
		}
		return nil, fmt.Errorf("the catalog shows no columns of table %s", table.Name)
	}
	return columns, nil
}

func (s *session) Resume(ctx context.Context, req connector.ResumeRequest) (connector.Scan, error) {
	return sqldb.Resume(ctx, s, req)
}

package mysql

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/internal/sqldb"
)

// The server's own databases can be read, but are listed only when one is the default.
const tablesSQL = `SELECT table_schema, table_name FROM information_schema.tables
WHERE table_schema NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys') OR table_schema = DATABASE()
ORDER BY 1, 2`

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
	return s.lookUps.Table(ctx, s.find, req.Table)
}

func (s *session) Prefetch(ctx context.Context, tables []connector.TableName) {
	s.lookUps.Prefetch(ctx, s.find, tables)
}

func (s *session) find(ctx context.Context, names []connector.TableName) (map[connector.TableName]connector.Scan, error) {
	scans := map[connector.TableName]connector.Scan{}
	err := s.with(ctx, func(conn *connection) error {
		entries, err := conn.readEntries(ctx, names)
		if err != nil {
			return err
		}
		for _, e := range entries {
			table := s.describe(e, conn.server)
			if len(table.Columns) == 0 { // It is a broken view or is not granted, and the server says which.
				_, err := conn.texts(ctx, "SELECT * FROM "+quoteTable(table.Name)+" LIMIT 0")
				return cmp.Or(err, fmt.Errorf("the catalog shows no columns of table %s", table.Name))
			}
			scans[e.asked] = sqldb.NewScan(s, dialect{conn.server}, table)
		}
		return nil
	})
	return scans, err
}

func (s *session) describe(e *entry, server server) *sqldb.Table {
	kind, engine, count, bytes := e.table[2], e.table[3], number(e.table[4]), number(e.table[5])
	table := &sqldb.Table{Name: e.name, EstimatedRows: count, EstimatedBytes: bytes}
	rel := relation{isView: strings.HasSuffix(kind, "VIEW")}
	if count == 0 && !rel.isView {
		table.EstimatedRows = max(1, bytes/guessedRowBytes)
	}

	columns := s.describeColumns(table, e.columns, server, rel.isView)
	if !rel.isView {
		indexes := gatherIndexes(e.indexes, columns)
		rel.rowKey = noteIndexes(table, indexes)
		if engine == "InnoDB" { // Other engines have no snapshots.
			table.RangeKey = s.rangeKey(table, indexes)
		}
	}
	table.Native = rel
	return table
}

// describeColumns gives the table the columns that SELECT * has, and returns the invisible ones too.
func (s *session) describeColumns(table *sqldb.Table, rows [][]string, server server, inView bool) map[string]*sqldb.Column {
	columns := map[string]*sqldb.Column{}
	for _, row := range rows {
		typ, native := mapType(declaration{
			dataType: row[1], fullType: row[2], precision: int32(number(row[4])), scale: int32(number(row[5])),
			characters: number(row[6]), bytes: number(row[7]), charset: row[8], collation: row[9], inView: inView,
		}, server, s.settings)
		column := &sqldb.Column{Table: table.Name, Name: row[0], Type: typ, Native: native}
		native.declaredNotNull = row[3] == "NO" && !inView
		column.Stats.NotNull = native.declaredNotNull && !native.isDate
		columns[column.Name] = column
		if !strings.Contains(row[10], "INVISIBLE") {
			table.Columns = append(table.Columns, column)
		}
	}
	return columns
}

func (s *session) Resume(ctx context.Context, req connector.ResumeRequest) (connector.Scan, error) {
	return sqldb.Resume(ctx, s, req)
}

package postgres

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/internal/sqldb"
	"github.com/scant-sql/scant/sources/internal/stall"
)

const (
	defaultSchemaSQL = `coalesce(pg_catalog.current_schema(), 'public')`
	readableKindSQL  = `c.relkind IN ('r', 'p', 'm', 'v', 'f')`

	// The outer join gives the default schema even when there is no table.
	tablesSQL = `SELECT ` + defaultSchemaSQL + `, n.nspname, c.relname
FROM (SELECT) one LEFT JOIN (pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace)
  ON ` + readableKindSQL + ` AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
ORDER BY 2, 3`
)

// lookUp runs catalog queries. They are a query's first use of the server, so they
// find the connections that died while idle, and then try once more on a new one.
func (s *session) lookUp(ctx context.Context, queries func(*pgx.Conn) error) error {
	var lost bool
	try := func(conn *pgxpool.Conn) error {
		err := queries(conn.Conn())
		if lost = conn.Conn().IsClosed(); lost {
			cancelUntil(conn.Conn().PgConn().CleanupDone(), conn.Conn().PgConn())
		}
		return explainStatement(ctx, err, lost)
	}
	err := s.withConn(ctx, try)
	if err != nil && lost && ctx.Err() == nil && !errors.Is(err, stall.ErrUnreachable) {
		s.pool.Reset()
		err = s.withConn(ctx, try)
	}
	return err
}

func (s *session) Catalog(ctx context.Context) (connector.Catalog, error) {
	var catalog connector.Catalog
	err := s.lookUp(ctx, func(conn *pgx.Conn) error {
		catalog.Tables = nil
		var schema, name *string
		rows, _ := conn.Query(ctx, tablesSQL) // The rows carry the error.
		_, err := pgx.ForEachRow(rows, []any{&catalog.DefaultSchema, &schema, &name}, func() error {
			if name != nil {
				catalog.Tables = append(catalog.Tables, connector.TableName{Schema: *schema, Name: *name})
			}
			return nil
		})
		return err
	})
	return catalog, err
}

func (s *session) Table(ctx context.Context, req connector.TableRequest) (connector.Scan, error) {
	if len(req.Options) > 0 {
		return nil, fmt.Errorf("PostgreSQL table %s takes no options; name it without arguments", req.Table)
	}
	return s.lookUps.Table(ctx, s.find, req.Table)
}

func (s *session) Prefetch(ctx context.Context, tables []connector.TableName) {
	s.lookUps.Prefetch(ctx, s.find, tables)
}

// find takes one round trip, and one more if any column's type is not built in.
func (s *session) find(ctx context.Context, names []connector.TableName) (map[connector.TableName]connector.Scan, error) {
	scans := map[connector.TableName]connector.Scan{}
	err := s.lookUp(ctx, func(conn *pgx.Conn) error {
		entries, err := s.readEntries(ctx, conn, names)
		if err != nil {
			return err
		}
		types, err := readUserTypes(ctx, conn, entries)
		if err != nil {
			return err
		}
		for _, e := range entries {
			table, err := s.describe(e, types)
			if err != nil {
				return err
			}
			scans[e.asked] = sqldb.NewScan(s, dialect{encoding: conn.PgConn().ParameterStatus("server_encoding")}, table)
		}
		return nil
	})
	return scans, err
}

func (s *session) describe(e *entry, types userTypes) (*sqldb.Table, error) {
	table, rel := &e.table, e.relation
	if len(rel.columns) == 0 {
		return nil, errors.New("table " + table.Name.String() + " has no columns")
	}
	for i, declared := range rel.columns {
		declared = types.resolve(declared)
		// Foreign tables and inheriting children need not keep to a constraint.
		declared.notNull = declared.notNull && !rel.hasForeignChild && (rel.members == 1 || rel.kind == "p")
		rel.columns[i] = declared
		if rel.kind == "v" && (declared.citext || declared.nondeterministic) {
			table.Fence = " OFFSET 0"
		}
		typ := mapType(declared)
		table.Columns = append(table.Columns, &sqldb.Column{
			Table: table.Name, Name: declared.column, Type: typ.arrow, Native: typ, Stats: sqldb.Statistics{NotNull: declared.notNull},
		})
	}
	addIndexes(table, rel.columns, e.indexes)
	for _, column := range e.statistics {
		column.addTo(table)
	}
	table.Native, table.RangeKey = rel, s.blockRanges(rel, e.serverVersion)
	if table.RangeKey != nil {
		table.SplitAdvice = splitAdvice
	}
	return table, nil
}

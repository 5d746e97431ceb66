package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/sqldb"
)

const (
	defaultSchemaSQL = `coalesce(pg_catalog.current_schema(), 'public')`
	readableKindSQL  = `c.relkind IN ('r', 'p', 'm', 'v', 'f')`

	// The outer join gives the default schema even when there is no table.
	tablesSQL = `SELECT ` + defaultSchemaSQL + `, n.nspname, c.relname
FROM (SELECT) one LEFT JOIN (pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace)
  ON ` + readableKindSQL + ` AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
ORDER BY 2, 3`

	// A table that was never analysed is guessed to have rows of 100 bytes.
	columnsSQL = `SELECT c.oid, n.nspname, c.relkind::text, c.relhassubclass,
  CASE WHEN c.reltuples > 0 THEN c.reltuples::int8 ELSE coalesce(pg_catalog.pg_relation_size(c.oid), 0) / 100 END,
  coalesce(a.attname, ''), coalesce(a.atttypid, 0), coalesce(a.atttypmod, 0), coalesce(a.attndims, 0),
  coalesce(a.attcollation, 0),
  EXISTS (SELECT FROM pg_catalog.pg_collation l WHERE l.oid = a.attcollation AND NOT l.collisdeterministic OFFSET 0)
FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
LEFT JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
WHERE n.nspname = coalesce(nullif($1::text, ''), ` + defaultSchemaSQL + `) AND c.relname = $2::text AND ` + readableKindSQL + `
ORDER BY a.attnum`

	descendantsSQL = `WITH RECURSIVE tree(oid) AS (
  SELECT $1::oid UNION SELECT i.inhrelid FROM pg_catalog.pg_inherits i JOIN tree ON i.inhparent = tree.oid)
SELECT bool_or(c.relkind = 'f'), coalesce(sum(c.reltuples) FILTER (WHERE c.relkind = 'r' AND c.reltuples > 0), 0)::int8
FROM tree JOIN pg_catalog.pg_class c USING (oid)`

	typeSQL = `SELECT t.typtype::text, t.typname, t.typbasetype, t.typtypmod, t.typndims,
  ARRAY(SELECT e.enumlabel::text FROM pg_catalog.pg_enum e WHERE e.enumtypid = t.oid)
FROM pg_catalog.pg_type t WHERE t.oid = $1::oid`
)

// firstUserOID is the lowest OID of an object that does not come with the server.
const firstUserOID = 16384

// relation is what the dialect needs to know of a table.
type relation struct {
	// kind is pg_class.relkind.
	kind            string
	hasForeignChild bool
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
	var scan connector.Scan
	err := s.lookUp(ctx, func(conn *pgx.Conn) error {
		table, err := describeTable(ctx, conn, req.Table)
		if err == nil {
			scan = sqldb.NewScan(s, dialect{encoding: conn.PgConn().ParameterStatus("server_encoding")}, table)
		}
		return err
	})
	return scan, err
}

// describeTable takes one round trip for a plain table of built-in types.
func describeTable(ctx context.Context, conn *pgx.Conn, name connector.TableName) (*sqldb.Table, error) {
	missing := fmt.Errorf("%w: %s", connector.ErrNoTable, name)
	if text := name.String(); strings.Contains(text, "\x00") || !utf8.ValidString(text) {
		return nil, missing
	}
	var (
		table       = &sqldb.Table{Name: name}
		rel         relation
		oid         uint32
		hasChildren bool
		declared    declaration
		columns     []declaration
	)
	rows, _ := conn.Query(ctx, columnsSQL, name.Schema, name.Name) // The rows carry the error.
	_, err := pgx.ForEachRow(rows, []any{
		&oid, &table.Name.Schema, &rel.kind, &hasChildren, &table.EstimatedRows, &declared.column,
		&declared.oid, &declared.modifier, &declared.dimensions, &declared.collation, &declared.nondeterministic,
	}, func() error {
		columns = append(columns, declared)
		return nil
	})
	switch {
	case sqlState(err) == untranslatableCharacter, err == nil && len(columns) == 0:
		return nil, missing
	case err != nil:
		return nil, err
	case declared.oid == 0:
		return nil, errors.New("table " + table.Name.String() + " has no columns")
	}

	if hasChildren {
		var total int64
		if err := conn.QueryRow(ctx, descendantsSQL, oid).Scan(&rel.hasForeignChild, &total); err != nil {
			return nil, err
		}
		table.EstimatedRows = max(table.EstimatedRows, total)
	}
	table.Native = rel
	types := userTypes{}
	for _, column := range columns {
		if column, err = types.resolve(ctx, conn, column); err != nil {
			return nil, err
		}
		typ := mapType(column)
		table.Columns = append(table.Columns, &sqldb.Column{Table: table.Name, Name: column.column, Type: typ.arrow, Native: typ})
	}
	return table, nil
}

// userType is a row of pg_type.
type userType struct {
	kind, name string
	// The next three describe what a domain rests on.
	base                 uint32
	modifier, dimensions int32
	labels               []string
}

// userTypes holds the types that have been looked up, by OID.
type userTypes map[uint32]userType

// resolve replaces a domain by its base type, and recognises enums and citext.
func (types userTypes) resolve(ctx context.Context, conn *pgx.Conn, d declaration) (declaration, error) {
	for d.oid >= firstUserOID {
		t, known := types[d.oid]
		if !known {
			err := conn.QueryRow(ctx, typeSQL, d.oid).Scan(&t.kind, &t.name, &t.base, &t.modifier, &t.dimensions, &t.labels)
			if err != nil {
				return d, err
			}
			types[d.oid] = t
		}
		if t.kind != "d" {
			d.citext = t.kind == "b" && t.name == "citext"
			if !d.inDomain { // PostgreSQL finds no = for a domain over an enum.
				d.labels = t.labels
			}
			break
		}
		d.oid, d.modifier, d.dimensions, d.inDomain = t.base, t.modifier, t.dimensions, true
	}
	return d, nil
}

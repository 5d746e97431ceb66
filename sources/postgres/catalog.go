package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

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

	// The look-ups of a table take its schema, which may be empty, and its name.
	schemaSQL   = `coalesce(nullif($1::text, ''), ` + defaultSchemaSQL + `)`
	tableOIDSQL = `(SELECT c.oid FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
  WHERE n.nspname = ` + schemaSQL + ` AND c.relname = $2::text AND ` + readableKindSQL + `)`

	// A table's members are itself and its partitions or children. One that has grown since
	// it was analysed keeps its rows per block. One never analysed gets 10 bytes a column.
	relationSQL = `WITH RECURSIVE tree(oid, root) AS (
  SELECT ` + tableOIDSQL + `, true
  UNION SELECT i.inhrelid, false FROM pg_catalog.pg_inherits i JOIN tree ON i.inhparent = tree.oid)
SELECT ` + schemaSQL + `, pg_catalog.current_setting('server_version_num')::int, pg_catalog.pg_backend_pid(),
  max(c.oid::int8) FILTER (WHERE root), max(c.relkind::text) FILTER (WHERE root), count(*),
  bool_or(c.relkind = 'f'), bool_and((c.relkind = 'p' OR c.relam = 2) AND (NOT root OR pg_catalog.has_table_privilege(c.oid, 'SELECT'))),
  max(bytes / block), sum(bytes)::int8,
  sum(CASE WHEN c.relkind = 'f' THEN greatest(c.reltuples, 0)
    WHEN c.reltuples > 0 AND c.relpages > 0 THEN c.reltuples::float8 / c.relpages * (bytes / block)
    ELSE bytes / (28 + 10 * c.relnatts) END)::int8
FROM tree, LATERAL (SELECT * FROM pg_catalog.pg_class WHERE oid = tree.oid OFFSET 0) c,
  LATERAL (SELECT coalesce(pg_catalog.pg_relation_size(c.oid), 0), pg_catalog.current_setting('block_size')::int OFFSET 0) size(bytes, block)
HAVING count(*) > 0`

	// Servers before 15 have no datlocprovider, which JSON lets us ask for all the same.
	columnsSQL = `SELECT a.attnum, a.attname, a.atttypid, a.atttypmod, a.attndims,
  a.attnotnull AND NOT EXISTS (SELECT FROM pg_catalog.pg_constraint k
    WHERE k.conrelid = a.attrelid AND k.contype = 'n' AND NOT k.convalidated OFFSET 0),
  a.attcollation,
  EXISTS (SELECT FROM pg_catalog.pg_collation l WHERE l.oid = a.attcollation AND NOT l.collisdeterministic OFFSET 0),
  EXISTS (SELECT FROM pg_catalog.pg_collation l WHERE l.oid = a.attcollation AND CASE l.collprovider
    WHEN 'b' THEN true WHEN 'c' THEN l.collcollate IN ('C', 'POSIX')
    WHEN 'd' THEN (SELECT CASE coalesce(pg_catalog.to_jsonb(d) ->> 'datlocprovider', 'c')
      WHEN 'b' THEN true WHEN 'c' THEN d.datcollate IN ('C', 'POSIX') END
      FROM pg_catalog.pg_database d WHERE d.datname = pg_catalog.current_database()) END OFFSET 0)
FROM pg_catalog.pg_attribute a WHERE a.attrelid = ` + tableOIDSQL + ` AND a.attnum > 0 AND NOT a.attisdropped
ORDER BY a.attnum`

	typeSQL = `SELECT t.typtype::text, t.typname, t.typbasetype, t.typtypmod, t.typndims,
  ARRAY(SELECT e.enumlabel::text FROM pg_catalog.pg_enum e WHERE e.enumtypid = t.oid)
FROM pg_catalog.pg_type t WHERE t.oid = $1::oid`
)

// firstUserOID is the lowest OID of an object that does not come with the server.
const firstUserOID = 16384

// relation is what the dialect and the reader need to know of a table.
type relation struct {
	oid uint32
	// kind is pg_class.relkind.
	kind            string
	hasForeignChild bool
	// members counts the table and its partitions, and blocks is the length of the longest.
	members, blocks int64
	// isHeap is set when all members store their rows in PostgreSQL's own way, and the
	// user may read ctid, which a grant of single columns leaves out.
	isHeap  bool
	columns []declaration
}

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
	var scan connector.Scan
	err := s.lookUp(ctx, func(conn *pgx.Conn) error {
		table, err := s.describeTable(ctx, conn, req.Table)
		if err == nil {
			scan = sqldb.NewScan(s, dialect{encoding: conn.PgConn().ParameterStatus("server_encoding")}, table)
		}
		return err
	})
	return scan, err
}

// describeTable takes one round trip for a table of built-in types.
func (s *session) describeTable(ctx context.Context, conn *pgx.Conn, name connector.TableName) (*sqldb.Table, error) {
	missing := fmt.Errorf("%w: %s", connector.ErrNoTable, name)
	if text := name.String(); strings.Contains(text, "\x00") || !utf8.ValidString(text) {
		return nil, missing
	}
	if err := s.prepareLookUps(ctx, conn); err != nil {
		return nil, err
	}
	var (
		table      = &sqldb.Table{Name: name}
		rel        relation
		version    int
		backend    uint32
		indexes    []index
		statistics []columnStatistics
		batch      pgx.Batch
	)
	batch.Queue(relationSQL, name.Schema, name.Name).QueryRow(func(row pgx.Row) error {
		return row.Scan(&table.Name.Schema, &version, &backend, &rel.oid, &rel.kind, &rel.members,
			&rel.hasForeignChild, &rel.isHeap, &rel.blocks, &table.EstimatedBytes, &table.EstimatedRows)
	})
	batch.Queue(columnsSQL, name.Schema, name.Name).Query(func(rows pgx.Rows) (err error) {
		rel.columns, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (d declaration, err error) {
			err = row.Scan(&d.number, &d.column, &d.oid, &d.modifier, &d.dimensions, &d.notNull,
				&d.collation, &d.nondeterministic, &d.byteOrder)
			return d, err
		})
		return err
	})
	collect(&batch, &indexes, indexesSQL, name.Schema, name.Name)
	collect(&batch, &statistics, statisticsSQL, name.Schema, name.Name)
	switch err := conn.SendBatch(ctx, &batch).Close(); {
	case sqlState(err) == untranslatableCharacter, errors.Is(err, pgx.ErrNoRows):
		return nil, missing
	case err != nil:
		return nil, err
	case len(rel.columns) == 0:
		return nil, errors.New("table " + table.Name.String() + " has no columns")
	}

	s.noteLookUp(conn, backend)

	types := userTypes{}
	for i, declared := range rel.columns {
		declared, err := types.resolve(ctx, conn, declared)
		if err != nil {
			return nil, err
		}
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
	addIndexes(table, rel.columns, indexes)
	for _, column := range statistics {
		column.addTo(table)
	}
	table.Native, table.RangeKey = rel, s.blockRanges(rel, version)
	if table.RangeKey != nil {
		table.SplitAdvice = splitAdvice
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

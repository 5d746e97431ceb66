package postgres

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/internal/sqldb"
)

const (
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
)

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

// An entry is what the server's catalog holds on a table.
type entry struct {
	asked connector.TableName
	// table has its name and size.
	table         sqldb.Table
	relation      relation
	indexes       []index
	statistics    []columnStatistics
	serverVersion int
	// backend is the process that answered, and zero if there is no such table.
	backend uint32
}

// entryQueries each fill a part of an entry.
var entryQueries = []struct {
	name, sql string
	read      func(*entry, pgx.Rows) error
}{
	{"scant_relation", relationSQL, func(e *entry, rows pgx.Rows) error {
		table, rel := &e.table, &e.relation
		_, err := pgx.ForEachRow(rows, []any{
			&table.Name.Schema, &e.serverVersion, &e.backend, &rel.oid, &rel.kind, &rel.members,
			&rel.hasForeignChild, &rel.isHeap, &rel.blocks, &table.EstimatedBytes, &table.EstimatedRows,
		}, func() error { return nil })
		return err
	}},
	{"scant_columns", columnsSQL, func(e *entry, rows pgx.Rows) (err error) {
		e.relation.columns, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (d declaration, err error) {
			err = row.Scan(&d.number, &d.column, &d.oid, &d.modifier, &d.dimensions, &d.notNull,
				&d.collation, &d.nondeterministic, &d.byteOrder)
			return d, err
		})
		return err
	}},
	{"scant_indexes", indexesSQL, func(e *entry, rows pgx.Rows) (err error) {
		e.indexes, err = pgx.CollectRows(rows, pgx.RowToStructByPos[index])
		return err
	}},
	{"scant_statistics", statisticsSQL, func(e *entry, rows pgx.Rows) (err error) {
		e.statistics, err = pgx.CollectRows(rows, pgx.RowToStructByPos[columnStatistics])
		return err
	}},
}

// readEntries returns an entry for each of the tables that exists.
func (s *session) readEntries(ctx context.Context, conn *pgx.Conn, names []connector.TableName) ([]*entry, error) {
	var entries []*entry
	for _, name := range names {
		if text := name.String(); utf8.ValidString(text) && !strings.Contains(text, "\x00") {
			entries = append(entries, &entry{asked: name, table: sqldb.Table{Name: name}})
		}
	}
	switch err := s.fillEntries(ctx, conn, entries); {
	case sqlState(err) == untranslatableCharacter:
		return s.readEntriesApart(ctx, conn, names)
	case err != nil:
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(e *entry) bool { return e.backend == 0 })
	if len(entries) > 0 {
		s.noteLookUp(conn, entries[0].backend)
	}
	return entries, nil
}

// readEntriesApart passes over the names that the server's encoding cannot hold.
func (s *session) readEntriesApart(ctx context.Context, conn *pgx.Conn, names []connector.TableName) (entries []*entry, err error) {
	if len(names) == 1 {
		return nil, nil
	}
	for name := range slices.Chunk(names, 1) {
		found, err := s.readEntries(ctx, conn, name)
		if err != nil {
			return nil, err
		}
		entries = append(entries, found...)
	}
	return entries, nil
}

// fillEntries takes one round trip.
func (s *session) fillEntries(ctx context.Context, conn *pgx.Conn, entries []*entry) error {
	lookUps := s.startLookUps(ctx, conn)
	for _, e := range entries {
		for _, query := range entryQueries {
			lookUps.send(query.name, query.sql, e.asked.Schema, e.asked.Name)
		}
	}
	err := lookUps.Sync()
	for _, e := range entries {
		for _, query := range entryQueries {
			if err == nil {
				err = lookUps.receive(func(rows pgx.Rows) error { return query.read(e, rows) })
			}
		}
	}
	return cmp.Or(err, lookUps.Close())
}

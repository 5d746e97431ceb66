package postgres

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/scant-sql/scant/sources/internal/sqldb"
)

// A snapshot does not cover a table's definition, nor its files: after a TRUNCATE, or an
// ALTER TABLE that rewrites it, an older snapshot finds the table empty. So each
// statement is led by steps that lock its tables and check both.
const (
	// pg_class is read through the snapshot, and pg_relation_filenode is not.
	sameFileSQL = `c.relfilenode IN (0, pg_catalog.pg_relation_filenode(c.oid))`
	// The locks name the partitions, and the tables beneath a view.
	sameLockedFilesSQL = `NOT EXISTS (SELECT FROM pg_catalog.pg_locks l JOIN pg_catalog.pg_class c ON c.oid = l.relation
WHERE l.pid = pg_catalog.pg_backend_pid() AND c.relkind IN ('r', 'm') AND NOT ` + sameFileSQL + `)`
)

func altered(table *sqldb.Table) error {
	return fmt.Errorf("table %s was altered, truncated or rewritten while the query ran; run the query again", table.Name)
}

func quoteTable(table *sqldb.Table) string {
	return sqldb.QuoteName(table.Name.Schema) + "." + sqldb.QuoteName(table.Name.Name)
}

// checkColumns has the server describe each table. That takes a lock, and no privilege.
func checkColumns(tables []*sqldb.Table) step {
	var request []pgproto3.FrontendMessage
	for _, table := range tables {
		request = append(request, &pgproto3.Parse{Query: "SELECT * FROM " + quoteTable(table)}, &pgproto3.Describe{ObjectType: 'S'})
	}
	return step{append(request, &pgproto3.Sync{}), func(message pgproto3.BackendMessage) error {
		description, ok := message.(*pgproto3.RowDescription)
		if !ok {
			return nil
		}
		table := tables[0]
		tables = tables[1:]
		rel := table.Native.(relation)
		// Columns that were added since do no harm.
		fields := description.Fields[:min(len(description.Fields), len(rel.columns))]
		if !slices.EqualFunc(fields, rel.columns, func(now pgproto3.FieldDescription, planned declaration) bool {
			return now.TableOID == rel.oid && string(now.Name) == planned.column &&
				now.DataTypeOID == planned.oid && now.TypeModifier == planned.modifier
		}) {
			return altered(table)
		}
		return nil
	}}
}

// checkFiles calls done when the server has granted all the locks.
func checkFiles(tables []*sqldb.Table, done func()) step {
	var locks string
	checks := make([]string, len(tables))
	for i, table := range tables {
		rel := table.Native.(relation)
		checks[i] = fmt.Sprintf("EXISTS (SELECT FROM pg_catalog.pg_class c WHERE c.oid = %d AND %s)", rel.oid, sameFileSQL)
		if rel.kind == "v" || rel.members > 1 {
			locks += "SELECT FROM " + quoteTable(table) + " LIMIT 0; "
			checks[i] += " AND " + sameLockedFilesSQL
		}
		checks[i] += sameConstraints(table)
	}
	return step{query(locks + "SELECT " + strings.Join(checks, ", ")), func(message pgproto3.BackendMessage) error {
		if row, ok := message.(*pgproto3.DataRow); ok {
			done()
			for i, value := range row.Values {
				if string(value) != "t" {
					return altered(tables[i])
				}
			}
		}
		return nil
	}}
}

// sameConstraints checks what the SQL's meaning rests on and a description leaves out:
// collations as they are now, and NOT NULL as it held for the snapshot's rows.
func sameConstraints(table *sqldb.Table) (sql string) {
	rel := table.Native.(relation)
	var notNull []string
	for _, column := range rel.columns {
		if column.collation != 0 {
			sql += fmt.Sprintf(" AND pg_catalog.pg_collation_for((NULL::%s).%s)::pg_catalog.regcollation::oid = %d",
				quoteTable(table), sqldb.QuoteName(column.column), column.collation)
		}
		if column.notNull {
			notNull = append(notNull, fmt.Sprint(column.number))
		}
	}
	if len(notNull) > 0 {
		sql += fmt.Sprintf(" AND NOT EXISTS (SELECT FROM pg_catalog.pg_attribute WHERE attrelid = %d AND attnum IN (%s) AND NOT attnotnull)",
			rel.oid, strings.Join(notNull, ", "))
	}
	return sql
}

// Package listing puts the sources' tables into SHOW and information_schema.
//
// DuckDB's catalog has a view only for each source's table that has been named, and
// keeps it when the table is dropped. So those statements are rewritten.
package listing

import (
	"fmt"
	"strings"

	"github.com/scant-sql/scant/internal/catalog"
	"github.com/scant-sql/scant/internal/duck"
	"github.com/scant-sql/scant/internal/sqltext"
)

// In these, @local gives DuckDB's rows for all else, and @listing those that the sources give now.
const (
	schemataSQL = `FROM @local UNION ALL BY NAME SELECT source AS catalog_name, "schema" AS schema_name, 'scant' AS schema_owner FROM @listing`

	tablesSQL = `FROM @local UNION ALL BY NAME SELECT source AS table_catalog, "schema" AS table_schema, name AS table_name,
		'BASE TABLE' AS table_type, 'NO' AS is_insertable_into, 'NO' AS is_typed FROM @listing`

	columnsSQL = `FROM @local UNION ALL BY NAME SELECT source AS table_catalog, "schema" AS table_schema, name AS table_name,
		"column" AS column_name, "position" AS ordinal_position, if(nullable, 'YES', 'NO') AS is_nullable, type AS data_type,
		CASE type WHEN 'TINYINT' THEN 8 WHEN 'SMALLINT' THEN 16 WHEN 'INTEGER' THEN 32 WHEN 'BIGINT' THEN 64 WHEN 'FLOAT' THEN 24 WHEN 'DOUBLE' THEN 53
			ELSE TRY_CAST(regexp_extract(type, '^DECIMAL\((\d+),\d+\)$', 1) AS INTEGER) END AS numeric_precision,
		CASE WHEN numeric_precision IS NULL THEN NULL WHEN type LIKE 'DECIMAL%' THEN 10 ELSE 2 END AS numeric_precision_radix,
		CASE numeric_precision_radix WHEN 2 THEN 0 WHEN 10 THEN TRY_CAST(regexp_extract(type, '(\d+)\)', 1) AS INTEGER) END AS numeric_scale,
		'NEVER' AS is_generated FROM @listing WHERE "column" IS NOT NULL`

	showSchemasSQL = `SELECT catalog_name AS database_name, schema_name, catalog_name = current_database() AND schema_name = current_schema() AS "current"
		FROM (` + schemataSQL + `) WHERE catalog_name NOT IN ('system', 'temp') ORDER BY ALL`

	showAllSQL = `SELECT source AS "database", "schema", name,
			list("column" ORDER BY "position") FILTER ("column" IS NOT NULL) AS column_names,
			list(type ORDER BY "position") FILTER ("column" IS NOT NULL) AS column_types, source = 'temp' AS "temporary"
		FROM (SELECT table_catalog AS source, table_schema AS "schema", table_name AS name, column_name AS "column",
			ordinal_position AS "position", data_type AS type FROM @local UNION ALL BY NAME FROM @listing)
		GROUP BY 1, 2, 3 ORDER BY 1, 2, 3`

	// SHOW TABLES gives each table the shortest name that reaches it.
	showTablesSQL = `SELECT name FROM (
			SELECT '' AS source, table_name AS name FROM @local WHERE in_search_path(table_catalog, table_schema) UNION ALL
			SELECT if(source = current_database(), '', source), CASE
				WHEN source <> current_database() THEN concat_ws('.', source, if(in_default_schema, NULL, "schema"), name)
				WHEN "schema" = current_schema() OR in_default_schema AND current_schema() = 'main' THEN name
				ELSE "schema" || '.' || name END FROM @listing
		) ORDER BY source, name`

	showSourceSQL = `SELECT if(in_default_schema, name, "schema" || '.' || name) AS name FROM @listing ORDER BY NOT in_default_schema, 1`
)

var informationSchema = map[catalog.Kind]string{catalog.Schemata: schemataSQL, catalog.Tables: tablesSQL, catalog.Columns: columnsSQL}

// A Rewriter serves one query.
type Rewriter struct {
	Catalog *catalog.Catalog
	// FindSchema returns a schema's name as its source spells it.
	FindSchema func(source catalog.Source, name string) (string, error)
}

// Rewrite returns the statement with the sources in its listings, and whether it has any.
func (r Rewriter) Rewrite(statement sqltext.Statement) (_ sqltext.Statement, lists bool, err error) {
	if len(r.Catalog.Sources()) == 0 {
		return statement, false, nil
	}
	statement, shows := statement.ReplaceShows(func(show sqltext.Show) (sql string) {
		if err == nil {
			sql, err = r.showSQL(show)
		}
		return sql
	})
	statement, reads := statement.ReplaceTables(func(name []string) string {
		if len(name) < 2 || len(name) > 3 || !strings.EqualFold(name[len(name)-2], "information_schema") {
			return ""
		}
		kind := catalog.Kind(strings.ToLower(name[len(name)-1]))
		return r.listingSQL(informationSchema[kind], kind, nil)
	})
	return statement, shows || reads, err
}

func (r Rewriter) showSQL(show sqltext.Show) (string, error) {
	switch {
	case show.What == "schemas":
		return r.listingSQL(showSchemasSQL, catalog.Schemata, nil), nil
	case show.What == "all tables":
		return r.listingSQL(showAllSQL, catalog.Columns, nil), nil
	case show.From == nil:
		return r.listingSQL(showTablesSQL, catalog.Tables, nil), nil
	}
	source, ok := r.Catalog.Source(show.From[0])
	if !ok || len(show.From) > 2 {
		return "", nil
	}
	only := map[string]string{"source": source.Name}
	if len(show.From) == 1 {
		return r.listingSQL(showSourceSQL, catalog.Tables, only), nil
	}
	schema, err := r.FindSchema(source, show.From[1])
	return r.listingSQL("SELECT name FROM @listing", catalog.Tables, only) + ` WHERE "schema" = ` + sqltext.QuoteString(schema) + " ORDER BY 1", err
}

func (r Rewriter) listingSQL(template string, kind catalog.Kind, options map[string]string) string {
	names := []string{"''"}
	for _, source := range r.Catalog.Sources() {
		names = append(names, sqltext.QuoteString(source.Name))
	}
	column := "table_catalog"
	if kind == catalog.Schemata {
		column = "catalog_name"
	}
	local := fmt.Sprintf(`(FROM "system".information_schema.%q WHERE %s NOT IN (%s))`, kind, column, strings.Join(names, ", "))
	return strings.NewReplacer("@local", local, "@listing", duck.ScanWith(kind.Target(), options)).Replace(template)
}

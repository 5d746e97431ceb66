package pgcatalog

import (
	"maps"
	"slices"
	"strings"
)

// The oids that PostgreSQL gives its first role, database and tablespace.
const (
	roleOID       = 10
	databaseOID   = 5
	tablespaceOID = 1663
	utf8Encoding  = 6
)

// viewDefinition stands for every view's text, which may hold a source's secret options.
const viewDefinition = "-- The definition is in the server's configuration."

// rows returns the rows of a catalog table. A nil snapshot has none, and nor have the
// tables of what Scant lacks, such as indexes and triggers.
func (s *snapshot) rows(table string) ([]row, error) {
	if s == nil {
		return nil, nil
	}
	switch table {
	case "pg_namespace", "information_schema.schemata", "scant.regnamespace":
		return s.schemaRows(), nil
	case "pg_class", "information_schema.tables", "information_schema.table_privileges":
		return s.relationRows(func(*relation) bool { return true }), nil
	case "pg_tables":
		return s.relationRows(func(r *relation) bool { return r.kind == "r" }), nil
	case "pg_views", "information_schema.views":
		return s.relationRows(func(r *relation) bool { return r.kind == "v" }), nil
	case "scant.visible":
		return s.relationRows(func(r *relation) bool { return r.visible }), nil
	case "scant.regclass":
		return s.relationKeys(), nil
	case "pg_attribute":
		return s.columnRows(attributeRow), nil
	case "information_schema.columns":
		return s.columnRows(standardColumnRow), nil
	case "pg_type":
		return typeRows(), nil
	case "scant.regtype":
		return typeKeys(), nil
	case "pg_settings", "scant.settings":
		return s.settingRows(), nil
	case "pg_cursors":
		return s.cursorRows(), nil
	case "scant.keywords":
		return s.keywordRows()
	case "pg_roles", "pg_user", "scant.regrole":
		return []row{{
			"oid": roleOID, "rolname": s.User, "rolsuper": false, "rolinherit": true, "rolcreaterole": false, "rolcreatedb": false,
			"rolcanlogin": true, "rolreplication": false, "rolconnlimit": -1, "rolpassword": "********", "rolbypassrls": false,
			"usesysid": roleOID, "usename": s.User, "usecreatedb": false, "usesuper": false, "userepl": false, "usebypassrls": false, "passwd": "********",
			"_key": s.User, "_oid": roleOID, "_name": QuoteIfNeeded(s.User),
		}}, nil
	}
	return fixedRows[table], nil
}

var fixedRows = map[string][]row{
	"pg_database": {{
		"oid": databaseOID, "datname": Database, "datdba": roleOID, "encoding": utf8Encoding, "datlocprovider": "c", "datallowconn": true,
		"datconnlimit": -1, "dattablespace": tablespaceOID, "datcollate": "C", "datctype": "C",
	}},
	"pg_tablespace": {{"oid": tablespaceOID, "spcname": "pg_default", "spcowner": roleOID}},
	"pg_am":         {{"oid": 2, "amname": "heap", "amtype": "t"}, {"oid": 403, "amname": "btree", "amtype": "i"}},
	"pg_collation": {{
		"oid": defaultCollation, "collname": "default", "collnamespace": builtInSchemas[catalogSchema], "collowner": roleOID,
		"collprovider": "d", "collisdeterministic": true, "collencoding": -1,
	}},
	"information_schema.character_sets": {{"character_set_name": "UTF8", "character_repertoire": "UCS", "form_of_use": "UTF8", "default_collate_catalog": Database}},
}

// Tables that list the same things share their rows, of which each takes its own columns.

func (s *snapshot) schemaRows() (rows []row) {
	for _, name := range slices.Sorted(maps.Keys(s.schemas)) {
		rows = append(rows, row{
			"oid": s.schemas[name], "nspname": name, "nspowner": roleOID,
			"catalog_name": Database, "schema_name": name, "schema_owner": s.User,
			"_key": name, "_oid": s.schemas[name], "_name": QuoteIfNeeded(name),
		})
	}
	return rows
}

func (s *snapshot) relationRows(wanted func(*relation) bool) (rows []row) {
	mayRead := singleton{QuoteIfNeeded(s.User) + "=r/" + QuoteIfNeeded(s.User)}
	for _, r := range s.relations {
		if !wanted(r) {
			continue
		}
		tableType := "BASE TABLE"
		if r.kind == "v" {
			tableType = "VIEW"
		}
		rows = append(rows, row{
			"oid": r.oid, "relname": r.name, "relnamespace": s.schemas[r.schema], "relowner": roleOID, "relkind": r.kind, "relnatts": nil,
			"reltuples": -1, "relpersistence": "p", "relispopulated": true, "relreplident": "d", "relacl": mayRead,
			"schemaname": r.schema, "tablename": r.name, "tableowner": s.User, "hasindexes": false, "hasrules": false, "hastriggers": false, "rowsecurity": false,
			"viewname": r.name, "viewowner": s.User, "definition": viewDefinition,
			"table_catalog": Database, "table_schema": r.schema, "table_name": r.name, "table_type": tableType, "is_insertable_into": "NO", "is_typed": "NO",
			"view_definition": viewDefinition, "check_option": "NONE", "is_updatable": "NO",
			"grantor": s.User, "grantee": s.User, "privilege_type": "SELECT", "is_grantable": "NO", "with_hierarchy": "NO",
			"_oid": r.oid,
		})
	}
	return rows
}

func (s *snapshot) relationKeys() (rows []row) {
	for _, r := range s.relations {
		name := QuoteIfNeeded(r.name)
		if r.schema != catalogSchema {
			name = QuoteIfNeeded(r.schema) + "." + name
		}
		rows = append(rows, row{"_key": lookUpKey(r.schema + "." + r.name), "_oid": r.oid, "_name": name})
		if r.visible {
			rows = append(rows, row{"_key": lookUpKey(r.name), "_oid": r.oid, "_name": name})
		}
	}
	return rows
}

func (s *snapshot) columnRows(rowOf func(r *relation, number int, column Column) row) (rows []row) {
	for _, r := range s.relations {
		for i, column := range r.columns {
			rows = append(rows, rowOf(r, i+1, column))
		}
	}
	return rows
}

func attributeRow(r *relation, number int, column Column) row {
	typ, dimensions := typeByOID[column.Type], 0
	if typ.isArray() {
		dimensions = 1
	}
	return row{
		"attrelid": r.oid, "attname": column.Name, "attnum": number, "atttypid": column.Type, "atttypmod": column.Modifier,
		"attlen": typ.length, "attndims": dimensions, "attbyval": typ.isByValue(), "attalign": typ.alignment(), "attstorage": typ.storage,
		"attnotnull": column.NotNull, "attislocal": true, "attcollation": typ.collation(), "attcacheoff": -1, "attstattarget": nil,
	}
}

var binaryPrecisions = map[string]int{"int2": 16, "int4": 32, "int8": 64, "float4": 24, "float8": 53}

func standardColumnRow(r *relation, number int, column Column) row {
	typ := typeByOID[column.Type]
	row := row{
		"table_catalog": Database, "table_schema": r.schema, "table_name": r.name, "column_name": column.Name, "ordinal_position": number,
		"is_nullable": "YES", "data_type": typ.sqlName, "udt_catalog": Database, "udt_schema": catalogSchema, "udt_name": typ.name,
		"is_self_referencing": "NO", "is_identity": "NO", "identity_cycle": "NO", "is_generated": "NEVER", "is_updatable": "NO",
	}
	if column.NotNull {
		row["is_nullable"] = "NO"
	}
	switch modifier := column.Modifier - modifierOffset; {
	case typ.isArray():
		row["data_type"] = "ARRAY"
	case typ.oid == numericOID && modifier >= 0:
		row["numeric_precision"], row["numeric_scale"], row["numeric_precision_radix"] = int(modifier>>16), int(modifier&0xffff), 10
	case binaryPrecisions[typ.name] > 0:
		row["numeric_precision"], row["numeric_precision_radix"] = binaryPrecisions[typ.name], 2
		if strings.HasPrefix(typ.name, "int") {
			row["numeric_scale"] = 0
		}
	case typ.name == "date":
		row["datetime_precision"] = 0
	case typ.category == "D" || typ.category == "T":
		row["datetime_precision"] = 6
	}
	return row
}

func typeRows() (rows []row) {
	for _, t := range types {
		var element uint32
		if t.isArray() {
			element = t.element().oid
		}
		rows = append(rows, row{
			"oid": t.oid, "typname": t.name, "typnamespace": builtInSchemas[catalogSchema], "typowner": roleOID, "typlen": t.length,
			"typbyval": t.isByValue(), "typtype": "b", "typcategory": t.category, "typisdefined": true, "typdelim": ",",
			"typelem": element, "typarray": t.arrayOID, "typalign": t.alignment(), "typstorage": t.storage, "typtypmod": -1, "typcollation": t.collation(),
			"typinput": t.stem + "in", "typoutput": t.stem + "out", "typreceive": t.stem + "recv", "typsend": t.stem + "send",
		})
	}
	return rows
}

func typeKeys() (rows []row) {
	for _, t := range types {
		for _, key := range slices.Compact(slices.Sorted(slices.Values(t.spellings()))) {
			rows = append(rows, row{"_key": lookUpKey(key), "_oid": t.oid, "_name": t.sqlName})
		}
	}
	return rows
}

func (s *snapshot) settingRows() (rows []row) {
	for _, setting := range s.Session.Settings(s.ctx) {
		context, source := "user", "default"
		if setting.Fixed {
			context = "internal"
		}
		if setting.Value != setting.Default {
			source = "session"
		}
		rows = append(rows, row{
			"name": setting.Name, "setting": setting.Value, "boot_val": setting.Default, "reset_val": setting.Default,
			"context": context, "source": source, "vartype": "string", "pending_restart": false,
			"_key": strings.ToLower(setting.Name), "_value": setting.Value,
		})
	}
	return rows
}

func (s *snapshot) cursorRows() (rows []row) {
	for _, cursor := range s.Session.Cursors() {
		rows = append(rows, row{"name": cursor.Name, "statement": cursor.Statement, "is_holdable": cursor.Held, "is_binary": false, "is_scrollable": false})
	}
	return rows
}

func (s *snapshot) keywordRows() (rows []row, err error) {
	reserved, err := s.Sources.Keywords(s.ctx)
	for _, word := range slices.Sorted(maps.Keys(reserved)) {
		code := "U"
		if reserved[word] {
			code = "R"
		}
		rows = append(rows, row{"word": word, "catcode": code})
	}
	return rows, err
}

package pgcatalog

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/scant-sql/scant/internal/pgsql"
	"github.com/scant-sql/scant/internal/pgwire"
)

// bareFunctions are called without brackets.
var bareFunctions = []string{"current_user", "session_user", "current_role", "current_catalog", "current_schema"}

// sessionFunctions depend on the connection, and are answered by sessionValue.
var sessionFunctions = append([]string{"version", "current_database", "current_schemas", "pg_backend_pid", "pg_get_userbyid", "current_setting", "set_config"}, bareFunctions...)

// macros holds PostgreSQL's functions in DuckDB's SQL. $1 is the first argument, or
// NULL if there is none, and $0 is the last.
var macros = sync.OnceValue(func() map[string]pgsql.List {
	bodies := map[string]string{
		"format_type": `CASE WHEN $1::BIGINT IN (1700, 1231) AND $2::INTEGER >= 4
			THEN 'numeric(' || (($2::INTEGER - 4) >> 16) || ',' || (($2::INTEGER - 4) & 65535) || if($1::BIGINT = 1700, ')', ')[]')
			WHEN $1 IS NOT NULL THEN coalesce((SELECT any_value(_name) FROM "scant.regtype" WHERE _oid = $1::BIGINT), '???') END`,
		"pg_table_is_visible": `$1::BIGINT IN (SELECT _oid FROM "scant.visible")`,
		"pg_get_viewdef":      pgsql.Literal(viewDefinition).Text + "::VARCHAR",
		"pg_encoding_to_char": `CASE WHEN $1 = 6 THEN 'UTF8' ELSE '' END`,
		"pg_client_encoding":  `'UTF8'::VARCHAR`,
		"getdatabaseencoding": `'UTF8'::VARCHAR`,
		"pg_my_temp_schema":   `0::BIGINT`,
		"pg_char_to_encoding": `CASE WHEN upper($1) = 'UTF8' THEN 6 ELSE -1 END`,
		"quote_ident": `CASE WHEN regexp_full_match($1::VARCHAR, '[a-z_][a-z0-9_]*')
			AND $1::VARCHAR NOT IN (SELECT _word FROM "scant.keywords" AS _keywords(_word, _code) WHERE _code = 'R')
			THEN $1::VARCHAR ELSE '"' || replace($1::VARCHAR, '"', '""') || '"' END`,
		"quote_literal":   `'''' || replace($1::VARCHAR, '''', '''''') || ''''`,
		"array_upper":     `nullif(len($1), 0)`,
		"array_lower":     `CASE WHEN len($1) > 0 THEN 1 END`,
		"array_remove":    `list_filter($1, lambda _element: _element IS DISTINCT FROM $2)`,
		"_pg_expandarray": `unnest(list_transform($1, lambda _element, _position: {x: _element, n: _position}))`,
		"pg_get_keywords": `FROM "scant.keywords"`,
	}
	for body, names := range map[string]string{
		// Scant has nothing for these to describe.
		"NULL::VARCHAR": `obj_description col_description shobj_description pg_get_expr pg_get_constraintdef pg_get_indexdef pg_get_ruledef
			pg_get_triggerdef pg_get_partkeydef pg_get_partition_constraintdef pg_get_serial_sequence pg_get_statisticsobjdef pg_get_statisticsobjdef_columns
			pg_get_functiondef pg_get_function_result pg_get_function_arguments pg_get_function_identity_arguments pg_tablespace_location pg_advisory_unlock_all`,
		"NULL::BIGINT":   `pg_table_size pg_relation_size pg_total_relation_size pg_indexes_size pg_database_size pg_tablespace_size pg_stat_get_numscans`,
		"false::BOOLEAN": `pg_is_in_recovery pg_is_other_temp_schema pg_relation_is_publishable`,
		"true::BOOLEAN": `pg_type_is_visible pg_function_is_visible pg_collation_is_visible pg_operator_is_visible pg_opclass_is_visible
			pg_opfamily_is_visible pg_conversion_is_visible pg_statistics_obj_is_visible pg_has_role`,
		// The catalog shows only what the user may read, and nobody may write.
		`regexp_matches($0, '(select|usage|connect)\s*(,|$)', 'i')`: `has_table_privilege has_column_privilege has_any_column_privilege
			has_schema_privilege has_database_privilege has_sequence_privilege has_function_privilege has_type_privilege`,
	} {
		for _, name := range strings.Fields(names) {
			bodies[name] = body
		}
	}
	for typ := range missingObjects {
		bodies["to_"+typ] = fmt.Sprintf(`coalesce(TRY_CAST($1::VARCHAR AS BIGINT), (SELECT arg_max(_oid, (_key = %[1]s)::INTEGER)
			FROM "scant.%[2]s" WHERE lower(_key) = lower(%[1]s)))`, lookUpKeySQL(typ), typ)
	}
	parsed := map[string]pgsql.List{}
	for name, body := range bodies {
		parsed[name] = pgsql.MustParse(body)
	}
	return parsed
})

// renamedFunctions are DuckDB's under another name.
var renamedFunctions = map[string]string{
	"json_build_object": "json_object", "jsonb_build_object": "json_object", "json_build_array": "json_array", "jsonb_build_array": "json_array",
}

var settingLookUp = pgsql.MustParse(`SELECT any_value(_value) FROM "scant.settings" WHERE _key = lower($1::VARCHAR)`)

// sessionValue returns SQL for a function of the connection's state. A constant
// in its place, unlike a look-up, can be pushed to a source.
func (t *translation) sessionValue(name string, args []pgsql.List) (sql string, err error) {
	text := func(value string) string { return pgsql.Literal(value).Text + "::VARCHAR" }
	switch name {
	case "version":
		number, err := t.Session.Setting(t.ctx, "server_version")
		return text("PostgreSQL " + number + " (Scant)"), err
	case "current_database", "current_catalog":
		return text(Database), nil
	case "pg_backend_pid":
		return fmt.Sprintf("(%d)::INTEGER", int32(t.ProcessID)), nil
	case "current_schema":
		if path := t.path(); len(path) > 0 {
			return text(path[0]), nil
		}
		return "NULL::VARCHAR", nil
	case "current_schemas":
		var names []string
		for _, schema := range t.path() {
			names = append(names, pgsql.Literal(schema).Text)
		}
		if t.isTrue(args, 0) && !slices.Contains(t.path(), catalogSchema) {
			names = slices.Insert(names, 0, "'pg_catalog'")
		}
		return "[" + strings.Join(names, ", ") + "]::VARCHAR[]", nil
	case "current_setting", "set_config":
		value, known, err := t.setting(name, args)
		if !known {
			return "NULL::VARCHAR", err
		}
		return text(value), err
	}
	return text(t.User), nil
}

// setting evaluates current_setting or set_config.
func (t *translation) setting(function string, args []pgsql.List) (value string, known bool, err error) {
	switch {
	case function == "set_config" && (len(args) != 3 || !t.runsOnce):
		return "", false, pgwire.Errorf("0A000", "set_config is supported only as SELECT set_config(name, value, is_local), with no FROM or condition")
	case t.dry || len(args) == 0:
		return "", false, nil
	}
	name, ok := t.constant(args[0])
	if function == "current_setting" {
		if value, err = t.Session.Setting(t.ctx, name); err != nil && t.isTrue(args, 1) {
			return "", false, nil
		}
		return value, true, err
	}
	value, isConstant := t.constant(args[1])
	if _, hasScope := t.constant(args[2]); !ok || !hasScope || !isConstant && !args[1].At(0).Is("null") {
		return "", false, pgwire.Errorf("0A000", "set_config takes only constants and parameters")
	}
	wanted := &value
	if !isConstant {
		wanted = nil
	}
	value, err = t.Session.SetConfig(t.ctx, name, wanted, t.isTrue(args, 2))
	return value, true, err
}

func (t *translation) isTrue(args []pgsql.List, i int) bool {
	if i >= len(args) {
		return false
	}
	text, _ := t.constant(args[i])
	return slices.Contains([]string{"true", "t", "on", "1"}, strings.ToLower(text))
}

package pgcatalog

import "strings"

// A pgType is one of PostgreSQL's built-in types.
type pgType struct {
	oid, arrayOID uint32
	name, sqlName string
	length        int
	// category and storage are pg_type's letters.
	category, storage string
	// stem starts the names of the type's input and output functions.
	stem string
}

var baseTypes = []pgType{
	{16, 1000, "bool", "boolean", 1, "B", "p", "bool"},
	{17, 1001, "bytea", "bytea", -1, "U", "x", "bytea"},
	{18, 1002, "char", `"char"`, 1, "Z", "p", "char"},
	{19, 1003, "name", "name", 64, "S", "p", "name"},
	{20, 1016, "int8", "bigint", 8, "N", "p", "int8"},
	{21, 1005, "int2", "smallint", 2, "N", "p", "int2"},
	{23, 1007, "int4", "integer", 4, "N", "p", "int4"},
	{24, 1008, "regproc", "regproc", 4, "N", "p", "regproc"},
	{25, 1009, "text", "text", -1, "S", "x", "text"},
	{26, 1028, "oid", "oid", 4, "N", "p", "oid"},
	{28, 1011, "xid", "xid", 4, "U", "p", "xid"},
	{114, 199, "json", "json", -1, "U", "x", "json_"},
	{142, 143, "xml", "xml", -1, "U", "x", "xml_"},
	{650, 651, "cidr", "cidr", -1, "I", "m", "cidr_"},
	{700, 1021, "float4", "real", 4, "N", "p", "float4"},
	{701, 1022, "float8", "double precision", 8, "N", "p", "float8"},
	{790, 791, "money", "money", 8, "N", "p", "cash_"},
	{829, 1040, "macaddr", "macaddr", 6, "U", "p", "macaddr_"},
	{869, 1041, "inet", "inet", -1, "I", "m", "inet_"},
	{1042, 1014, "bpchar", "character", -1, "S", "x", "bpchar"},
	{1043, 1015, "varchar", "character varying", -1, "S", "x", "varchar"},
	{1082, 1182, "date", "date", 4, "D", "p", "date_"},
	{1083, 1183, "time", "time without time zone", 8, "D", "p", "time_"},
	{1114, 1115, "timestamp", "timestamp without time zone", 8, "D", "p", "timestamp_"},
	{1184, 1185, "timestamptz", "timestamp with time zone", 8, "D", "p", "timestamptz_"},
	{1186, 1187, "interval", "interval", 16, "T", "p", "interval_"},
	{1266, 1270, "timetz", "time with time zone", 12, "D", "p", "timetz_"},
	{1560, 1561, "bit", "bit", -1, "V", "x", "bit_"},
	{1562, 1563, "varbit", "bit varying", -1, "V", "x", "varbit_"},
	{1700, 1231, "numeric", "numeric", -1, "N", "m", "numeric_"},
	{2205, 2210, "regclass", "regclass", 4, "N", "p", "regclass"},
	{2206, 2211, "regtype", "regtype", 4, "N", "p", "regtype"},
	{2950, 2951, "uuid", "uuid", 16, "U", "p", "uuid_"},
	{3802, 3807, "jsonb", "jsonb", -1, "U", "x", "jsonb_"},
	{4089, 4090, "regnamespace", "regnamespace", 4, "N", "p", "regnamespace"},
	{4096, 4097, "regrole", "regrole", 4, "N", "p", "regrole"},
}

// typeAliases are the further names that a cast to regtype takes.
var typeAliases = map[string]string{"int4": "int", "numeric": "decimal", "float8": "float"}

const (
	numericOID       = 1700
	defaultCollation = 100
	// modifierOffset is what PostgreSQL adds to a length, or to a precision and scale.
	modifierOffset = 4
)

// types holds each base type, followed by its array type.
var types, typeByOID, typeByName = func() (all []pgType, byOID map[uint32]pgType, byName map[string]pgType) {
	byOID, byName = map[uint32]pgType{}, map[string]pgType{}
	for _, base := range baseTypes {
		all = append(all, base, pgType{base.arrayOID, 0, "_" + base.name, base.sqlName + "[]", -1, "A", "x", "array_"})
	}
	for _, t := range all {
		byOID[t.oid], byName[t.name] = t, t
	}
	return all, byOID, byName
}()

func (t pgType) isArray() bool { return t.category == "A" }

// element returns an array's base type, and any other type itself.
func (t pgType) element() pgType { return typeByName[strings.TrimPrefix(t.name, "_")] }

func (t pgType) collation() int {
	if t.element().category == "S" {
		return defaultCollation
	}
	return 0
}

func (t pgType) isByValue() bool { return 0 < t.length && t.length <= 8 && t.name != "macaddr" }

func (t pgType) alignment() string {
	switch t.length {
	case 1:
		return "c"
	case 2:
		return "s"
	case 8:
		return "d"
	}
	return "i"
}

// duckType returns the type that holds a catalog column's values in DuckDB.
func (t pgType) duckType() string {
	if t.isArray() {
		return t.element().duckType() + "[]"
	}
	switch t.name {
	case "oid":
		return "BIGINT"
	case "name", "char", "text", "regproc":
		return "VARCHAR"
	}
	return strings.ToUpper(t.name)
}

// spellings returns the names by which a cast to regtype finds the type.
func (t pgType) spellings() []string {
	base, brackets := t.element(), ""
	if t.isArray() {
		brackets = "[]"
	}
	names := []string{t.name, t.sqlName, base.name + brackets, "pg_catalog." + base.name + brackets}
	if alias, ok := typeAliases[base.name]; ok {
		names = append(names, alias+brackets)
	}
	return names
}

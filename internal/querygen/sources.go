package querygen

import "strings"

// The names under which queries expect the sources. Local and Files are not attached.
const (
	SQLite   = "lite"
	Postgres = "pg"
	MySQL    = "my"
	MariaDB  = "maria"
	Paimon   = "paimon"
	Python   = "py"
	Local    = "memory"
	Files    = "files"
)

// Sources lists those that are attached.
var Sources = []string{SQLite, Postgres, MySQL, MariaDB, Paimon, Python}

// A declaration is a type as a source spells it, and the DuckDB type that it is read as.
type declaration struct{ spelling, typ string }

// declare reads lines of "TYPE = spelling | spelling", or of a type that is spelt as in DuckDB.
func declare(lines ...string) []declaration {
	var all []declaration
	for _, line := range lines {
		typ, spellings, found := strings.Cut(line, " = ")
		if !found {
			spellings = typ
		}
		for spelling := range strings.SplitSeq(spellings, " | ") {
			all = append(all, declaration{spelling, typ})
		}
	}
	return all
}

// A flavour is what one kind of source can store.
type flavour struct {
	declarations []declaration
	// lacks lists the awkward values that it cannot hold.
	lacks []string
}

var (
	duckFlavour = flavour{declarations: declare("BIGINT", "INTEGER", "SMALLINT", "DOUBLE", "FLOAT", "DECIMAL(9, 2)", "DECIMAL(24, 4)",
		"VARCHAR", "BLOB", "BOOLEAN", "DATE", "TIMESTAMP", "TIMESTAMPTZ")}
	mysqlFlavour = flavour{
		declare("BIGINT", "INTEGER", "SMALLINT", "TINYINT", "UBIGINT = BIGINT UNSIGNED", "DOUBLE", "FLOAT", "DECIMAL(9, 2)", "DECIMAL(24, 4)",
			"VARCHAR = VARCHAR(20) | VARCHAR(20) COLLATE utf8mb4_bin | CHAR(8) | TEXT", "BLOB = VARBINARY(8)", "BOOLEAN = BIT(1)",
			"DATE", "TIMESTAMP = DATETIME(6)", "TIMESTAMPTZ = TIMESTAMP(6)"),
		words("NaN Infinity -Infinity infinity -infinity"),
	}
)

var flavours = map[string]flavour{
	SQLite: {
		declare("BIGINT = INTEGER | BIGINT", "DOUBLE", "VARCHAR = TEXT | TEXT COLLATE NOCASE | TEXT COLLATE RTRIM", "BLOB", "BOOLEAN", "DATE", "TIMESTAMP"),
		words("NaN infinity -infinity"),
	},
	Postgres: {declarations: declare("BIGINT", "INTEGER", "SMALLINT", "DOUBLE = DOUBLE PRECISION", "FLOAT = REAL", "DECIMAL(9, 2)", "DECIMAL(24, 4)",
		`VARCHAR = TEXT | VARCHAR(20) COLLATE "en-US-x-icu" | CHAR(8)`, "BLOB = BYTEA", "BOOLEAN", "DATE", "TIMESTAMP", "TIMESTAMPTZ")},
	MySQL:   mysqlFlavour,
	MariaDB: mysqlFlavour,
	Paimon: {
		declare("BIGINT", "INTEGER = INT", "SMALLINT", "TINYINT", "DOUBLE", "FLOAT", "DECIMAL(9, 2)", "DECIMAL(24, 4)", "VARCHAR = STRING", "BLOB = BYTES",
			"BOOLEAN", "DATE", "TIMESTAMP = TIMESTAMP(6)", "TIMESTAMPTZ = TIMESTAMP(6) WITH LOCAL TIME ZONE"),
		words("infinity -infinity"),
	},
	Python: {
		declare("BIGINT", "INTEGER = INT", "SMALLINT", "DOUBLE", "FLOAT", "DECIMAL(9, 2)", "DECIMAL(24, 4)", "VARCHAR = STRING", "BLOB = BINARY",
			"BOOLEAN", "DATE", "TIMESTAMP = TIMESTAMP_NTZ", "TIMESTAMPTZ = TIMESTAMP"),
		words("infinity -infinity"),
	},
	Local: duckFlavour,
	Files: duckFlavour,
}

package scant_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/javatest"
	"github.com/scant-sql/scant/internal/mysqltest"
	"github.com/scant-sql/scant/internal/querygen"
	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/sources/paimon"
	"github.com/scant-sql/scant/sources/python"
)

// A randomWorld is generated tables in every source, and the same rows in a DuckDB that has no source.
type randomWorld struct {
	*querygen.World
	comparison
}

func newRandomWorld(t *testing.T, seed uint64) randomWorld {
	w := randomWorld{World: querygen.NewWorld(seed, t.TempDir())}
	w.oracle = open(t, nil)
	w.oracle.exec("SET pushdown = false", "RESET disabled_optimizers", "SET threads = 1")
	for _, source := range append([]string{querygen.Local, querygen.Files}, querygen.Sources...) {
		w.oracle.exec("ATTACH IF NOT EXISTS ':memory:' AS " + source)
		for _, table := range w.Tables(source) {
			if w.oracle.exec(table.DuckSQL()...); source == querygen.Files || source == querygen.Python {
				w.oracle.exec(fmt.Sprintf("COPY %s TO %s", table.Path(), quoted(w.File(table))))
			}
		}
	}

	attached := sources{
		querygen.SQLite: sqliteSource(t, w.setup(querygen.SQLite)...),
		querygen.Paimon: w.paimonSource(t),
		querygen.Python: w.pythonSource(t),
	}
	attached[querygen.Postgres], _ = postgresSource(t, w.setup(querygen.Postgres)...)
	for name, server := range map[string]mysqltest.Server{querygen.MySQL: mysqltest.MySQL, querygen.MariaDB: mysqltest.MariaDB} {
		attached[name], _ = mysqlSource(t, server, append([]string{standardSQL}, w.setup(name)...)...)
	}
	w.client = open(t, attached)
	w.exec("SET python.workers = 12") // So many stay warm.
	if seed%4 != 3 {                  // DuckDB's other threads spin while they wait, which doubles the cost.
		w.exec("SET threads = 1")
	}
	for _, table := range w.Tables(querygen.Local) {
		w.exec(table.DuckSQL()...)
	}
	w.copySamples()
	return w
}

func (w randomWorld) setup(source string) (statements []string) {
	for _, table := range w.Tables(source) {
		statements = append(statements, table.SQL()...)
	}
	return statements
}

func (w randomWorld) paimonSource(t *testing.T) connector.Source {
	var histories []string
	for _, table := range w.Tables(querygen.Paimon) {
		histories = append(histories, table.PaimonHistory())
	}
	return paimon.New(javatest.Tables(t, "GivenTables", histories...))
}

func (w randomWorld) pythonSource(t *testing.T) connector.Source {
	t.Setenv("SCANT_PYTHON", scantest.Python(t))
	program, err := os.ReadFile(scantest.Root("internal", "querygen", "testdata", "tables.py"))
	if err != nil {
		t.Fatal(err)
	}
	for _, table := range w.Tables(querygen.Python) {
		program = fmt.Appendf(program, "class %s(Table): path, columns = %q, %q\n", table.Name, w.File(table), table.SparkSchema())
	}
	path := filepath.Join(w.Dir, "tables.py")
	if err := os.WriteFile(path, program, 0o644); err != nil {
		t.Fatal(err)
	}
	return python.New(path)
}

// copySamples gives the oracle the rows that each seeded sample has by itself.
func (w randomWorld) copySamples() {
	for _, source := range querygen.Sources {
		for _, table := range w.Tables(source) {
			for _, sample := range table.Samples() {
				ids := slices.Insert(w.rows("SELECT id FROM "+sample.As("t")), 0, "NULL")
				w.oracle.exec(fmt.Sprintf("CREATE TABLE %s AS FROM %s WHERE id = ANY ([%s])", sample.Path, table.Path(), strings.Join(ids, ", ")))
			}
		}
	}
}

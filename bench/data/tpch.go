package data

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scant-sql/scant/bench/rig"
	"github.com/scant-sql/scant/internal/sqltext"
)

// tpchKeys are the primary keys.
var tpchKeys = map[string][]string{
	"region": {"r_regionkey"}, "nation": {"n_nationkey"}, "supplier": {"s_suppkey"}, "customer": {"c_custkey"},
	"part": {"p_partkey"}, "partsupp": {"ps_partkey", "ps_suppkey"},
	"orders": {"o_orderkey"}, "lineitem": {"l_orderkey", "l_linenumber"},
}

// TPCHTables are the names of the benchmark's tables.
var TPCHTables = slices.Sorted(maps.Keys(tpchKeys))

// TPCHFiles are the benchmark's tables as Parquet files.
type TPCHFiles struct {
	Scale float64

	bench  *rig.Bench
	folder string
}

// A Query comes with its right answer, which may have no rows at a small scale.
type Query struct {
	SQL  string
	Want []string
}

// TPCH writes the files with DuckDB's own generator.
func TPCH(b *rig.Bench, scale float64) (t TPCHFiles, err error) {
	if t.bench, t.Scale = b, scale; b.Quick {
		t.Scale = 0.01
	}
	t.folder, err = keep(b, fmt.Sprint("tpch-", t.Scale), t.generate)
	return t, err
}

func (t TPCHFiles) generate(folder string) error {
	local, err := t.bench.Session(nil)
	if err := errors.Join(err, os.Mkdir(folder, 0o755)); err != nil {
		return err
	}
	defer local.Close()
	statements := []string{fmt.Sprintf("CALL dbgen(sf = %v)", t.Scale)}
	for _, table := range TPCHTables {
		statements = append(statements, fmt.Sprintf("COPY %s TO %s", table, sqltext.QuoteString(filepath.Join(folder, table+".parquet"))))
	}
	return local.Exec(statements...)
}

// File is the path of a table's file.
func (t TPCHFiles) File(table string) string { return filepath.Join(t.folder, table+".parquet") }

// Layout has the named tables as files, and the others in the source.
func (t TPCHFiles) Layout(files ...string) rig.Layout {
	layout := rig.Layout{Keys: map[string]string{}, Files: map[string]string{}}
	for table, key := range tpchKeys {
		if slices.Contains(files, table) {
			layout.Files[table] = t.File(table)
		} else {
			layout.Keys[table] = key[0]
		}
	}
	return layout
}

// Queries returns all 22, with DuckDB's answers from the files.
func (t TPCHFiles) Queries() ([]Query, error) {
	oracle, err := t.bench.Session(nil)
	if err != nil {
		return nil, err
	}
	defer oracle.Close()
	// DuckDB's query 15 groups by an alias, which Trino refuses. The specification's groups by the column.
	texts, err := oracle.Rows(`SELECT regexp_replace(rtrim(query, E'; \n'), 'GROUP BY\s+supplier_no', 'GROUP BY l_suppkey')
		FROM tpch_queries() ORDER BY query_nr`)
	if err := errors.Join(err, oracle.Use(t.Layout(TPCHTables...))); err != nil {
		return nil, err
	}
	queries := make([]Query, len(texts))
	for i, sql := range texts {
		queries[i].SQL = sql
		if queries[i].Want, err = oracle.ReferenceRows(sql); err != nil {
			return nil, err
		}
	}
	return queries, nil
}

// Database has the same tables in PostgreSQL.
func (t TPCHFiles) Database() (*rig.Database, error) {
	return t.bench.Database(strings.ReplaceAll(fmt.Sprint("tpch_", t.Scale), ".", "_"), func(d *rig.Database) error {
		local, sessionErr := t.bench.Session(nil)
		dir, dirErr := t.bench.TempDir()
		if err := errors.Join(sessionErr, dirErr); err != nil {
			return err
		}
		defer local.Close()
		for _, table := range TPCHTables {
			if err := t.load(d, local, table, filepath.Join(dir, table+".csv")); err != nil {
				return fmt.Errorf("%s: %w", table, err)
			}
		}
		return nil
	})
}

func (t TPCHFiles) load(d *rig.Database, local *rig.Session, table, scratch string) error {
	file := sqltext.QuoteString(t.File(table))
	columns, err := local.Rows("SELECT column_name || ' ' || column_type || ' NOT NULL' FROM (DESCRIBE FROM " + file + ")")
	if err := errors.Join(err, local.Exec(fmt.Sprintf("COPY (FROM %s) TO %s (HEADER false)", file, sqltext.QuoteString(scratch)))); err != nil {
		return err
	}
	csv, err := os.Open(scratch)
	if err != nil {
		return err
	}
	defer func() { _ = errors.Join(csv.Close(), os.Remove(scratch)) }()
	if err := d.Exec("BEGIN", fmt.Sprintf("CREATE TABLE %s (%s)", table, strings.Join(columns, ", "))); err != nil {
		return err
	}
	if _, err := d.Conn.CopyFrom(t.bench.Ctx, csv, "COPY "+table+" FROM STDIN (FORMAT csv, FREEZE)"); err != nil {
		return err
	}
	return d.Exec(fmt.Sprintf("ALTER TABLE %s ADD PRIMARY KEY (%s)", table, strings.Join(tpchKeys[table], ", ")), "COMMIT")
}

package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

var tpchScale = flag.Float64("tpch-scale", 1, "TPC-H's scale factor")

// tpchKeys are the primary keys.
var tpchKeys = map[string][]string{
	"region": {"r_regionkey"}, "nation": {"n_nationkey"}, "supplier": {"s_suppkey"}, "customer": {"c_custkey"},
	"part": {"p_partkey"}, "partsupp": {"ps_partkey", "ps_suppkey"},
	"orders": {"o_orderkey"}, "lineitem": {"l_orderkey", "l_linenumber"},
}

// tpch is the benchmark's tables, both in PostgreSQL and as Parquet files.
type tpch struct {
	*database
	scale  float64
	folder string
}

func openTPCH(ctx context.Context, c config) (t tpch, err error) {
	if t.scale = *tpchScale; c.quick {
		t.scale = 0.01
	}
	if t.folder, err = filepath.Abs(filepath.Join(c.tables, fmt.Sprint("tpch-", t.scale))); err != nil {
		return t, err
	}
	if _, err := os.Stat(t.folder); err != nil {
		if err := t.generate(ctx); err != nil {
			return t, err
		}
	}
	t.database, err = openDatabase(ctx, c, strings.ReplaceAll(fmt.Sprint("tpch_", t.scale), ".", "_"), func(d *database) error {
		for table := range tpchKeys {
			if err := t.copyTable(d, table); err != nil {
				return fmt.Errorf("load %s: %w", table, err)
			}
		}
		return nil
	})
	return t, err
}

func (t tpch) file(table string) string { return filepath.Join(t.folder, table+".parquet") }

// layout has the named tables as files, and the others in PostgreSQL.
func (t tpch) layout(files ...string) layout {
	tables := layout{map[string]string{}, map[string]string{}}
	for table, key := range tpchKeys {
		tables.Keys[table] = key[0]
	}
	for _, table := range files {
		delete(tables.Keys, table)
		tables.Files[table] = t.file(table)
	}
	return tables
}

// generate writes the files with DuckDB's own generator.
func (t tpch) generate(ctx context.Context) error {
	partial := t.folder + ".partial"
	if err := os.MkdirAll(partial, 0o750); err != nil {
		return err
	}
	local, err := openSession(ctx, nil)
	if err != nil {
		return err
	}
	defer local.close()
	_, err = local.rows(fmt.Sprintf("CALL dbgen(sf = %v)", t.scale))
	for table := range tpchKeys {
		if err == nil {
			_, err = local.rows(fmt.Sprintf("COPY %s TO %s", table, quoted(filepath.Join(partial, table+".parquet"))))
		}
	}
	if err != nil {
		return err
	}
	return os.Rename(partial, t.folder)
}

func (t tpch) copyTable(d *database, table string) error {
	file := quoted(t.file(table))
	columns, err := d.engine.rows("SELECT column_name || ' ' || column_type || ' NOT NULL' FROM (DESCRIBE FROM " + file + ")")
	if err != nil {
		return err
	}
	path := filepath.Join(t.folder, table+".csv")
	if _, err := d.engine.rows(fmt.Sprintf("COPY (FROM %s) TO %s (HEADER false)", file, quoted(path))); err != nil {
		return err
	}
	csv, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = errors.Join(csv.Close(), os.Remove(path)) }()
	if err := d.exec("BEGIN", fmt.Sprintf("CREATE TABLE %s (%s)", table, strings.Join(columns, ", "))); err != nil {
		return err
	}
	if _, err := d.server.CopyFrom(d.ctx, csv, "COPY "+table+" FROM STDIN (FORMAT csv, FREEZE)"); err != nil {
		return err
	}
	return d.exec(fmt.Sprintf("ALTER TABLE %s ADD PRIMARY KEY (%s)", table, strings.Join(tpchKeys[table], ", ")), "COMMIT")
}

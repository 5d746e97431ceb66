package scant_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/sources/paimon"
)

// paimonTables attaches the connector's own test tables as p, and two public ones with a history.
func paimonTables(t *testing.T) client {
	return open(t, sources{
		"p":   paimon.New(scantest.Root("sources", "paimon", "testdata")),
		"mor": paimon.New(scantest.Shared(t, "paimon-tables", "pk_table_scan_and_read_mor")),
		"dv":  paimon.New(scantest.Shared(t, "paimon-tables", "pk_table_scan_and_read_dv")),
	})
}

func TestPaimonOffersKeepTheAnswer(t *testing.T) {
	c := paimonTables(t)
	for query, plan := range map[string][]string{
		"SELECT count(*) FROM p.partitions_legacy":                                    {"CountedFromManifests: all 5 files"},
		"SELECT count(*) FROM p.partitions_legacy WHERE d > DATE '2100-01-01'":        {"CountedFromManifests: all 0 files"},
		"SELECT d, count(*) FROM p.partitions_legacy GROUP BY d":                      {"CountedFromManifests"},
		"SELECT DISTINCT \"s/\" FROM p.partitions_legacy":                             {"CountedFromManifests"},
		"SELECT count(*) FROM p.compacted":                                            {"the others are read"},
		"SELECT f1, count(*) FROM dv.pk_table_scan_and_read_dv GROUP BY f1":           {"CountedFromManifests: all"},
		"SELECT count(*) FROM p.many_level0":                                          {"every file overlaps another"},
		"SELECT max(n) FROM p.partitions_legacy":                                      {"give only count(*)"},
		"SELECT * FROM p.many_level0 ORDER BY id LIMIT 5 OFFSET 3":                    {"PushedTopN", "ReaderLimit: applied"},
		"SELECT id FROM p.many_level0 WHERE status = 'open' ORDER BY id LIMIT 5":      {"PushedTopN"},
		"SELECT * FROM p.compacted ORDER BY id DESC LIMIT 5":                          {"PushedTopN"},
		"SELECT status FROM p.many_level0 ORDER BY status LIMIT 5":                    {"whose next column is id"},
		"SELECT d FROM p.partitions_legacy ORDER BY d NULLS FIRST LIMIT 2":            {"PushedTopN"},
		"SELECT d FROM p.partitions_legacy ORDER BY d DESC NULLS LAST LIMIT 3":        {"PushedTopN"},
		"SELECT * FROM mor.pk_table_scan_and_read_mor$audit_log WHERE rowkind = '-D'": {"PushedFilters"},
	} {
		got, want := c.rows(query), c.reference(query)
		if !strings.Contains(query, "ORDER BY") {
			got, want = sorted(got), sorted(want)
		}
		if wantRows(t, query, got, want); len(got) == 0 {
			t.Errorf("%s gave no rows", query)
		}
		c.wantPlan(query, plan...)
	}
}

func TestPaimonHistoryInSQL(t *testing.T) {
	c := paimonTables(t)
	const table = "mor.pk_table_scan_and_read_mor"
	first := c.rows("SELECT commit_time::VARCHAR, total_record_count FROM " + table + "$snapshots WHERE snapshot_id = 1")
	when, rows, _ := strings.Cut(first[0], "|")
	for _, from := range []string{
		table + " AT (VERSION => 1)", table + "(snapshot := 1)", table + " AT (TIMESTAMP => TIMESTAMP '" + when + "')",
	} {
		wantRows(t, from, c.rows("SELECT count(f0) FROM "+from), []string{rows})
		c.wantPlan("FROM "+from, "Snapshot: 1")
	}
	c.wantAnswer("SELECT sum(record_count)::BIGINT AS n FROM "+table+"$files",
		"SELECT arg_max(total_record_count, snapshot_id) AS n FROM "+table+"$snapshots")
	c.wantError("FROM "+table+" AT (VERSION => 'none')", `there is no tag "none"`)
	c.wantError("FROM "+table+"$binlog", "$binlog is not supported")
}

func TestPaimonFormatTableIsWhatDuckDBReads(t *testing.T) {
	warehouse := t.TempDir()
	dir := filepath.Join(warehouse, "default.db", "plain")
	if err := os.Mkdir(filepath.Dir(dir), 0o755); err != nil {
		t.Fatal(err)
	}
	c := open(t, sources{"w": paimon.New(warehouse), "one": paimon.New(dir)})
	c.exec(fmt.Sprintf(`COPY (
		SELECT i AS id, i::TINYINT %% 2 = 0 AS even, 'row ' || i AS text, (i / 8)::DECIMAL(20, 3) AS money, i / 7 AS real,
			TIMESTAMP '1969-12-31' + INTERVAL (i) HOUR AS plain, to_timestamp(i) AS zoned, [i, NULL] AS list,
			{'a': i, 'b': ['x']} AS struct, MAP {'k': i} AS map, TIME '01:02:03.456789' AS time,
			DATE '2024-01-01' + (i %% 2)::INT AS day, i %% 3 - 1 AS number, ['a/b=c %%', '007', NULL][1 + i // 40] AS word
		FROM range(120) t(i)) TO '%s' (FORMAT parquet, PARTITION_BY (day, number, word))`, dir))
	write := func(name string) {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	write("_SUCCESS")

	files := fmt.Sprintf("read_parquet('%s/**/*.parquet')", dir)
	for _, query := range []string{
		"SELECT * FROM %s", "SELECT count(*) FROM %s", "SELECT id FROM %s WHERE word IS NULL AND id > 100",
		"SELECT text FROM %s WHERE number = -1 AND day = DATE '2024-01-02'", "SELECT number FROM %s ORDER BY number DESC LIMIT 50",
	} {
		c.wantAnswer(fmt.Sprintf(query, "w.plain"), fmt.Sprintf(query, files))
		c.wantAnswer(fmt.Sprintf(query, "one.plain"), fmt.Sprintf(query, files))
	}
	wantSubset(t, c.rows("FROM w.plain LIMIT 9"), c.rows("FROM "+files), 9)
	c.wantPlan("FROM w.plain LIMIT 9", "FormatTable: 18 Parquet files", "ReaderLimit: applied")
	c.exec(fmt.Sprintf("COPY (SELECT 255::UTINYINT, 65535::USMALLINT, 4294967295::UINTEGER, 18446744073709551615::UBIGINT) "+
		"TO '%s' (FORMAT parquet, PER_THREAD_OUTPUT)", filepath.Join(dir, "..", "unsigned")))
	wantRows(t, "unsigned", c.rows("SELECT COLUMNS(*)::VARCHAR FROM w.unsigned"), []string{"255|65535|4294967295|18446744073709551615"})
	odd := filepath.Join(dir, "..", "odd")
	c.exec(fmt.Sprintf(`COPY (SELECT (2000000000 * (1 - 2 * (i %% 2)) + i)::INT AS wide, nullif(i, 7)::INT AS n, '{"a": "é"}'::JSON AS j, INTERVAL 3 DAY AS span
		FROM range(3000) t(i)) TO '%s' (FORMAT parquet, PER_THREAD_OUTPUT, PARQUET_VERSION v2)`, odd))
	wantRows(t, "odd", sorted(c.rows("SELECT wide, n, j->>'a' FROM w.odd")), sorted(c.rows("SELECT wide, n, j->>'a' FROM '"+odd+"/*.parquet'")))
	c.wantError("SELECT span FROM w.odd", `column "span"`, "not supported")
	c.wantError("FROM w.plain(snapshot := 1)", "has no snapshots")
	c.wantError("FROM w.plain$files", "has no system tables")

	// A later file may lack a column, but not give it another type.
	last := filepath.Join(dir, "day=2024-01-02", "number=1", "word=007", "z.parquet")
	c.exec(fmt.Sprintf("COPY (SELECT 500::BIGINT AS id, 'free' AS money) TO '%s'", last))
	wantRows(t, "a missing column", c.rows("SELECT text FROM w.plain WHERE id = 500"), []string{"(null)"})
	c.wantError("SELECT money FROM w.plain", "z.parquet", `column "money"`)
	write("notes.csv")
	c.wantError("FROM w.plain", "notes.csv is not a .parquet file")
}

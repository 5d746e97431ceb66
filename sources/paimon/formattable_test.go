package paimon_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/sources/paimon"
)

// plainFolder puts a copy of one Parquet file in each of some folders.
func plainFolder(t *testing.T, folders ...string) string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(ours("many_level0"), "bucket-0", "*.parquet"))
	check(t, err)
	dir := filepath.Join(t.TempDir(), "plain")
	for _, folder := range folders {
		check(t, os.MkdirAll(filepath.Join(dir, folder), 0o755))
		check(t, os.WriteFile(filepath.Join(dir, folder, "part-0.parquet"), readFile(t, files[0]), 0o644))
	}
	return dir
}

func TestFormatTableUsesTheLimitingReader(t *testing.T) {
	var log bytes.Buffer
	scan, err := tryOpen(t, plainFolder(t, "k=1", "k=2", "k=__DEFAULT_PARTITION__", "_temporary/k=3"), &log)
	check(t, err)
	all, full := measure(t, scan)
	rows, limited := measure(t, limit(t, scan, 3))
	sameRows(t, rows, all[:3])
	sameRows(t, logLines(t, &log), []string{"INFO Paimon reader: limit applied: "})
	rows, pruned := measure(t, project(t, where(t, scan, compare(scan, "k", ">", int64(1))), "k"))
	sameRows(t, rows, slices.Repeat([]string{"2"}, len(all)/3))
	if got := fmt.Sprint(full.Requests.Load(), limited.Requests.Load(), pruned.Requests.Load()); got != "3 1 1" {
		t.Errorf("the whole, the limit and the filter opened %s files, want 3 1 1", got)
	}
}

func TestFormatTableNeedsOneLayout(t *testing.T) {
	for want, folders := range map[string][]string{
		"different partition keys": {"a=1", "b=1"},
		"keep one layout":          {"", "a=1"},
		"is not a partition":       {"a=1", "a=2/other"},
		"holds no Paimon data":     {"other"},
	} {
		_, err := tryRead(t, plainFolder(t, folders...))
		wantError(t, err, want)
	}
}

func TestTableWithoutMetadataIsNoFormatTable(t *testing.T) {
	warehouse := t.TempDir()
	dir := filepath.Join(warehouse, "default.db", "t")
	check(t, os.CopyFS(dir, os.DirFS(ours("partitions_iso"))))
	for _, folder := range []string{"schema", "snapshot", "manifest"} {
		check(t, os.RemoveAll(filepath.Join(dir, folder)))
	}
	if _, err := scantest.Begin(t, paimon.New(warehouse)).Table(t.Context(), table("", "t")); !errors.Is(err, connector.ErrNoTable) {
		t.Errorf("got %v, want ErrNoTable", err)
	}
}

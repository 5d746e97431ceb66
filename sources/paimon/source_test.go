package paimon_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/sources/paimon"
)

func table(schema, name string) connector.TableRequest {
	return connector.TableRequest{Table: connector.TableName{Schema: schema, Name: name}}
}

func TestWarehouseHasDatabasesAsSchemas(t *testing.T) {
	dir := t.TempDir()
	for _, folder := range []string{"default.db/a", "sales.db/b"} {
		check(t, os.CopyFS(filepath.Join(dir, folder), os.DirFS(ours("ignore_delete"))))
	}
	check(t, os.Mkdir(filepath.Join(dir, "sales.db", "not_a_table"), 0o755))
	session := scantest.Begin(t, paimon.New(dir))

	catalog, err := session.Catalog(t.Context())
	check(t, err)
	want := []connector.TableName{{Schema: "default", Name: "a"}, {Schema: "sales", Name: "b"}}
	if catalog.DefaultSchema != "default" || !slices.Equal(catalog.Tables, want) {
		t.Errorf("got %v", catalog)
	}
	for i, req := range []connector.TableRequest{table("", "a"), table("sales", "b")} {
		scan, err := session.Table(t.Context(), req)
		check(t, err)
		if got := scan.Describe(); got.Table != want[i] || got.EstimatedRows == 0 || detail(scan, "Snapshot") != "3" {
			t.Errorf("%s is described as %v", want[i], got)
		}
	}
	for _, req := range []connector.TableRequest{
		table("", "b"), table("nowhere", "a"), table("sales", "not_a_table"), table("", "../sales.db/b"), table("", ""),
	} {
		if _, err := session.Table(t.Context(), req); !errors.Is(err, connector.ErrNoTable) {
			t.Errorf("%s: got %v, want ErrNoTable", req.Table, err)
		}
	}
}

func TestTableFolderIsOneTable(t *testing.T) {
	session := scantest.Begin(t, paimon.New(ours("compacted")+"/"))
	catalog, err := session.Catalog(t.Context())
	check(t, err)
	if want := []connector.TableName{{Schema: "default", Name: "compacted"}}; !slices.Equal(catalog.Tables, want) {
		t.Errorf("got %v, want %v", catalog.Tables, want)
	}
	if _, err := session.Table(t.Context(), table("", "evolved")); !errors.Is(err, connector.ErrNoTable) {
		t.Errorf("got %v, want ErrNoTable", err)
	}
}

func TestWrongLocation(t *testing.T) {
	for dir, want := range map[string]string{
		filepath.Join(t.TempDir(), "absent"): "there is no folder",
		t.TempDir():                          "holds no Paimon data",
		"oss://key:hunter2@bucket/warehouse": "oss:// storage is not supported",
	} {
		_, err := scantest.Begin(t, paimon.New(dir)).Catalog(t.Context())
		if wantError(t, err, want); strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the error holds the secret: %v", err)
		}
	}
}

func TestSessionKeepsItsSnapshot(t *testing.T) {
	dir := scratchCopy(t, ours("many_level0"))
	latest, hidden := filepath.Join(dir, "snapshot", "snapshot-12"), filepath.Join(dir, "uncommitted")
	check(t, os.Rename(latest, hidden))
	before := scantest.Rows(t, open(t, dir))
	session := scantest.Begin(t, paimon.New(dir))
	_, err := session.Table(t.Context(), table("", "many_level0"))
	check(t, err)

	check(t, os.Rename(hidden, latest))
	scan, err := session.Table(t.Context(), table("default", "many_level0"))
	check(t, err)
	sameRows(t, scantest.Rows(t, scan), before)
	if slices.Equal(scantest.Rows(t, open(t, dir)), before) {
		t.Error("a new session does not see the new snapshot")
	}
}

func TestStaleHintChangesNothing(t *testing.T) {
	dir := scratchCopy(t, ours("many_level0"))
	want := scantest.Rows(t, open(t, dir))
	hint := filepath.Join(dir, "snapshot", "LATEST")
	for _, text := range []string{"3", "99", "", "junk"} {
		check(t, os.WriteFile(hint, []byte(text), 0o644))
		sameRows(t, scantest.Rows(t, open(t, dir)), want)
	}
	check(t, os.Remove(hint))
	sameRows(t, scantest.Rows(t, open(t, dir)), want)
}

func TestTableWithoutSnapshotIsEmpty(t *testing.T) {
	dir := scratchCopy(t, ours("composite_keys"))
	check(t, os.RemoveAll(filepath.Join(dir, "snapshot")))
	scan := open(t, dir)
	sameRows(t, scantest.Rows(t, limit(t, where(t, scan, compare(scan, "value", connector.Less, int64(0))), 1)), nil)
}

func TestOptionsThatChangeTheRowsAreRefusedByName(t *testing.T) {
	dir := scratchCopy(t, ours("sequence_ascending"))
	setOption := func(option string) {
		key, value, _ := strings.Cut(option, "=")
		editSchema(t, dir, func(schema map[string]any) { schema["options"] = map[string]string{key: value} })
	}
	for _, option := range []string{
		"merge-engine=newest", "pk-clustering-override=TRUE",
		"postpone.merge-on-read=true", "sequence.snapshot-ordering=true", "primary-key.nullable=true",
		"data-evolution.enabled=true", "blob-field=value", "blob-descriptor-field=value", "blob-view-field=value",
		"vector-field=value", "vector.file.format=lance", "fields.a/b.map.storage-layout=shared-shredding",
		"fields.value.default-value=1", "chain-table.enabled=true", "scan.fallback-branch=b", "scan.primary-branch=b",
		"scan.fallback-delta-branch=b", "branch=b", "query-auth.enabled=true", "type=format-table",
		"scan.snapshot-id=1", "scan.tag-name=t", "scan.version=1", "scan.timestamp=2024-01-01",
		"scan.timestamp-millis=1", "scan.watermark=1", "scan.creation-time-millis=1",
		"scan.file-creation-time-millis=1", "scan.bucket=0", "incremental-between=1,2", "incremental-to-auto-tag=t",
		"scan.mode=compacted-full", "batch-scan-mode=compact",
	} {
		setOption(option)
		_, err := tryRead(t, dir)
		wantError(t, err, "not supported", option, "default.sequence_ascending")
	}
	for _, option := range []string{
		"deletion-vectors.enabled=False", "merge-engine=deduplicate", "branch=main", "scan.mode=latest",
		"changelog-producer=lookup",
	} {
		setOption(option)
		if rows, err := tryRead(t, dir); err != nil || len(rows) == 0 {
			t.Errorf("%s: got %d rows and error %v", option, len(rows), err)
		}
	}
}

func TestUnreadableTypeIsRefusedOnlyWhenRead(t *testing.T) {
	dir := scratchCopy(t, ours("many_level0"))
	want := scantest.Rows(t, project(t, open(t, dir), "id"))
	setType := func(column int, typ any) {
		editSchema(t, dir, func(schema map[string]any) { schema["fields"].([]any)[column].(map[string]any)["type"] = typ })
	}
	setType(3, map[string]string{"type": "ARRAY", "element": "VARIANT"})
	_, err := tryRead(t, dir)
	wantError(t, err, `column "note": type VARIANT is not supported`)
	sameRows(t, scantest.Rows(t, project(t, open(t, dir), "id")), want)

	setType(0, "TIMESTAMP(9) WITH LOCAL TIME ZONE NOT NULL")
	_, err = tryRead(t, dir)
	wantError(t, err, `column "id": a key or sequence.field of type TIMESTAMP(9) WITH LOCAL TIME ZONE`)
}

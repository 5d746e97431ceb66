package paimon_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/sources/paimon"
)

func splitFinely(t testing.TB, scan connector.Scan) connector.SplitAnswer {
	t.Helper()
	answer, err := scan.(connector.Splitter).Split(t.Context(), connector.SplitRequest{Bytes: 1})
	check(t, err)
	if answer.Reason != "" {
		t.Fatal(answer.Reason)
	}
	return answer
}

// readParts gives each part a source of its own, as another process would.
func readParts(t testing.TB, answer connector.SplitAnswer, dir string) (rows []string) {
	t.Helper()
	for _, part := range answer.Parts {
		session := scantest.Begin(t, paimon.New(dir)).(connector.Resumer)
		scan, err := session.Resume(t.Context(), connector.ResumeRequest{Shared: answer.Shared, Part: part.Data})
		check(t, err)
		rows = append(rows, scantest.Rows(t, scan)...)
	}
	return rows
}

func readInParts(t testing.TB, scan connector.Scan, dir string) []string {
	t.Helper()
	return readParts(t, splitFinely(t, scan), dir)
}

func TestPartsHoldEachRowOnceWhereverTheTableIsMounted(t *testing.T) {
	for _, name := range []string{"all_types", "composite_keys", "evolved", "partitions_iso", "partitions_legacy", "sequence_descending"} {
		scan := open(t, ours(name))
		elsewhere := scratchCopy(t, ours(name))
		// A part needs no snapshot or manifest.
		check(t, os.RemoveAll(filepath.Join(elsewhere, "snapshot")))
		check(t, os.RemoveAll(filepath.Join(elsewhere, "manifest")))
		sameRows(t, readInParts(t, scan, elsewhere), scantest.Rows(t, scan))
	}
}

func TestPartsKeepFiltersAndColumns(t *testing.T) {
	whole := open(t, ours("many_level0"))
	scan := project(t, where(t, whole, compare(whole, "status", connector.Equal, "open")), "id")
	rows := readInParts(t, scan, ours("many_level0"))
	if sameRows(t, rows, scantest.Rows(t, scan)); len(rows) == 0 || len(rows) == len(scantest.Rows(t, whole)) {
		t.Errorf("the filter kept %d rows", len(rows))
	}
}

func TestPartsAreSplitsPackedToASize(t *testing.T) {
	scan := open(t, manyEntries(t))
	partitions, err := scan.Partitions(t.Context())
	check(t, err)
	for size, want := range map[int64]int{1: len(partitions), 1 << 40: 67} {
		answer, err := scan.(connector.Splitter).Split(t.Context(), connector.SplitRequest{Bytes: size})
		check(t, err)
		total := 0
		for _, part := range answer.Parts {
			total += part.Partitions
		}
		if len(answer.Parts) != want || total != len(partitions) {
			t.Errorf("%d bytes: %d parts with %d splits, want %d with %d", size, len(answer.Parts), total, want, len(partitions))
		}
	}
}

func TestADamagedPartIsRefused(t *testing.T) {
	answer := splitFinely(t, open(t, ours("compacted")))
	session := scantest.Begin(t, paimon.New(ours("compacted"))).(connector.Resumer)
	part := answer.Parts[0].Data
	if _, err := session.Resume(t.Context(), connector.ResumeRequest{Shared: answer.Shared, Part: part[:len(part)/2]}); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("got %v", err)
	}
}

// readPinned reads the table in dir as the pin has it, and returns the pin of what it read.
func readPinned(t *testing.T, dir string, pin []byte) ([]string, []byte, error) {
	session, err := paimon.New(dir).Begin(t.Context(), connector.Query{Logger: slog.New(slog.DiscardHandler), Pin: pin})
	check(t, err)
	defer func() { check(t, session.Close()) }()
	scan, err := session.Table(t.Context(), connector.TableRequest{Table: connector.TableName{Name: filepath.Base(dir)}})
	if err != nil {
		return nil, nil, err
	}
	pin, err = session.(connector.Pinner).Pin()
	check(t, err)
	return scantest.Rows(t, scan), pin, nil
}

func TestAPinOutlastsCommitsAndFailsWhenItsStateIsGone(t *testing.T) {
	dir := scratchCopy(t, ours("many_level0"))
	snapshot := func(id int) string { return filepath.Join(dir, "snapshot", fmt.Sprint("snapshot-", id)) }
	uncommitted := filepath.Join(t.TempDir(), "snapshot")
	check(t, os.Rename(snapshot(12), uncommitted))
	check(t, os.WriteFile(filepath.Join(dir, "snapshot", "LATEST"), []byte("11"), 0o644))
	before, pin, err := readPinned(t, dir, nil)
	check(t, err)
	wantPinnedRows := func() {
		t.Helper()
		now, _, err := readPinned(t, dir, nil)
		if check(t, err); slices.Equal(now, before) {
			t.Fatal("the commit changed nothing")
		}
		rows, again, err := readPinned(t, dir, pin)
		check(t, err)
		if sameRows(t, rows, before); !bytes.Equal(again, pin) {
			t.Errorf("the pin %s became %s", pin, again)
		}
	}

	check(t, os.Rename(uncommitted, snapshot(12))) // That is how Paimon commits.
	wantPinnedRows()

	altered := scratchCopy(t, dir)
	editSchema(t, altered, func(schema map[string]any) {
		schema["id"], schema["highestFieldId"] = 1, 99
		schema["fields"] = append(schema["fields"].([]any), map[string]any{"id": 99, "name": "added", "type": "INT"})
	})
	check(t, os.Rename(filepath.Join(altered, "schema", "schema-0"), filepath.Join(dir, "schema", "schema-1")))
	wantPinnedRows()

	for id := range 11 {
		check(t, os.Remove(snapshot(id+1)))
	}
	if _, _, err := readPinned(t, dir, pin); err == nil || !strings.Contains(err.Error(), "has expired") {
		t.Errorf("got %v", err)
	}
}

package paimon_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// neededFiles returns one file of each kind that a read of the table needs.
func neededFiles(t *testing.T, dir string) map[string]string {
	t.Helper()
	last := func(pattern string) string {
		paths, err := filepath.Glob(filepath.Join(dir, pattern))
		if check(t, err); len(paths) == 0 {
			t.Fatalf("no file matches %s", pattern)
		}
		return paths[len(paths)-1]
	}
	snapshot := last("snapshot/snapshot-*")
	var lists struct{ BaseManifestList string }
	check(t, json.Unmarshal(readFile(t, snapshot), &lists))
	return map[string]string{
		"data file":     last("bucket-0/*.parquet"),
		"manifest":      last("manifest/manifest-????????-*"),
		"manifest list": last("manifest/" + lists.BaseManifestList),
		"schema":        last("schema/schema-0"),
		"snapshot":      snapshot,
	}
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return data
}

func TestDamagedFileIsNamed(t *testing.T) {
	dir := scratchCopy(t, ours("ignore_delete"))
	for kind, path := range neededFiles(t, dir) {
		t.Run(kind, func(t *testing.T) {
			whole := readFile(t, path)
			defer func() { check(t, os.WriteFile(path, whole, 0o644)) }()
			for _, damaged := range [][]byte{
				nil, whole[:len(whole)/2], whole[:len(whole)-1], bytes.Repeat([]byte{0xff}, len(whole)),
			} {
				check(t, os.WriteFile(path, damaged, 0o644))
				_, err := tryRead(t, dir)
				wantError(t, err, kind+" "+path, "cut off or corrupt")
			}
			check(t, os.Remove(path))
			_, err := tryRead(t, dir)
			if kind == "snapshot" {
				wantError(t, err, filepath.Dir(path), "snapshots are missing")
			} else {
				wantError(t, err, kind+" "+path+" is missing")
			}
		})
	}
}

func TestSwappedDataFileIsNamed(t *testing.T) {
	dir := scratchCopy(t, ours("ignore_delete"))
	path := neededFiles(t, dir)["data file"]
	// Another table's sound file, padded in front of its footer to the committed size.
	other := readFile(t, neededFiles(t, ours("narrowed"))["data file"])
	footer := len(other) - 8 - int(binary.LittleEndian.Uint32(other[len(other)-8:]))
	padding := make([]byte, len(readFile(t, path))-len(other))
	check(t, os.WriteFile(path, slices.Concat(other[:footer], padding, other[footer:]), 0o644))
	_, err := tryRead(t, dir)
	wantError(t, err, path, "rows", "but was committed with")
}

func TestFlippedByteInDataFileNeverChangesTheRows(t *testing.T) {
	for table, stride := range map[string]int{"sequence_ascending": 11, "all_types": 307, "all_types_v2_pages": 307} {
		dir := scratchCopy(t, ours(table))
		want, err := tryRead(t, dir)
		check(t, err)
		path := neededFiles(t, dir)["data file"]
		data, failures := readFile(t, path), 0
		for at := 0; at < len(data); at += stride {
			damaged := slices.Clone(data)
			damaged[at] ^= 0xff
			check(t, os.WriteFile(path, damaged, 0o644))
			rows, err := tryRead(t, dir)
			if err != nil {
				failures++
			}
			if err != nil && !strings.Contains(err.Error(), path) || err == nil && !slices.Equal(rows, want) {
				t.Errorf("%s, byte %d of %d: got %d rows and error %v", table, at, len(data), len(rows), err)
			}
		}
		if failures == 0 {
			t.Errorf("%s: no damage was noticed", table)
		}
	}
}

package paimon_test

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/s3test"
	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/sources/paimon"
)

// dataFileOf returns one of a table's Parquet files.
func dataFileOf(t *testing.T, dir string) string {
	t.Helper()
	paths := glob(t, filepath.Join(dir, "bucket-0", "*.parquet"))
	return paths[len(paths)-1]
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return data
}

// A tableCopy is one whose files a test may replace, or remove with nil.
type tableCopy struct {
	location string
	replace  func(name string, data []byte)
}

func TestDamagedFileIsNamed(t *testing.T) {
	testDamage(t, func(t *testing.T, original string) tableCopy {
		dir := scratchCopy(t, original)
		return tableCopy{dir, func(name string, data []byte) {
			if path := filepath.Join(dir, name); data == nil {
				check(t, os.Remove(path))
			} else {
				check(t, os.WriteFile(path, data, 0o644))
			}
		}}
	})
}

func TestDamagedFileOnS3IsNamed(t *testing.T) {
	bucket := s3test.New(t)
	testDamage(t, func(t *testing.T, original string) tableCopy {
		folder := path.Join(t.Name(), filepath.Base(original))
		return tableCopy{bucket.Upload(folder, os.DirFS(original)), func(name string, data []byte) {
			if key := path.Join(folder, name); data == nil {
				bucket.Delete(key)
			} else {
				bucket.Put(key, data)
			}
		}}
	})
}

// testDamage spoils each file of each kind in turn.
func testDamage(t *testing.T, newCopy func(t *testing.T, original string) tableCopy) {
	for _, c := range []struct {
		kind, table, pattern string
		options              map[string]string
		// whenMissing is the error if no other file says that this one must exist.
		whenMissing string
	}{
		{kind: "snapshot", table: "vectors", pattern: "snapshot/snapshot-*", whenMissing: "snapshots are missing"},
		{kind: "schema", table: "vectors", pattern: "schema/*"},
		{kind: "tag", table: "v1_pages", pattern: "tag/*", options: map[string]string{"tag": "release"}, whenMissing: `no tag "release"`},
		{kind: "manifest list", table: "vectors", pattern: "manifest/manifest-list-*"},
		{kind: "manifest", table: "vectors", pattern: "manifest/manifest-????????-*"},
		{kind: "index manifest", table: "vectors", pattern: "manifest/index-manifest-*"},
		{kind: "index file", table: "vectors", pattern: "index/*"},
		{kind: "index file", table: "wide_vectors", pattern: "index/*"},
		{kind: "data file", table: "zstd", pattern: "bucket-0/*"},
		{kind: "data file", table: "avro", pattern: "bucket-0/*"},
	} {
		t.Run(c.kind+" of "+c.table, func(t *testing.T) {
			table := newCopy(t, plain(c.table))
			// Each read is cold, as a warm source need not look at a remote file again.
			read := func() error {
				request := connector.TableRequest{Table: connector.TableName{Name: c.table}, Options: c.options}
				scan, err := scantest.Begin(t, paimon.New(table.location)).Table(t.Context(), request)
				if err != nil {
					return err
				}
				return drain(t, scan)
			}
			for _, original := range glob(t, filepath.Join(plain(c.table), c.pattern)) {
				check(t, read())
				name, whole := strings.TrimPrefix(original, plain(c.table)+"/"), readFile(t, original)
				named := c.kind + " " + table.location + "/" + name
				for _, damaged := range damagedVersions(c.kind, whole) {
					table.replace(name, damaged)
					wantError(t, read(), named, "cut off or corrupt")
				}
				table.replace(name, nil)
				wantError(t, read(), cmp.Or(c.whenMissing, named+" is missing"), table.location+"/"+path.Dir(name))
				table.replace(name, whole)
			}
		})
	}
}

func damagedVersions(kind string, whole []byte) [][]byte {
	versions := [][]byte{
		{}, whole[:len(whole)/2], whole[:len(whole)-1], slices.Concat(whole, []byte("more")), bytes.Repeat([]byte{0xff}, len(whole)),
	}
	// An Avro file that is cut after its header is still well formed. The header and each block end in one marker.
	// Only its recorded size gives it away, and Paimon records none for an index manifest.
	if bytes.HasPrefix(whole, []byte("Obj")) && kind != "index manifest" {
		marker := whole[len(whole)-16:]
		versions = append(versions, whole[:bytes.Index(whole, marker)+len(marker)])
	}
	return versions
}

func TestSwappedDataFileIsNamed(t *testing.T) {
	dir := scratchCopy(t, ours("ignore_delete"))
	path := dataFileOf(t, dir)
	// Another table's sound file, padded in front of its footer to the committed size.
	other := readFile(t, dataFileOf(t, ours("narrowed")))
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
		path := dataFileOf(t, dir)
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

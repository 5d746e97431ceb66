package paimon_test

import (
	"bytes"
	"encoding/binary"
	"flag"
	"hash/crc32"
	"os"
	"path/filepath"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/scantest"
)

// These targets overwrite bytes in one file of a sound table, and then read the
// table. The file keeps its size, which is checked before any parser runs.

var seedStride = flag.Int("stride", 1201, "the distance between the bytes that the fuzz seeds overwrite")

func FuzzParquet(f *testing.F) { fuzzFiles(f, nil, "*/bucket-0/*.parquet") }

func FuzzAvro(f *testing.F) { fuzzFiles(f, nil, "avro/bucket-0/*") }

func FuzzManifests(f *testing.F) { fuzzFiles(f, nil, "v1_pages/manifest/*", "vectors/manifest/*") }

func FuzzSchemasAndSnapshots(f *testing.F) {
	fuzzFiles(f, nil, "v1_pages/schema/*", "vectors/snapshot/snapshot-*")
}

func FuzzDeletionVectors(f *testing.F) {
	// A file is a version, and then the size, the body and the checksum of one vector.
	fuzzFiles(f, func(data []byte) {
		end := len(data) - crc32.Size
		binary.BigEndian.PutUint32(data[end:], crc32.ChecksumIEEE(data[5:end]))
	}, "*/index/*")
}

// FuzzFormatTable has no manifest to hold its files to a number of rows.
func FuzzFormatTable(f *testing.F) {
	var originals [][]byte
	for _, path := range glob(f, plain("v?_pages/bucket-0/*")) {
		originals = append(originals, withoutChecksums(f, readFile(f, path)))
	}
	dir := f.TempDir()
	addSeeds(f, originals)
	f.Fuzz(func(t *testing.T, file uint8, edits []byte) {
		check(t, os.WriteFile(filepath.Join(dir, "part.parquet"), edited(originals[int(file)%len(originals)], edits), 0o644))
		_ = survive(t, dir)
	})
}

// plain returns a path among the tables that PlainTables.java wrote.
func plain(name string) string { return filepath.Join("testdata", "plain", name) }

func glob(t testing.TB, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if check(t, err); len(paths) == 0 {
		t.Fatalf("no file matches %s", pattern)
	}
	return paths
}

// fuzzFiles calls repair, unless it is nil, to put an edited file's checksum right.
func fuzzFiles(f *testing.F, repair func([]byte), patterns ...string) {
	root := scratchCopy(f, plain(""))
	var paths []string
	var originals [][]byte
	for _, pattern := range patterns {
		for _, path := range glob(f, filepath.Join(root, pattern)) {
			data := readFile(f, path)
			if filepath.Ext(path) == ".parquet" {
				check(f, os.WriteFile(path, withoutChecksums(f, data), 0o644))
			}
			paths, originals = append(paths, path), append(originals, data)
		}
	}
	addSeeds(f, originals)
	f.Fuzz(func(t *testing.T, file uint8, edits []byte) {
		path, original := paths[int(file)%len(paths)], originals[int(file)%len(paths)]
		data := edited(original, edits)
		if repair != nil {
			repair(data)
		}
		check(t, os.WriteFile(path, data, 0o644))
		defer func() { check(t, os.WriteFile(path, original, 0o644)) }()
		if err := survive(t, filepath.Dir(filepath.Dir(path))); err != nil && bytes.Equal(data, original) {
			t.Errorf("the sound table gave %v", err)
		}
	})
}

// falseLengths are huge, negative or small: varints, words of either byte order, and a Thrift list's header.
var falseLengths = []string{
	"\xfe\xff\xff\xff\x07", "\xfe\xff\xff\x7f", "\xff\xff\xff\xff\x0f", "\x7f\xff\xff\xff",
	"\xfe\xff\xff\xff\xff\xff\xff\x7f", "\xfc\xff\xff\xff\x07", "\x00", "\x01", "\x7e",
}

func addSeeds(f *testing.F, files [][]byte) {
	for file, data := range files {
		f.Add(uint8(file), []byte{})
		stride := max(1, min(*seedStride, len(data)/2))
		for i, length := range falseLengths {
			for at := (i*stride/len(falseLengths) + file) % stride; at < len(data); at += stride {
				f.Add(uint8(file), append([]byte{byte(at >> 8), byte(at), byte(len(length) - 1)}, length...))
			}
		}
	}
}

// edited applies edits that are each two bytes of offset, one of length, and up to eight new bytes.
func edited(original, edits []byte) []byte {
	data := slices.Clone(original)
	for len(edits) > 3 {
		at, end := int(binary.BigEndian.Uint16(edits))%len(data), min(4+int(edits[2]%8), len(edits))
		copy(data[at:], edits[3:end])
		edits = edits[end:]
	}
	return data
}

const (
	// allocationLimit is far above what these small tables need, and far below a false length.
	allocationLimit = 64 << 20
	hangLimit       = time.Minute
)

// survive reads a damaged table in full, and in the ways that use statistics and the
// page index. It returns the error of the full read.
func survive(t *testing.T, dir string) error {
	watchdog := time.AfterFunc(hangLimit, func() { panic("reading " + dir + " hangs, in " + t.Name()) })
	defer watchdog.Stop()
	before := allocatedBytes()
	defer func() {
		if allocated := allocatedBytes() - before; allocated > allocationLimit {
			t.Errorf("allocated %d MiB", allocated>>20)
		}
	}()

	scan, err := tryOpen(t, dir, new(bytes.Buffer))
	if err != nil {
		return wantExplained(t, err, dir)
	}
	if first := scan.Schema().Fields(); len(first) > 0 && first[0].Name == "id" && first[0].Type.Name() == "int32" {
		filters := connector.FilterRequest{Filters: []connector.Expr{compare(scan, "id", connector.GreaterOrEqual, int64(20))}}
		if answer, err := scan.(connector.FilterPusher).PushFilters(t.Context(), filters); err == nil {
			_ = wantExplained(t, drain(t, answer.Scan), dir)
		}
	}
	if answer, err := scan.(connector.LimitPusher).PushLimit(t.Context(), connector.LimitRequest{Rows: 3}); err == nil && answer.Scan != nil {
		_ = wantExplained(t, drain(t, answer.Scan), dir)
	}
	return wantExplained(t, drain(t, scan), dir)
}

// drain looks at every value, which panics if an array is malformed.
func drain(t *testing.T, scan connector.Scan) error {
	_, err := scantest.Read(t.Context(), scan, new(connector.Meter))
	return err
}

// wantExplained accepts a refusal too, since damage can look like a feature that we lack.
func wantExplained(t *testing.T, err error, dir string) error {
	t.Helper()
	if err != nil && !strings.Contains(err.Error(), dir) && !strings.Contains(err.Error(), "not supported") {
		t.Errorf("the error names no file: %v", err)
	}
	return err
}

func allocatedBytes() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

package paimon_test

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// These false lengths leave the structure around them well formed, which a blind edit seldom does.
func TestFalseLengthInAPageAllocatesLittle(t *testing.T) {
	hugePages := func(data []byte) {
		for _, fields := range pageFields(data) {
			// The size, 200 MiB, takes the room of the checksum, which becomes an ignored run of zeros.
			header := slices.Concat([]byte{thriftInt32}, binary.AppendVarint(nil, 200<<20), data[fields[2]:fields[3]], []byte{thriftInt64})
			if room := fields[4] - fields[pagePlainSize] - len(header); room > 0 {
				copy(data[fields[pagePlainSize]:], slices.Concat(header, bytes.Repeat([]byte{0x80}, room-1), []byte{0}))
			}
		}
	}
	// A run of deltas starts with the values in a block (128), a block's parts (4), a count, a first value and a least delta.
	hugeBlocks := func(data []byte) {
		withoutChecksums(t, data)
		for at := range len(data) - 9 {
			if bytes.HasPrefix(data[at:], []byte{0x80, 1, 4}) {
				copy(data[at:], append(binary.AppendUvarint(nil, 1<<26), 1, data[at+3], 0, 0, 0))
			}
		}
	}
	// A Snappy block starts with its own plain size, after the two zeros that end the page's header.
	hugeSnappy := func(data []byte) {
		for _, fields := range pageFields(data) {
			data[fields[pageChecksum]] = thriftInt64
			body := fields[4] + bytes.Index(data[fields[4]:], []byte{8, 0, 0}) + 3
			binary.PutUvarint(data[body:], 200<<20)
		}
	}
	for name, c := range map[string]struct {
		table   string
		falsify func([]byte)
	}{
		"zstd page": {"zstd", hugePages}, "snappy page": {"snappy", hugePages},
		"snappy block": {"snappy", hugeSnappy}, "block of deltas": {"v2_pages", hugeBlocks},
	} {
		t.Run(name, func(t *testing.T) {
			dir := scratchCopy(t, plain(c.table))
			for _, path := range glob(t, filepath.Join(dir, "bucket-0", "*")) {
				data := readFile(t, path)
				c.falsify(data)
				check(t, os.WriteFile(path, data, 0o644))
			}
			wantError(t, survive(t, dir), "data file", "cut off or corrupt")
		})
	}
}

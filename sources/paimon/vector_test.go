package paimon_test

import (
	"os"
	"path/filepath"
	"testing"
)

func TestDamagedDeletionVectorIsAnErrorThatNamesItsFile(t *testing.T) {
	dir := scratchCopy(t, metadataTables(t, "default.db", "vectors_append"))
	for _, pattern := range []string{"index/index-*", "manifest/index-manifest-*"} {
		paths, err := filepath.Glob(filepath.Join(dir, pattern))
		check(t, err)
		path := paths[0]
		whole := readFile(t, path)
		flipped := append([]byte(nil), whole...)
		flipped[12] ^= 1
		flipped[len(flipped)-6] ^= 1
		for _, damaged := range [][]byte{flipped, whole[:len(whole)-1], nil} {
			check(t, os.WriteFile(path, damaged, 0o644))
			_, err = tryRead(t, dir)
			wantError(t, err, path, "cut off or corrupt")
		}
		check(t, os.Remove(path))
		_, err = tryRead(t, dir)
		wantError(t, err, path, "is missing")
		check(t, os.WriteFile(path, whole, 0o644))
	}
}

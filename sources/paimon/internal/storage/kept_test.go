package storage

import (
	"strconv"
	"testing"
)

func TestKeptBytesAreBoundedAndFavourThoseInUse(t *testing.T) {
	const files, size = 200, 1 << 20
	folder, data := parse(t, "s3://bucket/folder"), make([]byte, size)
	isKept := func(name string) bool {
		asked := false
		_, err := folder.Join(name).Keep("key", func() ([]byte, error) {
			asked = true
			return data, nil
		})
		check(t, err)
		return !asked
	}
	isKept("hot")
	for i := range files {
		if isKept(strconv.Itoa(i)) || !isKept("hot") {
			t.Fatalf("file %d was kept before its first read, or the one in use was dropped", i)
		}
	}
	if kept := &folder.store.s3().kept; (len(kept.newer)+len(kept.older))*size > keptBytes {
		t.Errorf("%d and %d files are kept", len(kept.newer), len(kept.older))
	}
}

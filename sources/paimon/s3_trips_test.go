package paimon_test

import (
	"io/fs"
	"log/slog"
	"os"
	"path"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/javatest"
	"github.com/scant-sql/scant/internal/s3test"
	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/sources/paimon"
)

// openAgain opens a table in a new session, and leaves the source open.
func openAgain(t *testing.T, source connector.Source, name string) (connector.Scan, error) {
	t.Helper()
	session, err := source.Begin(t.Context(), connector.Query{Logger: slog.New(slog.DiscardHandler)})
	check(t, err)
	t.Cleanup(func() { check(t, session.Close()) })
	return session.Table(t.Context(), table("", name))
}

func TestRoundTripsBeforeTheFirstRow(t *testing.T) {
	bucket := s3test.New(t)
	events := bucket.Upload("lake/default.db/events", os.DirFS(javatest.Tables(t, "BenchTable", "1000000")))
	bucket.Upload("lake/default.db/evolved", os.DirFS(ours("evolved")))
	proxy := bucket.Proxy()

	// Cold: the listings, the snapshot with the schemas, the manifest lists, the manifests, the
	// footers and the first pages. Warm: the first and the last. A small file comes with its footer.
	for _, c := range []struct {
		location, table string
		cold, warm      int
	}{
		{events, "events", 6, 2},
		{bucket.URL("lake"), "events", 6, 2},
		{bucket.URL("lake"), "evolved", 5, 1},
	} {
		var got []int
		// A busy machine can only add to a count, so it gets more time.
		for quiet := 40 * time.Millisecond; quiet < 2*time.Second && !slices.Equal(got, []int{c.cold, c.warm}); quiet *= 3 {
			source := paimon.New(c.location)
			firstRow := func() {
				scan, err := openAgain(t, source, c.table)
				check(t, err)
				eachBatch(t, limit(t, scan, 10), new(connector.Meter), func(arrow.RecordBatch) bool { return false })
			}
			got = []int{proxy.RoundTrips(quiet, firstRow), proxy.RoundTrips(quiet, firstRow)}
			check(t, source.Close())
		}
		if !slices.Equal(got, []int{c.cold, c.warm}) {
			t.Errorf("%s in %s took %v round trips cold and warm, want %d and %d", c.table, c.location, got, c.cold, c.warm)
		}
	}
}

func TestWarmSourceSeesEveryChangeOnS3(t *testing.T) {
	bucket, dir := s3test.New(t), scratchCopy(t, ours("many_level0"))
	source := paimon.New(bucket.Upload("t", os.DirFS(dir)))
	defer func() { check(t, source.Close()) }()
	var last []string
	wantChange := func() {
		t.Helper()
		scan, err := openAgain(t, source, "t")
		check(t, err)
		rows := scantest.Rows(t, scan)
		if sameRows(t, rows, scantest.Rows(t, open(t, dir))); slices.Equal(rows, last) {
			t.Fatal("the change made no difference")
		}
		last = rows
	}
	put := func(name string, data []byte) {
		bucket.Put(path.Join("t", name), data)
		check(t, os.WriteFile(filepath.Join(dir, name), data, 0o644))
	}
	remove := func(name string) {
		bucket.Delete(path.Join("t", name))
		check(t, os.Remove(filepath.Join(dir, name)))
	}
	wantChange()

	// A rollback, a commit, and another commit under the same number.
	const newest = "snapshot/snapshot-12"
	committed := readFile(t, filepath.Join(dir, newest))
	remove(newest)
	wantChange()
	put(newest, committed)
	wantChange()
	put(newest, readFile(t, filepath.Join(dir, "snapshot/snapshot-5")))
	wantChange()

	// The table is dropped, and another is made under its name.
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			remove(name)
		}
		return err
	}))
	dir = ours("composite_keys")
	bucket.Upload("t", os.DirFS(dir))
	wantChange()
}

func TestWarmSourceReadsARestoredFileOnS3(t *testing.T) {
	bucket, dir := s3test.New(t), ours("compacted")
	source := paimon.New(bucket.Upload("t", os.DirFS(dir)))
	defer func() { check(t, source.Close()) }()
	read := func() ([]string, error) {
		scan, err := openAgain(t, source, "t")
		check(t, err)
		return scantest.Read(t.Context(), scan, new(connector.Meter))
	}
	for _, file := range glob(t, filepath.Join(dir, "manifest", "*")) {
		bucket.Put("t/manifest/"+filepath.Base(file), make([]byte, len(readFile(t, file))))
	}
	_, err := read()
	wantError(t, err, "cut off or corrupt")

	bucket.Upload("t", os.DirFS(dir))
	rows, err := read()
	check(t, err)
	sameRows(t, rows, scantest.Rows(t, open(t, dir)))
}

package paimon_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/javatest"
	"github.com/scant-sql/scant/internal/s3test"
	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/sources/paimon"
)

func openAt(t *testing.T, location, table string) connector.Scan {
	t.Helper()
	request := connector.TableRequest{Table: connector.TableName{Name: table}}
	scan, err := scantest.Begin(t, paimon.New(location)).Table(t.Context(), request)
	check(t, err)
	return scan
}

func TestWarehouseOnS3(t *testing.T) {
	bucket := s3test.New(t)
	tables := []string{"all_types", "evolved", "many_level0", "partitions_legacy"}
	for _, table := range tables {
		bucket.Upload("lake/default.db/"+table, os.DirFS(ours(table)))
	}
	bucket.Upload("lake/default.db/plain", os.DirFS(ours("narrowed/bucket-0")))
	proxy := bucket.Proxy()
	t.Setenv("AWS_ENDPOINT_URL", "")
	location := fmt.Sprintf("s3a://%s/lake/?endpoint=%s&region=eu-west-1", bucket.Name, proxy.URL)

	catalog, err := scantest.Begin(t, paimon.New(location)).Catalog(t.Context())
	check(t, err)
	if got, want := fmt.Sprint(catalog.Tables), "[default.all_types default.evolved default.many_level0 default.partitions_legacy default.plain]"; got != want {
		t.Errorf("got the tables %s, want %s", got, want)
	}
	wantJavasRows := func() {
		for _, table := range tables {
			scan := openAt(t, location, table)
			sameRows(t, canonicalRows(t, scan), expectedRows(t, expectedFile(table), scan.Schema()))
		}
	}
	wantJavasRows()

	// Now the first request for each file and listing fails.
	faults := []s3test.Fault{s3test.CutShort, s3test.Reset, s3test.Error(http.StatusServiceUnavailable, "SlowDown")}
	var asked sync.Map
	var injected atomic.Int64
	proxy.Inject(func(w http.ResponseWriter, r *http.Request, forward func() s3test.Answer) {
		if _, isRepeat := asked.LoadOrStore(r.URL.String(), true); isRepeat {
			s3test.Healthy(w, r, forward)
		} else {
			faults[injected.Add(1)%3](w, r, forward)
		}
	})
	tables = tables[:2]
	if wantJavasRows(); injected.Load() < 20 {
		t.Errorf("only %d requests failed", injected.Load())
	}
}

func TestFormatTableOnS3(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "plain")
	check(t, os.CopyFS(filepath.Join(dir, "day=1"), os.DirFS(plain("zstd/bucket-0"))))
	location := s3test.New(t).Upload("plain", os.DirFS(dir))
	want := scantest.Rows(t, open(t, dir))
	if sameRows(t, scantest.Rows(t, openAt(t, location, "plain")), want); len(want) != 35 {
		t.Errorf("got %d rows, want 35", len(want))
	}
}

func TestExternalPathsOnS3(t *testing.T) {
	// moved returns a copy of the table whose manifests say that its data is elsewhere.
	moved := func(elsewhere string) string {
		const written = "file:/tmp/scant-external-files-of-a-test-table"
		dir := scratchCopy(t, plain("external"))
		for _, path := range glob(t, filepath.Join(dir, "manifest", "*")) {
			padded := elsewhere + strings.Repeat("/", len(written)-len(elsewhere))
			check(t, os.WriteFile(path, bytes.ReplaceAll(readFile(t, path), []byte(written), []byte(padded)), 0o644))
		}
		return dir
	}
	want := scantest.Rows(t, open(t, moved(plain("external/elsewhere"))))
	if len(want) != 30 {
		t.Fatalf("got %d rows, want 30", len(want))
	}
	cold, hot := s3test.New(t), s3test.New(t)
	dir := moved(cold.Upload("data", os.DirFS(plain("external/elsewhere"))))
	sameRows(t, scantest.Rows(t, openAt(t, dir, "external")), want)

	location := hot.Upload("external", os.DirFS(dir)) + "?endpoint=" + hot.Endpoint
	// The endpoint in the environment must not be the one that serves the data.
	unused := hot.Proxy()
	if sameRows(t, scantest.Rows(t, openAt(t, location, "external")), want); len(unused.Requests()) > 0 {
		t.Error("the data did not come from the attached endpoint")
	}
}

func TestRequestsAndBytesOnS3(t *testing.T) {
	const files, keys = 8, 844_970
	table := os.DirFS(javatest.Tables(t, "BenchTable", "1000000"))
	var size int64
	check(t, fs.WalkDir(table, "bucket-0", func(name string, entry fs.DirEntry, err error) error {
		if info, statErr := fs.Stat(table, name); statErr == nil && !entry.IsDir() {
			size += info.Size()
		}
		return err
	}))
	bucket := s3test.New(t)
	location := bucket.Upload("events", table)
	proxy := bucket.Proxy()

	// At this size a column is only a few pages long, so a limit's share is far above a large table's.
	for _, c := range []struct {
		name            string
		shape           func(connector.Scan) connector.Scan
		rows            int64
		requestsPerFile int
		share           float64
	}{
		{"LIMIT 10", func(scan connector.Scan) connector.Scan { return limit(t, scan, 10) }, 10, 10, 0.25},
		{"one column", func(scan connector.Scan) connector.Scan { return project(t, scan, "kind") }, keys, 8, 0.1},
		{"everything", func(scan connector.Scan) connector.Scan { return scan }, keys, 24, 1},
	} {
		proxy.Inject(s3test.Healthy)
		var rows, dataBytes int64
		var dataRequests, otherRequests int
		meter := new(connector.Meter)
		eachBatch(t, c.shape(openAt(t, location, "events")), meter, func(batch arrow.RecordBatch) bool {
			rows += batch.NumRows()
			return true
		})
		for _, request := range proxy.Requests() {
			if !strings.HasSuffix(request.Path, ".parquet") {
				otherRequests++
				continue
			}
			dataRequests, dataBytes = dataRequests+1, dataBytes+request.Bytes
		}
		t.Logf("%s: %d rows, %d requests for %d of %d bytes (the meter says %d and %d), and %d for metadata",
			c.name, rows, dataRequests, dataBytes, size, meter.Requests.Load(), meter.Bytes.Load(), otherRequests)
		// The metadata is a manifest for each file, and a few listings and small files.
		if rows != c.rows || dataRequests > files*c.requestsPerFile || otherRequests > files+10 || float64(dataBytes) > c.share*float64(size) {
			t.Errorf("%s: want %d rows, with up to %d requests a file for %v of the bytes", c.name, c.rows, c.requestsPerFile, c.share)
		}
	}
}

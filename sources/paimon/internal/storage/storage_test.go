package storage

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"testing/iotest"
	"time"

	"go.uber.org/goleak"

	"github.com/scant-sql/scant/internal/s3test"
)

func TestMain(m *testing.M) {
	firstPause = time.Millisecond
	goleak.VerifyTestMain(m)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func parse(t *testing.T, location string) Path {
	t.Helper()
	path, err := Parse(location)
	check(t, err)
	t.Cleanup(path.CloseStore)
	return path
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}

// readAt opens a file and fills a buffer from it.
func readAt(t *testing.T, path Path, size int64, buffer []byte, offset int64) error {
	file, err := path.Open(t.Context(), size)
	if err != nil {
		return err
	}
	_, err = file.ReadAt(buffer, offset)
	return errors.Join(err, file.Close())
}

const oddName = "day=a b+c%2F&é#?"

var sample = fstest.MapFS{
	"digits":          {Data: []byte("0123456789")},
	"empty":           {},
	oddName + "/x y+": {Data: []byte("odd")},
}

func TestDisk(t *testing.T) {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, sample))
	testStore(t, parse(t, "file://"+dir), false)
}

func TestS3(t *testing.T) {
	bucket := s3test.New(t)
	testStore(t, parse(t, bucket.Upload("a/b", sample)+"/"), true)
}

func TestS3AtTheRootOfABucket(t *testing.T) {
	bucket := s3test.New(t)
	bucket.Upload("", sample)
	testStore(t, parse(t, "s3a://"+bucket.Name), true)
}

// testStore checks what all stores must agree on, in a copy of sample.
func testStore(t *testing.T, root Path, isRemote bool) {
	ctx := t.Context()
	if root.IsRemote() != isRemote {
		t.Errorf("IsRemote is %v", !isRemote)
	}
	entries, err := root.List(ctx)
	check(t, err)
	for i := range entries {
		entries[i].version = ""
	}
	if want := []Entry{{oddName, true, 0, ""}, {"digits", false, 10, ""}, {"empty", false, 0, ""}}; !slices.Equal(entries, want) {
		t.Errorf("listed %v, want %v", entries, want)
	}
	if names, err := root.Join(oddName).Names(ctx); err != nil || !slices.Equal(names, []string{"x y+"}) {
		t.Errorf("listed %q, %v", names, err)
	}
	for name, want := range sample {
		if data, err := root.Join(name).ReadAll(ctx); err != nil || !slices.Equal(data, want.Data) {
			t.Errorf("%s: read %q, %v", name, data, err)
		}
		file, err := root.Join(name).Open(ctx, int64(len(want.Data)))
		check(t, err)
		check(t, iotest.TestReader(io.NewSectionReader(file, 0, int64(len(want.Data))), want.Data))
		if n, err := file.ReadAt(make([]byte, 20), 0); n != len(want.Data) || err != io.EOF {
			t.Errorf("%s: a read past the end gave %d, %v", name, n, err)
		}
		check(t, file.Close())
	}

	_, readErr := root.Join("absent").ReadAll(ctx)
	_, listErr := root.Join("dig").List(ctx)
	_, fileErr := root.Join("digits").Names(ctx)
	for i, err := range []error{readErr, listErr, fileErr, readAt(t, root.Join("absent"), 5, make([]byte, 1), 0)} {
		if _, isStore := errors.AsType[*fs.PathError](err); !isStore || !IsAbsent(err) {
			t.Errorf("absent thing %d gave %v", i, err)
		}
	}
	for _, size := range []int64{9, 11, 500} {
		err := readAt(t, root.Join("digits"), size, make([]byte, 4), size-4)
		wantError(t, root.Join("digits").Blame("data file", err), "data file "+root.String()+"/digits: cut off or corrupt")
	}
}

func TestListFollowsLinks(t *testing.T) {
	dir := t.TempDir()
	check(t, os.Symlink(t.TempDir(), filepath.Join(dir, "folder")))
	check(t, os.Symlink("nowhere", filepath.Join(dir, "lost")))
	entries, err := parse(t, dir).List(t.Context())
	if err != nil || len(entries) != 2 || !entries[0].IsDir || entries[1].IsDir {
		t.Errorf("listed %v, %v", entries, err)
	}
}

func TestParseRefusesWithoutQuoting(t *testing.T) {
	for location, want := range map[string]string{
		"oss://key:hunter2@bucket/w":             "oss:// storage is not supported",
		"s3://key:hunter2@bucket/w":              "must be s3://BUCKET/FOLDER",
		"s3://key:hunter2/x@bucket/w":            "must be s3://BUCKET/FOLDER",
		"s3:///hunter2":                          "must be s3://BUCKET/FOLDER",
		"s3:/hunter2":                            "must be s3://BUCKET/FOLDER",
		"s3://b/w?secret_key=hunter2":            "takes only the settings",
		"s3://b/w?hunter2":                       "takes only the settings",
		"s3://b/w?region=%hunter2":               "percent-encoded",
		"s3://b/w?endpoint=http://key:hunter2@h": "endpoint must be http://",
		"s3://b/w?endpoint=hunter2:9000":         "endpoint must be http://",
		"s3://b/w?region=hunter2/":               "region must be",
		"s3://b/w?anonymous=hunter2":             "anonymous must be true or false",
		"s3://b/w?path_style=hunter2":            "path_style must be true or false",
		"s3://b/w?timeout=hunter2":               "timeout must be a time",
	} {
		_, err := Parse(location)
		if wantError(t, err, want); err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: the error has the secret: %v", location, err)
		}
	}
}

func TestResolve(t *testing.T) {
	root := parse(t, "S3A://lake/w/?region=eu-west-1")
	if root.String() != "s3://lake/w" || root.Base() != "w" {
		t.Errorf("got %s, named %s", root, root.Base())
	}
	// In a table's own URIs, a question mark is part of the name.
	other, err := root.Resolve("s3://cold/k=a?b/f")
	if err != nil || other.String() != "s3://cold/k=a?b/f" || other.store != root.store {
		t.Errorf("got %s, %v", other, err)
	}
	if local, err := root.Resolve("file:/data/f"); err != nil || local.IsRemote() || local.String() != "/data/f" {
		t.Errorf("got %s, %v", local, err)
	}
}

// Package csvfile finds out how people saved a CSV file, so that DuckDB reads it as it
// would a clean one: through options where those will do, and otherwise through a tidied copy.
// What could be read in two ways is an error that names the option to settle it.
package csvfile

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

// AllRows is the Rows of a request that may read a whole file.
const AllRows = math.MaxInt

// A Request names the regular files of one table.
type Request struct {
	Paths []string
	// Names holds what to call a path in messages, if not itself.
	Names   map[string]string
	Options Options
	// JSON files are only converted to UTF-8.
	JSON bool
	// Rows is the most that will be read from the start of the table.
	Rows int
}

// A Reading says how DuckDB is to read a request's files.
type Reading struct {
	// Paths has a copy in place of each file that needs one.
	Paths []string
	// Add holds options as SQL, none of which the user gave. Drop names those of the user's that have been applied.
	Add  map[string]string
	Drop []string
	// Notes say what was detected, and Warnings what the user may not expect.
	Notes, Warnings []string
	// HasFilename is set if the first file has a column of that name.
	HasFilename bool
}

// A Store keeps what is known of files, and their copies, while they stay unchanged. It is safe for concurrent use.
type Store struct {
	dir   string
	mu    sync.Mutex
	slots map[string]*slot
	// recent is nil unless the store is bounded. It has each real file's slots, the last used at the end.
	recent map[string][]*slot
}

// A slot is for one path under one set of options.
type slot struct {
	// lock is a mutex that can be waited for with a context.
	lock chan struct{}
	file *file
	key  string
	// readers are the queries that may still need the copy. The store's mu guards them.
	readers []context.Context
}

// NewStore returns a store that has yet to make its folder.
func NewStore() *Store {
	return &Store{dir: filepath.Join(os.TempDir(), "scant-"+rand.Text()), slots: map[string]*slot{}}
}

// Dir is the folder that holds the copies.
func (s *Store) Dir() string { return s.dir }

// Close removes the copies.
func (s *Store) Close() error { return os.RemoveAll(s.dir) }

// Read examines the files, and copies those that need it.
func (s *Store) Read(ctx context.Context, request Request) (*Reading, error) {
	if err := request.Options.check(); err != nil {
		return nil, err
	}
	files := make([]file, len(request.Paths))
	if err := s.each(ctx, &request, files, func(f *file) bool { return f.untidy }); err != nil {
		return nil, err
	}
	// DuckDB takes one set of options for all, so the files that differ become alike as copies.
	copies := func(f *file) bool { return f.untidy }
	tables := slices.DeleteFunc(slices.Clone(files), func(f file) bool { return f.options(false) == nil })
	if slices.ContainsFunc(files, func(f file) bool { return f.untidy }) ||
		slices.ContainsFunc(tables, func(f file) bool { return !maps.Equal(f.options(false), tables[0].options(false)) }) {
		copies = func(f *file) bool {
			return f.untidy || !maps.Equal(f.options(false), f.options(true)) || request.Options.has("compression", "new_line")
		}
		request.Rows = AllRows
		if err := s.each(ctx, &request, files, copies); err != nil {
			return nil, err
		}
	}
	return request.reading(files, copies), nil
}

// each fills in the files, and makes sure of a copy of those for which copies is true.
func (s *Store) each(ctx context.Context, request *Request, files []file, copies func(*file) bool) error {
	errs := make([]error, len(files))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, path := range request.Paths {
		group.Go(func() error {
			if files[i], errs[i] = s.file(ctx, request, path, copies); errs[i] != nil {
				errs[i] = fmt.Errorf("%s: %w", request.name(path), errs[i])
			}
			return nil
		})
	}
	return errors.Join(group.Wait(), cmp.Or(errs...))
}

func (s *Store) file(ctx context.Context, request *Request, path string, copies func(*file) bool) (file, error) {
	key, err := json.Marshal([]any{path, request.Options, request.JSON})
	if err != nil {
		return file{}, err
	}
	slot := s.slot(ctx, string(key), path)
	select {
	case slot.lock <- struct{}{}:
		defer func() { <-slot.lock }()
	case <-ctx.Done():
		return file{}, context.Cause(ctx)
	}
	if err := context.Cause(ctx); err != nil { // The slot may have been dropped.
		return file{}, err
	}

	info, err := os.Stat(path)
	if err != nil {
		return file{}, err
	}
	if f := slot.file; f == nil || !f.isCurrent(info) || !f.checked && request.Rows >= sampleRows/2 {
		s.empty(slot)
		f = &file{path: path, info: info}
		err := f.examine(ctx, request, false)
		if errors.Is(err, errUnquoted) {
			f = &file{path: path, info: info}
			err = f.examine(ctx, request, true)
		}
		if err != nil {
			return file{}, err
		}
		slot.file = f
	}
	if f := slot.file; f.copied == "" && copies(f) {
		if f.copied, err = s.copy(ctx, request, f); err != nil {
			return file{}, err
		}
	}
	return *slot.file, nil
}

// copy keeps the folders like year=2024 in the path, which DuckDB makes columns of.
func (s *Store) copy(ctx context.Context, request *Request, f *file) (string, error) {
	parts := []string{s.dir, rand.Text()}
	for folder := range strings.SplitSeq(filepath.ToSlash(filepath.Dir(f.path)), "/") {
		if strings.Contains(folder, "=") {
			parts = append(parts, folder)
		}
	}
	dir := filepath.Join(parts...)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", fmt.Errorf("make a tidied copy: %w", err)
	}
	name := strings.NewReplacer("*", "_", "?", "_", "[", "_").Replace(filepath.Base(Uncompressed(f.path)))
	to, err := os.Create(filepath.Join(dir, name))
	if err == nil {
		err = errors.Join(f.writeCopy(ctx, request, to), to.Close())
	}
	if err != nil {
		return "", errors.Join(fmt.Errorf("make a tidied copy: %w", err), os.RemoveAll(filepath.Join(parts[:2]...)))
	}
	return to.Name(), nil
}

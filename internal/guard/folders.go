package guard

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Folders are those in which files may be read. The zero value has none.
type Folders struct {
	// given are as the config spells them, and real have their links resolved.
	given, real []string
}

// NewFolders checks that each path is a folder.
func NewFolders(paths []string) (Folders, error) {
	var f Folders
	for _, path := range paths {
		given, err := filepath.Abs(path)
		if err != nil {
			return f, err
		}
		real, err := filepath.EvalSymlinks(given)
		if info, statErr := os.Stat(real); err != nil || statErr != nil || !info.IsDir() {
			return f, fmt.Errorf("%s is not a folder that can be read", path)
		}
		f.given, f.real = append(f.given, given), append(f.real, real)
	}
	return f, nil
}

// Paths returns every spelling of the folders.
func (f Folders) Paths() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(f.given, f.real))))
}

// Check refuses a path or pattern that could reach anything but plain files in the
// folders. It looks at the disk only within them, so it tells nothing of what is outside.
func (f Folders) Check(path string) error {
	if len(f.given) == 0 {
		return denied("you may read no files on this server")
	}
	fixed := path
	if mark := strings.IndexAny(path, "*?["); mark >= 0 {
		fixed = path[:strings.LastIndexByte(path[:mark], '/')+1]
	}
	// DuckDB also splits a path at a backslash, and reads one with :// as a URL.
	isPlain := filepath.IsAbs(path) && !strings.ContainsAny(path, "\\\x00") && !strings.Contains(path, "://") && !slices.Contains(strings.Split(path, "/"), "..")
	if !isPlain || !within(f.Paths(), filepath.Clean(fixed)) {
		return denied("files are read by their full paths, without .., and only in: %s", strings.Join(f.given, ", "))
	}
	return f.checkTree(fixed, map[string]bool{})
}

// checkTable is Check for a path that stands as a table. DuckDB would attach a database file.
func (f Folders) checkTable(path string) error {
	if err := f.Check(path); err != nil {
		return err
	}
	name := strings.TrimSuffix(strings.TrimSuffix(fold(path), ".gz"), ".zst")
	if !slices.Contains([]string{".csv", ".tsv", ".parquet", ".json", ".jsonl", ".ndjson"}, filepath.Ext(name)) {
		return denied("only CSV, Parquet and JSON files can stand as tables: for another ending, call read_csv or its like")
	}
	return nil
}

// checkTree checks a file, or everything that a pattern could find beneath a folder.
func (f Folders) checkTree(path string, seen map[string]bool) error {
	real, err := resolve(path)
	if err != nil || !within(f.real, real) {
		return denied("%s is a link that does not lead to a file in your folders", path)
	}
	if seen[real] {
		return nil
	}
	seen[real] = true
	return filepath.WalkDir(real, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil: // The reader says so, if it comes to that.
			return nil
		case entry.Type()&fs.ModeSymlink != 0:
			return f.checkTree(path, seen)
		case !entry.IsDir() && !entry.Type().IsRegular():
			return denied("%s is not a plain file", path)
		}
		return nil
	})
}

// resolve follows the links in as much of a path as exists.
func resolve(path string) (string, error) {
	path = filepath.Clean(path)
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		parent, err := resolve(filepath.Dir(path))
		return filepath.Join(parent, filepath.Base(path)), err
	}
	return filepath.EvalSymlinks(path)
}

func within(folders []string, path string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		rest, err := filepath.Rel(folder, path)
		return err == nil && filepath.IsLocal(rest)
	})
}

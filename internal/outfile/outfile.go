// Package outfile stands between DuckDB and the place that an export goes to. A file
// or folder is written under a hidden name, and moved into place only when it is whole.
package outfile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Existing says what an export of several files does with a folder that is not empty.
type Existing int

const (
	// Refuse fails.
	Refuse Existing = iota
	// Replace removes all that it holds.
	Replace
	// Merge adds files, and replaces those of the same name.
	Merge
)

// Options describe an export.
type Options struct {
	// Folder is set if it makes a folder of files.
	Folder   bool
	Existing Existing
}

// A Target is where one export goes.
type Target interface {
	// Path is what to write to. It ends in the same name, which may tell the format.
	Path() string
	// Start comes before the writing. fail is called if the destination stops taking data.
	Start(ctx context.Context, fail func(error)) error
	// Finish comes after writing that has succeeded.
	Finish() error
	// Close comes last, and discards whatever was not finished.
	Close() error
}

// New prepares an export to path, and leaves what is there untouched.
func New(path string, options Options) (Target, error) {
	if path == "" {
		return nil, errors.New("the path is empty")
	}
	info, err := os.Stat(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, cause(err)
	}
	resolved, isDescriptor, err := followLinks(path)
	switch {
	case err != nil:
		return nil, cause(err)
	case !isDescriptor && (info == nil || info.IsDir() || info.Mode().IsRegular()):
		return newStaged(resolved, filepath.Base(path), options)
	case options.Folder:
		return nil, errors.New("it is a pipe or device, and this export makes a folder")
	}
	return newStream(path)
}

// maxLinks is Linux's own limit.
const maxLinks = 40

// followLinks returns the file that writing to path would reach, which need not exist.
// It stops at a name for an open file, such as /dev/stdout, which must not be replaced.
func followLinks(path string) (resolved string, isDescriptor bool, err error) {
	for range maxLinks {
		dir, name := filepath.Split(trimSeparators(path))
		if dir, err = filepath.EvalSymlinks(dir + "."); errors.Is(err, fs.ErrNotExist) {
			return "", false, errors.New("the folder that it would be in does not exist: create that first")
		} else if err != nil {
			return "", false, err
		}
		if dir, err = absolute(dir); err != nil {
			return "", false, err
		}
		path = filepath.Join(dir, name)
		if inProc, _ := filepath.Match("/proc/*/fd", dir); inProc || dir == "/dev/fd" {
			return path, true, nil
		}
		link, err := os.Readlink(path)
		if err != nil {
			return path, false, nil
		}
		if path = link; !filepath.IsAbs(link) {
			path = dir + string(filepath.Separator) + link // Join would settle a .. without following links.
		}
	}
	return "", false, errors.New("its links go round in a circle")
}

// absolute is filepath.Abs for a path that may start with .., in a working folder that was reached by a link.
func absolute(path string) (string, error) {
	if filepath.IsAbs(path) {
		return path, nil
	}
	dir, err := os.Getwd()
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	return filepath.Join(dir, path), err
}

func trimSeparators(path string) string {
	for len(path) > 1 && os.IsPathSeparator(path[len(path)-1]) {
		path = path[:len(path)-1]
	}
	return path
}

// cause drops the path from an error, as it may be a hidden one.
func cause(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	if failure, ok := errors.AsType[*os.LinkError](err); ok {
		return fmt.Errorf("move it into place: %w", failure.Err)
	}
	return err
}

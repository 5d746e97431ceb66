// Package storage is the connector's only way to files. It serves local paths
// and file: URIs, and refuses every other store by name.
package storage

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
)

// A Path names a file or folder.
type Path string

var uriScheme = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]+):/`)

// Parse turns a path or URI into an absolute Path. Paimon does not
// percent-encode its URIs, so nothing is decoded.
func Parse(location string) (Path, error) {
	if match := uriScheme.FindStringSubmatch(location); match != nil {
		// The rest of the URI stays out of the error, as it may hold a secret.
		if !strings.EqualFold(match[1], "file") {
			return "", fmt.Errorf("%s:// storage is not supported: copy the table to a local folder", match[1])
		}
		location = location[len("file:"):]
	}
	absolute, err := filepath.Abs(location)
	return Path(absolute), err
}

// Join returns the path of something inside a folder.
func (p Path) Join(names ...string) Path {
	return Path(filepath.Join(string(p), filepath.Join(names...)))
}

// Base returns the last name in the path.
func (p Path) Base() string { return filepath.Base(string(p)) }

// ReadAll returns a file's contents.
func (p Path) ReadAll() ([]byte, error) { return os.ReadFile(string(p)) }

// List returns the names in a folder, in order.
func (p Path) List() ([]string, error) {
	entries, err := os.ReadDir(string(p))
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, err
}

// IsAbsent reports whether an error means that no such file or folder exists.
func IsAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// A File is open for ranged reads.
type File interface {
	io.ReaderAt
	io.Closer
}

// Open opens a file and returns its size.
func (p Path) Open() (File, int64, error) {
	file, err := os.Open(string(p))
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, 0, errors.Join(err, file.Close())
	}
	return file, info.Size(), nil
}

// Blame words a failure to read a file, such as a "manifest", so that it names the file once.
func (p Path) Blame(kind string, err error) error {
	if IsAbsent(err) {
		return fmt.Errorf("%s %s is missing: restore it, or run the query again if its snapshot has just expired", kind, p)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s %s: %w", kind, p, err)
}

// Damaged describes contents that no writer could have left.
func Damaged(format string, args ...any) error {
	return fmt.Errorf("cut off or corrupt (%w): restore the file from a copy", fmt.Errorf(format, args...))
}

// CheckSize compares a file's size with the one recorded when it was committed.
func CheckSize(actual, recorded int64) error {
	if actual != recorded {
		return Damaged("it has %d bytes, but was committed with %d", actual, recorded)
	}
	return nil
}

// Package storage is the connector's only way to files. It serves local paths,
// file: URIs and S3, and refuses every other store by name.
//
// A failure of the store, as opposed to one of a file's contents, is an *fs.PathError.
package storage

import (
	"context"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

// A store holds files under absolute, slash-separated names.
type store interface {
	readAll(ctx context.Context, name string) ([]byte, error)
	open(ctx context.Context, name string, size int64) (File, error)
	names(ctx context.Context, folder string) ([]string, error)
	list(ctx context.Context, folder string) ([]Entry, error)
	// describe gives a name as users know it.
	describe(name string) string
	// s3 serves the S3 URIs that are found in this store's files.
	s3() *s3Store
}

// A Path names a file or folder in a store. Paths can be compared with ==.
type Path struct {
	store store
	name  string
}

// A File is open for ranged reads, which may run concurrently.
type File interface {
	io.ReaderAt
	io.Closer
}

// An Entry is a file or folder inside a folder.
type Entry struct {
	Name  string
	IsDir bool
	// Size is zero for a folder.
	Size int64
	// version is an object's ETag.
	version string
}

var uriScheme = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]+:/`)

// Parse turns a path or URI into an absolute Path, and does no I/O. An S3 URI may
// end in settings, such as ?endpoint=URL&region=NAME.
func Parse(location string) (Path, error) {
	var settings s3Settings
	if scheme, _ := splitURI(location); isS3(scheme) {
		var err error
		if location, settings, err = cutSettings(location); err != nil {
			return Path{}, err
		}
	}
	return resolve(newS3Store(settings), location)
}

// Resolve parses a URI that a table under p holds, such as a data file's external
// path. One on S3 shares p's settings and connections.
func (p Path) Resolve(uri string) (Path, error) { return resolve(p.store.s3(), uri) }

// resolve decodes nothing, since Paimon does not percent-encode its URIs.
func resolve(s3 *s3Store, location string) (Path, error) {
	switch scheme, rest := splitURI(location); {
	case scheme == "" || scheme == "file":
		absolute, err := filepath.Abs(rest)
		return Path{disk{s3}, filepath.ToSlash(absolute)}, err
	case isS3(scheme):
		name, err := objectName(rest)
		return Path{s3, name}, err
	default:
		// The rest of the URI stays out of the error, as it may hold a secret.
		return Path{}, fmt.Errorf("%s:// storage is not supported: copy the table to a local folder or to S3", scheme)
	}
}

// splitURI returns no scheme for a plain path.
func splitURI(location string) (scheme, rest string) {
	if !uriScheme.MatchString(location) {
		return "", location
	}
	scheme, rest, _ = strings.Cut(location, ":")
	return strings.ToLower(scheme), rest
}

// String returns the path or URI, without settings or secrets.
func (p Path) String() string {
	if p.store == nil {
		return ""
	}
	return p.store.describe(p.name)
}

// Join returns the path of something inside a folder.
func (p Path) Join(names ...string) Path {
	return Path{p.store, path.Join(p.name, path.Join(names...))}
}

// Base returns the last name in the path.
func (p Path) Base() string { return path.Base(p.name) }

// IsRemote reports whether each call, and each ReadAt of an open file, is a round trip.
func (p Path) IsRemote() bool {
	_, isRemote := p.store.(*s3Store)
	return isRemote
}

// ReadAll returns a file's contents.
func (p Path) ReadAll(ctx context.Context) ([]byte, error) { return p.store.readAll(ctx, p.name) }

// Open opens a file that must have the given size. Its reads end with ctx. A
// remote file costs no request here: its reads report it missing or of another size.
func (p Path) Open(ctx context.Context, size int64) (File, error) {
	return p.store.open(ctx, p.name, size)
}

// List returns what a folder holds, in order of name. An object store has no
// empty folders, so there a folder with nothing in it is absent.
func (p Path) List(ctx context.Context) ([]Entry, error) { return p.store.list(ctx, p.name) }

// Names returns the names that List would, and on a disk is faster.
func (p Path) Names(ctx context.Context) ([]string, error) { return p.store.names(ctx, p.name) }

// Versions returns the names that Names would, each with its version for ReadListed. On a disk those are empty.
func (p Path) Versions(ctx context.Context) (map[string]string, error) {
	versions := make(map[string]string)
	if !p.IsRemote() {
		names, err := p.Names(ctx)
		for _, name := range names {
			versions[name] = ""
		}
		return versions, err
	}
	entries, err := p.List(ctx)
	for _, entry := range entries {
		versions[entry.Name] = entry.version
	}
	return versions, err
}

// CloseStore drops the idle connections of a parsed path and of all that came from it.
func (p Path) CloseStore() {
	if p.store != nil {
		p.store.s3().close()
	}
}

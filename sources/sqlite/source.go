// Package sqlite reads a SQLite file.
package sqlite

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	"github.com/mattn/go-sqlite3"

	"github.com/scant-sql/scant/connector"
)

// Source is a SQLite database. It never writes to the file, nor creates it.
type Source struct {
	path string
}

// New returns the database in the file at path. It opens the file when a query
// first needs it.
func New(path string) *Source { return &Source{path} }

// Begin starts one query's use of the file. Each query opens it anew, and so sees
// a file that has been replaced.
func (s *Source) Begin(context.Context, connector.Query) (connector.Session, error) {
	if err := registerExtension(); err != nil {
		return nil, err
	}
	path, err := filepath.Abs(s.path)
	if err != nil {
		return nil, err
	}
	uri := url.URL{Scheme: "file", Path: filepath.ToSlash(path), RawQuery: "mode=ro&_mutex=no"}
	session := &session{path: s.path, db: sql.OpenDB(opener{uri.String()})}
	session.file = sync.OnceValues(session.inspect)
	return session, nil
}

// Close does nothing, as no file is open between queries.
func (s *Source) Close() error { return nil }

// session has one connection for each running statement, with no bound.
type session struct {
	path string
	db   *sql.DB
	// file checks the file, the first time that it is called.
	file func() (fileInfo, error)
}

func (s *session) Close() error { return s.db.Close() }

type fileInfo struct {
	size     int64
	encoding string
}

func (s *session) inspect() (fileInfo, error) {
	stat, err := os.Stat(s.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fileInfo{}, fmt.Errorf("SQLite file %q does not exist; check the path", s.path)
	case err != nil:
		return fileInfo{}, fmt.Errorf("%w; check the path and its permissions", err)
	case !stat.Mode().IsRegular():
		return fileInfo{}, fmt.Errorf("%q is not a file; give the path of a SQLite database", s.path)
	}
	info := fileInfo{size: stat.Size()}
	var pageSize int64
	err = s.db.QueryRow(`SELECT page_size, encoding FROM pragma_page_size(), pragma_encoding()`).Scan(&pageSize, &info.encoding)
	if err == nil && info.size%pageSize != 0 {
		// SQLite notices missing pages, but would fill half a page with zeros.
		err = sqlite3.Error{Code: sqlite3.ErrCorrupt}
	}
	return info, s.explain(context.Background(), err)
}

// explain words an error, if any, from SQLite.
func (s *session) explain(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	failure, ok := errors.AsType[sqlite3.Error](err)
	if !ok {
		return err
	}
	switch failure.Code {
	case sqlite3.ErrNotADB:
		return fmt.Errorf("%q is not a SQLite database, or is encrypted; check the path", s.path)
	case sqlite3.ErrCorrupt:
		return fmt.Errorf("SQLite file %q is cut off or damaged; copy it again, or restore it", s.path)
	case sqlite3.ErrBusy:
		return fmt.Errorf("SQLite file %q is locked by a writer; try again when that has committed", s.path)
	case sqlite3.ErrCantOpen, sqlite3.ErrReadonly:
		return fmt.Errorf("cannot open SQLite file %q: %w; check the permissions of the file and its folder", s.path, err)
	}
	return fmt.Errorf("SQLite: %w", err)
}

// opener opens connections that have this package's functions, without
// registering a driver for the whole process.
type opener struct {
	uri string
}

func (o opener) Connect(context.Context) (driver.Conn, error) { return o.Driver().Open(o.uri) }
func (opener) Driver() driver.Driver                          { return &sqlite3.SQLiteDriver{ConnectHook: registerFunctions} }

// Package localfile stands between a statement and the local files that it reads. It copies
// pipes, has CSV and JSON files read as package csvfile finds them, keeps views in step with
// their files, and holds the paths that Go opens to the engine's confinement.
package localfile

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/scant-sql/scant/internal/csvfile"
	"github.com/scant-sql/scant/internal/duck"
	"github.com/scant-sql/scant/internal/guard"
	"github.com/scant-sql/scant/internal/sqltext"
)

// A Store is what an engine's connections share about their files.
type Store struct {
	csv *csvfile.Store
	// folders is nil until Confine.
	folders atomic.Pointer[guard.Folders]
	// pipes holds the name of the pipe behind each spooled path.
	pipes sync.Map
	views fileViews
}

// NewStore returns a store, which must be closed.
func NewStore() *Store { return &Store{csv: csvfile.NewStore()} }

// Close removes the tidied copies.
func (s *Store) Close() error { return s.csv.Close() }

// Confine keeps Go to some folders, and returns those that DuckDB must then be allowed.
func (s *Store) Confine(folders guard.Folders) []string {
	s.folders.Store(&folders)
	s.csv.Bound()
	return append(folders.Paths(), s.csv.Dir())
}

// Check applies the confinement to a path that Go is to open, which DuckDB's does not cover.
func (s *Store) Check(path string) error {
	if folders := s.folders.Load(); folders != nil {
		return folders.Check(path)
	}
	return nil
}

// stat comes before every opening in Go of a path that the user named. It returns
// nil for a file that cannot be found, and an error for one that may not be read.
func (s *Store) stat(path string) (os.FileInfo, error) {
	if err := s.Check(path); err != nil {
		return nil, err
	}
	info, _ := os.Stat(path)
	return info, nil
}

// A Conn is one connection's use of the store.
type Conn struct {
	store *Store
	duck  *duck.Conn
	parse Parser
	// spooled are the copies of pipes, each in a folder of its own.
	spooled []string
}

// A Parser reads one statement.
type Parser func(ctx context.Context, sql string) (sqltext.Statement, error)

// Connect returns a connection's use of the store, which must be closed.
func (s *Store) Connect(conn *duck.Conn, parse Parser) *Conn {
	return &Conn{store: s, duck: conn, parse: parse}
}

// Close removes the copies of pipes, and forgets the temporary views.
func (c *Conn) Close() (err error) {
	for _, copied := range c.spooled {
		c.store.pipes.Delete(copied)
		err = errors.Join(err, os.RemoveAll(filepath.Dir(copied)))
	}
	c.store.views.forget(func(view *fileView) bool { return view.owner == c.duck })
	return err
}

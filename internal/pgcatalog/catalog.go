// Package pgcatalog gives PostgreSQL's clients the catalog and the functions that they
// expect. It only rewrites: a statement that reads pg_class becomes one that starts with
// WITH pg_class AS (…) and holds the rows. The server then admits and runs that like any
// other query, so the catalog needs no rights of its own, and keeps nothing that can go stale.
//
// The one database is scant. A source's default schema is the schema named as the source,
// its other schemas are named source.schema, and the saved views are in public.
package pgcatalog

import (
	"context"
	"sync"
	"time"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/pgwire"
)

// Database is the name of the only database.
const Database = "scant"

// ViewSchema holds the saved views.
const ViewSchema = "public"

// Sources is what one user may read.
type Sources interface {
	Names() []string
	Views() []string
	// Tables and Columns ask a source, and may be called for several at once.
	Tables(ctx context.Context, source string) (connector.Catalog, error)
	Columns(ctx context.Context, source string, tables []connector.TableName) ([]Described, error)
	ViewColumns(ctx context.Context, view string) ([]pgwire.Column, error)
	// Keywords returns each keyword of the SQL dialect, and whether it needs quotes anywhere as a name.
	Keywords(ctx context.Context) (map[string]bool, error)
}

// Described is a table's columns, or why they are not known.
type Described struct {
	Columns []Column
	Err     error
}

// Column is a table's column, with the type that it has in a result.
type Column struct {
	pgwire.Column
	NotNull bool
}

// Session is the state of a client's connection.
type Session interface {
	SearchPath() []string
	Setting(ctx context.Context, name string) (string, error)
	Settings(ctx context.Context) []Setting
	// SetConfig is set_config. Nil restores the default.
	SetConfig(ctx context.Context, name string, value *string, local bool) (string, error)
	Cursors() []Cursor
	Warn(message string)
}

// Setting is a row of pg_settings.
type Setting struct {
	Name, Value, Default string
	Fixed                bool
}

// Cursor is a row of pg_cursors.
type Cursor struct {
	Name, Statement string
	Held            bool
}

// A Translator serves one connection.
type Translator struct {
	User      string
	ProcessID uint32
	Sources   Sources
	Session   Session
	Memory    *Memory

	// found holds where bare table names were last found on the search path.
	found map[string]foundTable
}

// Memory is what a user's connections share. Its zero value is ready to use.
type Memory struct {
	mu sync.Mutex
	// oids numbers each schema and table when it is first seen, and owners gives its source.
	oids   map[objectName]uint32
	owners map[uint32]string
	// silent holds when each source last kept a listing waiting in vain.
	silent map[string]time.Time
}

// An objectName names a table, or with no table a schema.
type objectName struct{ schema, table string }

// firstOID is where PostgreSQL starts to number what users make.
const firstOID = 16384

func (m *Memory) oid(source string, name objectName) uint32 {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.oids == nil {
		m.oids, m.owners = map[objectName]uint32{}, map[uint32]string{}
	}
	oid, ok := m.oids[name]
	if !ok {
		oid = firstOID + uint32(len(m.oids))
		m.oids[name], m.owners[oid] = oid, source
	}
	return oid
}

func (m *Memory) owner(oid uint32) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.owners[oid]
}

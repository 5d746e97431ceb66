// Package connector is the contract between Scant and a source of tables.
//
// A connector needs only a [Source], a [Session], a [Scan] and a [Partition].
// Each pushdown is one more optional interface on the Scan. A sample is the first
// offer and columns are the last. Between them come filters, expressions, joins,
// aggregates, limits and offsets, in the order in which the query applies them.
// Each offer applies to the rows and columns of the scan that it is made to.
//
// A Scan is an immutable value. An offer returns a new Scan, or a refusal with
// a reason that EXPLAIN shows. An error is a failure of the query, never a
// refusal. Accept only what gives exactly the rows that DuckDB would give.
package connector

import (
	"context"
	"errors"
	"log/slog"
	"time"
)

// ErrNoTable is what [Session.Table] wraps when no table has the name. The
// engine then looks through the catalog for another spelling.
var ErrNoTable = errors.New("no such table")

// A Source is something that can be attached: a database, a warehouse, a Python
// file. It owns what outlives a query, such as pooled connections, and should
// do no I/O until a query needs it. It is safe for concurrent use.
//
// The engine puts the source's attached name before every error. No error may
// hold a secret.
type Source interface {
	// Begin starts one query's use of the source. The context ends with the query.
	Begin(ctx context.Context, query Query) (Session, error)
	Close() error
}

// Query is what a source is told of the query that it serves.
type Query struct {
	// Logger is never nil.
	Logger *slog.Logger
	// Settings holds a checked value for each setting of a [Configurable] source.
	Settings map[string]string
	// Pin is nil, or what a [Pinner] session of this source returned.
	Pin []byte
}

// A Session is one query's handle on a source. It owns what a Scan value
// cannot, such as a snapshot or a worker, and is safe for concurrent use.
type Session interface {
	// Catalog lists the tables without reading their data.
	Catalog(ctx context.Context) (Catalog, error)
	// Table returns a scan of all of a table's rows and columns. Names are
	// matched exactly.
	Table(ctx context.Context, req TableRequest) (Scan, error)
	// Close is called once, after every read has returned.
	Close() error
}

// Catalog lists a source's tables.
type Catalog struct {
	// DefaultSchema holds the tables that need no schema in their name. A source
	// without schemas uses "main".
	DefaultSchema string
	Tables        []TableName
}

// TableName names a table within its source.
type TableName struct {
	Schema string
	Name   string
}

// String returns schema.name, or the name alone when there is no schema.
func (n TableName) String() string {
	if n.Schema == "" {
		return n.Name
	}
	return n.Schema + "." + n.Name
}

// TableRequest asks for a table.
type TableRequest struct {
	// Table has an empty Schema to mean the default one.
	Table TableName
	// Options are the named arguments of a call such as py.rest(url := '…'). A
	// source must fail on options that it cannot honour.
	Options map[string]string
}

// Prefetcher is a Session that looks up tables together faster than one by one.
type Prefetcher interface {
	// Prefetch names tables that Session.Table is likely to be asked for, with no
	// options. Any failure is for Table to report.
	Prefetch(ctx context.Context, tables []TableName)
}

// Historian is a Session whose tables can be read as they were.
type Historian interface {
	// TableAsOf is like Session.Table.
	TableAsOf(ctx context.Context, req TableRequest, asOf AsOf) (Scan, error)
}

// AsOf is the state of a table that t AT (VERSION => …) or t AT (TIMESTAMP => …) names.
type AsOf struct {
	// Version is a number or a name, as text. If it is empty, Time holds.
	Version string
	Time    time.Time
}

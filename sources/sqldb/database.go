// Package sqldb is what the connectors for SQL databases share: a scan that
// answers the engine's offers, the writer that turns it into one SELECT, and the
// batching of its rows. A database supplies a [Table], a [Dialect] and a [Database].
package sqldb

import (
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
)

// Database runs statements for one session. Two scans can be joined only when
// their Databases are equal.
type Database interface {
	// Run adds all of the statement's rows to out, or returns an error. It stops
	// the statement before it returns, and must never wait for another Run.
	Run(ctx context.Context, statement Statement, out *Batcher, meter *connector.Meter) error
}

// Statement is a SELECT.
type Statement struct {
	SQL string
	// Columns are those of the result. Where there are none, SQL selects one constant.
	Columns []*Column
}

// Table is a table or view as the database's catalog describes it.
type Table struct {
	Name    connector.TableName
	Columns []*Column
	// EstimatedRows is zero when unknown.
	EstimatedRows int64
	// Native is whatever else the dialect needs to know.
	Native any
}

// Column is a column of a Table.
type Column struct {
	Table connector.TableName
	Name  string
	Type  arrow.DataType
	// Native is whatever else the dialect and the reader need to know.
	Native any
}

// Unreadable adds the column's place to the reason why one of its values cannot be read.
func (c *Column) Unreadable(reason error) error {
	return fmt.Errorf("table %s, column %q: %w; correct the value, or read the column through a view that casts it",
		c.Table, c.Name, reason)
}

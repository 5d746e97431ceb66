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
	// the statement before it returns. It may wait for another Run only after
	// it has called [Batcher.Hurry] on that one's batcher.
	Run(ctx context.Context, statement Statement, out *Batcher, meter *connector.Meter) error
}

// Statement is a SELECT.
type Statement struct {
	SQL string
	// Columns are those of the result. Where there are none, SQL selects one constant.
	Columns []*Column
	// Tables are those that SQL names.
	Tables []*Table
}

// Table is a table or view as the database's catalog describes it.
type Table struct {
	Name    connector.TableName
	Columns []*Column
	// EstimatedRows is zero when unknown.
	EstimatedRows int64
	// EstimatedBytes is the size of the stored rows, or zero when unknown.
	EstimatedBytes int64
	// Keys are sets of positions in Columns that no two rows agree on, NULLs aside.
	// They steer plans and never decide an answer.
	Keys [][]int
	// Joins, if set, is how many tables a view adds to a join, against the limit on those.
	Joins int
	// Fence, if set, ends a subquery through which a view is read. It is for one that may group
	// text by a loose collation, as the database would move a bytewise test beneath the grouping.
	Fence string
	// RangeKey is nil for a table that cannot be read in parts.
	RangeKey *RangeKey
	// SplitAdvice ends the reason why a table with no integer key is not split among processes.
	SplitAdvice string
	// Native is whatever else the dialect needs to know.
	Native any
}

// RangeKey is a value that every row of a table has, never NULL, and whose ranges the
// database reads without passing over other rows: a block number, or an integer key.
// Each range is a Run of its own, and several run at once.
type RangeKey struct {
	// SQL is the value in the table's own WHERE.
	SQL string
	// Span returns about the lowest and highest value. The outer ranges are left open.
	Span func(context.Context) (low, high int64, err error)
	// Literal writes a bound. If it is nil, a bound is a plain number.
	Literal func(int64) string
	// Lasts is set if no row can change its range while other processes read the table.
	Lasts bool
	// Readers is the most ranges that may be read at once. Zero leaves that to the cores.
	Readers int
	// Share, if set, is called once for each read in ranges, after Span. They then run on the
	// returned Database, and done is called when all have returned. A nil Database means
	// that the scan must be read by one statement.
	Share func(context.Context) (ranges Database, done func(), err error)
}

// Column is a column of a Table.
type Column struct {
	Table connector.TableName
	Name  string
	Type  arrow.DataType
	Stats Statistics
	// Native is whatever else the dialect and the reader need to know.
	Native any
}

// Statistics is what the catalog knows of a column's values. Any part may be left zero.
type Statistics struct {
	// NotNull also decides answers, so it is set only where the database enforces it.
	NotNull bool
	// Indexed is set when the column leads an index.
	Indexed bool
	// Distinct is the number of different values.
	Distinct float64
	// NullShare is the share of rows that are NULL.
	NullShare float64
	// Histogram may be nil. It is called only for the columns that an estimate needs.
	Histogram func() Histogram
}

func (s *Statistics) histogram() Histogram {
	if s.Histogram == nil {
		return Histogram{}
	}
	return s.Histogram()
}

// A Histogram tells how a column's values are spread.
type Histogram struct {
	// Common gives the share of rows that hold each of the most common values.
	Common map[Value]float64
	// Bounds split the other rows into parts of equal size. They rise, and two are
	// the lowest and highest value. Text has none.
	Bounds []float64
}

// Value is a value in statistics: text, or else a number. Dates and timestamps are
// seconds since 1970, and true is 1.
type Value struct {
	Text   string
	Number float64
}

// Unreadable adds the column's place to the reason why one of its values cannot be read.
func (c *Column) Unreadable(reason error) error {
	if c.Table.Name == "" {
		return fmt.Errorf("the database's result for %s cannot be read: %w; correct the values that it is computed from", c.Name, reason)
	}
	return fmt.Errorf("table %s, column %q: %w; correct the value, or read the column through a view that casts it",
		c.Table, c.Name, reason)
}

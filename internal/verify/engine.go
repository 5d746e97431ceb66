// Package verify decides whether a query's answer with pushdown is one that SQL
// allows. Where the answer differs from the one without pushdown, it derives queries
// that list the allowed answers, and compares in DuckDB, so results can be of any size.
package verify

import (
	"context"
	"iter"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/pushdown"
)

// An Engine runs statements through the normal query path, all at one value of now().
type Engine interface {
	// Run hands a statement's result to use. The work is returned even after a failure.
	Run(ctx context.Context, sql string, mode Mode, use func(*arrow.Schema, Batches) error) (map[string]Work, error)
	// Schema binds a query without running it.
	Schema(ctx context.Context, sql string) (*arrow.Schema, error)
	// Pin returns the target by which a scan call reads scan.
	Pin(scan connector.Scan) string
}

// Batches are valid until the next one.
type Batches = iter.Seq2[arrow.RecordBatch, error]

// Mode says what sources are offered. The zero value is the reference: nothing.
type Mode struct {
	Pushdown bool
	// Disabled adds to the offers that the user has turned off.
	Disabled pushdown.Disabled
}

// Work is what one run of a query took from one source.
type Work struct {
	Rows, Bytes, Requests int64
	Time                  time.Duration
}

// Verdict is the outcome of a check.
type Verdict int

// The verdicts.
const (
	Unknown Verdict = iota
	Same
	Different
)

// A Finding is a verdict with its grounds.
type Finding struct {
	Verdict Verdict
	Reason  string
	// Columns name the values in Extra and Missing, which hold a few rows as JSON values.
	Columns        []string
	Extra, Missing [][]string

	// unique is set if the answer is the only right one, but for the order of its rows.
	unique bool
	// inPart is set once Reason names the part of the query that it is about.
	inPart bool
	// changed, for a difference, reads the reference again and reports whether it is another now.
	changed func() (bool, error)
}

// A Report is the outcome of Check.
type Report struct {
	Finding
	// With and Without hold the work of the two runs of the query, by source.
	With, Without map[string]Work
	// Culprits is a smallest set of offers without which the difference goes away.
	Culprits pushdown.Disabled
}

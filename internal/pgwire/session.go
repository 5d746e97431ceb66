// Package pgwire is the server's side of PostgreSQL's wire protocol. It knows
// nothing of SQL: a Session answers each client's statements, with Arrow batches.
package pgwire

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
)

// A Session answers one client. Its methods are called from one goroutine.
type Session interface {
	// Split cuts a simple query into its statements, and leaves out empty ones.
	Split(ctx context.Context, script string) ([]string, error)
	// Describe says what one statement takes and gives, without running it. declared
	// holds the type ids that the client gave for the first parameters, 0 for none.
	Describe(ctx context.Context, sql string, declared []uint32) (Description, error)
	// Execute starts one statement, with values for package literal.
	// The context ends when the client cancels or leaves,
	// and when the result has been closed. Several results may be open at once.
	Execute(ctx context.Context, sql string, args []any) (*Result, error)
	// Close is called once, after every result has been closed.
	Close()
}

// Description is what a statement takes and gives.
type Description struct {
	// Parameters holds a type id for each parameter. 0 is sent as text.
	Parameters []uint32
	// Columns is nil for a statement that gives no rows.
	Columns []Column
}

// Column describes a result's column. ColumnOf gives the usual one for an Arrow field.
// Type may be changed to another integer type for integers, oid among them, to a
// type such as name or "char" for text, and likewise for lists of them.
type Column struct {
	Name string
	Type uint32
	// Modifier is PostgreSQL's atttypmod, -1 for none.
	Modifier int32
	// onlyNulls is set for the type of a bare NULL, which can pass for any other.
	onlyNulls bool
}

// A Result is a running statement.
type Result struct {
	// Columns is nil for a statement that gives no rows.
	Columns []Column
	// Next returns a batch that is valid until the next call or Close, or io.EOF. Nil gives no rows.
	Next func() (arrow.RecordBatch, error)
	// Close, unless it is nil, is called once.
	Close func()
	// Tag names the command, as in SET. Empty is SELECT, which like FETCH gets the count of rows.
	Tag string
}

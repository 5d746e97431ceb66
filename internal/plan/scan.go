package plan

import (
	"slices"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/feed"
)

// UnknownRows stands in for a missing estimate. It is large, so that a table of
// unknown size is streamed through a join and not held in memory.
const UnknownRows = 1_000_000

// Scan reads from an attached source.
type Scan struct {
	feed.Feed
	// Columns gives the position in the scan's schema of each ID that it supplies.
	Columns map[ColumnID]int
	// Rank orders tables as the statement first mentions them.
	Rank int
	// Pushed is what the source has accepted.
	Pushed Pushed
	// Replay repeats the last offers, for a runtime filter to join them.
	Replay Replay
	// RuntimeFilters are EXPLAIN's lines on the keys that joins send to the scan.
	RuntimeFilters []string
	// KeepColumns, if set, is the reason not to prune columns.
	KeepColumns string
}

// Replay is the offers of filters and of columns that end a scan's negotiation.
type Replay struct {
	// Base is the scan that they were made to. It is nil if neither was.
	Base     connector.Scan
	Filters  []connector.Expr
	Verdicts []connector.Verdict
	// Columns is nil unless some were left out.
	Columns *connector.ColumnRequest
}

// Pushed is a table, a join or an aggregate, with the work that the source then does on it.
type Pushed struct {
	// Table is the full name, or empty for a Join or an Aggregate.
	Table     string
	Join      *PushedJoin
	Aggregate *PushedAggregate
	Sample    *connector.TableSample
	Filters   []string
	// Cuts are EXPLAIN's lines on a limit or top-N, and an offset.
	Cuts []string
}

// PushedAggregate is a grouping that a source runs.
type PushedAggregate struct {
	connector.AggregateRequest
	Partial bool
	Input   Pushed
}

// PushedJoin is a join that a source runs.
type PushedJoin struct {
	Type        connector.JoinType
	Condition   string
	Left, Right Pushed
}

// Samples returns the pushed samples, through nested joins, from left to right.
func (p Pushed) Samples() []connector.TableSample {
	switch {
	case p.Join != nil:
		return slices.Concat(p.Join.Left.Samples(), p.Join.Right.Samples())
	case p.Aggregate != nil:
		return p.Aggregate.Input.Samples()
	case p.Sample != nil:
		return []connector.TableSample{*p.Sample}
	}
	return nil
}

// Tables lists the tables that are read.
func (p Pushed) Tables() string {
	switch {
	case p.Join != nil:
		return p.Join.Left.Tables() + ", " + p.Join.Right.Tables()
	case p.Aggregate != nil:
		return p.Aggregate.Input.Tables()
	}
	return p.Table
}

// EstimatedRows is how many rows the engine expects to take from the scan. Zero is unknown.
func (s *Scan) EstimatedRows() int64 {
	rows := max(s.Scan.Describe().EstimatedRows, 0)
	if s.MaxRows > 0 && (rows == 0 || rows > s.MaxRows) {
		return s.MaxRows
	}
	return rows
}

// Column describes the column at a position of the scan's schema.
func (s *Scan) Column(index int) connector.Column {
	field := s.Scan.Schema().Field(index)
	return connector.Column{Index: index, Name: field.Name, Type: field.Type}
}

// Resolve is the Resolver of the scan's own columns.
func (s *Scan) Resolve(id ColumnID) (connector.Expr, string) {
	index, ok := s.Columns[id]
	if !ok {
		return nil, "it uses a value that is computed after the scan"
	}
	return s.Column(index), ""
}

func (s *Scan) label() string { return "Scan " + s.Pushed.Tables() }

package plan

import (
	"slices"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/feed"
)

// Scan reads from an attached source.
type Scan struct {
	feed.Feed
	// Columns gives the position in the scan's schema of each ID that it supplies.
	Columns map[ColumnID]int
	// Rank orders tables as the statement first mentions them.
	Rank int
	// Pushed and Limit are what the source has accepted. With an Order, the limit is a top-N.
	Pushed Pushed
	Limit  int64
	Order  []connector.SortKey
	// KeepColumns, if set, is the reason not to prune columns.
	KeepColumns string
}

// Pushed is a table or a join, with the sample and filters that the source applies to it.
type Pushed struct {
	// Table is the full name, or empty for a Join.
	Table   string
	Join    *PushedJoin
	Sample  *connector.TableSample
	Filters []string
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
	case p.Sample != nil:
		return []connector.TableSample{*p.Sample}
	}
	return nil
}

func (p Pushed) tables() string {
	if p.Join == nil {
		return p.Table
	}
	return p.Join.Left.tables() + ", " + p.Join.Right.tables()
}

// Column describes the column at a position of the scan's schema.
func (s *Scan) Column(index int) connector.Column {
	field := s.Scan.Schema().Field(index)
	return connector.Column{Index: index, Name: field.Name, Type: field.Type}
}

// Resolver finds the scan's columns by the IDs in columns.
func (s *Scan) Resolver(columns map[ColumnID]int) Resolver {
	return func(id ColumnID) (connector.Column, bool) {
		index, ok := columns[id]
		if !ok {
			return connector.Column{}, false
		}
		return s.Column(index), true
	}
}

func (s *Scan) label() string { return "Scan " + s.Pushed.tables() }

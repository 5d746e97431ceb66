package sqldb

import (
	"context"
	"fmt"
	"slices"

	"github.com/scant-sql/scant/connector"
)

// The lowest limits among the databases, so that an accepted join always runs.
const (
	maxJoinTables  = 60
	maxJoinColumns = 1600
)

type join struct {
	typ         connector.JoinType
	left, right *scan
	// on lists conditions that must all hold.
	on []connector.Expr
}

func (s *scan) PushSampledJoin(_ context.Context, req connector.SampledJoinRequest) (connector.Answer, error) {
	right, ok := req.Right.(*scan)
	if !ok || right.database != s.database {
		return connector.Refuse("%s cannot join a table of another source", s.dialect.Name()), nil
	}
	// If the engine and the scans disagree, a sample would be lost or drawn twice.
	if !slices.Equal(req.LeftSamples, s.samples) || !slices.Equal(req.RightSamples, right.samples) {
		return connector.Answer{}, fmt.Errorf("a join names the samples %v and %v, but its sides hold %v and %v",
			req.LeftSamples, req.RightSamples, s.samples, right.samples)
	}
	inputs := slices.Concat(s.inputs, right.inputs)
	joined := &scan{
		database:      s.database,
		dialect:       s.dialect,
		join:          &join{typ: req.Type, left: s, right: right, on: conjuncts(req.Condition)},
		inputs:        inputs,
		outputs:       positions(len(inputs)),
		samples:       slices.Concat(s.samples, right.samples),
		estimatedRows: max(s.estimatedRows, right.estimatedRows),
	}
	if refusal := joined.checkJoin(); refusal != nil {
		return connector.Refuse("%v", refusal), nil
	}
	return connector.Accept(joined), nil
}

func conjuncts(condition connector.Expr) []connector.Expr {
	switch e := condition.(type) {
	case nil:
		return nil
	case connector.And:
		var all []connector.Expr
		for _, term := range e.Terms {
			all = append(all, conjuncts(term)...)
		}
		return all
	}
	return []connector.Expr{condition}
}

func (s *scan) checkJoin() error {
	name := s.dialect.Name()
	switch {
	case s.join.typ != connector.InnerJoin && s.join.typ != connector.LeftJoin && s.join.typ != connector.RightJoin:
		return fmt.Errorf("%s is sent only inner, left and right joins", name)
	case s.tableCount() > maxJoinTables:
		return fmt.Errorf("%s is not sent joins of more than %d tables", name, maxJoinTables)
	case len(s.inputs) > maxJoinColumns:
		return fmt.Errorf("%s is not sent joins of more than %d columns", name, maxJoinColumns)
	}
	for _, side := range []*scan{s.join.left, s.join.right} {
		if err := side.checkOpen(); err != nil {
			return err
		}
	}
	if _, err := s.bareWriter().conjunction(s.join.on); err != nil {
		return err
	}
	return s.checkJoinKey()
}

func (s *scan) tableCount() int {
	if s.join == nil {
		return 1
	}
	return s.join.left.tableCount() + s.join.right.tableCount()
}

// checkJoinKey wants one equality that the database can look up. Without it the
// database runs a loop within a loop, which DuckDB does far better.
func (s *scan) checkJoinKey() error {
	refusal := fmt.Errorf("%s would compare every pair of rows, as no = links the two sides", s.dialect.Name())
	for _, condition := range s.join.on {
		equality, ok := condition.(connector.Compare)
		if !ok || equality.Op != connector.Equal || !s.join.links(equality) {
			continue
		}
		left, right, err := s.bareWriter().sides(equality)
		if err != nil {
			return err
		}
		if refusal = s.dialect.CheckJoinKey(left, right); refusal == nil {
			break
		}
	}
	return refusal
}

// links reports whether a comparison is between a column of each side.
func (j *join) links(e connector.Compare) bool {
	a, b := valueColumns(e.Left), valueColumns(e.Right)
	split := len(j.left.inputs)
	return len(a) == 1 && len(b) == 1 && (a[0].Index < split) != (b[0].Index < split)
}

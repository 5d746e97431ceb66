package scant

import (
	"context"

	"github.com/scant-sql/scant/internal/plan"
)

// QueryWithPlan is Query for a SELECT. Once the rows are read, it also gives the plan that
// ran, so that the random queries need not be planned twice.
func (c *Conn) QueryWithPlan(ctx context.Context, sql string) (*Rows, func() string, error) {
	statement, err := c.parse(ctx, sql)
	if err != nil {
		return nil, nil, err
	}
	q, err := c.prepare(ctx, statement, false)
	if err != nil {
		return nil, nil, err
	}
	rows, err := q.run()
	return rows, func() string { return plan.Explain(q.root, false) }, err
}

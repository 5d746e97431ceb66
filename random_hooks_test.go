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

// QueryDuckDB gives a statement to DuckDB as it is.
func (c *Conn) QueryDuckDB(ctx context.Context, sql string) (*Rows, func() string, error) {
	statement, err := c.duck.Prepare(ctx, sql)
	if err != nil {
		return nil, nil, err
	}
	result, err := statement.Run(ctx)
	if err != nil {
		statement.Close()
		return nil, nil, err
	}
	return &Rows{schema: result.Schema(), next: result.Next, finish: func(bool) error {
		result.Close()
		statement.Close()
		return nil
	}}, nil, nil
}

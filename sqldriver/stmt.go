package sqldriver

import (
	"context"
	"database/sql/driver"
)

// A stmt is checked once, and planned for each set of values, as they decide what can be pushed.
type stmt struct {
	conn       *conn
	query      string
	parameters int
}

func (c *conn) Prepare(query string) (driver.Stmt, error) {
	return c.PrepareContext(context.Background(), query)
}

func (c *conn) PrepareContext(ctx context.Context, query string) (driver.Stmt, error) {
	description, err := c.conn.Describe(ctx, query)
	if err != nil {
		return nil, err
	}
	return stmt{c, query, len(description.Parameters)}, nil
}

func (s stmt) Close() error  { return nil }
func (s stmt) NumInput() int { return s.parameters }

func (s stmt) QueryContext(ctx context.Context, values []driver.NamedValue) (driver.Rows, error) {
	return s.conn.QueryContext(ctx, s.query, values)
}

func (s stmt) ExecContext(ctx context.Context, values []driver.NamedValue) (driver.Result, error) {
	return s.conn.ExecContext(ctx, s.query, values)
}

func (s stmt) Query(values []driver.Value) (driver.Rows, error) {
	return s.QueryContext(context.Background(), numbered(values))
}

func (s stmt) Exec(values []driver.Value) (driver.Result, error) {
	return s.ExecContext(context.Background(), numbered(values))
}

func numbered(values []driver.Value) []driver.NamedValue {
	named := make([]driver.NamedValue, len(values))
	for i, value := range values {
		named[i] = driver.NamedValue{Ordinal: i + 1, Value: value}
	}
	return named
}

package duck

import (
	"context"
	"io"
	"strings"

	"github.com/duckdb/duckdb-go/v2/mapping"
)

// Export binds and optimises a query, and returns its plan as plain SQL. The plan has
// local tables' statistics baked in, so it holds only within the transaction that made it.
func (c *Conn) Export(ctx context.Context, query string) (string, error) {
	return c.explained(ctx, "EXPLAIN (SQL) "+query)
}

// explained runs an EXPLAIN, and returns the text of its plan.
func (c *Conn) explained(ctx context.Context, explain string) (string, error) {
	result, err := c.executeOnce(ctx, explain)
	if err != nil {
		return "", err
	}
	defer result.Close()
	const noPlan = Error("DuckDB gave no plan")
	batch, err := result.Next()
	if err == io.EOF {
		return "", noPlan
	} else if err != nil {
		return "", err
	}
	defer batch.Release()
	if batch.NumCols() != 2 {
		return "", noPlan
	}
	return strings.Clone(batch.Column(1).ValueStr(int(batch.NumRows()) - 1)), nil
}

// ColumnNames binds a tree like Parse's, and returns its columns' names, or none if it does not bind.
func (c *Conn) ColumnNames(ctx context.Context, tree string) []string {
	sql, err := c.Render(ctx, tree)
	if err != nil {
		return nil
	}
	statement, err := c.prepare(ctx, sql)
	if err != nil {
		return nil
	}
	defer statement.Close()
	var names []string
	for i := range mapping.PreparedStatementColumnCount(statement.prepared) {
		names = append(names, mapping.PreparedStatementColumnName(statement.prepared, i))
	}
	return names
}

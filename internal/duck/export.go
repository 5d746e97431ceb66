package duck

import (
	"context"

	"github.com/duckdb/duckdb-go/v2/mapping"
)

// Export binds and optimises a query, and returns its plan as a tree of plain SQL
// in JSON. The plan has local tables' statistics baked in, so it holds only within
// the transaction that made it.
func (c *Conn) Export(ctx context.Context, query string) (string, error) {
	rows, err := c.queryTexts(ctx, "EXPLAIN (SQL) "+query)
	if err != nil {
		return "", err
	}
	if len(rows) != 1 || len(rows[0]) != 2 {
		return "", Error("DuckDB exported no plan")
	}
	return c.queryText(ctx, `SELECT "system".main.json_serialize_sql($1::VARCHAR)`, rows[0][1])
}

// Render turns a tree like Export's back into SQL.
func (c *Conn) Render(ctx context.Context, tree string) (string, error) {
	return c.queryText(ctx, `SELECT "system".main.json_deserialize_sql($1::VARCHAR)`, tree)
}

// ColumnNames binds a tree like Export's, and returns its columns' names, or none if it does not bind.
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

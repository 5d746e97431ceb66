package duck

import (
	"context"

	"github.com/duckdb/duckdb-go/v2/mapping"
)

// Parse returns a statement's tree as it was written, as JSON. For most statements
// that are not a SELECT, the JSON holds an error.
func (c *Conn) Parse(ctx context.Context, sql string) (string, error) {
	return c.queryText(ctx, `SELECT "system".main.json_serialize_sql($1::VARCHAR)`, sql)
}

// CheckSyntax parses a statement, and does no more.
func (c *Conn) CheckSyntax(ctx context.Context, sql string) error {
	if c.wellFormed.get(sql) {
		return nil
	}
	var steps mapping.ExtractedStatements
	defer mapping.DestroyExtracted(&steps)
	if mapping.ExtractStatements(c.handle, sql, &steps) == 0 {
		return c.explainError(ctx, mapping.ExtractStatementsError(steps))
	}
	c.wellFormed.put(sql, true)
	return nil
}

package duck

import "context"

// Parse returns a statement's tree as it was written, as JSON. For most statements
// that are not a SELECT, the JSON holds an error.
func (c *Conn) Parse(ctx context.Context, sql string) (string, error) {
	return c.queryText(ctx, `SELECT "system".main.json_serialize_sql($1::VARCHAR)`, sql)
}

// Texts runs a statement, and returns its rows as text.
func (c *Conn) Texts(ctx context.Context, sql string) ([][]string, error) {
	return c.queryTexts(ctx, sql)
}

package duck

import (
	"context"
	"errors"
	"strconv"
	"unicode/utf8"

	"github.com/duckdb/duckdb-go/v2/mapping"

	"github.com/scant-sql/scant/internal/sqltext"
)

// Split cuts a script into statements.
func (c *Conn) Split(ctx context.Context, script string) ([]sqltext.Statement, error) {
	if !utf8.ValidString(script) {
		return nil, errors.New("the SQL is not valid UTF-8: save it in that encoding")
	}
	rows, err := c.queryTexts(ctx, `SELECT start, token_type, word FROM "system".main.sql_tokenize($1)`, script)
	if err != nil {
		return nil, err
	}
	tokens := make([]sqltext.Token, len(rows))
	for i, row := range rows {
		start, err := strconv.Atoi(row[0])
		if err != nil {
			return nil, err
		}
		tokens[i] = sqltext.Token{Start: start, Kind: sqltext.Kind(row[1]), Text: row[2]}
	}
	return sqltext.Split(script, tokens), nil
}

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

// Arguments evaluates a struct of a call's arguments to what a Binder would be given.
func (c *Conn) Arguments(ctx context.Context, arguments string) (string, error) {
	return c.queryText(ctx, "SELECT "+beforeArguments+arguments+afterArguments)
}

// Aggregates asks the catalog for the name of every aggregate function, which is slow.
func (c *Conn) Aggregates(ctx context.Context) ([]string, error) {
	rows, err := c.queryTexts(ctx, `SELECT DISTINCT function_name FROM "system".main.duckdb_functions() WHERE function_type = 'aggregate'`)
	names := make([]string, len(rows))
	for i, row := range rows {
		names[i] = row[0]
	}
	return names, err
}

func (c *Conn) queryText(ctx context.Context, sql string, parameters ...string) (string, error) {
	rows, err := c.queryTexts(ctx, sql, parameters...)
	if err != nil {
		return "", err
	}
	return rows[0][0], nil
}

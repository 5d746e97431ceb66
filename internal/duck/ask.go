package duck

import (
	"context"
	"errors"
	"strconv"
	"unicode/utf8"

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

// IsUTC reports whether the connection is known to keep Gregorian time in UTC.
func (c *Conn) IsUTC(ctx context.Context) bool {
	answer, err := c.queryText(ctx, `SELECT lower("system".main.current_setting('TimeZone')) IN ('utc', 'etc/utc', 'gmt', 'etc/gmt')
		AND "system".main.current_setting('Calendar') = 'gregorian'`)
	return err == nil && answer == "true"
}

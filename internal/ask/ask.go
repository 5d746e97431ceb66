// Package ask runs the small statements that the command, the server and the checks make for themselves.
package ask

import (
	"context"
	"strings"

	"github.com/scant-sql/scant"
)

// Exec runs a statement to its end, and drops its rows.
func Exec(ctx context.Context, conn *scant.Conn, sql string) error {
	rows, err := conn.Query(ctx, sql)
	if err != nil {
		return err
	}
	for _, err := range rows.Batches() {
		if err != nil {
			return err
		}
	}
	return nil
}

// Rows returns a query's rows as text.
func Rows(ctx context.Context, conn *scant.Conn, sql string, args ...any) ([][]string, error) {
	rows, err := conn.Query(ctx, sql, args...)
	if err != nil {
		return nil, err
	}
	var texts [][]string
	for batch, err := range rows.Batches() {
		if err != nil {
			return nil, err
		}
		for row := range int(batch.NumRows()) {
			values := make([]string, batch.NumCols())
			for i, column := range batch.Columns() {
				values[i] = strings.Clone(column.ValueStr(row))
			}
			texts = append(texts, values)
		}
	}
	return texts, nil
}

// Column returns a query's first column as text.
func Column(ctx context.Context, conn *scant.Conn, sql string, args ...any) ([]string, error) {
	rows, err := Rows(ctx, conn, sql, args...)
	values := make([]string, len(rows))
	for i, row := range rows {
		values[i] = row[0]
	}
	return values, err
}

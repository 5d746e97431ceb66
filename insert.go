package scant

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/scant-sql/scant/internal/catalog"
	"github.com/scant-sql/scant/internal/duck"
	"github.com/scant-sql/scant/internal/sqltext"
)

type column struct{ name, sqlType string }

// fitToTable wraps the query of an INSERT so that it has the table's columns, as in
// any database: by position or by the names listed, cast, and NULL where left out.
// A table that cannot be read has no columns of its own, and takes those given.
func (c *Conn) fitToTable(ctx context.Context, query sqltext.Statement, insert *sqltext.Write, options map[string]string) (sqltext.Statement, error) {
	query, err := c.files.SpoolPipes(ctx, query)
	if err != nil {
		return query, err
	}
	given, err := c.describe(ctx, query.Text())
	if err != nil {
		return query, err
	}
	table := strings.Join(insert.Table, ".")
	declared, err := c.describe(ctx, "FROM "+duck.ScanWith(catalog.Target(insert.Table), options))
	if err != nil {
		c.engine.logger.Debug("the table has no readable columns, so it takes the query's", "table", table, "error", err)
	}

	names := insert.Columns
	switch {
	case names != nil:
	case insert.ByName || declared == nil:
		names = columnNames(given)
	default:
		names = columnNames(declared)
	}
	if len(names) != len(given) {
		return query, fmt.Errorf("INSERT INTO %s fills %d columns (%s), but its query has %d", table, len(names), strings.Join(names, ", "), len(given))
	}
	if declared == nil {
		for i, name := range names {
			declared = append(declared, column{name, given[i].sqlType})
		}
	}

	values := slices.Repeat([]string{"NULL"}, len(declared))
	for i, name := range names {
		at := slices.IndexFunc(declared, func(c column) bool { return strings.EqualFold(c.name, name) })
		if at < 0 || values[at] != "NULL" {
			return query, fmt.Errorf("INSERT INTO %s: the column %q is repeated, or is not one of %s", table, name, strings.Join(columnNames(declared), ", "))
		}
		values[at] = fmt.Sprintf("#%d", i+1)
	}
	for i, column := range declared {
		values[i] = fmt.Sprintf("CAST(%s AS %s) AS %s", values[i], column.sqlType, sqltext.QuoteName(column.name))
	}
	return c.parse(ctx, fmt.Sprintf("SELECT %s FROM (%s)", strings.Join(values, ", "), query.Text()))
}

func (c *Conn) describe(ctx context.Context, query string) ([]column, error) {
	rows, err := c.Query(ctx, "DESCRIBE "+query)
	if err != nil {
		return nil, err
	}
	var columns []column
	for batch, err := range rows.Batches() {
		if err != nil {
			return nil, err
		}
		for row := range int(batch.NumRows()) {
			columns = append(columns, column{strings.Clone(batch.Column(0).ValueStr(row)), strings.Clone(batch.Column(1).ValueStr(row))})
		}
	}
	return columns, nil
}

func columnNames(columns []column) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.name
	}
	return names
}

package main

import (
	"context"
	"errors"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/ask"
	"github.com/scant-sql/scant/internal/sqltext"
)

// names is a shell.Names. It leaves the session's connection free for queries.
type names struct {
	engine  *scant.Engine
	catalog *scant.Catalog
}

func (n names) Sources() []string { return n.catalog.Sources() }

func (n names) Tables(ctx context.Context, source string) (connector.Catalog, error) {
	if source != "" {
		return n.catalog.Tables(ctx, source)
	}
	local, err := n.column(ctx, "SHOW TABLES FROM memory.main")
	listing := connector.Catalog{DefaultSchema: "main"}
	for _, name := range local {
		listing.Tables = append(listing.Tables, connector.TableName{Schema: "main", Name: name})
	}
	return listing, err
}

func (n names) Columns(ctx context.Context, source string, table connector.TableName) ([]string, error) {
	if source == "" {
		name := sqltext.QuoteName(table.Name)
		if table.Schema != "" {
			name = sqltext.QuoteName(table.Schema) + "." + name
		}
		return n.column(ctx, "DESCRIBE "+name)
	}
	described, err := n.catalog.Columns(ctx, source, table)
	if err != nil {
		return nil, err
	}
	var columns []string
	for _, column := range described[0].Columns {
		columns = append(columns, column.Name)
	}
	return columns, described[0].Err
}

func (n names) Functions(ctx context.Context) ([]string, error) {
	return n.column(ctx, "SELECT DISTINCT function_name FROM duckdb_functions() WHERE function_type IN ('scalar', 'aggregate', 'macro', 'window')")
}

func (n names) column(ctx context.Context, sql string) ([]string, error) {
	conn, err := n.engine.Connect()
	if err != nil {
		return nil, err
	}
	values, err := ask.Column(ctx, conn, sql)
	return values, errors.Join(err, conn.Close())
}

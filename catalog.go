package scant

import (
	"context"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/catalog"
	"github.com/scant-sql/scant/internal/duck"
)

// A Catalog lists the sources' tables and columns without reading their data. Each call
// asks one source afresh, and fails if that is silent for longer than the setting
// listing_timeout. It is safe for concurrent use, also while its connection runs a query.
type Catalog struct {
	db      *duck.DB
	gate    *gate
	browser catalog.Browser
}

// TableColumns describes one table.
type TableColumns struct {
	Table   connector.TableName
	Columns []Column
	// Err says why the columns are not known, as for a Python table that needs options.
	Err error
}

// A Column is one column of a source's table.
type Column struct {
	Name string
	// Type is the SQL type, as DESCRIBE shows it.
	Type string
	// Arrow is the column's type in a result.
	Arrow    arrow.DataType
	Nullable bool
}

// Catalog returns a catalog of the sources and settings that the connection has now.
func (c *Conn) Catalog() *Catalog {
	return &Catalog{c.engine.db, c.engine.gate, c.newCatalog(context.Background()).Browser()}
}

// Sources returns the sources' names, in the order in which they were attached.
func (c *Catalog) Sources() []string {
	var names []string
	for _, source := range c.browser.Sources() {
		names = append(names, source.Name)
	}
	return names
}

// Tables lists a source's tables.
func (c *Catalog) Tables(ctx context.Context, source string) (connector.Catalog, error) {
	ctx, leave, err := c.gate.enter(ctx)
	if err != nil {
		return connector.Catalog{}, err
	}
	defer leave()
	found, err := c.source(source)
	if err != nil {
		return connector.Catalog{}, err
	}
	return c.browser.List(ctx, found)
}

// Columns describes some of a source's tables. An empty Schema means the default one.
func (c *Catalog) Columns(ctx context.Context, source string, tables ...connector.TableName) ([]TableColumns, error) {
	ctx, leave, err := c.gate.enter(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	found, err := c.source(source)
	if err != nil {
		return nil, err
	}
	described, err := c.browser.Describe(ctx, found, tables)
	if err != nil {
		return nil, err
	}
	all := make([]TableColumns, len(tables))
	for i, table := range described {
		if all[i] = (TableColumns{Table: tables[i], Err: table.Err}); table.Err != nil {
			continue
		}
		var columns []duck.Column
		columns, all[i].Err = c.db.Describe(ctx, table.Schema)
		for n, column := range columns {
			all[i].Columns = append(all[i].Columns, Column{column.Name, column.Type, column.Arrow, table.Schema.Field(n).Nullable})
		}
	}
	return all, context.Cause(ctx)
}

func (c *Catalog) source(name string) (catalog.Source, error) {
	for _, source := range c.browser.Sources() {
		if strings.EqualFold(source.Name, name) {
			return source, nil
		}
	}
	return catalog.Source{}, catalog.NoSource(name, c.browser.Sources())
}

// nameColumns is a catalog.ColumnNamer.
func (e *Engine) nameColumns(ctx context.Context, schema *arrow.Schema) (names, types []string, err error) {
	columns, err := e.db.Describe(ctx, schema)
	for _, column := range columns {
		names, types = append(names, column.Name), append(types, column.Type)
	}
	return names, types, err
}

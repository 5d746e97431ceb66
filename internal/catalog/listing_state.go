package catalog

import (
	"context"
	"errors"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
)

// A ColumnNamer gives the names and SQL types that a query sees for a table's columns.
type ColumnNamer func(context.Context, *arrow.Schema) (names, types []string, err error)

// listings is what the listings of one query share.
type listings struct {
	nameColumns ColumnNamer

	mu sync.Mutex
	// down holds why each source that has failed did.
	down map[string]error
	// hasColumns is set if the query lists columns, and skipsLocal if it filters out those of local tables.
	hasColumns, skipsLocal, running bool
}

func (l *listings) note(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
}

// NameColumnsWith must be called before a listing of Columns is read.
func (c *Catalog) NameColumnsWith(namer ColumnNamer) { c.listings.nameColumns = namer }

// Running says that the statement has been bound, so that every table it reads is known.
func (c *Catalog) Running() { c.listings.note(func() { c.listings.running = true }) }

// unlessDown calls ask unless the source has already failed the query, and warns of its first failure.
func (c *Catalog) unlessDown(ctx context.Context, source Source, ask func() error) (err error) {
	l := &c.listings
	if l.note(func() { err = l.down[source.Name] }); err != nil {
		return err
	}
	if err = ask(); err == nil || ctx.Err() != nil {
		return err
	}
	l.note(func() {
		if l.down == nil {
			l.down = map[string]error{}
		}
		if l.down[source.Name] == nil {
			c.logger.Warn("a source is left out of the listing", "error", err)
		}
		l.down[source.Name] = err
	})
	return err
}

// isBoundByListing reports whether DuckDB wants a table only to list the columns of a
// view that has never been read. It gets over a failure, but would wait for ever.
func (c *Catalog) isBoundByListing(name []string, options map[string]string) (late bool) {
	c.listings.note(func() { late = c.listings.hasColumns && c.listings.running })
	source, ok := c.source(name)
	if !late || !ok {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	_, known := c.tables[tableKey(source.Name, name[1:], optionsKey(options))]
	return !known
}

var errOnlyListed = errors.New("this statement cannot both list columns and read a table that it finds only as it runs: use two statements")

func (c *Catalog) describeForListing(name []string, options map[string]string) (table Table, err error) {
	var skip bool
	if c.listings.note(func() { skip = c.listings.skipsLocal }); skip {
		return Table{}, errOnlyListed
	}
	source, _ := c.source(name)
	var tableErr error
	err = c.unlessDown(c.ctx, source, func() (err error) {
		table, err = visit(c.ctx, c.Browser(), source, func(own *Catalog, _ func()) (Table, error) { return own.Table(name, options) })
		if errors.Is(err, connector.ErrNoTable) {
			tableErr, err = err, nil
		}
		return err
	})
	if err = errors.Join(err, tableErr); err != nil {
		return Table{}, err
	}
	return Table{table.Source, unreadable{table.Scan}}, nil
}

// unreadable is a scan whose session has ended.
type unreadable struct{ connector.Scan }

func (unreadable) Partitions(context.Context) ([]connector.Partition, error) {
	return nil, errOnlyListed
}

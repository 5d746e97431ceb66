// Package catalog finds the tables that a query names in the attached sources.
package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"github.com/scant-sql/scant/connector"
)

// Source is a source under its attached name.
type Source struct {
	Name string
	connector.Source
	// Lease, if set, counts the source's sessions.
	Lease *Lease
}

// Settings returns the settings that the source declares.
func (s Source) Settings() []connector.Setting {
	if configurable, ok := s.Source.(connector.Configurable); ok {
		return configurable.Settings()
	}
	return nil
}

// Table is a source's table.
type Table struct {
	Source string
	Scan   connector.Scan
}

// String returns the name by which SQL reaches the table.
func (t Table) String() string {
	name := t.Scan.Describe().Table
	if name.Schema == "main" {
		name.Schema = ""
	}
	return t.Source + "." + name.String()
}

// A Catalog is one query's view of the sources. It begins a session on a source
// when the query first needs one, and asks for each table only once.
type Catalog struct {
	ctx      context.Context
	sources  []Source
	logger   *slog.Logger
	settings map[string]string
	// pinned and seeds are set by Follow.
	pinned map[string][]byte
	seeds  *rand.Rand

	mu       sync.Mutex
	sessions map[string]connector.Session
	tables   map[string]Table

	listings listings
}

// New returns the catalog for a query that ends with ctx. A setting that is absent
// or empty has its default. The catalog must be closed.
func New(ctx context.Context, sources []Source, settings map[string]string, logger *slog.Logger) *Catalog {
	return &Catalog{
		ctx: ctx, sources: sources, settings: settings, logger: logger,
		sessions: map[string]connector.Session{}, tables: map[string]Table{},
	}
}

// Close ends the sessions.
func (c *Catalog) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	var errs []error
	for name, session := range c.sessions {
		source, _ := c.Source(name)
		errs = append(errs, wrap(name, session.Close()), wrap(name, source.Lease.release()))
	}
	clear(c.sessions)
	return errors.Join(errs...)
}

// Sources returns the attached sources.
func (c *Catalog) Sources() []Source { return c.sources }

// Owns reports whether a dotted name has the form source.table or source.schema.table.
func (c *Catalog) Owns(name []string) bool {
	_, ok := c.source(name)
	return ok
}

// Table finds the table with a dotted name. As in DuckDB, case does not matter,
// but an exact match wins.
func (c *Catalog) Table(name []string, options map[string]string) (Table, error) {
	if c.isBoundByListing(name, options) {
		return c.describeForListing(name, options)
	}
	return c.find(name, optionsKey(options), func(session connector.Session, table connector.TableName) (connector.Scan, error) {
		return session.Table(c.ctx, connector.TableRequest{Table: table, Options: options})
	})
}

// find opens a table once for each variant of it.
func (c *Catalog) find(name []string, variant string, open func(connector.Session, connector.TableName) (connector.Scan, error)) (Table, error) {
	source, ok := c.source(name)
	if !ok {
		return Table{}, fmt.Errorf("%q is not a table of an attached source: name one as source.table or source.schema.table", strings.Join(name, "."))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	key := tableKey(source.Name, name[1:], variant)
	if table, ok := c.tables[key]; ok {
		return table, nil
	}

	session, err := c.session(source)
	if err != nil {
		return Table{}, wrap(source.Name, err)
	}
	var scan connector.Scan
	err = c.anySpelling(session, name, func(table connector.TableName) (err error) {
		scan, err = open(session, table)
		return err
	})
	if err != nil {
		return Table{}, wrap(source.Name, err)
	}

	table := Table{source.Name, scan}
	c.tables[key] = table
	c.tables[tableKey(source.Name, table.Path(len(name) == 3)[1:], variant)] = table
	return table, nil
}

// Path returns the table's dotted name as its source spells it.
func (t Table) Path(withSchema bool) []string {
	name := t.Scan.Describe().Table
	if withSchema && name.Schema != "" {
		return []string{t.Source, name.Schema, name.Name}
	}
	return []string{t.Source, name.Name}
}

// List returns a source's tables.
func (c *Catalog) List(source Source) (connector.Catalog, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	session, err := c.session(source)
	if err != nil {
		return connector.Catalog{}, wrap(source.Name, err)
	}
	listing, err := session.Catalog(c.ctx)
	return listing, wrap(source.Name, err)
}

func (c *Catalog) source(name []string) (Source, bool) {
	if len(name) == 2 || len(name) == 3 {
		return c.Source(name[0])
	}
	return Source{}, false
}

// Source returns the source of a name, in any case.
func (c *Catalog) Source(name string) (Source, bool) {
	for _, source := range c.sources {
		if strings.EqualFold(source.Name, name) {
			return source, true
		}
	}
	return Source{}, false
}

func (c *Catalog) session(source Source) (connector.Session, error) {
	if session, ok := c.sessions[source.Name]; ok {
		return session, nil
	}
	query := connector.Query{Logger: c.logger.With("source", source.Name), Settings: map[string]string{}, Pin: c.pinned[source.Name]}
	for _, setting := range source.Settings() {
		query.Settings[setting.Name] = cmp.Or(c.settings[setting.Name], setting.Default)
	}
	if err := source.Lease.take(); err != nil {
		return nil, err
	}
	session, err := source.Begin(c.ctx, query)
	if err != nil {
		return nil, errors.Join(err, source.Lease.release())
	}
	c.sessions[source.Name] = session
	return session, nil
}

// anySpelling calls use with the table as it was typed, and lists the source only
// if that is not found.
func (c *Catalog) anySpelling(session connector.Session, name []string, use func(connector.TableName) error) error {
	table := withinSource(name)
	if err := use(table); !errors.Is(err, connector.ErrNoTable) {
		return err
	}
	listing, err := session.Catalog(c.ctx)
	if err != nil {
		return err
	}
	if table, err = match(table, listing); err != nil {
		return err
	}
	return use(table)
}

func withinSource(name []string) connector.TableName {
	table := connector.TableName{Name: name[len(name)-1]}
	if len(name) == 3 {
		table.Schema = name[1]
	}
	return table
}

func tableKey(source string, name []string, variant string) string {
	return fmt.Sprintf("%q %s", slices.Concat([]string{source}, name), variant)
}

func optionsKey(options map[string]string) string {
	var key strings.Builder
	for _, option := range slices.Sorted(maps.Keys(options)) {
		fmt.Fprintf(&key, " %q=%q", option, options[option])
	}
	return key.String()
}

func wrap(source string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("source %q: %w", source, err)
}

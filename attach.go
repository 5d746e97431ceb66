package scant

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/catalog"
)

// reservedNames are DuckDB's own catalogs and schemas.
var reservedNames = []string{"main", "memory", "system", "temp", "information_schema", "pg_catalog"}

// Attach makes a source's tables available as name.table and name.schema.table.
// The source is not contacted until a query needs it, and is closed with the engine.
func (e *Engine) Attach(name string, source connector.Source) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case e.closed:
		return ErrClosed
	case name == "":
		return errors.New("a source needs a name")
	case slices.Contains(reservedNames, strings.ToLower(name)):
		return fmt.Errorf("source %q: that name is reserved; choose another", name)
	case slices.ContainsFunc(e.sources, func(s catalog.Source) bool { return strings.EqualFold(s.Name, name) }):
		return fmt.Errorf("source %q: that name is already attached; choose another", name)
	}
	if err := e.db.Attach(name); err != nil {
		return fmt.Errorf("source %q: %w", name, err)
	}
	e.sources = append(e.sources, catalog.Source{Name: name, Source: source, Lease: new(catalog.Lease)})
	return nil
}

// attached returns the sources as they are now.
func (e *Engine) attached() []catalog.Source {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.sources)
}

// Detach removes a source and closes it. Queries that are reading it go on, and it is
// then closed with the last of them. A connection that has it in USE needs another USE.
func (e *Engine) Detach(name string) error {
	source, err := e.forget(name)
	if err != nil {
		return err
	}
	if err := source.Lease.End(source.Close); err != nil {
		return fmt.Errorf("source %q: %w", source.Name, err)
	}
	return nil
}

func (e *Engine) forget(name string) (catalog.Source, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	at := slices.IndexFunc(e.sources, func(s catalog.Source) bool { return strings.EqualFold(s.Name, name) })
	switch {
	case e.closed:
		return catalog.Source{}, ErrClosed
	case at < 0:
		return catalog.Source{}, catalog.NoSource(name, e.sources)
	}
	source := e.sources[at]
	if err := e.db.Detach(source.Name); err != nil {
		return source, fmt.Errorf("source %q: %w", source.Name, err)
	}
	e.sources = slices.Delete(e.sources, at, at+1)
	return source, nil
}

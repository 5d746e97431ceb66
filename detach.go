package scant

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scant-sql/scant/internal/catalog"
)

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
		return catalog.Source{}, errClosed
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

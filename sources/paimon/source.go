// Package paimon reads Apache Paimon tables from their files, with no JVM.
//
// It reads append tables and deduplicating primary-key tables with Parquet data.
// Overlapping files go through a streaming merge that a limit stops early. A
// table that needs any other feature is refused by that feature's name.
package paimon

import (
	"context"
	"fmt"
	"log/slog"
	"sync"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/paimon/internal/storage"
)

// Source is a Paimon warehouse, or a single table.
type Source struct {
	root storage.Path
	// err says why the location is not valid.
	err error
}

var _ connector.Source = (*Source)(nil)

// New returns the source in a local folder, and does no I/O. A warehouse has its
// databases as schemas, of which "default" is the default. The folder of one
// table gives just that table, under the folder's name.
func New(dir string) *Source {
	root, err := storage.Parse(dir)
	return &Source{root: root, err: err}
}

// Begin starts a query, which sees one snapshot of each table throughout.
func (s *Source) Begin(_ context.Context, query connector.Query) (connector.Session, error) {
	return &session{
		source: s,
		logger: query.Logger,
		tables: make(map[connector.TableName]*table),
	}, nil
}

// Close drops idle connections. Files are open only while they are read.
func (s *Source) Close() error {
	s.root.CloseStore()
	return nil
}

type session struct {
	source *Source
	logger *slog.Logger

	mu     sync.Mutex
	opened *warehouse
	tables map[connector.TableName]*table
}

func (s *session) Catalog(ctx context.Context) (connector.Catalog, error) {
	s.mu.Lock()
	warehouse, err := s.warehouse(ctx)
	s.mu.Unlock()
	if err != nil {
		return connector.Catalog{}, err
	}
	tables, err := warehouse.list(ctx)
	return connector.Catalog{DefaultSchema: defaultDatabase, Tables: tables}, err
}

func (s *session) Table(ctx context.Context, req connector.TableRequest) (connector.Scan, error) {
	name := req.Table
	if name.Schema == "" {
		name.Schema = defaultDatabase
	}
	t, err := s.table(ctx, name)
	if err != nil {
		return nil, err
	}
	if len(req.Options) > 0 {
		return nil, fmt.Errorf("table %s takes no options: name it without arguments", name)
	}
	return newScan(t, s.logger), nil
}

func (s *session) table(ctx context.Context, name connector.TableName) (*table, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t, isOpen := s.tables[name]; isOpen {
		return t, nil
	}
	warehouse, err := s.warehouse(ctx)
	if err != nil {
		return nil, err
	}
	root, err := warehouse.find(ctx, name)
	if err != nil {
		return nil, err
	}
	t, err := openTable(ctx, name, root)
	if err != nil {
		return nil, inTable(name, err)
	}
	s.tables[name] = t
	return t, nil
}

// warehouse opens the source's folder the first time that it succeeds. The caller holds mu.
func (s *session) warehouse(ctx context.Context) (*warehouse, error) {
	if s.source.err != nil {
		return nil, s.source.err
	}
	if s.opened == nil {
		opened, err := openWarehouse(ctx, s.source.root)
		if err != nil {
			return nil, err
		}
		s.opened = &opened
	}
	return s.opened, nil
}

func (s *session) Close() error { return nil }

func inTable(name connector.TableName, err error) error {
	return fmt.Errorf("table %s: %w", name, err)
}

// Package paimon reads Apache Paimon tables from their files, with no JVM.
//
// It reads append tables, primary-key tables and plain folders of Parquet files.
// Overlapping files go through a streaming merge that a limit stops early. A
// table that needs a feature that it lacks is refused by that feature's name.
package paimon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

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

// New returns the source in a local folder or at an s3:// URL, and does no I/O.
// A warehouse has its databases as schemas, of which "default" is the default.
// The folder of one table gives just that table, under the folder's name.
func New(dir string) *Source {
	root, err := storage.Parse(dir)
	return &Source{root: root, err: err}
}

// Begin starts a query, which sees one snapshot of each table throughout.
func (s *Source) Begin(_ context.Context, query connector.Query) (connector.Session, error) {
	pinned, err := parsePins(query.Pin)
	if err != nil {
		return nil, err
	}
	return &session{source: s, logger: query.Logger, pinned: pinned}, nil
}

// Close drops idle connections. Files are open only while they are read.
func (s *Source) Close() error {
	s.root.CloseStore()
	return nil
}

type session struct {
	source *Source
	logger *slog.Logger
	// pinned holds the states that an earlier session saw, by their targets' text.
	pinned map[string]*pin

	opened    once[*warehouse]
	histories memo[branchOf, *history]
	tables    memo[target, *table]
}

// branchOf names a branch of the table in a folder.
type branchOf struct {
	root storage.Path
	name string
}

var _ connector.Historian = (*session)(nil)

func (s *session) Catalog(ctx context.Context) (connector.Catalog, error) {
	warehouse, err := s.warehouse(ctx)
	if err != nil {
		return connector.Catalog{}, err
	}
	tables, err := warehouse.list(ctx)
	return connector.Catalog{DefaultSchema: defaultDatabase, Tables: tables}, err
}

func (s *session) Table(ctx context.Context, req connector.TableRequest) (connector.Scan, error) {
	return s.scan(ctx, req, moment{})
}

func (s *session) TableAsOf(ctx context.Context, req connector.TableRequest, asOf connector.AsOf) (connector.Scan, error) {
	if asOf.Version != "" {
		return s.scan(ctx, req, moment{kind: atVersion, text: asOf.Version})
	}
	return s.scan(ctx, req, moment{kind: atTime, millis: asOf.Time.UnixMilli()})
}

func (s *session) scan(ctx context.Context, req connector.TableRequest, at moment) (connector.Scan, error) {
	if req.Table.Schema == "" {
		req.Table.Schema = defaultDatabase
	}
	w, err := s.warehouseFor(ctx, req)
	if err != nil {
		return nil, err
	}
	scan, err := s.open(ctx, w, req, at)
	if errors.Is(err, connector.ErrNoTable) {
		return nil, fmt.Errorf("%w: %s", err, req.Table)
	} else if err != nil {
		return nil, inTable(req.Table, err)
	}
	return scan, nil
}

func (s *session) open(ctx context.Context, w *warehouse, req connector.TableRequest, at moment) (connector.Scan, error) {
	want, system, err := parseRequest(w, req, at)
	if err != nil {
		return nil, err
	}
	shared, err := s.tables.get(want, func() (*table, error) { return s.openTable(ctx, w, want) })
	if err != nil {
		return nil, err
	}
	t := *shared
	t.name, t.attached = req.Table, s.source.root
	if system != "" {
		return openSystemTable(&t, system, s.logger)
	}
	return newScan(&t, s.logger)
}

func (s *session) openTable(ctx context.Context, w *warehouse, want target) (*table, error) {
	root, found := w.folderOf(want.table)
	if !found {
		return nil, connector.ErrNoTable
	}
	h, err := s.history(ctx, root, want.branch)
	if err != nil {
		return nil, err
	}
	pinned := s.pinned[want.String()]
	if h != nil && pinned != nil {
		return h.pinnedTable(ctx, want.at, *pinned)
	} else if h != nil && s.pinned != nil && want.at.kind == atTime {
		return nil, errors.New("the time of AT has changed since the read was loaded, so a retry could see other rows: give a constant time")
	} else if h != nil {
		return h.tableAt(ctx, want.at)
	}
	if want.branch != mainBranch {
		if main, err := s.history(ctx, root, mainBranch); err != nil {
			return nil, err
		} else if main != nil {
			return nil, fmt.Errorf("there is no branch %q: the branches are the folders in %s", want.branch, root.Join("branch"))
		}
	}
	t, err := openFormatTable(ctx, root, pinned)
	if err == nil && (want.branch != mainBranch || want.at.kind != atLatest) {
		return nil, errors.New("a plain folder of Parquet files has no snapshots, tags or branches: name it alone")
	}
	return t, err
}

func (s *session) history(ctx context.Context, root storage.Path, branch string) (*history, error) {
	if !isFileName(branch) {
		return nil, nil
	}
	return s.histories.get(branchOf{root, branch}, func() (*history, error) {
		return openHistory(ctx, root, branch)
	})
}

// warehouseFor lists the attached folder, which costs a round trip, only if no Paimon table is where the name suggests.
func (s *session) warehouseFor(ctx context.Context, req connector.TableRequest) (*warehouse, error) {
	if s.source.err != nil {
		return nil, s.source.err
	}
	guess := guessWarehouse(s.source.root, req.Table)
	want, _, err := parseRequest(guess, req, moment{})
	if root, found := guess.folderOf(want.table); err == nil && found {
		if h, err := s.history(ctx, root, want.branch); err != nil {
			return nil, inTable(req.Table, err)
		} else if h != nil {
			return guess, nil
		}
	}
	return s.warehouse(ctx)
}

func (s *session) warehouse(ctx context.Context) (*warehouse, error) {
	if s.source.err != nil {
		return nil, s.source.err
	}
	return s.opened.get(func() (*warehouse, error) { return openWarehouse(ctx, s.source.root) })
}

func (s *session) Close() error { return nil }

func inTable(name connector.TableName, err error) error {
	return fmt.Errorf("table %s: %w", name, err)
}

package scant

import (
	"context"

	"github.com/scant-sql/scant/connector"
)

// pinSource serves the results that Verify has pinned, as a source and as its sessions.
type pinSource map[string]connector.Scan

func (s pinSource) Begin(context.Context, connector.Query) (connector.Session, error) { return s, nil }

func (s pinSource) Close() error { return nil }

func (s pinSource) Catalog(context.Context) (connector.Catalog, error) {
	return connector.Catalog{}, nil
}

func (s pinSource) Table(_ context.Context, req connector.TableRequest) (connector.Scan, error) {
	if scan, ok := s[req.Table.Name]; ok {
		return scan, nil
	}
	return nil, connector.ErrNoTable
}

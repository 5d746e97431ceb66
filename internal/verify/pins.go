package verify

import (
	"context"

	"github.com/scant-sql/scant/connector"
)

// Pins serves the results that a check has pinned, by name. It is a source, and its own session.
type Pins map[string]connector.Scan

func (p Pins) Begin(context.Context, connector.Query) (connector.Session, error) { return p, nil }

func (p Pins) Close() error { return nil }

func (p Pins) Catalog(context.Context) (connector.Catalog, error) {
	return connector.Catalog{}, nil
}

func (p Pins) Table(_ context.Context, req connector.TableRequest) (connector.Scan, error) {
	if scan, ok := p[req.Table.Name]; ok {
		return scan, nil
	}
	return nil, connector.ErrNoTable
}

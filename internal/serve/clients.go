package serve

import (
	"context"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/ask"
	"github.com/scant-sql/scant/internal/guard"
	"github.com/scant-sql/scant/internal/pgcatalog"
	"github.com/scant-sql/scant/internal/pgsession"
	"github.com/scant-sql/scant/internal/pgwire"
	"github.com/scant-sql/scant/internal/sqltext"
)

// forClients puts PostgreSQL's catalog and session statements in front of a session.
func forClients(ctx context.Context, inner *Session) (pgwire.Session, error) {
	readable := &readable{session: inner, names: inner.Sources(), views: inner.Views()}
	return pgsession.New(ctx, inner.client, inner, readable, &inner.tenant.catalog)
}

// readable shows pgcatalog what a session's user may read.
type readable struct {
	session      *Session
	names, views []string

	mu      sync.Mutex
	catalog *scant.Catalog
}

func (r *readable) Names() []string { return r.names }
func (r *readable) Views() []string { return r.views }

// browse returns the engine's catalog. That gives up on a silent source by itself, so it takes no place in the gate.
func (r *readable) browse(ctx context.Context) (*scant.Catalog, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.catalog == nil {
		conn, version, err := r.session.take(ctx)
		if err != nil {
			return nil, err
		}
		r.catalog = conn.Catalog()
		r.session.keep(conn, version)
	}
	return r.catalog, nil
}

func (r *readable) Tables(ctx context.Context, source string) (connector.Catalog, error) {
	catalog, err := r.browse(ctx)
	if err != nil {
		return connector.Catalog{}, err
	}
	listing, err := catalog.Tables(ctx, source)
	listing.Tables = slices.DeleteFunc(slices.Clone(listing.Tables), func(table connector.TableName) bool {
		_, refusal := r.session.tenant.policy.Admit(&guard.Reads{Tables: [][]string{{source, table.Schema, table.Name}}})
		return refusal != nil
	})
	return listing, r.session.withoutTraceback(err)
}

func (r *readable) Columns(ctx context.Context, source string, tables []connector.TableName) ([]pgcatalog.Described, error) {
	catalog, err := r.browse(ctx)
	if err != nil {
		return nil, err
	}
	found, err := catalog.Columns(ctx, source, tables...)
	described := make([]pgcatalog.Described, len(found))
	for i, table := range found {
		described[i].Err = r.session.withoutTraceback(table.Err)
		for _, column := range table.Columns {
			field := arrow.Field{Name: column.Name, Type: column.Arrow}
			described[i].Columns = append(described[i].Columns, pgcatalog.Column{Column: pgwire.ColumnOf(field, column.Type), NotNull: !column.Nullable})
		}
	}
	return described, r.session.withoutTraceback(err)
}

func (r *readable) ViewColumns(ctx context.Context, view string) ([]pgwire.Column, error) {
	description, err := r.session.Describe(ctx, "FROM memory.main."+sqltext.QuoteName(view), nil)
	return description.Columns, err
}

func (r *readable) Keywords(ctx context.Context) (map[string]bool, error) {
	reserved := map[string]bool{}
	return reserved, r.session.trusted(ctx, func(ctx context.Context, conn *scant.Conn) error {
		rows, err := ask.Rows(ctx, conn, "SELECT keyword_name, keyword_category FROM duckdb_keywords()")
		for _, row := range rows {
			reserved[row[0]] = row[1] != "unreserved"
		}
		return err
	})
}

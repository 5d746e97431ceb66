// Package python reads tables from classes written against
// pyspark.sql.datasource, in worker processes and without a JVM.
//
// Workers keep nothing of a query. A data source, its reader and its partitions
// come back pickled and live in the Scan, so any worker can serve any call and
// a refused offer leaves no trace.
package python

import (
	"context"
	"fmt"
	"slices"

	"github.com/scant-sql/scant/connector"
)

// schemaName is the one schema of a Python source.
const schemaName = "main"

// Source is a Python file or module. Each of its DataSource classes is a table.
type Source struct {
	workers *pool
}

// New returns the source for a file (a name that ends in .py or holds a slash)
// or an importable module. No process starts until a query needs one. The
// interpreter is $SCANT_PYTHON, or else python3 on the PATH.
func New(fileOrModule string) *Source {
	return &Source{workers: newPool(newProgram(fileOrModule))}
}

// Begin implements [connector.Source].
func (s *Source) Begin(context.Context, connector.Query) (connector.Session, error) {
	return session{workers: s.workers}, nil
}

// Close ends the source's workers.
func (s *Source) Close() error {
	s.workers.close()
	return nil
}

type session struct {
	workers *pool
}

func (s session) Catalog(ctx context.Context) (connector.Catalog, error) {
	names, err := s.tableNames(ctx)
	if err != nil {
		return connector.Catalog{}, err
	}
	catalog := connector.Catalog{DefaultSchema: schemaName}
	for _, name := range names {
		catalog.Tables = append(catalog.Tables, connector.TableName{Schema: schemaName, Name: name})
	}
	return catalog, nil
}

func (s session) Table(ctx context.Context, req connector.TableRequest) (connector.Scan, error) {
	names, err := s.tableNames(ctx)
	if err != nil {
		return nil, err
	}
	inSchema := req.Table.Schema == "" || req.Table.Schema == schemaName
	if !inSchema || !slices.Contains(names, req.Table.Name) {
		return nil, fmt.Errorf("%w: %q", connector.ErrNoTable, req.Table)
	}
	return openScan(ctx, s.workers, req.Table.Name, req.Options)
}

func (s session) Close() error { return nil }

func (s session) tableNames(ctx context.Context) ([]string, error) {
	listed, err := s.workers.call(ctx, request{Call: "tables"})
	return listed.Tables, err
}

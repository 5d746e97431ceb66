// Package python reads and writes tables through classes written against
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
func New(fileOrModule string) *Source { return NewIn("", fileOrModule) }

// NewIn is New with the file or module looked for in dir, in place of the current folder.
func NewIn(dir, fileOrModule string) *Source {
	return &Source{workers: &pool{program: newProgram(dir, fileOrModule)}}
}

// Begin implements [connector.Source].
func (s *Source) Begin(_ context.Context, query connector.Query) (connector.Session, error) {
	settings, err := parseSettings(query.Settings)
	if err != nil {
		return nil, err
	}
	return session{workers: crew{pool: s.workers, settings: settings}}, nil
}

// Close ends the source's workers.
func (s *Source) Close() error {
	s.workers.close()
	return nil
}

type session struct {
	workers crew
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
	t, err := s.find(ctx, req)
	if err != nil {
		return nil, err
	}
	return openScan(ctx, t)
}

func (s session) Close() error { return nil }

func (s session) find(ctx context.Context, req connector.TableRequest) (table, error) {
	names, err := s.tableNames(ctx)
	if err != nil {
		return table{}, err
	}
	inSchema := req.Table.Schema == "" || req.Table.Schema == schemaName
	if !inSchema || !slices.Contains(names, req.Table.Name) {
		return table{}, fmt.Errorf("%w: %q", connector.ErrNoTable, req.Table)
	}
	return table{workers: s.workers, name: req.Table.Name, options: req.Options, secrets: secretsIn(req.Options)}, nil
}

func (s session) tableNames(ctx context.Context) ([]string, error) {
	listed, err := s.workers.call(ctx, request{Call: "tables"})
	return listed.Tables, err
}

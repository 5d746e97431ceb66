package python

import (
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
)

// A scan is a data source instance and the offers that its reader has accepted.
// Methods take it by value, and an offer returns a changed copy.
type scan struct {
	workers *pool
	table   string
	class   string
	secrets secrets

	schema *arrow.Schema
	// schemaMessage is the schema in Arrow's IPC format, which decodes the batches.
	schemaMessage []byte
	// source is the pickled DataSource. reader is its pickled reader, and is
	// empty until one has seen an offer.
	source, reader []byte

	// filters are those offered to the reader, and taken its answers.
	filters []filter
	taken   []bool
	limit   int64
}

func openScan(ctx context.Context, workers *pool, table string, options map[string]string) (connector.Scan, error) {
	s := scan{workers: workers, table: table, secrets: secretsIn(options)}
	opened, err := s.call(ctx, request{Call: "open", Table: table, Options: options})
	if err != nil {
		return nil, err
	}
	s.class, s.schemaMessage, s.source = opened.Class, opened.blobs[0], opened.blobs[1]
	if s.schema, err = decodeSchema(s.schemaMessage); err != nil {
		return nil, s.failure(err)
	}
	return s, nil
}

func (s scan) Schema() *arrow.Schema { return s.schema }

func (s scan) Describe() connector.Description {
	return connector.Description{
		Table:   connector.TableName{Schema: schemaName, Name: s.table},
		Details: []connector.Detail{{Name: "Python", Value: s.class + " in " + s.workers.program.String()}},
	}
}

func (s scan) Partitions(ctx context.Context) ([]connector.Partition, error) {
	planned, err := s.call(ctx, request{Call: "partitions", blobs: [][]byte{s.source, s.reader}})
	if err != nil {
		return nil, err
	}
	s.reader = planned.blobs[0]
	partitions := make([]connector.Partition, len(planned.blobs)-1)
	for i, pickled := range planned.blobs[1:] {
		partitions[i] = partition{scan: &s, index: i, pickled: pickled}
	}
	return partitions, nil
}

func (s scan) call(ctx context.Context, req request) (reply, error) {
	r, err := s.workers.call(ctx, req)
	if err != nil {
		return reply{}, s.failure(err)
	}
	return r, nil
}

// failure names the table in err, and takes the options' values out of it.
func (s scan) failure(err error) error {
	return fmt.Errorf("table %q: %w", s.table, s.secrets.hide(err))
}

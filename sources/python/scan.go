package python

import (
	"context"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
)

// A scan is a data source instance and the offers that its reader has accepted.
// Methods take it by value, and an offer returns a changed copy.
type scan struct {
	table
	class string

	schema *arrow.Schema
	// schemaMessage is the schema in Arrow's IPC format, which decodes the batches.
	schemaMessage []byte
	// source is the pickled DataSource. reader is its pickled reader, and is
	// empty until one has seen an offer.
	source, reader []byte

	// offers are those that the reader has answered, in order.
	offers []offer
	// limit is how many rows of a partition are enough, or zero.
	limit int64
	// methods is shared by a table's scans. Once the first offer has set it, no
	// reader is made just to find that it lacks a method.
	methods *atomic.Pointer[[]string]
}

func openScan(ctx context.Context, t table) (connector.Scan, error) {
	s := scan{table: t, methods: new(atomic.Pointer[[]string])}
	opened, err := s.call(ctx, request{Call: "open", Table: t.name, Options: t.options})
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
		Table:       connector.TableName{Schema: schemaName, Name: s.name},
		Parallelism: s.workers.parallelism,
		Details:     []connector.Detail{{Name: "Python", Value: s.class + " in " + s.workers.pool.program.String()}},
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

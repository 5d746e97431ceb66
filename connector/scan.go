package connector

import (
	"context"
	"iter"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
)

// A Scan is a table together with the offers that it has accepted. It is
// immutable and safe for concurrent use: one Scan may stand for several
// mentions of a table, and may be read more than once.
type Scan interface {
	// Schema gives the columns of every batch. Columns are known by position,
	// and their names may repeat after a join.
	Schema() *arrow.Schema
	// Describe does no I/O.
	Describe() Description
	// Partitions splits the scan into parts that can be read in any order and at
	// the same time. It is not called unless the query needs rows.
	Partitions(ctx context.Context) ([]Partition, error)
}

// Description is what a scan says of itself, for the optimiser and for EXPLAIN.
type Description struct {
	// Table is the table's full name. It is ignored for a joined scan.
	Table TableName
	// EstimatedRows is a guess that only guides the join order. Zero is unknown.
	EstimatedRows int64
	// Parallelism is how many partitions are best read at once. Zero is one for each core.
	Parallelism int
	// Details are shown under the scan in EXPLAIN, after the engine's own
	// Pushed… and NotPushed lines.
	Details []Detail
}

// Detail is one line of EXPLAIN, such as "Remote" and the SQL to be sent.
type Detail struct {
	Name  string
	Value string
}

// A Partition is a part of a scan's rows.
type Partition interface {
	// Read yields the partition's batches, and does nothing until it is ranged
	// over. The caller owns each batch and releases it; its buffers must not be
	// written again, because the engine reads them in place. Batches may have any
	// size, and text in them must be valid UTF-8. A batch of no columns still
	// carries its number of rows.
	//
	// An error ends the sequence. When the caller breaks off or ctx ends, all
	// work for the partition must stop before the sequence returns. A read that
	// did not reach the partition's end must yield an error, never just stop.
	Read(ctx context.Context, req ReadRequest) iter.Seq2[arrow.RecordBatch, error]
}

// ReadRequest accompanies the read of a partition.
type ReadRequest struct {
	// Meter is shared by a scan's partitions, and is never nil.
	Meter *Meter
}

// Meter counts the work that a read causes at its source, for EXPLAIN ANALYZE.
type Meter struct {
	// Bytes read from the source's files, or received from its server or worker.
	Bytes atomic.Int64
	// Requests made of the source: statements sent, files opened, calls to a reader.
	Requests atomic.Int64
}

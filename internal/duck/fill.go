package duck

import (
	"io"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/duckdb/duckdb-go/v2/mapping"
)

// vectorRows is the most that DuckDB takes at once.
const vectorRows = 2048

// runningScan hands a stream's batches to DuckDB's threads, a slice at a time.
type runningScan struct {
	conn     *Conn
	importer importer
	columns  []scanColumn

	mu     sync.Mutex
	stream Stream
	batch  *pinnedBatch
	offset int
}

// scanColumn pairs a column of the batches with its place in DuckDB's chunk.
type scanColumn struct {
	input  int
	output mapping.IdxT
}

// fill points the chunk's vectors at the next rows. An empty chunk ends the scan.
func (s *runningScan) fill(chunk mapping.DataChunk) error {
	batch, offset, rows, err := s.nextSlice()
	if err == io.EOF {
		mapping.DataChunkSetSize(chunk, 0)
		return nil
	}
	if err != nil {
		return err
	}
	defer batch.release()

	if len(s.columns) > 0 {
		imported, err := s.importer.importSlice(batch, offset, rows)
		if err != nil {
			return err
		}
		defer mapping.DestroyDataChunk(&imported)
		for i, column := range s.columns {
			mapping.VectorReferenceVector(mapping.DataChunkGetVector(chunk, column.output), mapping.DataChunkGetVector(imported, mapping.IdxT(i)))
		}
	}
	mapping.DataChunkSetSize(chunk, mapping.IdxT(rows))
	return nil
}

// nextSlice claims the next rows. The caller releases the batch.
func (s *runningScan) nextSlice() (batch *pinnedBatch, offset, rows int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.batch == nil {
		next, err := s.stream.Next()
		if err != nil {
			return nil, 0, 0, err
		}
		columns := make([]arrow.Array, len(s.columns))
		for i, column := range s.columns {
			columns[i] = next.Column(column.input)
		}
		s.batch, s.offset = pin(columns, int(next.NumRows())), 0
		next.Release()
	}
	batch, offset = s.batch, s.offset
	rows = min(vectorRows, batch.rows-offset)
	if s.offset += rows; s.offset < batch.rows {
		batch.retain()
	} else {
		s.batch = nil
	}
	return batch, offset, rows, nil
}

func (s *runningScan) close() {
	s.stream.Close()
	s.importer.close()
	if s.batch != nil {
		s.batch.release()
	}
}

package feed

import (
	"context"
	"encoding/binary"
	"fmt"
	"math/rand/v2"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/scant-sql/scant/connector"
)

// systemBlock is the number of rows that a SYSTEM sample draws at once, as in DuckDB.
const systemBlock = 2048

// A sampler draws a sample from one partition. Its draws depend on the seed, the
// partition and each row's position, but not on the sizes of batches, so samples
// with one seed and disjoint bounds share no row.
type sampler struct {
	sample connector.TableSample
	random *rand.Rand
	row    int64
	copies int
}

// newSampler returns nil, which keeps every row, when there is no sample.
func newSampler(sample *connector.TableSample, partition int) *sampler {
	if sample == nil {
		return nil
	}
	var seed [32]byte
	binary.LittleEndian.PutUint64(seed[:], uint64(sample.Seed))
	binary.LittleEndian.PutUint64(seed[8:], uint64(partition))
	return &sampler{sample: *sample, random: rand.New(rand.NewChaCha8(seed))}
}

// draw takes over batch and returns its sampled rows.
func (s *sampler) draw(ctx context.Context, batch arrow.RecordBatch) (arrow.RecordBatch, error) {
	if s == nil {
		return batch, nil
	}
	defer batch.Release()

	picks := array.NewInt64Builder(memory.DefaultAllocator)
	defer picks.Release()
	for row := range batch.NumRows() {
		if s.sample.Method == connector.Bernoulli || s.row%systemBlock == 0 {
			s.copies = s.drawCopies()
		}
		s.row++
		for range s.copies {
			picks.Append(row)
		}
	}
	rows := picks.NewInt64Array()
	defer rows.Release()

	columns := make([]arrow.Array, batch.NumCols())
	for i, column := range batch.Columns() {
		taken, err := take(ctx, column, rows)
		if err != nil {
			return nil, fmt.Errorf("sample column %q: %w", batch.ColumnName(i), err)
		}
		defer taken.Release()
		columns[i] = taken
	}
	return array.NewRecordBatch(batch.Schema(), columns, int64(rows.Len())), nil
}

// take returns a column's values at rows.
func take(ctx context.Context, column arrow.Array, rows *array.Int64) (arrow.Array, error) {
	if taken, err := compute.TakeArray(ctx, column, rows); err == nil {
		return taken, nil
	}
	// Arrow has no kernel for some types, such as intervals. This way is slow, but takes any.
	pieces := []arrow.Array{array.NewSlice(column, 0, 0)}
	for _, row := range rows.Values() {
		pieces = append(pieces, array.NewSlice(column, row, row+1))
	}
	defer func() {
		for _, piece := range pieces {
			piece.Release()
		}
	}()
	return array.Concatenate(pieces, memory.DefaultAllocator)
}

// drawCopies returns how many times the next row or block appears.
func (s *sampler) drawCopies() int {
	if !s.sample.WithReplacement {
		if draw := s.random.Float64(); s.sample.LowerBound <= draw && draw < s.sample.UpperBound {
			return 1
		}
		return 0
	}
	// The arrivals of a unit-rate process within the fraction are Poisson-distributed.
	copies := 0
	for at := s.random.ExpFloat64(); at < s.sample.Fraction(); at += s.random.ExpFloat64() {
		copies++
	}
	return copies
}

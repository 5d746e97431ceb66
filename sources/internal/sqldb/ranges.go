package sqldb

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math/bits"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
)

const (
	// rangeBytes of a table take far longer to read than a statement takes to start,
	// and little memory while they wait their turn.
	rangeBytes = 8 << 20
	minRanges  = 3
	maxReaders = 8
	// guessedRowBytes stands in for a table's unknown size.
	guessedRowBytes = 100

	// Ranges share out the sending of rows. The database is better left to find a few
	// by itself, and above all where an index may lead to them.
	minShareKept        = 0.15
	minIndexedShareKept = 0.5
)

func (s *scan) Partitions(context.Context) ([]connector.Partition, error) {
	if count := s.rangeCount(); count > 1 {
		return []connector.Partition{rangeRead{s, count}}, nil
	}
	return []connector.Partition{s.whole()}, nil
}

// whole reads the scan by one statement.
func (s *scan) whole() partition {
	statement := func(int64) (Statement, error) { return s.statement("") }
	return partition{database: s.database, count: 1, statement: statement, readers: 1, schema: s.Schema()}
}

// rangeCount is 1 unless it pays to read the scan in ranges.
func (s *scan) rangeCount() int64 {
	table := s.soleTable()
	if table == nil || table.RangeKey == nil || table.RangeKey.readers() < 2 {
		return 1
	}
	minShare := minShareKept
	for part := s; part != nil; part = part.input {
		switch step := part.step.(type) {
		case tableStep:
			if step.sampling.Clause != "" {
				return 1 // The database would draw from the whole table for each range.
			}
		case filterStep:
			filtered := pick(part.columns, columnsOf(step.conditions, 0, len(part.columns)))
			if slices.ContainsFunc(filtered, func(column *Column) bool { return column.Stats.Indexed }) {
				minShare = minIndexedShareKept
			}
		}
	}
	count := cmp.Or(table.EstimatedBytes, table.EstimatedRows*guessedRowBytes) / rangeBytes
	if count < minRanges || s.estimate.rows < minShare*float64(table.EstimatedRows) {
		return 1
	}
	return count
}

// rangeDetails tells EXPLAIN of the ranges, if any.
func (s *scan) rangeDetails() []connector.Detail {
	count := s.rangeCount()
	if count == 1 {
		return nil
	}
	key := s.soleTable().RangeKey
	return []connector.Detail{{Name: "Ranges", Value: fmt.Sprintf("%d of %s, up to %d at once", count, key.SQL, key.readers())}}
}

func (k *RangeKey) readers() int {
	return min(max(2, runtime.GOMAXPROCS(0)), maxReaders, cmp.Or(k.Readers, maxReaders))
}

// rangeRead is a scan of one table, read in ranges of its key.
type rangeRead struct {
	scan  *scan
	count int64
}

func (r rangeRead) Read(ctx context.Context, req connector.ReadRequest) iter.Seq2[arrow.RecordBatch, error] {
	return func(yield func(arrow.RecordBatch, error) bool) {
		key, p := r.scan.soleTable().RangeKey, r.scan.whole()
		low, high, err := key.Span(ctx)
		span, database := uint64(high)-uint64(low), p.database
		if high <= low {
			database = nil
		} else if err == nil && key.Share != nil {
			var done func()
			if database, done, err = key.Share(ctx); done != nil {
				defer done()
			}
		}
		if err != nil {
			yield(nil, err)
			return
		}
		if database != nil {
			p.database, p.count, p.readers = database, int64(min(uint64(r.count), span)), key.readers()
			p.statement = func(index int64) (Statement, error) {
				return r.scan.statement(key.condition(low, span, index, p.count))
			}
		}
		p.Read(ctx, req)(yield)
	}
}

// condition picks one of count ranges. Together they hold every value, also outside the span.
func (k *RangeKey) condition(low int64, span uint64, index, count int64) string {
	start := func(index int64) *int64 {
		if index == 0 || index == count {
			return nil
		}
		high, rest := bits.Mul64(span, uint64(index))
		offset, _ := bits.Div64(high, rest, uint64(count))
		return new(low + int64(offset))
	}
	return k.between(start(index), start(index+1))
}

// between leaves the range open at an end that is nil.
func (k *RangeKey) between(from, below *int64) string {
	literal := k.Literal
	if literal == nil {
		literal = func(bound int64) string { return strconv.FormatInt(bound, 10) }
	}
	var bounds []string
	if from != nil {
		bounds = append(bounds, k.SQL+" >= "+literal(*from))
	}
	if below != nil {
		bounds = append(bounds, k.SQL+" < "+literal(*below))
	}
	return strings.Join(bounds, " AND ")
}

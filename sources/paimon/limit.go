package paimon

import (
	"context"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
)

// A reader's limit holds for its split. The partitions here make it hold for the scan: each
// reader gets what is left of it, and none starts once it is met.

// smallLimit is the most rows for which reading splits one by one beats reading them together.
const smallLimit = 10_000

func (s *scan) PushLimit(ctx context.Context, req connector.LimitRequest) (connector.Answer, error) {
	limited := *s
	return limited.acceptLimit(ctx, req.Rows)
}

func (s *scan) acceptLimit(ctx context.Context, rows int64) (_ connector.Answer, err error) {
	s.limit = rows
	if s.gateSummary, err = s.summarizeGates(ctx); err != nil {
		return connector.Answer{}, inTable(s.table.name, err)
	}
	return connector.Accept(s), nil
}

// plansAsItReads reports whether the first few splits are likely to meet the limit.
func (s *scan) plansAsItReads() bool {
	return 0 < s.limit && s.limit <= smallLimit && len(s.rowFilters) == 0 && !s.inKeyOrder
}

// lazyReader reads a whole scan, planning each split only when the rows before it were too few.
type lazyReader struct{ scan *scan }

func (r lazyReader) Read(ctx context.Context, req connector.ReadRequest) batches {
	return func(yield func(arrow.RecordBatch, error) bool) {
		s, left := r.scan, r.scan.limit
		for split, err := range s.lazySplits(ctx) {
			if err == nil {
				err = s.checkSplits(ctx, split)
			}
			if err != nil {
				yield(nil, inTable(s.table.name, err))
				return
			}
			if !relay(s.readerOf(split, left).Read(ctx, req), yield, func(rows int64) { left -= rows }) || left <= 0 {
				return
			}
		}
	}
}

// sharingReader reads one of several splits that may be read at once.
type sharingReader struct {
	scan  *scan
	split split
	// delivered counts the rows of all the scan's partitions, and own this one's part of them.
	delivered *atomic.Int64
	own       atomic.Int64
}

func (r *sharingReader) Read(ctx context.Context, req connector.ReadRequest) batches {
	return func(yield func(arrow.RecordBatch, error) bool) {
		// A partition that is read again gives its rows again.
		left := r.scan.limit - r.delivered.Add(-r.own.Swap(0))
		if left <= 0 {
			return
		}
		relay(r.scan.readerOf(r.split, left).Read(ctx, req), yield, func(rows int64) {
			r.own.Add(rows)
			r.delivered.Add(rows)
		})
	}
}

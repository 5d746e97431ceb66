package paimon

import (
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
)

// A bucket's rows come out of the merge in key order, so its first n rows are
// the only ones that can be among the first n of the table.

// partitionSortKey orders by the partition column of this index.
type partitionSortKey struct {
	index                  int
	descending, nullsFirst bool
}

func (s *scan) PushTopN(ctx context.Context, req connector.TopNRequest) (connector.Answer, error) {
	if reason := s.checkOrder(req.Order); reason != "" {
		return connector.Refuse("%s", reason), nil
	}
	ordered := *s
	ordered.inKeyOrder, ordered.planned = true, new(once[[]split])
	for _, key := range req.Order {
		position := s.columns[key.Expr.(connector.Column).Index]
		index := slices.Index(s.table.partitionColumns, position)
		// A type that can be hashed has no two stored values that tie in SQL.
		if index < 0 || !format.CanHash(s.table.schema.Fields[position].Type) {
			break
		}
		ordered.partitionOrder = append(ordered.partitionOrder, partitionSortKey{index, key.Descending, key.NullsFirst})
	}
	return ordered.acceptLimit(ctx, req.Rows)
}

// checkOrder says why a bucket's rows do not come in an order, or is empty if they do.
func (s *scan) checkOrder(order []connector.SortKey) string {
	t := s.table
	// All of a bucket's matching rows agree on these.
	isConstant := func(position int) bool { return t.isPartitionColumn(position) || s.combinations([]int{position}) <= 1 }
	unused := slices.DeleteFunc(slices.Clone(t.keyColumns), isConstant)
	afterFloat := false
	for _, key := range order {
		column, isColumn := key.Expr.(connector.Column)
		if !isColumn {
			return "Paimon's files are not sorted by an expression"
		}
		switch position := s.columns[column.Index]; {
		case isConstant(position):
		case afterFloat:
			return "Paimon sorts -0.0 before 0.0, so its files are not in order of what follows a float"
		case !t.hasKey():
			return "a table with no primary key is not stored in any order"
		case len(unused) == 0:
			// The whole key has left no ties.
		case position != unused[0]:
			return "the files are sorted by the primary key, whose next column is " + t.schema.Fields[unused[0]].Name
		case key.Descending:
			return "the files are sorted by ascending key, and are not read backwards"
		default:
			afterFloat, unused = arrow.IsFloating(column.Type.ID()), unused[1:]
		}
	}
	return ""
}

// orderedReader reads the table's partitions in the order of a top-N, until no later one can be among its rows.
type orderedReader struct {
	scan   *scan
	splits []split
}

func (r orderedReader) Read(ctx context.Context, req connector.ReadRequest) batches {
	return func(yield func(arrow.RecordBatch, error) bool) {
		s := r.scan
		splits := slices.SortedStableFunc(slices.Values(r.splits), s.comparePartitions)
		// Splits that tie must each give all the rows that were missing before the first of them.
		wanted, left := s.limit, s.limit
		for i, split := range splits {
			if i > 0 && s.comparePartitions(splits[i-1], split) != 0 {
				wanted = left
			}
			if wanted <= 0 || !relay(s.readerOf(split, wanted).Read(ctx, req), yield, func(rows int64) { left -= rows }) {
				return
			}
		}
	}
}

func (s *scan) comparePartitions(a, b split) int {
	for _, key := range s.partitionOrder {
		x, y := a.values[key.index], b.values[key.index]
		var order int
		switch {
		case x == nil && y == nil:
		case x == nil || y == nil:
			if order = 1; (x == nil) == key.nullsFirst {
				order = -1
			}
		case key.descending:
			order = format.Compare(y, x)
		default:
			order = format.Compare(x, y)
		}
		if order != 0 {
			return order
		}
	}
	return 0
}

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
	backwards, reason := s.directionOf(req.Order)
	if reason != "" {
		return connector.Refuse("%s", reason), nil
	}
	ordered := *s
	ordered.inKeyOrder, ordered.backwards, ordered.planned = true, backwards, new(once[[]split])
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

// directionOf says from which end a bucket's rows are in an order, or why from neither.
func (s *scan) directionOf(order []connector.SortKey) (backwards bool, reason string) {
	t := s.table
	// All of a bucket's matching rows agree on these.
	isConstant := func(position int) bool { return t.isPartitionColumn(position) || s.combinations([]int{position}) <= 1 }
	keys := slices.DeleteFunc(slices.Clone(t.keyColumns), isConstant)
	used, afterFloat := 0, false
	for _, key := range order {
		column, isColumn := key.Expr.(connector.Column)
		if !isColumn {
			return false, "Paimon's files are not sorted by an expression"
		}
		switch position := s.columns[column.Index]; {
		case isConstant(position):
		case afterFloat:
			return false, "Paimon sorts -0.0 before 0.0, so its files are not in order of what follows a float"
		case !t.hasKey():
			return false, "a table with no primary key is not stored in any order"
		case used == len(keys):
			// The whole key has left no ties.
		case position != keys[used]:
			return false, "the files are sorted by the primary key, whose next column is " + t.schema.Fields[keys[used]].Name
		case used > 0 && key.Descending != backwards:
			return false, "the files are sorted by all the key's columns in one direction"
		default:
			used, backwards, afterFloat = used+1, key.Descending, arrow.IsFloating(column.Type.ID())
		}
	}
	return backwards, ""
}

// backwardReader reads a bucket's sections from the last, each of them whole, until it has enough rows.
type backwardReader struct {
	scan  *scan
	split split
}

func (r backwardReader) Read(ctx context.Context, req connector.ReadRequest) batches {
	return func(yield func(arrow.RecordBatch, error) bool) {
		(&reader{scan: r.scan, split: r.split}).passGate(ctx)
		whole, part, left := *r.scan, r.split, r.scan.limit
		whole.inKeyOrder, whole.backwards = false, false
		for _, last := range slices.Backward(r.split.sections) {
			part.sections = []section{last}
			if !relay(whole.readerOf(part, 0).Read(ctx, req), yield, func(rows int64) { left -= rows }) || left <= 0 {
				return
			}
		}
	}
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

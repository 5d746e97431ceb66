package paimon

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
)

// countScan is count(*), grouped by partition columns, from the manifests' row counts.
type countScan struct {
	// rows reads no column.
	rows *scan
	// groupBy are indexes among the partition columns.
	groupBy []int
	// fields are the group's values, and then the count as many times as it was asked for.
	fields format.Fields

	// groups hold what the manifests could count, and uncounted the rest.
	groups    []group
	uncounted []split
	summary   string
}

type group struct {
	values []any
	rows   int64
}

func (s *scan) PushAggregate(ctx context.Context, req connector.AggregateRequest) (connector.Answer, error) {
	c, reason := s.newCountScan(req)
	if reason != "" {
		return connector.Refuse("%s", reason), nil
	}
	splits, err := s.splits(ctx)
	if err != nil {
		return connector.Answer{}, inTable(s.table.name, err)
	}
	counted, toRead := c.count(splits)
	switch {
	case toRead == 0:
		c.summary = fmt.Sprintf("all %d files", counted)
		return connector.AcceptExactly(c), nil
	case counted == 0:
		return connector.Refuse("every file overlaps another, or holds deletes that its manifest does not count"), nil
	}
	c.summary = fmt.Sprintf("%d of %d files; the others are read", counted, counted+toRead)
	return connector.Accept(c), nil
}

func (s *scan) newCountScan(req connector.AggregateRequest) (_ *countScan, reason string) {
	t := s.table
	for _, aggregate := range req.Aggregates {
		if aggregate.Func != connector.Count || aggregate.Input != nil {
			return nil, fmt.Sprintf("Paimon's manifests give only count(*), not %s", aggregate)
		}
	}
	if t.isFormatTable {
		return nil, "a plain folder of Parquet files has no manifests to count from"
	}
	if len(s.rowFilters) > 0 {
		return nil, fmt.Sprintf("filter %s is not on partition columns alone, so the rows must be read", s.rowFilters[0])
	}
	rows := *s
	rows.columns = nil
	c := &countScan{rows: &rows}
	for _, expr := range req.GroupBy {
		column, isColumn := expr.(connector.Column)
		if !isColumn || !t.isPartitionColumn(s.columns[column.Index]) {
			return nil, fmt.Sprintf("Paimon's manifests count rows by partition, and %s is not a partition column", expr)
		}
		position := s.columns[column.Index]
		field := t.schema.Fields[position]
		if !format.CanHash(field.Type) {
			return nil, fmt.Sprintf("different partitions of type %s can be one group", field.Type)
		}
		c.groupBy, c.fields = append(c.groupBy, slices.Index(t.partitionColumns, position)), append(c.fields, field)
	}
	for _, aggregate := range req.Aggregates {
		c.fields = append(c.fields, format.Field{Name: aggregate.String(), Type: format.Type{Kind: format.BigInt}})
	}
	return c, ""
}

// count sorts the files into groups and uncounted, and returns how many went to each.
func (c *countScan) count(splits []split) (counted, toRead int) {
	indexes := make(map[string]int)
	for _, split := range splits {
		var rows int64
		var unknown []section
		for _, s := range split.sections {
			if own, isExact := c.rows.table.rowsIn(s); isExact {
				rows, counted = rows+own, counted+len(s[0])
			} else {
				unknown, toRead = append(unknown, s), toRead+len(s.files())
			}
		}
		if split.sections = unknown; len(unknown) > 0 {
			c.uncounted = append(c.uncounted, split)
		}
		if rows == 0 {
			continue
		}
		values := c.groupOf(split)
		id := fmt.Sprint(values)
		if _, found := indexes[id]; !found {
			indexes[id], c.groups = len(c.groups), append(c.groups, group{values: values})
		}
		c.groups[indexes[id]].rows += rows
	}
	if len(c.groupBy) == 0 && len(c.groups) == 0 {
		c.groups = []group{{}}
	}
	return counted, toRead
}

func (c *countScan) groupOf(split split) []any {
	values := make([]any, len(c.groupBy))
	for i, index := range c.groupBy {
		values[i] = split.values[index]
	}
	return values
}

// rowsIn counts a section's rows, if the manifests say enough.
func (t *table) rowsIn(s section) (rows int64, isExact bool) {
	if s.overlaps() {
		return 0, false
	}
	for _, file := range s[0] {
		rows += file.Rows
		if file.vector != nil {
			if file.vector.Rows == format.UnknownRows || file.vector.Rows > file.Rows {
				return 0, false
			}
			rows -= file.vector.Rows
		}
		if t.hasKey() && file.MayRetract {
			// A vector may hide some of the same records.
			if file.Retractions == nil || file.vector != nil || t.keepsDeletes {
				return 0, false
			}
			rows -= *file.Retractions
		}
	}
	return rows, true
}

func (c *countScan) Schema() *arrow.Schema { return arrow.NewSchema(c.fields.Arrow(), nil) }

func (c *countScan) Describe() connector.Description {
	description := c.rows.table.describe()
	description.EstimatedRows = int64(max(1, len(c.groups)+len(c.uncounted)))
	description.Details = append(description.Details, connector.Detail{Name: "CountedFromManifests", Value: c.summary})
	return description
}

func (c *countScan) Partitions(ctx context.Context) ([]connector.Partition, error) {
	if err := c.rows.checkSplits(ctx, c.uncounted...); err != nil {
		return nil, inTable(c.rows.table.name, err)
	}
	partitions := []connector.Partition{c.partition(func(context.Context, connector.ReadRequest) ([]group, error) {
		return c.groups, nil
	})}
	for _, split := range c.uncounted {
		partitions = append(partitions, c.partition(func(ctx context.Context, req connector.ReadRequest) ([]group, error) {
			return c.countByReading(ctx, req, split)
		}))
	}
	return partitions, nil
}

func (c *countScan) countByReading(ctx context.Context, req connector.ReadRequest, split split) ([]group, error) {
	var rows int64
	for batch, err := range c.rows.readerOf(split, 0).Read(ctx, req) {
		if err != nil {
			return nil, err
		}
		rows += batch.NumRows()
		batch.Release()
	}
	if rows == 0 {
		return nil, nil
	}
	return []group{{c.groupOf(split), rows}}, nil
}

func (c *countScan) partition(count func(context.Context, connector.ReadRequest) ([]group, error)) connector.Partition {
	return rowsPartition{c.fields, func(ctx context.Context, req connector.ReadRequest, send func([]any) bool) error {
		groups, err := count(ctx, req)
		for _, g := range groups {
			if !send(slices.Concat(g.values, slices.Repeat([]any{g.rows}, len(c.fields)-len(c.groupBy)))) {
				break
			}
		}
		return err
	}}
}

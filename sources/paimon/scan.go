package paimon

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/paimon/internal/filter"
)

// scan is a table and the offers that it has accepted. Each offer changes a copy.
type scan struct {
	table   *table
	logger  *slog.Logger
	columns []int
	// partitionFilters choose buckets, and so need no test on rows.
	partitionFilters []*filter.Filter
	// rowFilters run on the merge's output.
	rowFilters []*filter.Filter
	// limit is zero if there is none.
	limit       int64
	gateSummary string
	// inKeyOrder makes the limit a top-N: each split must give its lowest keys.
	inKeyOrder bool
	// backwards makes those its highest keys. They are found by whole sections, not by the reader.
	backwards bool
	// partitionOrder is the start of a top-N's order, as far as that is on partition columns.
	partitionOrder []partitionSortKey

	// planned depends on the filters and on inKeyOrder, and is shared by copies that agree on those.
	planned       *once[[]split]
	estimatedRows int64
}

var (
	_ connector.ColumnPusher    = (*scan)(nil)
	_ connector.FilterPusher    = (*scan)(nil)
	_ connector.LimitPusher     = (*scan)(nil)
	_ connector.TopNPusher      = (*scan)(nil)
	_ connector.AggregatePusher = (*scan)(nil)
)

func newScan(t *table, logger *slog.Logger) (connector.Scan, error) {
	if err := t.findColumns(); err != nil {
		return nil, err
	}
	if err := t.checkFeatures(); err != nil {
		return nil, err
	}
	s := &scan{table: t, logger: logger, planned: new(once[[]split]), estimatedRows: t.estimatedRows()}
	for position := range t.schema.Fields {
		s.columns = append(s.columns, position)
	}
	return s, nil
}

func (s *scan) Schema() *arrow.Schema {
	return arrow.NewSchema(s.table.schema.Select(s.columns).Arrow(), nil)
}

func (s *scan) Describe() connector.Description {
	description := s.table.describe()
	description.EstimatedRows = s.estimatedRows
	if s.limit > 0 {
		description.EstimatedRows = min(description.EstimatedRows, s.limit)
		description.Details = append(description.Details, connector.Detail{Name: "ReaderLimit", Value: s.gateSummary})
	}
	return description
}

func (t *table) describe() connector.Description {
	detail := connector.Detail{Name: "Snapshot", Value: "none"}
	if t.isFormatTable {
		detail = connector.Detail{Name: "FormatTable", Value: fmt.Sprintf("%d Parquet files", len(t.listed))}
	} else if t.snapshot != nil {
		detail.Value = strconv.FormatInt(t.snapshot.ID, 10)
	}
	return connector.Description{Table: t.name, Details: []connector.Detail{detail}}
}

func (s *scan) PushColumns(_ context.Context, req connector.ColumnRequest) (connector.Answer, error) {
	narrowed := *s
	narrowed.columns = make([]int, len(req.Columns))
	for i, position := range req.Columns {
		narrowed.columns[i] = s.columns[position]
	}
	return connector.Accept(&narrowed), nil
}

// PushFilters comes before PushColumns, so positions in filters are those of the table.
func (s *scan) PushFilters(ctx context.Context, req connector.FilterRequest) (_ connector.FilterAnswer, err error) {
	filtered := *s
	verdicts := make([]connector.Verdict, len(req.Filters))
	for i, expr := range req.Filters {
		f, reason := filter.Compile(expr)
		if reason != nil {
			verdicts[i].Reason = reason.Error()
			continue
		}
		verdicts[i].Support = connector.Exact
		if readsOnly(f, s.table.isPartitionColumn) {
			filtered.partitionFilters = append(slices.Clip(filtered.partitionFilters), f)
		} else {
			filtered.rowFilters = append(slices.Clip(filtered.rowFilters), f)
		}
	}
	if len(filtered.partitionFilters)+len(filtered.rowFilters) > 0 {
		filtered.planned = new(once[[]split])
		if filtered.estimatedRows, err = filtered.estimateFiltered(ctx); err != nil {
			return connector.FilterAnswer{}, inTable(s.table.name, err)
		}
	}
	return connector.FilterAnswer{Scan: &filtered, Verdicts: verdicts}, nil
}

// earlyFilters returns the row filters that may skip records before a section's merge.
// Among overlapping runs only keys may: to skip a row's new version would bring back its old one.
func (s *scan) earlyFilters(section section) []*filter.Filter {
	return slices.DeleteFunc(slices.Clone(s.rowFilters), func(f *filter.Filter) bool {
		return slices.ContainsFunc(f.Columns(), s.table.isKindColumn) || section.overlaps() && !readsOnly(f, s.table.isKeyColumn)
	})
}

func readsOnly(f *filter.Filter, allowed func(position int) bool) bool {
	return !slices.ContainsFunc(f.Columns(), func(position int) bool { return !allowed(position) })
}

func (s *scan) Partitions(ctx context.Context) ([]connector.Partition, error) {
	partitions, err := s.readers(ctx)
	if err != nil {
		return nil, inTable(s.table.name, err)
	}
	return partitions, nil
}

// readers makes every refusal before the first row is read, unless a limit lets it plan as it goes.
func (s *scan) readers(ctx context.Context) ([]connector.Partition, error) {
	if err := checkColumns(s.table.schema.Select(s.columnsToRead())); err != nil {
		return nil, err
	}
	if s.plansAsItReads() {
		return []connector.Partition{lazyReader{s}}, nil
	}
	splits, err := s.splits(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.checkSplits(ctx, splits...); err != nil {
		return nil, err
	}
	if len(s.partitionOrder) > 0 {
		return []connector.Partition{orderedReader{s, splits}}, nil
	}
	readers := make([]connector.Partition, len(splits))
	delivered := new(atomic.Int64)
	for i, split := range splits {
		if s.limit > 0 && !s.inKeyOrder {
			readers[i] = &sharingReader{scan: s, split: split, delivered: delivered}
		} else {
			readers[i] = s.readerOf(split, s.limit)
		}
	}
	return readers, nil
}

// readerOf returns a split's reader, under a limit of its own.
func (s *scan) readerOf(split split, limit int64) connector.Partition {
	if limit != s.limit {
		limited := *s
		limited.limit = limit
		s = &limited
	}
	if s.backwards {
		return backwardReader{s, split}
	}
	return &reader{scan: s, split: split}
}

// columnsToRead are the scan's, followed by those that only its filters need.
func (s *scan) columnsToRead() []int { return withColumnsOf(s.rowFilters, s.columns) }

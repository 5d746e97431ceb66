package paimon

import (
	"context"
	"log/slog"
	"slices"
	"strconv"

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
}

var (
	_ connector.ColumnPusher = (*scan)(nil)
	_ connector.FilterPusher = (*scan)(nil)
	_ connector.LimitPusher  = (*scan)(nil)
)

func newScan(t *table, logger *slog.Logger) *scan {
	s := &scan{table: t, logger: logger}
	for position := range t.schema.Fields {
		s.columns = append(s.columns, position)
	}
	return s
}

func (s *scan) Schema() *arrow.Schema {
	return arrow.NewSchema(s.table.schema.Select(s.columns).Arrow(), nil)
}

func (s *scan) Describe() connector.Description {
	description := connector.Description{Table: s.table.name}
	snapshotID := "none"
	if snapshot := s.table.snapshot; snapshot != nil {
		snapshotID = strconv.FormatInt(snapshot.ID, 10)
		description.EstimatedRows = max(snapshot.TotalRecordCount, 0)
	}
	description.Details = []connector.Detail{{Name: "Snapshot", Value: snapshotID}}
	if s.limit > 0 {
		description.EstimatedRows = min(description.EstimatedRows, s.limit)
		description.Details = append(description.Details, connector.Detail{Name: "ReaderLimit", Value: s.gateSummary})
	}
	return description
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
func (s *scan) PushFilters(_ context.Context, req connector.FilterRequest) (connector.FilterAnswer, error) {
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

func (s *scan) PushLimit(ctx context.Context, req connector.LimitRequest) (_ connector.Answer, err error) {
	limited := *s
	limited.limit = req.Rows
	if limited.gateSummary, err = limited.summarizeGates(ctx); err != nil {
		return connector.Answer{}, inTable(s.table.name, err)
	}
	return connector.Accept(&limited), nil
}

func (s *scan) Partitions(ctx context.Context) ([]connector.Partition, error) {
	partitions, err := s.readers(ctx)
	if err != nil {
		return nil, inTable(s.table.name, err)
	}
	return partitions, nil
}

// readers makes every refusal before the first row is read.
func (s *scan) readers(ctx context.Context) ([]connector.Partition, error) {
	t := s.table
	columns := s.columns
	for _, f := range s.rowFilters {
		columns = union(columns, f.Columns())
	}
	if err := checkColumns(t.schema.Select(columns)); err != nil {
		return nil, err
	}
	splits, err := s.splits(ctx)
	if err != nil {
		return nil, err
	}
	readers := make([]connector.Partition, len(splits))
	for i, split := range splits {
		for _, section := range split.sections {
			fields := t.schema.Select(t.columnsToDecode(columns, section))
			for _, file := range section.files() {
				if err := t.checkFile(ctx, file, fields); err != nil {
					return nil, err
				}
			}
		}
		readers[i] = &reader{scan: s, split: split, columns: columns}
	}
	return readers, nil
}

// union appends to a copy of first the positions that it lacks.
func union(first, second []int) []int {
	both := slices.Clone(first)
	for _, position := range second {
		if !slices.Contains(both, position) {
			both = append(both, position)
		}
	}
	return both
}

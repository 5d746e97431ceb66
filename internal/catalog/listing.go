package catalog

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/scant-sql/scant/connector"
)

// Kind is what a listing has a row for. A listing is a scan of the sources' own catalogs.
type Kind string

// The kinds. Each has the columns of the one before, and more.
const (
	// Schemata has source and schema.
	Schemata Kind = "schemata"
	// Tables adds name and in_default_schema.
	Tables Kind = "tables"
	// Columns adds column, position, type and nullable. They are NULL in the one row
	// of a table whose columns are not known.
	Columns Kind = "columns"
)

const listingPrefix = "listing "

// Target returns the target of a scan call. Its option source, if set, is the only one asked.
func (k Kind) Target() string { return listingPrefix + string(k) }

var (
	listingWidths = map[Kind]int{Schemata: 2, Tables: 4, Columns: 8}
	listingFields = []arrow.Field{
		{Name: "source", Type: arrow.BinaryTypes.String},
		{Name: "schema", Type: arrow.BinaryTypes.String},
		{Name: "name", Type: arrow.BinaryTypes.String},
		{Name: "in_default_schema", Type: arrow.FixedWidthTypes.Boolean},
		{Name: "column", Type: arrow.BinaryTypes.String, Nullable: true},
		{Name: "position", Type: arrow.PrimitiveTypes.Int32, Nullable: true},
		{Name: "type", Type: arrow.BinaryTypes.String, Nullable: true},
		{Name: "nullable", Type: arrow.FixedWidthTypes.Boolean, Nullable: true},
	}
)

func (c *Catalog) listing(kind Kind, arguments string) (Table, error) {
	options, err := ParseOptions([]byte(arguments))
	if err != nil || listingWidths[kind] == 0 {
		return Table{}, fmt.Errorf("there is no such listing of %s", kind)
	}
	scan := listingScan{catalog: c, kind: kind, sources: c.sources}
	if name, ok := options["source"]; ok {
		source, ok := c.Source(name)
		if !ok {
			return Table{}, NoSource(name, c.sources)
		}
		scan.sources = []Source{source}
	}
	c.listings.note(func() { c.listings.hasColumns = c.listings.hasColumns || kind == Columns })
	return Table{"information_schema", scan}, nil
}

// A listingScan has a partition for each source, so that none waits for another.
type listingScan struct {
	catalog *Catalog
	kind    Kind
	sources []Source
	filters []connector.Expr
}

func (s listingScan) Schema() *arrow.Schema {
	return arrow.NewSchema(listingFields[:listingWidths[s.kind]], nil)
}

func (s listingScan) Describe() connector.Description {
	return connector.Description{Table: connector.TableName{Name: string(s.kind)}, Parallelism: len(s.sources)}
}

// PushFilters uses the filters only to spare sources and tables.
func (s listingScan) PushFilters(_ context.Context, req connector.FilterRequest) (connector.FilterAnswer, error) {
	s.filters = slices.Concat(s.filters, req.Filters)
	if s.kind == Columns && !mayPass(s.filters, "memory") && !mayPass(s.filters, "temp") {
		s.catalog.listings.note(func() { s.catalog.listings.skipsLocal = true })
	}
	verdicts := make([]connector.Verdict, len(req.Filters))
	for i := range verdicts {
		verdicts[i] = connector.Verdict{Support: connector.Inexact, Reason: "it only chooses the sources and tables to ask about"}
	}
	return connector.FilterAnswer{Scan: s, Verdicts: verdicts}, nil
}

func (s listingScan) Partitions(context.Context) ([]connector.Partition, error) {
	var partitions []connector.Partition
	for _, source := range s.sources {
		if mayPass(s.filters, source.Name) {
			partitions = append(partitions, listingPartition{s, source})
		}
	}
	return partitions, nil
}

type listingPartition struct {
	listingScan
	source Source
}

func (p listingPartition) Read(ctx context.Context, req connector.ReadRequest) iter.Seq2[arrow.RecordBatch, error] {
	return func(yield func(arrow.RecordBatch, error) bool) {
		builder := array.NewRecordBuilder(memory.DefaultAllocator, p.Schema())
		defer builder.Release()
		req.Meter.Requests.Add(1)
		err := p.catalog.unlessDown(ctx, p.source, func() error { return p.fill(ctx, builder) })
		if err != nil && ctx.Err() != nil {
			yield(nil, err)
			return
		}
		yield(builder.NewRecordBatch(), nil)
	}
}

func (p listingPartition) fill(ctx context.Context, builder *array.RecordBuilder) error {
	browser := p.catalog.Browser()
	listing, err := browser.List(ctx, p.source)
	if err != nil {
		return err
	}
	if p.kind == Schemata {
		for _, schema := range schemasOf(listing) {
			appendRow(builder, p.source.Name, schema)
		}
		return nil
	}
	tables := slices.DeleteFunc(slices.Clone(listing.Tables), func(table connector.TableName) bool {
		return !mayPass(p.filters, p.source.Name, table.Schema, table.Name)
	})
	described := make([]Described, len(tables))
	if p.kind == Columns && len(tables) > 0 {
		if described, err = browser.Describe(ctx, p.source, tables); err != nil {
			return err
		}
	}
	for i, table := range tables {
		row := []any{p.source.Name, table.Schema, table.Name, table.Schema == listing.DefaultSchema}
		var names, types []string
		schema, err := described[i].Schema, described[i].Err
		if schema != nil {
			names, types, err = p.catalog.listings.nameColumns(ctx, schema)
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			p.catalog.logger.Warn("a table's columns are not listed", "table", p.source.Name+"."+table.String(), "error", err)
		}
		if len(names) == 0 {
			appendRow(builder, row...)
		}
		for n := range names {
			appendRow(builder, append(row, names[n], int32(n+1), types[n], schema.Field(n).Nullable)...)
		}
	}
	return nil
}

// appendRow leaves NULL the columns that it has no value for.
func appendRow(builder *array.RecordBuilder, values ...any) {
	for i, column := range builder.Fields() {
		if i >= len(values) {
			column.AppendNull()
			continue
		}
		switch value := values[i].(type) {
		case string:
			column.(*array.StringBuilder).Append(strings.ToValidUTF8(value, "\uFFFD"))
		case int32:
			column.(*array.Int32Builder).Append(value)
		case bool:
			column.(*array.BooleanBuilder).Append(value)
		}
	}
}

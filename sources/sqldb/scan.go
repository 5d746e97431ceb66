package sqldb

import (
	"context"
	"math"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
)

// scan is one SELECT. Its fields apply in the order in which they are listed.
// An offer changes a copy, and never writes to a slice that the copy shares.
type scan struct {
	database Database
	dialect  Dialect

	// The rows come from a table and its sample, or from a join.
	table    *Table
	sampling Sampling
	join     *join
	// inputs are the columns of the table or join. Filters count through these.
	inputs []*Column

	filters []connector.Expr
	limit   int64 // Zero is none.
	// outputs are positions in inputs.
	outputs []int

	// samples are those of all the scan's tables, from left to right.
	samples       []connector.TableSample
	estimatedRows float64
}

var (
	_ connector.ColumnPusher      = (*scan)(nil)
	_ connector.FilterPusher      = (*scan)(nil)
	_ connector.SamplePusher      = (*scan)(nil)
	_ connector.SampledJoinPusher = (*scan)(nil)
	_ connector.LimitPusher       = (*scan)(nil)
)

// NewScan returns a scan of all of a table's rows and columns.
func NewScan(database Database, dialect Dialect, table *Table) connector.Scan {
	return &scan{
		database:      database,
		dialect:       dialect,
		table:         table,
		inputs:        table.Columns,
		outputs:       positions(len(table.Columns)),
		estimatedRows: float64(table.EstimatedRows),
	}
}

func positions(count int) []int {
	all := make([]int, count)
	for i := range all {
		all[i] = i
	}
	return all
}

func (s *scan) columns() []*Column {
	columns := make([]*Column, len(s.outputs))
	for i, input := range s.outputs {
		columns[i] = s.inputs[input]
	}
	return columns
}

func (s *scan) Schema() *arrow.Schema {
	fields := make([]arrow.Field, len(s.outputs))
	for i, column := range s.columns() {
		fields[i] = arrow.Field{Name: column.Name, Type: column.Type, Nullable: true}
	}
	return arrow.NewSchema(fields, nil)
}

// oneLine shows the line breaks that a name or a constant may hold.
var oneLine = strings.NewReplacer("\n", `\n`, "\r", `\r`)

func (s *scan) Describe() connector.Description {
	sql, err := s.sql()
	if err != nil {
		sql = err.Error()
	}
	description := connector.Description{
		EstimatedRows: int64(math.Ceil(s.estimatedRows)),
		Details:       []connector.Detail{{Name: "Remote", Value: oneLine.Replace(sql)}},
	}
	if s.table != nil {
		description.Table = s.table.Name
	}
	return description
}

func (s *scan) Partitions(context.Context) ([]connector.Partition, error) {
	sql, err := s.sql()
	if err != nil {
		return nil, err
	}
	statement := Statement{SQL: sql, Columns: s.columns()}
	return []connector.Partition{partition{s.database, statement, s.Schema()}}, nil
}

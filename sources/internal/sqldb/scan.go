package sqldb

import (
	"math"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
)

// scan is one accepted offer, on top of the scan that it was made to.
type scan struct {
	database Database
	dialect  Dialect

	step step
	// input is nil for a table, and the left side of a join.
	input *scan
	// columns are the result's. A table's column keeps its identity through every step.
	columns []*Column

	// samples are those of all the scan's tables, from left to right.
	samples  []connector.TableSample
	estimate estimate
}

// step is what a scan does to the rows of its input. Its expressions count through
// the input's columns.
type step interface {
	// write returns a block that holds at least the wanted columns of s.
	write(w *selectWriter, s *scan, wanted []int) (block, error)
}

type (
	tableStep struct {
		table    *Table
		sampling Sampling
	}
	filterStep  struct{ conditions []connector.Expr }
	computeStep struct{ values []connector.Expr }
	pickStep    struct{ columns []int }
	groupStep   connector.AggregateRequest
	joinStep    struct {
		typ   connector.JoinType
		right *scan
		// on lists conditions that must all hold. They count on into the right side's columns.
		on []connector.Expr
	}
	// sliceStep skips offset rows and then keeps limit rows, or all if that is noLimit.
	sliceStep struct {
		order         []connector.SortKey
		offset, limit int64
	}
)

const noLimit = -1

var _ interface {
	connector.SamplePusher
	connector.FilterPusher
	connector.ExpressionPusher
	connector.SampledJoinPusher
	connector.AggregatePusher
	connector.LimitPusher
	connector.TopNPusher
	connector.OffsetPusher
	connector.ColumnPusher
	connector.Splitter
} = (*scan)(nil)

// NewScan returns a scan of all of a table's rows and columns.
func NewScan(database Database, dialect Dialect, table *Table) connector.Scan {
	s := &scan{database: database, dialect: dialect, step: tableStep{table: table}, columns: table.Columns}
	s.estimate = s.guess()
	return s
}

// then returns the scan that applies a step to s.
func (s *scan) then(next step, columns []*Column) *scan {
	result := &scan{database: s.database, dialect: s.dialect, step: next, input: s, columns: columns, samples: s.samples}
	result.estimate = result.guess()
	return result
}

// tables lists the scan's tables from left to right.
func (s *scan) tables() []*Table {
	switch step := s.step.(type) {
	case tableStep:
		return []*Table{step.table}
	case joinStep:
		return append(s.input.tables(), step.right.tables()...)
	}
	return s.input.tables()
}

// soleTable returns the scan's table if each of its rows is treated by itself, so
// that the table's parts can be read apart. Otherwise it returns nil.
func (s *scan) soleTable() *Table {
	switch step := s.step.(type) {
	case tableStep:
		return step.table
	case filterStep, computeStep, pickStep:
		return s.input.soleTable()
	}
	return nil
}

func (s *scan) Schema() *arrow.Schema {
	fields := make([]arrow.Field, len(s.columns))
	for i, column := range s.columns {
		fields[i] = arrow.Field{Name: column.Name, Type: column.Type, Nullable: true}
	}
	return arrow.NewSchema(fields, nil)
}

// oneLine shows the line breaks that a name or a constant may hold.
var oneLine = strings.NewReplacer("\n", `\n`, "\r", `\r`)

func (s *scan) Describe() connector.Description {
	statement, err := s.statement("")
	if err != nil {
		statement.SQL = err.Error()
	}
	description := connector.Description{
		EstimatedRows: int64(math.Ceil(min(s.estimate.rows, 1<<62))),
		Details:       append([]connector.Detail{{Name: "Remote", Value: oneLine.Replace(statement.SQL)}}, s.rangeDetails()...),
	}
	if tables := s.tables(); len(tables) == 1 {
		description.Table = tables[0].Name
	}
	return description
}

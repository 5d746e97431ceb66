package sqltest

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/scantest"
)

var comparisons = []connector.CompareOp{
	connector.Equal, connector.NotEqual, connector.Less, connector.LessOrEqual,
	connector.Greater, connector.GreaterOrEqual, connector.Distinct, connector.NotDistinct,
}

// CheckFilters tries every kind of filter, and its negation, on every column of a
// table whose first column is a unique integer. Each must be pushed, and must keep
// the rows that DuckDB's rules keep among those the plain scan returns. Constants
// are the column's own values and, for text, the given ones too.
func CheckFilters(t *testing.T, table Scan, texts ...string) {
	rows := values(t, table)
	for index, field := range table.Schema().Fields() {
		t.Run(field.Name, func(t *testing.T) {
			table.t = t
			var constants []any
			for _, row := range rows {
				if isConstant(row[index]) {
					constants = append(constants, row[index])
				}
			}
			if field.Type.ID() == arrow.STRING {
				for _, text := range texts {
					constants = append(constants, text)
				}
			}
			for _, filter := range filtersOn(table, table.Column(field.Name), constants) {
				checkFilter(t, table, rows, filter)
				checkFilter(t, table, rows, connector.Not{Input: filter})
			}
		})
	}
}

// isConstant reports whether a value can be sent as a Literal.
func isConstant(value any) bool {
	switch value := value.(type) {
	case string:
		return !strings.Contains(value, "\x00")
	case arrow.Date32:
		return value != math.MaxInt32 && value != -math.MaxInt32
	case arrow.Timestamp:
		return value != math.MaxInt64 && value != -math.MaxInt64
	}
	return true
}

func filtersOn(table Scan, column connector.Column, constants []any) []connector.Expr {
	filters := []connector.Expr{connector.IsNull{Input: column}}
	if column.Type.ID() == arrow.BOOL {
		filters = append(filters, column)
	}
	for i, constant := range constants {
		for _, op := range comparisons {
			filters = append(filters, table.Is(column.Name, op, constant))
		}
		next := constants[(i+1)%len(constants)]
		filters = append(filters,
			connector.In{Input: column, Values: []connector.Literal{{Type: column.Type, Value: constant}, {Type: column.Type, Value: next}}},
			connector.Or{Terms: []connector.Expr{table.Is(column.Name, connector.Equal, constant), table.Is(column.Name, connector.Less, next)}})
		if text, ok := constant.(string); ok {
			for _, call := range []string{connector.StartsWith, connector.EndsWith, connector.Contains, connector.Like} {
				filters = append(filters, table.Matches(column.Name, call, text))
			}
		}
	}
	for _, other := range table.Schema().Fields() {
		if arrow.TypeEqual(other.Type, column.Type) {
			for _, op := range comparisons {
				filters = append(filters, connector.Compare{Op: op, Left: column, Right: table.Column(other.Name)})
			}
		}
	}
	return filters
}

func checkFilter(t *testing.T, table Scan, rows [][]any, filter connector.Expr) {
	t.Helper()
	var want []string
	for _, row := range rows {
		if evaluate(filter, row) == true {
			want = append(want, fmt.Sprint(row[0]))
		}
	}
	filtered := table.Filter(filter).Keep(0)
	got, err := scantest.Read(t.Context(), filtered, new(connector.Meter))
	slices.Sort(got)
	slices.Sort(want)
	if err != nil || !slices.Equal(got, want) {
		t.Fatalf("%s\n%s\ngot %v (error %v), want %v", filter, filtered.Remote(), got, err, want)
	}
}

// values reads a scan into the Go types that a Literal holds.
func values(t *testing.T, scan Scan) [][]any {
	t.Helper()
	var rows [][]any
	for batch, err := range scantest.Batches(t, scan) {
		if err != nil {
			t.Fatal(err)
		}
		for i := range int(batch.NumRows()) {
			var row []any
			for _, column := range batch.Columns() {
				row = append(row, valueAt(column, i))
			}
			rows = append(rows, row)
		}
	}
	return rows
}

func valueAt(column arrow.Array, i int) any {
	if column.IsNull(i) {
		return nil
	}
	switch column := column.(type) {
	case *array.Uint8, *array.Uint16, *array.Uint32, *array.Uint64:
		return reflect.ValueOf(column.GetOneForMarshal(i)).Convert(reflect.TypeFor[uint64]()).Uint()
	case *array.Int8:
		return int64(column.Value(i))
	case *array.Int16:
		return int64(column.Value(i))
	case *array.Int32:
		return int64(column.Value(i))
	case *array.Float32:
		return float64(column.Value(i))
	case *array.Float64:
		return column.Value(i)
	case *array.Decimal128:
		return column.Value(i)
	case *array.Date32:
		return column.Value(i)
	case *array.Time64:
		return column.Value(i)
	case *array.Timestamp:
		return column.Value(i)
	}
	return column.GetOneForMarshal(i)
}

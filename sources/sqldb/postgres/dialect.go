package postgres

import (
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/sqldb"
)

// dialect writes PostgreSQL's SQL. Numbers, NaN, dates and their infinities compare
// there as they do in DuckDB. Text does not: see text.go.
type dialect struct {
	// encoding is the server's.
	encoding string
}

func (dialect) Name() string                          { return "PostgreSQL" }
func (dialect) Quote(name string) string              { return sqldb.QuoteName(name) }
func (dialect) Guard(sqldb.Operand) string            { return "" }
func (dialect) CheckJoinKey(_, _ sqldb.Operand) error { return nil }
func (dialect) PrefersLeftJoin() bool                 { return false }

// Select leaves char(n) and uuid to the decoder, as the server is the busier side.
func (dialect) Select(column sqldb.Operand) string {
	if typ := typeOf(column); typ.asText && typ.wire == pgtype.TextOID {
		return column.SQL + "::text"
	}
	return column.SQL
}

// NullTest looks at the text of an unknown type: a row of NULLs IS NULL in
// PostgreSQL, yet it arrives as (,).
func (d dialect) NullTest(input sqldb.Operand) string {
	if typ := typeOf(input); typ.family != "" || typ.equalsLoosely {
		return input.SQL
	}
	return d.Select(input)
}

func (dialect) Sample(table *sqldb.Table, sample connector.TableSample) (sqldb.Sampling, error) {
	switch rel := table.Native.(relation); {
	case rel.kind == "v":
		return sqldb.Sampling{}, errors.New("PostgreSQL cannot sample a view")
	case rel.kind == "f":
		return sqldb.Sampling{}, errors.New("PostgreSQL cannot sample a foreign table")
	case rel.hasForeignChild:
		return sqldb.Sampling{}, errors.New("PostgreSQL would return all rows of the table's foreign partitions")
	case sample.Method != connector.Bernoulli && sample.Method != connector.System:
		return sqldb.Sampling{}, errors.New("PostgreSQL has no such sample method")
	}
	clause := fmt.Sprintf("TABLESAMPLE %s (%s) REPEATABLE (%d)", sample.Method, sample.Percent(), sample.Seed)
	return sqldb.Sampling{Clause: clause}, nil
}

func (dialect) Cast(input sqldb.Operand, to arrow.DataType) (sqldb.Operand, error) {
	from := input.Type
	switch {
	case sqldb.Widens(from, to), from.ID() == arrow.DATE32 && arrow.TypeEqual(to, plainTypes[pgtype.TimestampOID]):
		input.Type = to // PostgreSQL's mixed comparisons widen in the same way.
		return input, nil
	case to.ID() == arrow.FLOAT64 && roundsAlike(from):
		return sqldb.Operand{SQL: "CAST(" + input.SQL + " AS float8)", Type: to}, nil
	}
	return sqldb.Operand{}, fmt.Errorf("PostgreSQL has no equal cast from %s to %s", from, to)
}

// roundsAlike reports whether DuckDB casts a type to the nearest double, as
// PostgreSQL does. For a longer decimal it may round twice.
func roundsAlike(typ arrow.DataType) bool {
	const exactDigits = 15
	if decimal, ok := typ.(*arrow.Decimal128Type); ok {
		return decimal.Precision <= exactDigits
	}
	return arrow.IsSignedInteger(typ.ID())
}

func (d dialect) Compare(op connector.CompareOp, left, right sqldb.Operand) (string, error) {
	if left.Type.ID() == arrow.STRING {
		return d.compareText(op, left, right)
	}
	return value(left) + " " + string(op) + " " + value(right), checkComparable(left.Type)
}

func (dialect) In(input sqldb.Operand, values []sqldb.Operand) (string, error) {
	if input.Type.ID() == arrow.STRING {
		return equalText(input, "IN "+sqldb.List(values), values), nil
	}
	return value(input) + " IN " + sqldb.List(values), checkComparable(input.Type)
}

func checkComparable(typ arrow.DataType) error {
	switch typ.ID() {
	case arrow.LIST:
		return errors.New("PostgreSQL compares arrays by other rules than DuckDB's lists")
	case arrow.INTERVAL_MONTH_DAY_NANO:
		return errors.New("PostgreSQL may compare intervals by other rules")
	}
	return nil
}

// value drops the digits that a numeric loses when it is read as a double.
func value(operand sqldb.Operand) string {
	if typ := typeOf(operand); typ.wire == pgtype.NumericOID && typ.arrow.ID() == arrow.FLOAT64 {
		return operand.SQL + "::float8"
	}
	return operand.SQL
}

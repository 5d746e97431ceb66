package postgres

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/sqldb"
)

func (d dialect) Cast(input sqldb.Operand, to arrow.DataType) (sqldb.Operand, error) {
	from := input.Type
	decimal, isDecimal := from.(*arrow.Decimal128Type)
	switch {
	case sqldb.Widens(from, to), from.ID() == arrow.DATE32 && typeName(to) == "timestamp":
		return input.Widened(to), nil // PostgreSQL's mixed comparisons widen in the same way.
	case to.ID() == arrow.FLOAT64 && (arrow.IsSignedInteger(from.ID()) || isDecimal && decimal.Precision <= 15):
		return sqldb.Compute(to, "%s::float8", d.Value(input)), nil
	}
	return sqldb.Operand{}, sqldb.NoCast(d, from, to)
}

func (d dialect) Call(name string, _ []sqldb.Operand, _ arrow.DataType) (sqldb.Operand, error) {
	return sqldb.Operand{}, sqldb.NoFunction(d, name)
}

func (d dialect) Aggregate(aggregate connector.Aggregate, _ sqldb.Operand) (sqldb.Operand, error) {
	return sqldb.Operand{}, sqldb.NoFunction(d, string(aggregate.Func))
}

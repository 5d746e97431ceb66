package postgres

import (
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/internal/sqldb"
)

// dialect writes PostgreSQL's SQL. Numbers, NaN, dates and their infinities compare
// there as they do in DuckDB. Text does not: see text.go.
type dialect struct {
	// encoding is the server's.
	encoding string
}

func (dialect) Name() string               { return "PostgreSQL" }
func (dialect) Quote(name string) string   { return sqldb.QuoteName(name) }
func (dialect) Guard(sqldb.Operand) string { return "" }

// Traits asks for a LIMIT that cuts nothing, as PostgreSQL gives no worker a subquery that has one.
func (dialect) Traits() sqldb.Traits { return sqldb.Traits{RunOnce: " LIMIT 9223372036854775807"} }

// Select leaves char(n) and uuid to the decoder, as the server is the busier side.
func (d dialect) Select(result sqldb.Operand) string {
	if !result.IsColumn() {
		return d.Value(result)
	}
	if typ := typeOf(result); typ.asText && typ.wire == pgtype.TextOID {
		return result.SQL + "::text"
	}
	return result.SQL
}

// NullTest looks at the text of an unknown type: a row of NULLs IS NULL in
// PostgreSQL, yet it arrives as (,).
func (d dialect) NullTest(input sqldb.Operand) string {
	if typ := typeOf(input); input.Type.ID() != arrow.STRING || typ.family != "" || typ.equalsLoosely {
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

func (d dialect) Compare(op connector.CompareOp, left, right sqldb.Operand) (string, error) {
	if left.Type.ID() == arrow.STRING {
		return d.compareText(op, left, right)
	}
	return comparand(left) + " " + string(op) + " " + comparand(right), checkComparable(left.Type)
}

func (dialect) In(input sqldb.Operand, values []sqldb.Operand) (string, error) {
	if input.Type.ID() == arrow.STRING {
		return equalText(input, "IN "+sqldb.List(values), values), nil
	}
	return comparand(input) + " IN " + sqldb.List(values), checkComparable(input.Type)
}

// JoinKey hashes a key that may be NULL as an array, in which NULLs are equal.
func (d dialect) JoinKey(op connector.CompareOp, outer, inner sqldb.Operand) (string, error) {
	if op == connector.Equal {
		return d.Compare(op, outer, inner)
	}
	return d.inArray(outer) + " = " + d.inArray(inner), checkComparable(outer.Type)
}

// inArray names the type, as arrays of text and of varchar, or of a domain, cannot be compared.
func (d dialect) inArray(operand sqldb.Operand) string {
	if name := typeName(operand.Type); name != "" {
		return "ARRAY[" + d.Value(operand) + "]::" + name + "[]"
	}
	return "ARRAY[" + d.Value(operand) + "]"
}

func (d dialect) Key(operand sqldb.Operand, ordered bool) (sqldb.Operand, error) {
	if operand.Type.ID() == arrow.STRING {
		return d.textKey(operand, ordered)
	}
	if sql := comparand(operand); sql != operand.SQL {
		operand = sqldb.Operand{SQL: sql, Type: operand.Type}
	}
	return operand, checkComparable(operand.Type)
}

func (dialect) Sort(key sqldb.Operand, descending, nullsFirst bool) string {
	return sqldb.StandardSort(key, descending, nullsFirst)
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

// comparand drops the digits that a numeric loses when it is read as a double.
func comparand(operand sqldb.Operand) string {
	if typ := typeOf(operand); typ.wire == pgtype.NumericOID && typ.arrow.ID() == arrow.FLOAT64 {
		return operand.SQL + "::float8"
	}
	return operand.SQL
}

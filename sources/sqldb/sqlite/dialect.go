package sqlite

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/sqldb"
)

// dialect writes SQLite's SQL.
type dialect struct {
	// encoding is the file's.
	encoding string
}

func (dialect) Name() string                        { return "SQLite" }
func (dialect) Quote(name string) string            { return sqldb.QuoteName(name) }
func (dialect) NullTest(input sqldb.Operand) string { return input.SQL }

// Traits says that SQLite builds no index for a right or full join, nor within an EXISTS.
func (dialect) Traits() sqldb.Traits {
	return sqldb.Traits{NoLimit: "-1", OnlyLeftJoins: true, LoopsOverExists: true}
}

func (d dialect) Computed(typ arrow.DataType) (any, error) {
	return nil, errors.New("SQLite is not yet sent computed values")
}

func (dialect) Value(o sqldb.Operand) string { return value(o) }

func (d dialect) Call(name string, _ []sqldb.Operand, _ arrow.DataType) (sqldb.Operand, error) {
	return sqldb.Operand{}, sqldb.NoFunction(d, name)
}

func (d dialect) Aggregate(aggregate connector.Aggregate, _ sqldb.Operand) (sqldb.Operand, error) {
	return sqldb.Operand{}, sqldb.NoFunction(d, string(aggregate.Func))
}

func (d dialect) Key(o sqldb.Operand, _ bool) (sqldb.Operand, error) {
	return o, errors.New("SQLite is not yet sent keys")
}

func (dialect) Sort(key sqldb.Operand, descending, nullsFirst bool) string {
	return sqldb.StandardSort(key, descending, nullsFirst)
}

func (dialect) Select(column sqldb.Operand) string {
	switch typeOf(column).kind {
	case booleanKind, dateKind, timestampKind:
		// The + hides the declared type from the driver, which would otherwise
		// convert the value itself and turn a bad one into zero.
		return "+" + column.SQL
	case doubleKind:
		return column.SQL
	}
	return value(column)
}

// value writes an operand so that SQLite sees the value that the reader returns.
func value(operand sqldb.Operand) string {
	switch typ := typeOf(operand); {
	case typ.kind == dateKind || typ.kind == timestampKind:
		return readAsSQL(operand)
	case !typ.mixed:
		return operand.SQL
	case typ.kind == doubleKind:
		return "CAST(" + operand.SQL + " AS REAL)"
	case typ.kind == blobKind:
		return "CAST(" + operand.SQL + " AS BLOB)"
	}
	return "CAST(" + operand.SQL + " AS TEXT)"
}

func readAsSQL(column sqldb.Operand) string {
	return fmt.Sprintf("read_as(%s, '%s', %s, %s)",
		column.SQL, typeOf(column).kind, quoteText(column.Column.Table.Name), quoteText(column.Column.Name))
}

// Guard calls out to Go only for a value that is not plainly of the column's type.
func (dialect) Guard(column sqldb.Operand) string {
	var plain string
	switch typ := typeOf(column); {
	case typ.enforced:
		return ""
	case typ.kind == bigintKind:
		plain = "typeof(%s) IN ('integer', 'null')"
	case typ.kind == doubleKind:
		plain = "typeof(%s) IN ('real', 'integer', 'null')"
	case typ.kind == booleanKind:
		plain = "coalesce(%s, 0) IN (0, 1)"
	case typ.kind == varcharKind && !typ.mixed:
		plain = "typeof(%s) <> 'blob'"
	default:
		return ""
	}
	return "(" + fmt.Sprintf(plain, column.SQL) + " OR " + readAsSQL(column) + " IS NOT NULL)"
}

func (dialect) Sample(table *sqldb.Table, sample connector.TableSample) (sqldb.Sampling, error) {
	var drawn string
	switch rel := table.Native.(*relation); {
	case sample.Method != connector.Bernoulli:
		return sqldb.Sampling{}, errors.New("SQLite cannot sample blocks; ask for a bernoulli sample")
	case rel.view:
		return sqldb.Sampling{}, errors.New("SQLite cannot sample a view, which has no rowid")
	case rel.virtual:
		return sqldb.Sampling{}, errors.New("SQLite cannot sample a virtual table, whose rowids may change")
	case rel.withoutRowid:
		drawn = fmt.Sprintf("draw_key(%d, %s)", sample.Seed, strings.Join(rel.key, ", "))
	case rel.rowid == "":
		return sqldb.Sampling{}, errors.New("SQLite cannot sample a table whose columns hide rowid, _rowid_ and oid")
	default:
		drawn = fmt.Sprintf("draw(%d, %s)", sample.Seed, rel.rowid)
	}
	return sqldb.Sampling{Condition: drawn + " < " + doubleLiteral(sample.UpperBound)}, nil
}

// JoinKey wants the inner key to be a bare column of a table or a stored subquery.
// SQLite joins only through an index, and can build one for nothing else.
func (d dialect) JoinKey(op connector.CompareOp, outer, inner sqldb.Operand) (string, error) {
	if typeOf(outer).table.collations == anyCollation || typeOf(inner).table.collations == anyCollation {
		return "", errors.New("SQLite lacks a collation that one of the tables names")
	}
	if inner.Stored && inner.Column == nil && inner.Narrow == nil {
		// The + keeps the outer column's affinity from ruling out the index.
		return "+" + d.Value(outer) + " " + string(op) + " " + inner.SQL, nil
	}
	for _, key := range []sqldb.Operand{outer, inner} {
		if table := typeOf(key).table; table.view || table.virtual {
			return "", errors.New("SQLite may compare every pair of rows, as it cannot index a view or virtual table")
		} else if key.Column == nil || value(key) != key.SQL {
			return "", errors.New("SQLite would compare every pair of rows, as it cannot index a key that must be converted")
		}
	}
	return d.Compare(op, outer, inner)
}

func (dialect) Cast(input sqldb.Operand, to arrow.DataType) (sqldb.Operand, error) {
	switch from := input.Type; {
	case sqldb.Widens(from, to):
		return input.Widened(to), nil
	case from.ID() == arrow.INT64 && to.ID() == arrow.FLOAT64:
		return sqldb.Operand{SQL: "CAST(" + input.SQL + " AS REAL)", Type: to}, nil
	case from.ID() == arrow.DATE32 && arrow.TypeEqual(to, timestampKind.arrow()):
		return sqldb.Operand{SQL: "(" + value(input) + " || ' 00:00:00')", Type: to}, nil
	}
	return sqldb.Operand{}, fmt.Errorf("SQLite has no equal cast from %s to %s", input.Type, to)
}

func (d dialect) Compare(op connector.CompareOp, left, right sqldb.Operand) (string, error) {
	if left.Type.ID() == arrow.STRING {
		return d.compareText(op, left, right)
	}
	return valueBeside(left, right) + " " + string(op) + " " + value(right), nil
}

func (dialect) In(input sqldb.Operand, values []sqldb.Operand) (string, error) {
	if input.Type.ID() == arrow.STRING {
		return equalText(input, "IN "+sqldb.List(values), values), nil
	}
	return valueBeside(input, values...) + " IN " + sqldb.List(values), nil
}

// valueBeside is value, but keeps the index of a numeric column when it can. The
// cast changes only integers from 2^53, and no smaller constant can tell.
func valueBeside(operand sqldb.Operand, others ...sqldb.Operand) string {
	canTell := func(other sqldb.Operand) bool {
		if other.Literal == nil {
			return true
		}
		double, _ := other.Literal.Value.(float64)
		return math.Abs(double) >= 1<<53
	}
	if typeOf(operand).kind == doubleKind && !slices.ContainsFunc(others, canTell) {
		return operand.SQL
	}
	return value(operand)
}

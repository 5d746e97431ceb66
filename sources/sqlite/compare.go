package sqlite

import (
	"errors"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/internal/sqldb"
)

func (d dialect) Compare(op connector.CompareOp, left, right sqldb.Operand) (string, error) {
	if left.Type.ID() == arrow.STRING {
		return d.compareText(op, left, right)
	}
	if _, err := d.Computed(left.Type); err != nil {
		return "", err
	}
	sides := d.comparands(left, right)
	if op == connector.Equal {
		sides[0], sides[1] = unspread(sides[0], sides[1], right), unspread(sides[1], sides[0], left)
	}
	return sides[0].SQL + " " + string(op) + " " + sides[1].SQL, nil
}

func (d dialect) In(input sqldb.Operand, values []sqldb.Operand) (string, error) {
	if input.Type.ID() == arrow.STRING {
		return equalText(input, "IN "+sqldb.List(values), values), nil
	}
	all := d.comparands(input, values...)
	if len(values) == 1 { // SQLite takes this for an =.
		all[1] = unspread(all[1], all[0], input)
	}
	return all[0].SQL + " IN " + sqldb.List(all[1:]), nil
}

// unspread keeps SQLite from putting a constant for the bare column that it equals in the
// other conditions. A guard would then fail on a value that is not of the column's type.
func unspread(constant, written, column sqldb.Operand) sqldb.Operand {
	if constant.Literal != nil && column.Narrow != nil && written.SQL == column.SQL {
		constant.SQL = "CAST(" + constant.SQL + " AS NUMERIC)"
	}
	return constant
}

// comparands writes an operand and those it is compared with. It leaves a numeric
// column bare where it can, which keeps its index.
func (d dialect) comparands(first sqldb.Operand, others ...sqldb.Operand) []sqldb.Operand {
	all := append([]sqldb.Operand{first}, others...)
	if first.Type.ID() == arrow.DECIMAL128 {
		if numbers, ok := withoutDecimals(all); ok {
			return numbers
		}
	}
	for i, operand := range all {
		if all[i].SQL = value(operand); operand.Type.ID() == arrow.DECIMAL128 {
			all[i].SQL = d.Value(operand)
		}
	}
	// The cast to REAL changes only integers from 2^53, and no smaller constant can tell.
	canTell := func(other sqldb.Operand) bool {
		double, _ := sqldb.Constant[float64](other)
		return other.Literal == nil || math.Abs(double) >= 1<<53
	}
	if typeOf(first).kind == doubleKind && !slices.ContainsFunc(others, canTell) {
		all[0].SQL = first.SQL
	}
	return all
}

// withoutDecimals writes decimals as SQLite's own numbers, if all are integers or short constants.
func withoutDecimals(decimals []sqldb.Operand) ([]sqldb.Operand, bool) {
	numbers := slices.Clone(decimals)
	for i, decimal := range decimals {
		ok := decimal.OwnType().ID() != arrow.DECIMAL128
		if !ok {
			numbers[i].SQL, ok = shortDecimal(decimal)
		}
		if !ok {
			return nil, false
		}
	}
	return numbers, true
}

// JoinKey wants the inner key to be a table's bare column, or one that a stored subquery
// has computed. SQLite joins only through an index, and can build one for nothing else.
func (d dialect) JoinKey(op connector.CompareOp, outer, inner sqldb.Operand) (string, error) {
	if inner.Stored && inner.Column == nil && inner.Narrow == nil {
		// The + keeps an outer column's affinity from ruling out the index.
		return "+" + d.Value(outer) + " " + string(op) + " " + inner.SQL, nil
	}
	// SQLite may swap the sides, unless the inner one has an index to offer.
	offersIndex := inner.HasIndex() && inner.IsColumn() && outer.Narrow == nil
	if !isIndexable(inner) || !isIndexable(outer) && !offersIndex {
		return "", errors.New("SQLite would compare every pair of rows, as it cannot index a key that must be converted")
	}
	return d.Compare(op, outer, inner)
}

func isIndexable(key sqldb.Operand) bool {
	table := typeOf(key).table
	return key.Column != nil && value(key) == key.SQL && !table.view && !table.virtual && table.collations != anyCollation
}

func (d dialect) Key(operand sqldb.Operand, ordered bool) (sqldb.Operand, error) {
	if ordered && operand.Type.ID() == arrow.STRING && d.encoding != "UTF-8" {
		return operand, d.otherOrder()
	}
	if sql := d.own(operand); sql != operand.SQL {
		operand.SQL, operand.Column = sql, nil
	}
	return operand, nil
}

// own writes an operand without the cast that has been put off.
func (d dialect) own(operand sqldb.Operand) string {
	operand.Type, operand.Narrow = operand.OwnType(), nil
	return d.Value(operand)
}

func (dialect) Sort(key sqldb.Operand, descending, nullsFirst bool) string {
	return sqldb.StandardSort(key, descending, nullsFirst)
}

package sqldb

import (
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
)

// Operand is a value that has been written as SQL.
type Operand struct {
	// SQL needs no brackets beside any operator, unless it is a constant.
	SQL  string
	Type arrow.DataType
	// Narrow is the type that SQL still has, when a cast to Type has been put off.
	Narrow arrow.DataType
	// Column is set when SQL is a table's column, perhaps passed on by subqueries.
	Column *Column
	// Literal is set when SQL is a constant.
	Literal *connector.Literal
	// NotNull is set when the value is known never to be NULL.
	NotNull bool
	// Stored is set for a column of a subquery that the database stores before it joins.
	Stored bool
	// Choices are the values of which this is one, if the dialect did not write it: the
	// branches of a CASE or coalesce, or the value that a subquery passes on.
	Choices []Operand
	// Native is whatever else the dialect knows of a value that it computed.
	Native any
}

// Widened puts off a cast that changes no value. Comparisons and keys can do
// without it, and so go on using a column's index and statistics.
func (o Operand) Widened(to arrow.DataType) Operand {
	o.Narrow, o.Type = o.OwnType(), to
	return o
}

// OwnType is the type that SQL has.
func (o Operand) OwnType() arrow.DataType {
	if o.Narrow != nil {
		return o.Narrow
	}
	return o.Type
}

// IsColumn reports whether the operand is a table's column, of its own type.
func (o Operand) IsColumn() bool { return o.Column != nil && o.Narrow == nil }

// HasIndex reports whether the operand is a table's column that leads an index.
func (o Operand) HasIndex() bool { return o.Column != nil && o.Column.Stats.Indexed && !o.Stored }

// Constant returns an operand's value, if it is a constant of that Go type.
func Constant[T any](operand Operand) (value T, ok bool) {
	if operand.Literal != nil {
		value, ok = operand.Literal.Value.(T)
	}
	return value, ok
}

// Compute returns a computed operand, whose SQL is formatted as by Sprintf.
func Compute(typ arrow.DataType, format string, args ...any) Operand {
	return Operand{SQL: fmt.Sprintf(format, args...), Type: typ}
}

// oneOf returns an operand in its plain form, which has the value of one of the choices.
func oneOf(sql string, choices ...Operand) Operand {
	canBeNull := slices.ContainsFunc(choices, func(choice Operand) bool { return !choice.NotNull })
	return Operand{SQL: sql, Type: choices[0].Type, Choices: choices, NotNull: !canBeNull}
}

// QuoteName writes an identifier as standard SQL does.
func QuoteName(name string) string {
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// List writes values in brackets, as IN takes them.
func List(values []Operand) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = value.SQL
	}
	return "(" + strings.Join(texts, ", ") + ")"
}

// IsOrdering reports whether a comparison depends on how values sort, and not
// just on which are equal.
func IsOrdering(op connector.CompareOp) bool {
	switch op {
	case connector.Equal, connector.NotEqual, connector.Distinct, connector.NotDistinct:
		return false
	}
	return true
}

// StandardSort writes a sort key as standard SQL does. It leaves out the place of
// NULLs if there are none, as an index serves only the database's own order.
func StandardSort(key Operand, descending, nullsFirst bool) string {
	sql := key.SQL
	if descending {
		sql += " DESC"
	}
	switch {
	case key.NotNull:
		return sql
	case nullsFirst:
		return sql + " NULLS FIRST"
	}
	return sql + " NULLS LAST"
}

package sqldb

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
)

// conditionGuards returns what must be added to a condition so that it keeps no row on the
// strength of a value that the reader would reject. In SQLite 'n/a' > 5 is true,
// and count(*) would include that row without ever reading the value.
func (w exprWriter) conditionGuards(condition connector.Expr) []string {
	if w.matchesOnlyReadable(condition) {
		return nil
	}
	return w.guards(condition)
}

// guards returns conditions that fail where an expression would use an unreadable value.
func (w exprWriter) guards(e connector.Expr) []string {
	var guards []string
	for _, column := range valueColumns(e) {
		guards = appendNew(guards, w.guard(column))
	}
	return guards
}

func (w exprWriter) guard(column connector.Column) string {
	if operand := w.columns[column.Index]; operand.Column != nil {
		return w.dialect.Guard(operand)
	}
	return ""
}

// matchesOnlyReadable reports whether a condition equates a bare column with
// something that is known to be readable.
func (w exprWriter) matchesOnlyReadable(condition connector.Expr) bool {
	switch e := condition.(type) {
	case connector.In:
		_, bare := e.Input.(connector.Column)
		return bare
	case connector.Compare:
		left, bare := e.Left.(connector.Column)
		if !bare || e.Op != connector.Equal {
			return false
		}
		switch right := e.Right.(type) {
		case connector.Literal:
			return true
		case connector.Column:
			// A dialect may cast a float column, and a cast turns 'n/a' into 0.
			return !arrow.IsFloating(left.Type.ID()) && (w.guard(left) == "" || w.guard(right) == "")
		}
	}
	return false
}

// valueColumns lists the columns whose values an expression uses. A test for
// NULL uses none.
func valueColumns(e connector.Expr) []connector.Column {
	switch e := e.(type) {
	case connector.Column:
		return []connector.Column{e}
	case connector.IsNull:
		if _, bare := e.Input.(connector.Column); bare {
			return nil
		}
	}
	var columns []connector.Column
	for _, input := range connector.Inputs(e) {
		columns = append(columns, valueColumns(input)...)
	}
	return columns
}

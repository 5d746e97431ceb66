package sqldb

import (
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
)

// Dialect writes the parts of a statement that differ between databases. What
// it writes must mean exactly what DuckDB means on the values that its reader
// returns. An error is a refusal, and its text is the reason that EXPLAIN shows.
//
// A condition that it returns must bind at least as tightly as a comparison.
type Dialect interface {
	// Name is the product's name, for reasons.
	Name() string
	// Quote writes an identifier.
	Quote(name string) string
	// Select writes a column in the form that the reader expects.
	Select(column Operand) string

	Literal(literal connector.Literal) (string, error)
	// Cast is not asked for a cast to the input's own type.
	Cast(input Operand, to arrow.DataType) (Operand, error)
	Compare(op connector.CompareOp, left, right Operand) (string, error)
	In(input Operand, values []Operand) (string, error)
	// Match writes one of the four calls that LIKE arrives as.
	Match(call string, input Operand, pattern string) (string, error)
	// NullTest writes what IS NULL must be applied to.
	NullTest(input Operand) string
	// Guard writes a condition that is true where the column's value can be read
	// and fails the statement elsewhere, or "" if the column needs none.
	Guard(column Operand) string

	// Sample is asked only for samples from 0, without replacement.
	Sample(table *Table, sample connector.TableSample) (Sampling, error)
	// CheckJoinKey refuses an equality that a join could not look up by hash or index.
	CheckJoinKey(left, right Operand) error
	// PrefersLeftJoin asks for a right join to be written as a left one.
	PrefersLeftJoin() bool
}

// Operand is a value that has been written as SQL.
type Operand struct {
	// SQL needs no brackets beside a comparison's operator.
	SQL  string
	Type arrow.DataType
	// Column is set when SQL is a bare column.
	Column *Column
	// Literal is set when SQL is a constant.
	Literal *connector.Literal
}

// Sampling is a sample in SQL, in either of two forms.
type Sampling struct {
	// Clause follows the table's name.
	Clause string
	// Condition leads the table's WHERE. It must give one answer for a row however
	// often it runs, because the database may move it into a join.
	Condition string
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

package sqldb

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
)

// Dialect writes the parts of a statement that differ between databases. What
// it writes must mean exactly what DuckDB means on the values that its reader
// returns: it fails where DuckDB fails, and nowhere else. An error is a refusal,
// and its text is the reason that EXPLAIN shows.
//
// A dialect has one plain form for each type. Every computed [Operand] has that
// form, and Value gives it to the others. A condition that a dialect returns must
// bind at least as tightly as a comparison.
type Dialect interface {
	// Name is the product's name, for reasons.
	Name() string
	Traits() Traits
	// Quote writes an identifier.
	Quote(name string) string
	// Sample is asked only for samples from 0, without replacement.
	Sample(table *Table, sample connector.TableSample) (Sampling, error)

	// Computed returns the Native of a result [Column] that belongs to no table, which
	// tells the reader to expect the type's plain form. It refuses a type that has none.
	Computed(typ arrow.DataType) (native any, err error)
	// Select writes a result as the reader expects it: a table's column if
	// [Operand.IsColumn], and otherwise a computed value.
	Select(result Operand) string
	// Value writes an operand in its type's plain form.
	Value(operand Operand) string
	// Guard writes a condition that is true where a table's column can be read
	// and fails the statement elsewhere, or "" if the column needs none.
	Guard(column Operand) string

	// Literal is not asked for NULL.
	Literal(literal connector.Literal) (string, error)
	// Cast is not asked for a cast to the input's own type.
	Cast(input Operand, to arrow.DataType) (Operand, error)
	// Call writes a function or arithmetic operator that has no method of its own. It is
	// not asked for coalesce, lower or upper, but may be for [LowerASCII] and [UpperASCII].
	Call(name string, args []Operand, result arrow.DataType) (Operand, error)

	Compare(op connector.CompareOp, left, right Operand) (string, error)
	In(input Operand, values []Operand) (string, error)
	// Match writes one of the four calls that LIKE arrives as.
	Match(call string, input Operand, pattern string) (string, error)
	// NullTest writes what IS NULL and count must be applied to.
	NullTest(input Operand) string
	// JoinKey writes an = or IS NOT DISTINCT FROM so that the database can look up the
	// inner side's rows by hash or index, and refuses one for which it cannot.
	JoinKey(op connector.CompareOp, outer, inner Operand) (string, error)

	// Key returns an operand's value in a form that groups as in DuckDB and, if
	// ordered, also sorts as there. That is the operand itself wherever possible.
	Key(operand Operand, ordered bool) (Operand, error)
	// Sort writes a Key for ORDER BY.
	Sort(key Operand, descending, nullsFirst bool) string
	// Aggregate is not asked for count. The input of min, max or a distinct aggregate is a Key.
	Aggregate(aggregate connector.Aggregate, input Operand) (Operand, error)
}

// Traits say how a database needs its statements built.
type Traits struct {
	// MaxBytes, if set, is the longest statement that the server takes.
	MaxBytes int64
	// CheckSort, if set, refuses the keys of a sort or grouping that are too long together.
	CheckSort func(keys []Operand) error
	// NoLimit is the LIMIT that lets every row pass, if OFFSET needs one before it.
	NoLimit string
	// OnlyLeftJoins has a right join written as a left one, and a full join as a
	// left join and an anti join.
	OnlyLeftJoins bool
	// NoFullJoins has a full join refused.
	NoFullJoins bool
	// IndexesSubqueries is set if the database stores a subquery that has an OFFSET,
	// and indexes it for a join. Keys that JoinKey refuses are then computed in one.
	IndexesSubqueries bool
	// LoopsOverExists is set if a correlated EXISTS may read its whole table for each row, unless
	// its key has an index.
	LoopsOverExists bool
	// RunOnce, if set, ends a subquery so that the workers of a parallel join do not each run it.
	RunOnce string
	// PassOn, if set, writes a table's column among the results of a subquery.
	PassOn func(column Operand) string
}

// Sampling is a sample in SQL, in either of two forms.
type Sampling struct {
	// Clause follows the table's name.
	Clause string
	// Condition leads the table's WHERE. It must give one answer for a row however
	// often it runs, because the database may move it into a join.
	Condition string
}

package connector

import "github.com/apache/arrow-go/v18/arrow"

// An Expr is a condition or a value with DuckDB's meaning: NULL is unknown, text
// compares as bytes, NaN equals itself and is above every other float, and
// -0.0 equals 0.0. It is one of this package's types, held by value. More may be
// added, so a connector must refuse any that it does not know.
type Expr interface {
	// String returns the expression as EXPLAIN shows it. It is not for a source to run.
	String() string
	isExpr()
}

// Column is a column of the scan.
type Column struct {
	// Index is the position in the scan's schema.
	Index int
	Name  string
	Type  arrow.DataType
}

// Literal is a constant. Value is nil for NULL, and otherwise follows Type:
//
//	boolean            bool
//	signed integers    int64
//	unsigned integers  uint64
//	float32, float64   float64 (NaN and the infinities too)
//	decimal128         decimal128.Num, unscaled
//	string             string
//	binary             []byte
//	date32             arrow.Date32
//	time64[us]         arrow.Time64
//	timestamp          arrow.Timestamp, in the type's unit
//	interval           arrow.MonthDayNanoInterval
//
// Dates and timestamps lie in the years 1 to 9999. DuckDB's HUGEINT, which is what
// a sum of integers is, arrives as decimal(38, 0).
type Literal struct {
	Type  arrow.DataType
	Value any
}

// Compare compares two values of the same SQL type; where the types differed,
// one is a Cast. When just one of them is a Literal, it is Right. BETWEEN
// arrives as two comparisons.
type Compare struct {
	Op          CompareOp
	Left, Right Expr
}

// CompareOp is a comparison, spelled as in standard SQL.
type CompareOp string

// The comparisons. The last two treat NULL as a value, and are never NULL.
const (
	Equal          CompareOp = "="
	NotEqual       CompareOp = "<>"
	Less           CompareOp = "<"
	LessOrEqual    CompareOp = "<="
	Greater        CompareOp = ">"
	GreaterOrEqual CompareOp = ">="
	Distinct       CompareOp = "IS DISTINCT FROM"
	NotDistinct    CompareOp = "IS NOT DISTINCT FROM"
)

// And is true when all of its terms are.
type And struct{ Terms []Expr }

// Or is true when any of its terms is.
type Or struct{ Terms []Expr }

// Not negates a condition. IS NOT NULL, NOT IN and NOT LIKE arrive in this form.
type Not struct{ Input Expr }

// IsNull is true when its input is NULL.
type IsNull struct{ Input Expr }

// In is true when Input equals one of Values, which have its type and may be NULL.
type In struct {
	Input  Expr
	Values []Literal
}

// Cast converts a value by DuckDB's rules, and fails where that would.
type Cast struct {
	Input Expr
	Type  arrow.DataType
}

// Case is the Value of the first of Whens whose Condition is true, or else Else. All
// the values have one type, and only the chosen one may fail.
type Case struct {
	Whens []When
	Else  Expr
}

// When is one branch of a [Case].
type When struct{ Condition, Value Expr }

// Call is one of DuckDB's built-in functions or arithmetic operators, under
// DuckDB's name for it, such as "lower" or "+". A function with several names
// arrives under one: length, substring, instr, ceil, and year, month, day and so on
// for EXTRACT. No call or cast depends on the session's time zone: where that is
// UTC, an instant is first made a plain timestamp by timezone('UTC', instant).
type Call struct {
	Name string
	Args []Expr
	// Type is the result's. It is nil for a function that the engine knows nothing of.
	Type arrow.DataType
}

// The calls that LIKE arrives as. Each takes the text and then the pattern.
const (
	// StartsWith, EndsWith and Contains take plain text, with no wildcards.
	// Contains also applies to lists, so check its arguments' types.
	StartsWith = "starts_with"
	EndsWith   = "ends_with"
	Contains   = "contains"
	// Like has the wildcards % and _, and no escape character.
	Like = "like"
)

func (Column) isExpr()  {}
func (Literal) isExpr() {}
func (Compare) isExpr() {}
func (And) isExpr()     {}
func (Or) isExpr()      {}
func (Not) isExpr()     {}
func (IsNull) isExpr()  {}
func (In) isExpr()      {}
func (Cast) isExpr()    {}
func (Case) isExpr()    {}
func (Call) isExpr()    {}

package plan

import (
	"slices"

	"github.com/scant-sql/scant/connector"
)

// ColumnID names a column. Each table and subquery of a statement has an alias
// of its own, so an ID means the same column wherever it appears.
type ColumnID struct {
	Table string
	Name  string
}

// Resolver gives the value of a column in terms of one scan's columns, or says why it cannot.
type Resolver func(ColumnID) (value connector.Expr, reason string)

// Expr is an expression of the query.
type Expr interface {
	// Uses lists the columns that it reads.
	Uses() []ColumnID
	// IsPure reports whether it is known to give one value however often it runs on a row.
	IsPure() bool
	// Translate puts it in the connectors' terms, or says why it cannot be.
	Translate(Resolver) (expr connector.Expr, reason string)
	String() string
}

// Equality is a term of a join's condition that says two values are the same.
type Equality struct {
	Left, Right Expr
	// NullSafe is set when NULL matches NULL.
	NullSafe bool
}

// Uses lists the columns of both sides.
func (e *Equality) Uses() []ColumnID { return slices.Concat(e.Left.Uses(), e.Right.Uses()) }

// IsPure reports whether both sides are.
func (e *Equality) IsPure() bool { return e.Left.IsPure() && e.Right.IsPure() }

// Translate returns a comparison.
func (e *Equality) Translate(resolve Resolver) (connector.Expr, string) {
	sides, reason := TranslateAll([]Expr{e.Left, e.Right}, resolve)
	if reason != "" {
		return nil, reason
	}
	if _, isLiteral := sides[0].(connector.Literal); isLiteral {
		slices.Reverse(sides)
	}
	return connector.Compare{Op: e.op(), Left: sides[0], Right: sides[1]}, ""
}

func (e *Equality) String() string {
	return e.Left.String() + " " + string(e.op()) + " " + e.Right.String()
}

func (e *Equality) op() connector.CompareOp {
	if e.NullSafe {
		return connector.NotDistinct
	}
	return connector.Equal
}

// TranslateAll translates every expression, or says why one cannot be.
func TranslateAll(exprs []Expr, resolve Resolver) ([]connector.Expr, string) {
	translated := make([]connector.Expr, len(exprs))
	for i, expr := range exprs {
		var reason string
		if translated[i], reason = expr.Translate(resolve); reason != "" {
			return nil, reason
		}
	}
	return translated, ""
}

// Tables are the aliases by which a part of a FROM clause is known.
type Tables []string

// Supply reports whether an expression reads columns, and all of them from these tables.
func (t Tables) Supply(e Expr) bool { return len(e.Uses()) > 0 && t.Cover(e) }

// Cover reports whether an expression needs no other tables.
func (t Tables) Cover(e Expr) bool {
	return !slices.ContainsFunc(e.Uses(), func(id ColumnID) bool { return !slices.Contains(t, id.Table) })
}

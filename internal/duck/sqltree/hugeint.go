package sqltree

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/internal/plan"
)

// A source computes a HUGEINT as a decimal(38, 0), which divides and prints in other
// ways. So each use of such a column is cast back. The export states the type of every
// decimal result, which tells the two apart.

func (t *Tree) noteHugeint(id plan.ColumnID, tree object) { t.mayBeHugeint[id] = t.isHugeint(tree) }

// isHugeint reports whether an expression is a HUGEINT, given that it is that or a decimal.
func (t *Tree) isHugeint(tree object) bool {
	switch tree.text("type") {
	case "OPERATOR_CAST":
		return tree.get("type_expr").text("type_name") == "HUGEINT"
	case "COLUMN_REF":
		id, _ := columnID(tree)
		return t.mayBeHugeint[id]
	case "CASE_EXPR":
		return t.isHugeint(tree.get("else_expr"))
	case "OPERATOR_COALESCE":
		return t.isHugeint(tree.list("children")[0])
	}
	return true
}

// restoreType casts a reference to a scan's column to the type of the value that it stands for.
func (t *Tree) restoreType(ref object, id plan.ColumnID, typ arrow.DataType) object {
	if t.mayBeHugeint[id] && arrow.TypeEqual(typ, hugeint) {
		return cast(ref, "HUGEINT")
	}
	return ref
}

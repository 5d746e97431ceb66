package sqltree

import (
	"errors"
	"slices"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/plan"
)

var joinTypes = map[string]connector.JoinType{
	"INNER": connector.InnerJoin, "CROSS": connector.InnerJoin,
	"LEFT": connector.LeftJoin, "RIGHT": connector.RightJoin, "FULL": connector.FullJoin,
	"SEMI": connector.SemiJoin, "RIGHT_SEMI": connector.SemiJoin, "ANTI": connector.AntiJoin, "RIGHT_ANTI": connector.AntiJoin,
}

var joinReasons = map[string]string{
	"MARK":   "its subquery gives each row true, false or NULL, as NOT IN does; an EXISTS or NOT EXISTS that filters rows can be pushed",
	"SINGLE": "it must check that a subquery gives at most one row",
}

func joinKind(ref object) string {
	if kind := ref.text("ref_type"); kind != "REGULAR" {
		return kind
	}
	return ref.text("join_type")
}

func (t *Tree) liftJoin(ref object) *plan.Node {
	left, right := t.liftTable(ref.get("left")), t.liftTable(ref.get("right"))
	condition, kind := ref.get("condition"), joinKind(ref)
	if len(ref.values("using_columns")) > 0 || kind == "NATURAL" {
		t.fail(errors.New("the export joins by column name"))
	}
	subqueries := t.liftSubqueries(condition)
	sides := [2]plan.Tables{aliases(ref.get("left")), aliases(ref.get("right"))}
	joinType, known := joinTypes[kind]
	if known && len(subqueries) == 0 && !isLateral(ref.get("right")) && !hasMark(ref) {
		if kind == "RIGHT_SEMI" || kind == "RIGHT_ANTI" {
			left, right, sides[0], sides[1] = right, left, sides[1], sides[0]
		}
		return plan.New(&plan.Join{Type: joinType, Terms: t.joinTerms(condition), Sides: sides}, left, right)
	}

	op := &plan.Opaque{Name: "Join", Detail: kind, Reason: "sources are not offered this kind of join"}
	if reason, ok := joinReasons[kind]; ok {
		op.Reason = reason
	}
	if condition != nil {
		op.Detail += " ON " + t.qualifiedExpr(condition).String()
	}
	for key, part := range ref {
		if key != "left" && key != "right" {
			op.Uses = append(op.Uses, uses(part)...)
		}
	}
	return plan.New(op, append([]*plan.Node{left, right}, subqueries...)...)
}

func (t *Tree) joinTerms(condition object) []plan.Expr {
	if condition == nil {
		return nil
	}
	var terms []plan.Expr
	for _, tree := range conjuncts(condition) {
		if !isEquality(tree) {
			terms = append(terms, t.qualifiedExpr(tree))
			continue
		}
		terms = append(terms, &plan.Equality{
			Left: t.qualifiedExpr(tree.get("left")), Right: t.qualifiedExpr(tree.get("right")),
			NullSafe: tree.text("type") != "COMPARE_EQUAL",
		})
	}
	return terms
}

func isEquality(tree object) bool {
	return tree.text("type") == "COMPARE_EQUAL" || tree.text("type") == "COMPARE_NOT_DISTINCT_FROM"
}

// joinedTables returns a table reference and, if it is a join, all those that it is made of.
func joinedTables(ref object) []object {
	if ref.text("type") != "JOIN" {
		return []object{ref}
	}
	return slices.Concat([]object{ref}, joinedTables(ref.get("left")), joinedTables(ref.get("right")))
}

func aliases(ref object) plan.Tables {
	var tables plan.Tables
	for _, table := range joinedTables(ref) {
		if alias := table.text("alias"); alias != "" {
			tables = append(tables, alias)
		}
	}
	return tables
}

// hasMark reports whether a join supplies a mark, which has no table in its name.
func hasMark(ref object) bool {
	return slices.ContainsFunc(joinedTables(ref), func(table object) bool { return table.text("join_type") == "MARK" })
}

// isLateral reports whether a table reference reads columns from outside itself.
func isLateral(ref object) bool {
	declared := map[string]bool{"": true}
	walk(ref, func(o object) bool {
		if _, isExpr := o["class"]; !isExpr {
			declared[o.text("alias")] = true
		}
		return true
	})
	return slices.ContainsFunc(uses(ref), func(id plan.ColumnID) bool { return !declared[id.Table] })
}

// lowerJoins writes a regrouped tree of inner joins, on the table references that are left.
func (t *Tree) lowerJoins(node *plan.Node, repeated bool) object {
	if ref, ok := t.refs[node]; ok {
		return ref
	}
	ref := object{}
	if join, ok := node.Op.(*plan.Join); ok {
		ref = t.lowerJoin(node, join, repeated)
	}
	t.refs[node] = ref
	t.sites.tables = append(t.sites.tables, tableSite{ref, node, repeated})
	return ref
}

func (t *Tree) lowerJoin(node *plan.Node, join *plan.Join, repeated bool) object {
	return innerJoin(t.lowerJoins(node.Inputs[0], repeated), t.lowerJoins(node.Inputs[1], repeated), treesOf(join.Terms))
}

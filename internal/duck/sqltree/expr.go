package sqltree

import (
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/plan"
)

// expr is a plan.Expr that keeps its part of the tree.
type expr struct {
	tree object
	// name says how EXPLAIN shows a column.
	name     func(plan.ColumnID) string
	settings func() Settings
}

func (e *expr) Uses() []plan.ColumnID { return uses(e.tree) }

func (e *expr) IsPure() bool { return isPure(e.tree) }

// isPure reports whether every function within value is one that is known.
func isPure(value any) bool {
	pure := true
	walk(value, func(o object) bool {
		if _, isConstant := intervalValue(o); isConstant {
			return false
		}
		if class := o.text("class"); class == "FUNCTION" || class == "SUBQUERY" || class == "WINDOW" {
			name, _ := callName(o)
			pure = pure && typeRules[name] != nil && o.text("catalog") == "system"
		}
		return pure
	})
	return pure
}

func (e *expr) Translate(resolve plan.Resolver) (connector.Expr, string) {
	t := translator{resolve: resolve, settings: e.settings}
	if translated := t.expr(e.tree); t.reason == "" {
		return translated, ""
	}
	return nil, t.reason
}

func (e *expr) String() string { return e.describe([]object{e.tree}) }

// describe shows parts of the expression.
func (e *expr) describe(trees []object) string {
	t := translator{settings: func() Settings { return Settings{} }, resolve: func(id plan.ColumnID) (connector.Expr, string) {
		return connector.Column{Name: e.name(id)}, ""
	}}
	texts := make([]string, len(trees))
	for i, tree := range trees {
		texts[i] = t.expr(tree).String()
	}
	return strings.Join(texts, ", ")
}

// treesOf returns lifted expressions as trees again.
func treesOf(exprs []plan.Expr) []object {
	trees := make([]object, len(exprs))
	for i, e := range exprs {
		equality, ok := e.(*plan.Equality)
		if !ok {
			trees[i] = e.(*expr).tree
			continue
		}
		sides := treesOf([]plan.Expr{equality.Left, equality.Right})
		trees[i] = object{"class": "COMPARISON", "type": "COMPARE_EQUAL", "left": sides[0], "right": sides[1]}
		if equality.NullSafe {
			trees[i]["type"] = "COMPARE_NOT_DISTINCT_FROM"
		}
	}
	return trees
}

// conjuncts splits a condition into the terms that must all hold.
func conjuncts(condition object) []object {
	if condition.text("type") != "CONJUNCTION_AND" {
		return []object{condition}
	}
	var terms []object
	for _, child := range condition.list("children") {
		terms = append(terms, conjuncts(child)...)
	}
	return terms
}

var comparisons = map[string]connector.CompareOp{
	"COMPARE_EQUAL":                connector.Equal,
	"COMPARE_NOTEQUAL":             connector.NotEqual,
	"COMPARE_LESSTHAN":             connector.Less,
	"COMPARE_LESSTHANOREQUALTO":    connector.LessOrEqual,
	"COMPARE_GREATERTHAN":          connector.Greater,
	"COMPARE_GREATERTHANOREQUALTO": connector.GreaterOrEqual,
	"COMPARE_DISTINCT_FROM":        connector.Distinct,
	"COMPARE_NOT_DISTINCT_FROM":    connector.NotDistinct,
}

var mirrored = map[connector.CompareOp]connector.CompareOp{
	connector.Less: connector.Greater, connector.LessOrEqual: connector.GreaterOrEqual,
	connector.Greater: connector.Less, connector.GreaterOrEqual: connector.LessOrEqual,
}

// A translator turns the tree into connector expressions. For what has no such
// form it records the reason and returns a stand-in, good only for display.
type translator struct {
	resolve  plan.Resolver
	settings func() Settings
	reason   string
}

func (t *translator) standIn(text, reason string) connector.Expr {
	if t.reason == "" {
		t.reason = reason
	}
	return connector.Column{Name: text}
}

func (t *translator) exprs(trees []object) []connector.Expr {
	exprs := make([]connector.Expr, len(trees))
	for i, tree := range trees {
		exprs[i] = t.expr(tree)
	}
	return exprs
}

func (t *translator) expr(tree object) connector.Expr {
	children := tree.list("children")
	if op, ok := comparisons[tree.text("type")]; ok {
		return t.compare(op, tree.get("left"), tree.get("right"))
	}
	switch tree.text("type") {
	case "COLUMN_REF":
		id, _ := columnID(tree)
		value, reason := t.resolve(id)
		if len(tree.values("column_names")) > 2 {
			reason = "sources are not offered the fields of a struct"
		}
		if reason != "" {
			return t.standIn(id.Name, reason)
		}
		return value
	case "VALUE_CONSTANT":
		return t.constant(tree.get("literal"))
	case "OPERATOR_CAST":
		return t.cast(tree)
	case "COMPARE_BETWEEN":
		return connector.And{Terms: []connector.Expr{
			t.compare(connector.GreaterOrEqual, tree.get("input"), tree.get("lower")),
			t.compare(connector.LessOrEqual, tree.get("input"), tree.get("upper")),
		}}
	case "CONJUNCTION_AND":
		return connector.And{Terms: t.exprs(children)}
	case "CONJUNCTION_OR":
		return connector.Or{Terms: t.exprs(children)}
	case "OPERATOR_NOT":
		return connector.Not{Input: t.expr(children[0])}
	case "OPERATOR_IS_NULL":
		return connector.IsNull{Input: t.expr(children[0])}
	case "OPERATOR_IS_NOT_NULL":
		return connector.Not{Input: connector.IsNull{Input: t.expr(children[0])}}
	case "COMPARE_IN":
		return t.in(children)
	case "COMPARE_NOT_IN":
		return connector.Not{Input: t.in(children)}
	case "FUNCTION":
		return t.call(tree, nil)
	case "OPERATOR_COALESCE":
		return t.coalesce(children)
	case "CASE_EXPR":
		return t.caseExpr(tree)
	case "COLLATE":
		text := fmt.Sprintf("%s COLLATE %s", t.expr(tree.get("child")), tree.text("collation"))
		return t.standIn(text, "sources are not offered collations")
	}
	return t.unknown(tree)
}

func (t *translator) compare(op connector.CompareOp, leftTree, rightTree object) connector.Expr {
	left := t.expr(leftTree)
	if finite := notInfinite(op, left, rightTree); finite != nil {
		return finite
	}
	right := t.expr(rightTree)
	_, leftIsLiteral := left.(connector.Literal)
	_, rightIsLiteral := right.(connector.Literal)
	if leftIsLiteral && !rightIsLiteral {
		left, right = right, left
		if mirror, ok := mirrored[op]; ok {
			op = mirror
		}
	}
	return withoutZone(connector.Compare{Op: op, Left: left, Right: right})
}

func (t *translator) in(children []object) connector.Expr {
	exprs := t.exprs(children)
	in := connector.In{Input: exprs[0]}
	for _, value := range exprs[1:] {
		literal, ok := value.(connector.Literal)
		if !ok {
			return t.standIn(connector.Call{Name: "in", Args: exprs}.String(), "its IN list holds more than plain constants")
		}
		in.Values = append(in.Values, literal)
	}
	return in
}

// constant reads a literal that has no cast. Only text and booleans have a sure type then.
func (t *translator) constant(literal object) connector.Expr {
	switch kind, text := literal.text("kind"), literal.text("text"); kind {
	case "STRING":
		return connector.Literal{Type: arrow.BinaryTypes.String, Value: text}
	case "BOOLEAN":
		return connector.Literal{Type: arrow.FixedWidthTypes.Boolean, Value: strings.EqualFold(text, "true")}
	case "NULL_LITERAL":
		return t.standIn("NULL", "it holds a NULL of no type")
	default:
		return t.standIn(text, "it holds a constant of no sure type")
	}
}

func (t *translator) cast(tree object) connector.Expr {
	typ, typeName := arrowType(tree.get("type_expr")), tree.get("type_expr").text("type_name")
	noSuchType := "sources are not offered values of type " + typeName
	child := tree.get("child")
	if literal := child.get("literal"); literal != nil {
		text := fmt.Sprintf("%s '%s'", typeName, literal.text("text"))
		if typ == nil {
			return t.standIn(text, noSuchType)
		}
		if value, ok := literalValue(literal, typ); ok {
			return connector.Literal{Type: typ, Value: value}
		}
		return t.standIn(text, text+" is outside the range of values that sources are offered")
	}
	if typeName == "INTERVAL" {
		if value, ok := intervalValue(child); ok {
			return connector.Literal{Type: arrow.FixedWidthTypes.MonthDayNanoInterval, Value: value}
		}
	}

	var input connector.Expr
	if child.text("class") == "FUNCTION" {
		input = t.call(child, typ)
	} else {
		input = t.expr(child)
	}
	from := connector.TypeOf(input)
	switch {
	case tree.flag("try_cast"):
		return t.standIn(fmt.Sprintf("TRY_CAST(%s AS %s)", input, strings.ToLower(typeName)), "sources are not offered TRY_CAST")
	case typ == nil, typeName == "HUGEINT" && (from == nil || !isInteger(from)): // A decimal would round otherwise.
		return t.standIn(fmt.Sprintf("CAST(%s AS %s)", input, strings.ToLower(typeName)), noSuchType)
	case isZoned(from) != isZoned(typ):
		return t.zonedCast(connector.Cast{Input: input, Type: typ})
	}
	return castTo(input, typ)
}

func castTo(input connector.Expr, typ arrow.DataType) connector.Expr {
	if arrow.TypeEqual(connector.TypeOf(input), typ) {
		return input
	}
	return connector.Cast{Input: input, Type: typ}
}

// unknown shows any other expression as a call on the columns that it reads.
func (t *translator) unknown(tree object) connector.Expr {
	name := tree.text("function_name")
	if name == "" {
		name = strings.TrimSuffix(strings.TrimPrefix(tree.text("type"), "OPERATOR_"), "_EXPR")
	}
	t.standIn("", "sources are not offered "+name)
	return connector.Call{Name: name, Args: t.exprs(columnRefs(tree))}
}

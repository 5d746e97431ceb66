package sqltree

import (
	"errors"
	"fmt"
	"strings"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/plan"
)

var joinTypes = map[string]connector.JoinType{
	"INNER": connector.InnerJoin, "LEFT": connector.LeftJoin, "RIGHT": connector.RightJoin,
}

// liftTable lifts a table reference: anything that can follow FROM.
func (t *Tree) liftTable(ref object) *plan.Node {
	for _, id := range outputs(ref) {
		if t.declared[id] {
			t.fail(fmt.Errorf("the export uses the name %s.%s twice", id.Table, id.Name))
		}
		t.declared[id] = true
	}

	var node *plan.Node
	switch ref.text("type") {
	case "SUBQUERY":
		node = t.liftQuery(ref.get("subquery").get("node"), outputs(ref))
	case "JOIN":
		node = t.liftJoin(ref)
	case "TABLE_FUNCTION":
		node = t.liftFunction(ref)
	case "BASE_TABLE":
		node = t.liftNamed(ref)
	case "EMPTY", "EXPRESSION_LIST":
		node = t.opaque(plan.Opaque{Name: "Values"}, ref.values("values"))
	default:
		t.fail(fmt.Errorf("the export holds an unknown %s", ref.text("type")))
		node = plan.New(&plan.Opaque{})
	}
	t.sites.tables = append(t.sites.tables, tableSite{ref, node, t.recursive > 0})
	return t.liftSample(ref, node)
}

func (t *Tree) liftJoin(ref object) *plan.Node {
	left, right := t.liftTable(ref.get("left")), t.liftTable(ref.get("right"))
	condition := ref.get("condition")
	kind := ref.text("ref_type")
	if kind == "REGULAR" {
		kind = ref.text("join_type")
	}
	if len(ref.values("using_columns")) > 0 || kind == "NATURAL" {
		t.fail(errors.New("the export joins by column name"))
	}
	subqueries := t.liftSubqueries(condition)
	if joinType, ok := joinTypes[kind]; ok && condition != nil && len(subqueries) == 0 {
		return plan.New(&plan.Join{Type: joinType, Condition: t.qualifiedExpr(condition)}, left, right)
	}

	op := &plan.Opaque{Name: "Join", Detail: kind, Reason: "Scant pushes only inner, left and right joins with a condition"}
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

func (t *Tree) liftNamed(ref object) *plan.Node {
	name := ref.text("table_name")
	if definition, ok := t.ctes[name]; ok && ref.text("schema_name") == "" {
		t.nameColumns(outputs(ref), definition.columns)
		return plan.New(&plan.Opaque{Name: "Read", Detail: "CTE " + name, Indirect: definition.readsSource})
	}
	t.nameLocalColumns(ref, name)
	return plan.New(&plan.Opaque{Name: "Read", Detail: name})
}

func (t *Tree) liftFunction(ref object) *plan.Node {
	function := ref.get("function")
	var arguments []object
	for _, argument := range function.list("arguments") {
		arguments = append(arguments, argument.get("expression"))
	}
	if name := function.text("function_name"); name != ScanFunction {
		t.nameLocalColumns(ref, "")
		return t.opaque(plan.Opaque{Name: "Read", Detail: name + "(" + firstText(function) + ")"}, []any{function})
	}

	if len(arguments) != 2 || literalOf(arguments[0]) == nil || literalOf(arguments[1]) == nil {
		t.fail(errors.New("the export hides the arguments of a scan"))
		return plan.New(&plan.Opaque{})
	}
	scan, sample, err := t.env.Scan(literalOf(arguments[0]).text("text"), literalOf(arguments[1]).text("text"))
	if err != nil {
		t.fail(err)
		return plan.New(&plan.Opaque{})
	}
	ids, fields := outputs(ref), scan.Scan.Schema().Fields()
	if len(ids) != max(len(fields), 1) || ref.text("with_ordinality") == "WITH_ORDINALITY" {
		t.fail(fmt.Errorf("the export adds columns to the scan of %s", scan.Pushed.Table))
		return plan.New(&plan.Opaque{})
	}
	table := scan.Scan.Describe().Table.Name
	scan.Columns = map[plan.ColumnID]int{}
	for i, field := range fields {
		scan.Columns[ids[i]] = i
		t.names[ids[i]] = columnName{table, field.Name}
	}

	node := plan.New(scan)
	if sample == nil {
		return node
	}
	t.sites.tables = append(t.sites.tables, tableSite{ref, node, t.recursive > 0})
	return plan.New(&plan.Sample{Spec: sample, Text: sample.String(), FromCall: true}, node)
}

// firstText returns the first string in a call's arguments, which for a file is
// its path, less anything that a URL could carry as a secret.
func firstText(function object) string {
	var text string
	walk(function["arguments"], func(o object) bool {
		if text == "" && o.text("kind") == "STRING" {
			text = o.text("text")
		}
		return text == ""
	})
	if scheme, _, isURL := strings.Cut(text, "://"); isURL {
		return scheme + "://…"
	}
	return text
}

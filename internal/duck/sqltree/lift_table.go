package sqltree

import (
	"errors"
	"fmt"
	"strings"

	"github.com/scant-sql/scant/internal/plan"
)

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
	node = t.liftSample(ref, node)
	t.refs[node] = ref
	return node
}

func (t *Tree) liftNamed(ref object) *plan.Node {
	name := ref.text("table_name")
	if definition, ok := t.ctes[name]; ok && ref.text("schema_name") == "" {
		t.nameColumns(outputs(ref), definition.columns)
		return plan.New(&plan.Opaque{Name: "Read", Detail: "CTE " + name, CTE: definition.node, Indirect: definition.readsSource})
	}
	t.nameLocalColumns(ref, name)
	return plan.New(&plan.Opaque{Name: "Read", Detail: name})
}

func (t *Tree) liftFunction(ref object) *plan.Node {
	function := ref.get("function")
	arguments := argumentsOf(function)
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

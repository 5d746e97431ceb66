package sqltree

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/plan"
)

// ScanFunction is the table function behind every source table. Its two
// arguments are text, which only the engine's binder reads.
const ScanFunction = "scant_scan"

// Env is what lifting needs from the engine.
type Env struct {
	// Parse returns what json_serialize_sql does.
	Parse func(sql string) (string, error)
	// Scan returns a new plan of the scan call with these arguments, and the sample
	// that the call asks for, if any.
	Scan func(target, arguments string) (*plan.Scan, *connector.TableSample, error)
	// Seed draws the seed of a sample that names none.
	Seed func() int64
	// Aggregates names every aggregate function.
	Aggregates []string
	// Settings is asked only for an expression whose meaning they decide.
	Settings func() Settings
	// ColumnNames, if set, returns the column names of a statement in JSON, or none.
	// It lets EXPLAIN name the columns of local tables and files.
	ColumnNames func(statement string) []string
}

// Settings say which of a session's settings have the values that connectors assume.
type Settings struct {
	// UTC is set when the date and the time of day are those of UTC.
	UTC bool
	// PlainDivision is set when dividing by zero does what it does by default.
	PlainDivision bool
	// PlainText is set when text has no default collation.
	PlainText bool
}

// A Tree is an exported statement together with its plan.
type Tree struct {
	Root *plan.Node

	env      Env
	document object
	query    object
	err      error

	// declared holds the IDs seen, so that each is known to be unique.
	declared map[plan.ColumnID]bool
	// bareNames are the columns that something refers to without a table.
	bareNames map[string]bool
	names     map[plan.ColumnID]columnName
	ctes      map[string]*cte
	recursive int
	// groupings holds the aliases of the subqueries that splitGroupings has made.
	groupings    map[string]bool
	mayBeHugeint map[plan.ColumnID]bool

	sites sites
	// refs and definitions give the table reference or the CTE that a node was lifted from.
	refs, definitions map[*plan.Node]object
	// hoisted are the CTEs that lowering has added.
	hoisted []any
}

// Lift reads an exported statement.
func Lift(exported string, env Env) (*Tree, error) {
	t := &Tree{
		env: env, declared: map[plan.ColumnID]bool{}, bareNames: map[string]bool{},
		names: map[plan.ColumnID]columnName{}, ctes: map[string]*cte{},
		groupings: map[string]bool{}, mayBeHugeint: map[plan.ColumnID]bool{},
		refs: map[*plan.Node]object{}, definitions: map[*plan.Node]object{},
	}
	var err error
	if t.document, err = parseExport(exported, env.Parse); err != nil {
		return nil, err
	}
	if t.document.flag("error") {
		return nil, errors.New(t.document.text("error_message"))
	}
	statements := t.document.list("statements")
	if len(statements) != 1 {
		return nil, fmt.Errorf("it became %d statements", len(statements))
	}
	t.query = statements[0].get("node")

	restoreInLists(t.query)
	restoreSemiJoins(t.query)
	t.splitGroupings()
	for _, id := range uses(t.query) {
		if id.Table == "" {
			t.bareNames[id.Name] = true
		}
	}
	t.Root = t.liftQuery(t.query, nil)
	return t, t.err
}

func (t *Tree) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

// liftQuery lifts a query node. ids names its columns if it is a subquery.
func (t *Tree) liftQuery(query object, ids []plan.ColumnID) *plan.Node {
	definitions := t.liftCTEs(query)
	var node *plan.Node
	switch query.text("type") {
	case "SELECT_NODE":
		node = t.liftSelect(query, ids)
	case "SET_OPERATION_NODE":
		node = t.liftModifiers(query, t.liftSetOperation(query, ids))
	case "RECURSIVE_CTE_NODE":
		node = t.liftRecursion(query)
	default:
		t.fail(fmt.Errorf("the export holds an unknown %s", query.text("type")))
		return plan.New(&plan.Opaque{})
	}
	if len(definitions) > 0 {
		node = plan.New(&plan.Opaque{Name: "With"}, append(definitions, node)...)
	}
	return node
}

func (t *Tree) liftSetOperation(query object, ids []plan.ColumnID) *plan.Node {
	name := capitalised(strings.ReplaceAll(query.text("setop_type"), "_", " "))
	op := &plan.Opaque{Name: name, Reason: "Scant does not push set operations", Blocking: true}
	if query.flag("setop_all") {
		op.Detail = "all"
	}
	node := plan.New(op)
	if query.flag("setop_all") && name == "Union" {
		node.Op = &plan.Union{IDs: ids}
	}
	children := query.list("children")
	for _, child := range children {
		node.Inputs = append(node.Inputs, t.liftQuery(child, nil))
	}
	if len(children) > 0 {
		t.nameColumns(ids, t.itemNames(children[0]))
	}
	return node
}

func capitalised(word string) string {
	if word == "" {
		return ""
	}
	return word[:1] + strings.ToLower(word[1:])
}

// opaque returns a node for work that only DuckDB does, described by parts of the tree.
func (t *Tree) opaque(op plan.Opaque, parts []any, inputs ...*plan.Node) *plan.Node {
	op.Uses = uses(parts)
	return plan.New(&op, slices.Concat(inputs, t.liftSubqueries(parts))...)
}

// liftSubqueries lifts the queries that stand inside expressions.
func (t *Tree) liftSubqueries(exprs any) []*plan.Node {
	var nodes []*plan.Node
	walk(exprs, func(o object) bool {
		if o.text("class") != "SUBQUERY" {
			return true
		}
		nodes = append(nodes, t.liftQuery(o.get("subquery").get("node"), nil))
		return false
	})
	return nodes
}

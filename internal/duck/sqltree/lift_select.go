package sqltree

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/plan"
)

// liftSelect stacks a SELECT's clauses in the order in which they apply. A plain
// select list goes on top, because ORDER BY reads the input's columns.
func (t *Tree) liftSelect(query object, ids []plan.ColumnID) *plan.Node {
	node := t.liftTable(query.get("from_table"))
	node = t.liftSample(query, node)
	node = t.liftFilter(query, node)

	if slices.ContainsFunc(query.list("select_list"), func(item object) bool { return item.text("class") == "STAR" }) {
		if query.get("from_table").text("type") != "EXPRESSION_LIST" {
			t.fail(errors.New("the export does not list its columns"))
		}
		return t.liftModifiers(query, node)
	}
	t.nameColumns(ids, t.itemNames(query))
	if len(ids) > 0 && t.groupings[ids[0].Table] {
		return t.liftGrouping(query, ids, node)
	}
	parts := []any{query["select_list"], query["group_expressions"], query["having"], query["qualify"]}
	if op, ok := t.reshaping(query, parts); ok {
		return t.liftModifiers(query, t.opaque(op, parts, node))
	}
	return t.liftProject(query, ids, t.liftModifiers(query, node))
}

// reshaping describes a select list that does not make one row of each input row.
func (t *Tree) reshaping(query object, parts []any) (plan.Opaque, bool) {
	var aggregates, windows, unnests, subqueries []object
	walk(append(parts, query["modifiers"]), func(o object) bool {
		switch class, name := o.text("class"), o.text("function_name"); {
		case class == "WINDOW":
			windows = append(windows, o)
		case class == "FUNCTION" && (name == "unnest" || name == "unlist"):
			unnests = append(unnests, o)
		case class == "FUNCTION" && slices.Contains(t.env.Aggregates, name):
			aggregates = append(aggregates, o)
		case class == "SUBQUERY":
			subqueries = append(subqueries, o)
			return false
		}
		return true
	})
	groups := query.list("group_expressions")
	switch {
	case len(aggregates)+len(groups)+len(query.values("group_sets")) > 0 || query.get("having") != nil:
		detail := t.describe(aggregates)
		if len(groups) > 0 {
			detail = strings.TrimSpace(detail + " by " + t.describe(groups))
		}
		return plan.Opaque{Name: "Aggregate", Detail: detail, Reason: "sources are offered only a plain GROUP BY", Blocking: true}, true
	case len(windows) > 0 || query.get("qualify") != nil:
		return plan.Opaque{Name: "Window", Detail: t.describe(windows), Reason: "Scant does not push window functions"}, true
	case len(unnests) > 0:
		return plan.Opaque{Name: "Unnest", Reason: "Scant does not push unnest"}, true
	case len(subqueries) > 0:
		return plan.Opaque{Name: "Subquery", Reason: "Scant does not push subqueries"}, true
	}
	return plan.Opaque{}, false
}

func (t *Tree) liftProject(query object, ids []plan.ColumnID, input *plan.Node) *plan.Node {
	items := query.list("select_list")
	project := &plan.Project{
		Subquery: len(ids) == len(items) && len(query.get("cte_map").values("map")) == 0 && !modifiersReadItems(query) &&
			!slices.ContainsFunc(ids, func(id plan.ColumnID) bool { return t.bareNames[id.Name] }),
	}
	for i, tree := range items {
		item := plan.Item{Expr: t.expr(tree)}
		if project.Subquery {
			item.ID = ids[i]
			t.noteHugeint(item.ID, tree)
		}
		if id, ok := columnID(tree); ok && isColumn(tree) {
			item.Copies = &id
		}
		project.Items = append(project.Items, item)
	}
	t.sites.projects = append(t.sites.projects, projectSite{items, project})
	return plan.New(project, input)
}

// modifiersReadItems reports whether DISTINCT or ORDER BY may depend on the
// select list, and not only on the input's columns.
func modifiersReadItems(query object) bool {
	for _, modifier := range query.list("modifiers") {
		switch modifier.text("type") {
		case "LIMIT_MODIFIER":
		case "ORDER_MODIFIER":
			for _, order := range modifier.list("orders") {
				ids := uses(order)
				if len(ids) == 0 || slices.ContainsFunc(ids, func(id plan.ColumnID) bool { return id.Table == "" }) {
					return true
				}
			}
		default:
			return true
		}
	}
	return false
}

func (t *Tree) liftFilter(query object, input *plan.Node) *plan.Node {
	where := query.get("where_clause")
	if where == nil {
		return input
	}
	if subqueries := t.liftSubqueries(where); len(subqueries) > 0 {
		op := &plan.Opaque{Name: "Subquery", Reason: "Scant does not push subqueries", Uses: uses(where)}
		return plan.New(op, append([]*plan.Node{input}, subqueries...)...)
	}
	filter := &plan.Filter{}
	for _, term := range conjuncts(where) {
		// DuckDB leaves x = x behind where it has dropped a join on x.
		if id, _ := columnID(term.get("left")); term.text("type") == "COMPARE_EQUAL" && isColumn(term.get("left")) && isSame(term.get("right"), id) {
			term = object{"class": "OPERATOR", "type": "OPERATOR_IS_NOT_NULL", "children": anys(term.get("left"))}
		}
		filter.Terms = append(filter.Terms, t.expr(term))
	}
	t.sites.filters = append(t.sites.filters, filterSite{query, filter})
	return plan.New(filter, input)
}

// liftSample lifts the sample clause of a SELECT or of a table reference.
func (t *Tree) liftSample(owner object, input *plan.Node) *plan.Node {
	clause := owner.get("sample")
	if clause == nil {
		return input
	}
	size, method := clause.get("sample_size").number("value"), strings.ToUpper(clause.text("method"))
	percent, _ := size.Float64()
	sample := &plan.Sample{Text: fmt.Sprintf("%s %g%%", method, percent)}
	switch {
	case !clause.flag("is_percentage"):
		sample.Text = fmt.Sprintf("%s %s ROWS", method, size)
	case method == "BERNOULLI" || method == "SYSTEM":
		sample.Spec = &connector.TableSample{UpperBound: percent / 100, Seed: t.env.Seed()}
		if method == "SYSTEM" {
			sample.Spec.Method = connector.System
		}
		if seed, err := clause.number("seed").Int64(); err == nil && seed >= 0 {
			sample.Spec.Seed = seed
			sample.Text = sample.Spec.String()
		}
	}
	node := plan.New(sample, input)
	t.sites.samples = append(t.sites.samples, sampleSite{owner, node})
	return node
}

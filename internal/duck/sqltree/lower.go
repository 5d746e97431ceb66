package sqltree

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/scant-sql/scant/internal/plan"
)

// sites are the places in the tree that negotiation may have changed, each with
// the part of the plan that it was lifted to.
type sites struct {
	// tables come inner first.
	tables   []tableSite
	filters  []filterSite
	samples  []sampleSite
	projects []projectSite
}

type tableSite struct {
	ref  object
	node *plan.Node
	// repeated is set within a recursive step, which DuckDB runs again and again.
	repeated bool
}

type filterSite struct {
	query  object
	filter *plan.Filter
}

type sampleSite struct {
	owner object
	node  *plan.Node
}

type projectSite struct {
	items   []object
	project *plan.Project
}

// Lower returns the negotiated statement as JSON for json_deserialize_sql. The
// scan at each position of scans is called with the target that target gives.
func (t *Tree) Lower(scans []*plan.Scan, target func(position int) string) (string, error) {
	for _, site := range t.sites.filters {
		site.query["where_clause"] = conjunction(site.filter.Terms)
	}
	for _, site := range t.sites.samples {
		if _, local := site.node.Op.(*plan.Sample); !local {
			site.owner["sample"] = nil
		}
	}
	for _, site := range t.sites.projects {
		for i, item := range site.project.Items {
			if item.Unused {
				site.items[i].becomeExpr(constant("NULL_LITERAL", ""))
			}
		}
	}

	// Outer sites go first, so each scan replaces all that it has absorbed.
	renames := map[plan.ColumnID]plan.ColumnID{}
	placed := map[*plan.Scan]bool{}
	for _, site := range slices.Backward(t.sites.tables) {
		scan, _ := site.node.Op.(*plan.Scan)
		if position := slices.Index(scans, scan); position >= 0 && !placed[scan] {
			placed[scan] = true
			maps.Copy(renames, t.placeScan(site, scan, fmt.Sprint("scan", position), target(position)))
		}
	}
	for _, ref := range columnRefs(t.query) {
		id, _ := columnID(ref)
		if renamed, ok := renames[id]; ok {
			ref["column_names"] = append(anys(renamed.Table, renamed.Name), ref.values("column_names")[2:]...)
		}
	}

	return encode(t.document)
}

func conjunction(terms []plan.Expr) any {
	trees := make([]any, len(terms))
	for i, term := range terms {
		trees[i] = term.(*expr).tree
	}
	switch len(trees) {
	case 0:
		return nil
	case 1:
		return trees[0]
	}
	return object{"class": "CONJUNCTION", "type": "CONJUNCTION_AND", "children": trees}
}

// placeScan puts a call of the scan at a site, and returns its columns' new IDs.
func (t *Tree) placeScan(site tableSite, scan *plan.Scan, alias, target string) map[plan.ColumnID]plan.ColumnID {
	names := t.columnAliases(scan, alias)
	ref := object{
		"type": "TABLE_FUNCTION", "alias": alias, "column_name_alias": anys(names...),
		"function": object{
			"class": "FUNCTION", "type": "FUNCTION", "function_name": ScanFunction,
			"qualified_name": object{"path": anys("system", "main", ScanFunction)},
			"order_bys":      object{"type": "ORDER_MODIFIER"},
			"arguments":      anys(object{"expression": constant("STRING", target)}, object{"expression": constant("STRING", "")}),
		},
	}
	if site.repeated {
		ref = t.materialise(ref, alias)
	}
	ref["sample"] = site.ref["sample"]
	site.ref.become(ref)

	renames := map[plan.ColumnID]plan.ColumnID{}
	for id, index := range scan.Columns {
		renames[id] = plan.ColumnID{Table: alias, Name: names[index]}
		t.names[renames[id]] = t.names[id]
	}
	return renames
}

// columnAliases keeps the columns' own names, for DuckDB's errors, unless they repeat
// or something else could be taken for them.
func (t *Tree) columnAliases(scan *plan.Scan, alias string) []string {
	taken := map[string]bool{"": true}
	for name := range t.bareNames {
		taken[strings.ToLower(name)] = true
	}
	fields := scan.Scan.Schema().Fields()
	names := make([]string, max(1, len(fields)))
	for i := range names {
		if i < len(fields) {
			names[i] = fields[i].Name
		}
		for taken[strings.ToLower(names[i])] {
			names[i] += "_" + alias
		}
		taken[strings.ToLower(names[i])] = true
	}
	return names
}

// materialise moves a table into a CTE of the whole statement, so that it is read
// only once, and returns the reference to that.
func (t *Tree) materialise(ref object, alias string) object {
	name := "__scant_" + alias
	definition := object{"key": name, "value": object{"materialized": "CTE_MATERIALIZE_ALWAYS", "query_node": selectAll(ref)}}
	t.query["cte_map"] = object{"map": append([]any{definition}, t.query.get("cte_map").values("map")...)}
	return object{"type": "BASE_TABLE", "alias": alias, "table_name": name, "qualified_name": object{"path": anys(name)}}
}

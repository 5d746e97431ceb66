package sqltree

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/internal/plan"
)

// sites are the places in the tree that negotiation may have changed, each with
// the part of the plan that it was lifted to.
type sites struct {
	// tables come inner first.
	tables    []tableSite
	filters   []filterSite
	samples   []sampleSite
	projects  []projectSite
	limits    []limitSite
	groupings []groupingSite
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

type limitSite struct {
	modifier object
	limit    *plan.Limit
}

type groupingSite struct {
	query    object
	node     *plan.Node
	repeated bool
}

// Lower returns the negotiated statement as JSON for json_deserialize_sql. The
// scan at each position of scans is called with the target that target gives.
func (t *Tree) Lower(scans []*plan.Scan, target func(position int) string) (string, error) {
	for _, site := range t.sites.filters {
		site.query["where_clause"] = allOf(treesOf(site.filter.Terms))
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

	for _, site := range t.sites.limits {
		if site.limit.Offset == 0 { // DuckDB can wrongly delete a limit that has none.
			site.modifier["offset"] = constant("INTEGER", "0")
		}
	}
	for _, site := range t.sites.groupings {
		if op, ok := site.node.Op.(*plan.Aggregate); ok && op.Partial != nil {
			t.combineParts(site, op)
		}
	}
	for _, site := range t.sites.tables {
		if join, ok := site.node.Op.(*plan.Join); ok && join.Regrouped && site.ref.text("type") == "JOIN" {
			regrouped := t.lowerJoin(site.node, join, site.repeated)
			regrouped["sample"] = site.ref["sample"]
			site.ref.become(regrouped)
		}
	}

	// Outer sites go first, so each scan replaces all that it has absorbed.
	renames := map[plan.ColumnID]object{}
	unplaced := map[*plan.Scan]int{}
	for position, scan := range slices.Backward(scans) {
		unplaced[scan] = position
	}
	for _, site := range slices.Backward(t.sites.tables) {
		scan, _ := site.node.Op.(*plan.Scan)
		if position, ok := unplaced[scan]; ok {
			delete(unplaced, scan)
			maps.Copy(renames, t.placeScan(site, scan, fmt.Sprint("scan", position), target(position)))
		}
	}
	t.rename(renames)
	return t.Statement()
}

// BareFields returns the result's columns, if the lowered statement would give the
// scan's own under names that are known. Otherwise it returns nil.
func (t *Tree) BareFields(bare plan.BareScan) []arrow.Field {
	var fields []arrow.Field
	for i, item := range t.query.list("select_list") {
		field := arrow.Field{Name: item.text("alias"), Type: bare.Scan.Column(bare.Columns[i]).Type}
		if field.Name == "" || arrow.TypeEqual(field.Type, hugeint) {
			return nil
		}
		fields = append(fields, field)
	}
	return fields
}

// rename puts an expression for each use of some columns.
func (t *Tree) rename(renames map[plan.ColumnID]object) {
	for _, ref := range columnRefs(t.query) {
		id, _ := columnID(ref)
		if renamed, ok := renames[id]; ok {
			fields := ref.values("column_names")[2:]
			ref.becomeExpr(asObject(deepCopy(renamed)))
			if len(fields) > 0 {
				ref["column_names"] = append(ref.values("column_names"), fields...)
			}
		}
	}
}

// placeScan puts a call of the scan at a site, and returns what its columns are now read as.
func (t *Tree) placeScan(site tableSite, scan *plan.Scan, alias, target string) map[plan.ColumnID]object {
	names := t.columnAliases(scan, alias)
	ref := object{
		"type": "TABLE_FUNCTION", "alias": alias, "column_name_alias": anys(names...),
		"function": systemCall(ScanFunction, constant("STRING", target), constant("STRING", "")),
	}
	if site.repeated {
		ref = t.materialise(ref, alias)
	}
	ref["sample"] = site.ref["sample"]
	site.ref.become(ref)

	renames := map[plan.ColumnID]object{}
	for id, index := range scan.Columns {
		renamed := plan.ColumnID{Table: alias, Name: names[index]}
		renames[id], t.names[renamed] = t.restoreType(columnRef(renamed), id, scan.Column(index).Type), t.names[id]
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
	t.hoisted = append(t.hoisted, definition)
	return namedTable(alias, name)
}

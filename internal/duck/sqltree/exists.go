package sqltree

import (
	"maps"
	"slices"
	"strings"

	"github.com/scant-sql/scant/internal/plan"
)

// outerRowsCTE starts the name of the CTE in which the export keeps the outer rows of a correlated subquery.
const outerRowsCTE = "__duckdb_delim_"

// restoreSemiJoins makes semi and anti joins of the EXISTS tests that the export
// writes as a MARK join, whose mark the next SELECT filters on:
//
//	SELECT … FROM (SELECT …, __mark_join_marker AS m FROM a MARK JOIN b ON …) s WHERE NOT s.m
func restoreSemiJoins(root object) {
	for _, query := range selects(root) {
		ref := query.get("from_table")
		inner := ref.get("subquery").get("node")
		join := inner.get("from_table")
		if join.text("join_type") != "MARK" || query.get("where_clause") == nil || query.get("sample") != nil || !onlySelects(ref) {
			continue
		}
		terms := conjuncts(query.get("where_clause"))
		for i, term := range terms {
			negated := term.text("type") == "OPERATOR_NOT"
			if negated {
				term = term.list("children")[0]
			}
			id, _ := columnID(term)
			position := slices.Index(outputs(ref), id)
			if position < 0 || !isMark(inner.list("select_list")[position]) || !asSemiJoin(join, negated) {
				continue
			}
			mark := map[bool]string{false: "true", true: "false"}[negated]
			replaceColumn(inner, plan.ColumnID{Name: markColumn}, cast(constant("BOOLEAN", mark), "BOOLEAN"))
			query["where_clause"] = allOf(slices.Delete(terms, i, i+1))
			break
		}
	}
	inlineOuterRows(root)
}

func isMark(item object) bool {
	id, _ := columnID(item)
	return id == plan.ColumnID{Name: markColumn}
}

// onlySelects reports whether a subquery passes on columns, of every row or of those that a filter keeps.
func onlySelects(ref object) bool {
	query := ref.get("subquery").get("node")
	items := query.list("select_list")
	return ref.get("sample") == nil && query.get("sample") == nil && query.get("from_table").get("sample") == nil &&
		len(query.values("modifiers"))+len(query.values("group_sets")) == 0 && query.get("qualify") == nil && len(items) == len(outputs(ref)) &&
		!slices.ContainsFunc(items, func(item object) bool { return item.text("class") != "COLUMN_REF" })
}

// asSemiJoin converts a MARK join, unless its mark can be NULL where that matters, as for NOT IN.
func asSemiJoin(join object, negated bool) bool {
	terms := conjuncts(join.get("condition"))
	isExists := !slices.ContainsFunc(terms, func(term object) bool { return term.text("type") != "COMPARE_NOT_DISTINCT_FROM" })
	if !isExists || hasMark(join.get("left")) {
		return false
	}
	join["join_type"] = "SEMI"
	if negated {
		join["join_type"] = "ANTI"
	}
	dropDomain(join, terms)
	return true
}

// dropDomain simplifies a test for rows that the export has joined to the outer rows'
// distinct values, the domain. Each outer row is in its own domain, so it can be compared directly:
//
//	a SEMI JOIN ((SELECT k FROM a GROUP BY k) d JOIN b ON d.k < b.k) ON a.k IS NOT DISTINCT FROM d.k
//	a SEMI JOIN b ON a.k < b.k
func dropDomain(join object, matches []object) {
	outer, right := join.get("left"), asObject(deepCopy(join.get("right")))
	values, terms := extractDomain(right, outer)
	if values == nil {
		return
	}
	// Each match must say no more than that a column of the domain has the outer row's value.
	matched := map[plan.ColumnID]bool{}
	for _, match := range matches {
		explained := false
		for id, value := range values {
			if isSame(match.get("left"), value) && (isSame(match.get("right"), id) || equates(terms, match.get("right"), id)) {
				matched[id], explained = true, true
			}
		}
		if !explained {
			return
		}
	}
	if len(matched) < len(values) {
		return
	}
	for _, ref := range columnRefs(anys(terms...)) {
		id, _ := columnID(ref)
		if value, ok := values[id]; ok {
			ref.become(columnRef(value))
		}
	}
	join["right"] = right
	setCondition(join, terms)
}

func isSame(tree object, id plan.ColumnID) bool {
	other, _ := columnID(tree)
	return isColumn(tree) && other == id
}

// equates reports whether one of the terms says that two columns have the same value.
func equates(terms []object, column object, id plan.ColumnID) bool {
	other, _ := columnID(column)
	return isColumn(column) && slices.ContainsFunc(terms, func(term object) bool {
		left, right := term.get("left"), term.get("right")
		return isEquality(term) && (isSame(left, id) && isSame(right, other) || isSame(left, other) && isSame(right, id))
	})
}

// extractDomain takes the domain of outer out of a tree of joins. It returns the outer
// column that each of its columns stands for, and the terms that mention them.
func extractDomain(join, outer object) (values map[plan.ColumnID]plan.ColumnID, terms []object) {
	kind := joinKind(join)
	if join.get("sample") != nil || !slices.Contains([]string{"INNER", "CROSS", "SEMI", "RIGHT_SEMI"}, kind) {
		return nil, nil
	}
	var own []object
	if condition := join.get("condition"); condition != nil {
		own = conjuncts(condition)
	}
	for _, sides := range [][2]string{{"left", "right"}, {"right", "left"}} {
		isKept := kind == map[string]string{"left": "SEMI", "right": "RIGHT_SEMI"}[sides[0]]
		if values := domainValues(join.get(sides[0]), outer); values != nil && !isKept {
			join.become(join.get(sides[1]))
			return values, own
		}
		if !isKept && kind != "INNER" && kind != "CROSS" {
			continue
		}
		if values, terms = extractDomain(join.get(sides[0]), outer); values == nil {
			continue
		}
		var staying []object
		for _, term := range own {
			if !slices.ContainsFunc(uses(term), func(id plan.ColumnID) bool { return values[id] != plan.ColumnID{} }) {
				staying = append(staying, term)
			} else if terms = append(terms, term); isKept {
				return nil, nil // The term reads the side that a semi join hides.
			}
		}
		setCondition(join, staying)
		return values, terms
	}
	return nil, nil
}

// domainValues returns nil unless ref is SELECT … FROM outer GROUP BY all those columns.
func domainValues(ref, outer object) map[plan.ColumnID]plan.ColumnID {
	query := ref.get("subquery").get("node")
	from, items := query.get("from_table"), query.list("select_list")
	if name := from.text("table_name"); !strings.HasPrefix(name, outerRowsCTE) || name != outer.text("table_name") ||
		len(query.values("group_sets")) != 1 || len(query.values("modifiers")) > 0 || query.get("where_clause") != nil ||
		query.get("having") != nil || len(items) != len(outputs(ref)) || len(outputs(from)) != len(outputs(outer)) {
		return nil
	}
	values := map[plan.ColumnID]plan.ColumnID{}
	for i, item := range items {
		id, _ := columnID(item)
		position := slices.Index(outputs(from), id)
		if position < 0 {
			return nil
		}
		values[outputs(ref)[i]] = outputs(outer)[position]
	}
	return values
}

// inlineOuterRows makes a plain subquery of each CTE of outer rows that is now read only once.
func inlineOuterRows(root object) {
	readers := map[string][]object{}
	var owners []object
	walk(root, func(o object) bool {
		if name := o.text("table_name"); strings.HasPrefix(name, outerRowsCTE) {
			readers[name] = append(readers[name], o)
		}
		if len(o.get("cte_map").values("map")) > 0 {
			owners = append(owners, o.get("cte_map"))
		}
		return true
	})
	for _, owner := range owners {
		owner["map"] = slices.DeleteFunc(owner.values("map"), func(entry any) bool {
			refs := readers[asObject(entry).text("key")]
			if len(refs) == 1 {
				inlined := subquery(asObject(entry).get("value").get("query_node"), refs[0].text("alias"), 0)
				maps.Copy(inlined, object{"column_name_alias": refs[0]["column_name_alias"], "sample": refs[0]["sample"]})
				refs[0].become(inlined)
			}
			return len(refs) == 1
		})
	}
}

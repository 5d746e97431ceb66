package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/scant-sql/scant/internal/pushdown"
)

// combined is the kind of a probe that needs two kinds of offer to be taken.
const combined pushdown.Rule = "combined"

// kinds are in the order of a report.
var kinds = []pushdown.Rule{
	pushdown.Filter, pushdown.Limit, pushdown.TopN, pushdown.Offset, pushdown.Sample,
	pushdown.Columns, pushdown.Aggregate, pushdown.Join, pushdown.RuntimeFilter, combined,
}

// A probe is a query on the table, kept as clauses so that it can be shortened.
type probe struct {
	kind pushdown.Rule
	// columns is the select list, or empty for *.
	columns string
	// from stands in for the table, if it is set.
	from   string
	sample string
	where  []filter
	// group is all that lies between WHERE and ORDER BY.
	group         string
	order         []string
	limit, offset int64

	// open is set if SQL leaves so much open that Verify may be unable to tell.
	open bool
	// reseeded is the same sample with another seed.
	reseeded string
	// counted is set for a table of which only the first rows are known. Those show that
	// the probe must find limit rows that match, so it asks only how many it finds.
	counted bool
}

// A filter is a condition, on a column if it reads just one.
type filter struct {
	sql    string
	column *column
}

func (p probe) condition() string {
	terms := make([]string, len(p.where))
	for i, f := range p.where {
		terms[i] = f.sql
	}
	return strings.Join(terms, " AND ")
}

func (p probe) sql(table string) string {
	sql := "SELECT " + cmp.Or(p.columns, "*") + " FROM " + cmp.Or(p.from, table)
	add := func(keyword, clause string) {
		if clause != "" && clause != "0" {
			sql += keyword + clause
		}
	}
	add(" TABLESAMPLE ", p.sample)
	add(" WHERE ", p.condition())
	add(" ", p.group)
	add(" ORDER BY ", strings.Join(p.order, ", "))
	add(" LIMIT ", fmt.Sprint(p.limit))
	add(" OFFSET ", fmt.Sprint(p.offset))
	switch {
	case p.counted && len(p.where) > 0:
		return fmt.Sprintf("SELECT count(*) FILTER (%s) FROM (%s)", p.condition(), sql)
	case p.counted:
		return "SELECT count(*) FROM (" + sql + ")"
	}
	return sql
}

// shorter returns the probes that have one clause less.
func (p probe) shorter() []probe {
	if p.counted {
		return nil
	}
	var shorter []probe
	try := func(applies bool, drop func(*probe)) {
		if applies {
			less := p
			drop(&less)
			shorter = append(shorter, less)
		}
	}
	try(p.columns != "" && p.group == "", func(p *probe) { p.columns = "" })
	try(p.sample != "", func(p *probe) { p.sample = "" })
	try(p.offset > 0, func(p *probe) { p.offset = 0 })
	try(p.limit > 0, func(p *probe) { p.limit = 0 })
	for i := range p.order {
		try(true, func(p *probe) { p.order = slices.Delete(slices.Clone(p.order), i, i+1) })
	}
	for i := range p.where {
		try(true, func(p *probe) { p.where = slices.Delete(slices.Clone(p.where), i, i+1) })
	}
	return shorter
}

// interleave takes from the lists in turn, so that a bound on probes cuts them all alike.
func interleave[T any](lists ...[]T) []T {
	var all []T
	for round := 0; slices.ContainsFunc(lists, func(list []T) bool { return round < len(list) }); round++ {
		for _, list := range lists {
			if round < len(list) {
				all = append(all, list[round])
			}
		}
	}
	return all
}

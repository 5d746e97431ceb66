package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/scant-sql/scant/internal/pushdown"
	"github.com/scant-sql/scant/internal/sqltext"
)

const (
	fewRows    = 3
	halfSample = "50% (bernoulli, 42)"
	// joinFactor times the table's rows is the largest self-join that is probed.
	joinFactor = 8
)

// probes returns those of one offer first, so that a fault shows in its simplest form.
func (r *run) probes() []probe {
	t := r.table
	var filters, pairs []probe
	for _, f := range t.filters() {
		filters = append(filters, probe{kind: pushdown.Filter, where: []filter{f}})
	}
	for _, pair := range t.pairFilters() {
		pairs = append(pairs, probe{kind: pushdown.Filter, where: pair})
	}
	if t.partial {
		return slices.Concat(interleave(filters, t.limits()), pairs)
	}
	return slices.Concat(
		interleave(filters, t.limits(), t.topNs(), r.samples(), t.subsets(), t.aggregates()),
		interleave(pairs, t.offsets(), t.joins(), t.runtimeFilters()))
}

func (t table) half() int64 { return (t.rows + 1) / 2 }

func (t table) limits() (probes []probe) {
	limits := []int64{1, fewRows, t.half(), max(t.rows-1, 1), t.rows, t.rows + 1}
	for _, limit := range slices.Compact(slices.Sorted(slices.Values(limits))) {
		if limit <= t.rows || !t.partial {
			probes = append(probes, probe{kind: pushdown.Limit, limit: limit})
		}
	}
	return probes
}

func (t table) topNs() []probe {
	var lists [][]probe
	top := func(limit int64, order ...string) probe {
		return probe{kind: pushdown.TopN, order: order, limit: limit}
	}
	columns := t.comparable()
	for i, c := range columns {
		list := []probe{top(fewRows, c.sql), top(t.half(), c.sql+" DESC")}
		if c.nulls > 0 {
			list = append(list, top(c.nulls+1, c.sql+" NULLS FIRST"), top(c.nulls+1, c.sql+" DESC NULLS FIRST"))
		}
		if i > 0 {
			list = append(list, top(t.half(), c.sql, columns[0].sql+" DESC"))
		}
		lists = append(lists, list)
	}
	return interleave(lists...)
}

func (t table) offsets() []probe {
	probes := []probe{{offset: 1}, {limit: fewRows, offset: 2}, {limit: fewRows, offset: max(t.rows-1, 1)}, {offset: t.rows + 1}}
	if columns := t.comparable(); len(columns) > 0 {
		probes = append(probes, probe{order: []string{columns[0].sql + " DESC"}, limit: fewRows, offset: t.half()}, probe{order: []string{columns[0].sql}, offset: t.half()})
	}
	return as(pushdown.Offset, probes)
}

func (r *run) samples() []probe {
	t := r.table
	function := func(arguments string) probe {
		if len(t.Options) > 0 {
			arguments += ", options := {" + r.optionsSQL(t.Options, ": ") + "}"
		}
		return probe{from: fmt.Sprintf("table_sample(%s, %s)", sqltext.QuoteString(dotted(t.source, t.Table, r.quoteName)), arguments)}
	}
	return as(pushdown.Sample, []probe{
		{sample: "10% (bernoulli, 7)"}, {sample: halfSample, reseeded: "50% (bernoulli, 43)"}, {sample: "90% (bernoulli, 0)"},
		{sample: "50% (system, 42)", open: true},
		function("fraction := 0.25, lower := 0.5, seed := 42"), function("fraction := 2, replacement := true, seed := 42"),
	})
}

func (t table) subsets() []probe {
	probes := []probe{{columns: "count(*)"}}
	if last := len(t.columns) - 1; last > 0 {
		for _, c := range t.columns {
			probes = append(probes, probe{columns: c.sql})
		}
		if last > 1 {
			probes = append(probes, probe{columns: t.columns[last].sql + ", " + t.columns[0].sql})
		}
	}
	return as(pushdown.Columns, probes)
}

func (t table) aggregates() []probe {
	lists := [][]probe{{{columns: "count(*)"}}}
	for _, c := range t.comparable() {
		of := func(format string) probe { return probe{columns: fmt.Sprintf(format, c.sql)} }
		list := []probe{
			of("count(%s)"), of("min(%s)"), of("max(%s)"), {columns: c.sql + ", count(*)", group: "GROUP BY " + c.sql},
			of("count(DISTINCT %s)"), of("DISTINCT %s"),
		}
		if c.family == integer || c.family == fraction {
			sum, avg := of("sum(%s)"), of("avg(%s)")
			sum.open, avg.open = c.family == fraction, c.family == fraction
			list = append(list, sum, avg)
		}
		lists = append(lists, list)
	}
	return as(pushdown.Aggregate, interleave(lists...))
}

// joinKeys returns the columns on which the table can be joined to itself, those with NULLs first.
func (t table) joinKeys() []column {
	keys := slices.DeleteFunc(t.comparable(), func(c column) bool { return c.pairs > joinFactor*t.rows })
	slices.SortStableFunc(keys, func(a, b column) int { return cmp.Compare(min(b.nulls, 1), min(a.nulls, 1)) })
	return keys
}

func (t table) joins() (probes []probe) {
	keys := t.joinKeys()
	join := func(left, kind, right, operator string, key column) probe {
		return probe{kind: pushdown.Join, from: fmt.Sprintf("%s %s %s b ON a.%s %s b.%[4]s", left, kind, right, key.sql, operator)}
	}
	for _, key := range keys {
		probes = append(probes, join(t.sql+" a", "JOIN", t.sql, "=", key))
	}
	if len(keys) == 0 {
		return nil
	}
	// The sides overlap, and each has rows that the other lacks.
	key := keys[0]
	left := fmt.Sprintf("(FROM %s WHERE %s OR %s IS NULL) a", t.sql, key.upToMiddle().sql, key.sql)
	right := fmt.Sprintf("(FROM %s WHERE %s)", t.sql, key.fromMiddle().sql)
	for _, kind := range []string{"LEFT JOIN", "RIGHT JOIN", "FULL JOIN", "SEMI JOIN", "ANTI JOIN"} {
		probes = append(probes, join(left, kind, right, "=", key), join(t.sql+" a", kind, t.sql, "=", key))
	}
	probes = append(probes, join(t.sql+" a", "JOIN", t.sql, "IS NOT DISTINCT FROM", key))
	computed := fmt.Sprintf("(SELECT coalesce(%s, %s) AS %[1]s FROM %[3]s)", key.sql, key.middle, t.sql)
	probes = append(probes, join(t.sql+" a", "LEFT JOIN", computed, "=", key))
	sampled := join(t.sql+" a TABLESAMPLE 10% (bernoulli, 7)", "JOIN", t.sql, "=", key)
	sampled.open = true
	return append(probes, sampled)
}

// joinedTo is the table joined to a few local keys, which become a filter as the query runs.
func (t table) joinedTo(c column) string {
	keys := slices.Compact([]string{c.least, c.middle, cmp.Or(c.absent, c.greatest), "NULL"})
	return fmt.Sprintf("%s SEMI JOIN (VALUES (%s)) scant_keys(scant_key) ON %s = scant_key::%s", t.sql, strings.Join(keys, "), ("), c.sql, c.sqlType)
}

func (t table) runtimeFilters() (probes []probe) {
	for _, c := range t.comparable() {
		probes = append(probes, probe{kind: pushdown.RuntimeFilter, from: t.joinedTo(c)})
	}
	return probes
}

// combinations put each offer after filters on each column. One is the first that the source
// has taken there, since a filter that it leaves would keep most later offers from it.
func (t table) combinations(taken map[string]filter) []probe {
	if t.partial {
		return nil
	}
	var lists [][]probe
	columns := t.comparable()
	for i, c := range columns {
		other := columns[(i+1)%len(columns)]
		at, from := []filter{c.atMiddle()}, []filter{c.fromMiddle()}
		if f, ok := taken[c.sql]; ok {
			at = []filter{f}
		}
		lists = append(lists, []probe{
			{where: at, limit: 1},
			{where: from, limit: t.half()},
			{where: at, columns: other.sql},
			{where: from, order: []string{other.sql + " DESC"}, limit: fewRows, columns: c.sql},
			{where: at, sample: halfSample},
			{where: from, sample: halfSample},
			{where: at, columns: "count(*)"},
		})
	}
	if len(columns) > 0 {
		c, last := columns[0], columns[len(columns)-1]
		lists = append(lists, []probe{
			{columns: last.sql, limit: t.half()},
			{sample: halfSample, limit: fewRows, open: true},
			{columns: "count(*)", from: fmt.Sprintf("(FROM %s LIMIT %d)", t.sql, fewRows)},
			{columns: last.sql + ", count(*)", group: "GROUP BY " + last.sql + " HAVING count(*) > 1"},
			{where: []filter{c.fromMiddle()}, limit: fewRows, offset: 1},
			{where: []filter{last.fromMiddle()}, from: t.joinedTo(c), columns: last.sql},
			{where: []filter{c.atMiddle(), last.fromMiddle()}, limit: 1, columns: last.sql},
		})
		if c.absent != "" { // An aggregate of no rows still has one.
			lists = append(lists, []probe{{where: []filter{{c.sql + " = " + c.absent, &c}}, columns: fmt.Sprintf("count(*), max(%s)", last.sql)}})
		}
	}
	return as(combined, interleave(lists...))
}

func as(kind pushdown.Rule, probes []probe) []probe {
	for i := range probes {
		probes[i].kind = kind
	}
	return probes
}

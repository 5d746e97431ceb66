package querygen

import (
	"fmt"
	"slices"
)

// A relation is a query or a part of a FROM clause.
type relation struct {
	sql     string
	columns scope
	// rows is a generous guess.
	rows float64
}

// as returns a relation's columns as they are read under an alias.
func (r relation) as(sql, alias string) relation {
	return relation{sql, mapped(r.columns, func(v value) value {
		v.sql = alias + "." + v.sql
		return v
	}), r.rows}
}

// room bounds a part of a query, so that it stays quick.
type room struct {
	depth int
	rows  float64
}

func (r room) deeper() room { return room{r.depth - 1, r.rows} }

// per returns the room for what is paired with each of so many rows.
func (r room) per(rows float64) room { return room{r.depth, r.rows / max(rows, 1)} }

func (g *generator) hasRoom(r room) bool { return r.depth > 0 && r.rows >= 6 && g.tables < maxTables }

func (g *generator) alias() string {
	g.aliases++
	return fmt.Sprint("r", g.aliases)
}

func (g *generator) from(r room) relation {
	defer g.part("from")()
	joins := g.weighted(10, 7, 3, 1)
	if g.large {
		joins = max(joins, 1)
	}
	return g.joins(g.item(r), joins, r, allJoins)
}

var (
	// growingJoins give no new rows when the left side loses some.
	growingJoins = words("INNER INNER INNER LEFT LEFT SEMI ANTI")
	allJoins     = append(words("INNER INNER INNER LEFT RIGHT RIGHT FULL CROSS LATERAL"), growingJoins...)
)

func (g *generator) joins(left relation, count int, r room, types []string) relation {
	for range count {
		if g.tables < maxTables && r.per(left.rows).rows >= 6 {
			left = g.join(left, r.per(left.rows), types)
		}
	}
	return left
}

func (g *generator) join(left relation, r room, types []string) relation {
	defer g.part("join")()
	typ := pick(g, types)
	if typ == "LATERAL" {
		right := g.lateral(left.columns, r.deeper())
		return paired(left, right, left.sql+pick(g, []string{" JOIN", " LEFT JOIN"})+" LATERAL "+right.sql+" ON true", false)
	}
	right := g.item(r)
	if g.chance(6) && g.tables < maxTables {
		right = g.join(right, r.per(right.rows), allJoins)
		right.sql = "(" + right.sql + ")"
	}
	sql := left.sql + " " + typ + " JOIN " + right.sql
	if typ == "CROSS" {
		return paired(left, right, sql, false)
	}
	link, equates := g.link(g.keys(left.columns), g.keys(right.columns))
	if sql += " ON " + link; typ == "SEMI" || typ == "ANTI" {
		return relation{sql, left.columns, left.rows}
	}
	return paired(left, right, sql, equates)
}

// keys returns the columns on which a join may be made.
func (g *generator) keys(s scope) scope {
	if repeating := slices.DeleteFunc(slices.Clone(s), func(v value) bool { return v.unique }); g.large && len(repeating) > 0 {
		return repeating
	}
	return s
}

func paired(left, right relation, sql string, equates bool) relation {
	joined := relation{sql, notUnique(slices.Concat(left.columns, right.columns)), left.rows * right.rows}
	if equates {
		joined.rows /= 8
	}
	joined.rows = max(joined.rows, left.rows, right.rows)
	return joined
}

func notUnique(s scope) scope {
	return mapped(s, func(v value) value {
		v.unique = false
		return v
	})
}

func (g *generator) lateral(outer scope, r room) relation {
	defer g.part("lateral")()
	from := g.correlated(outer, r, 100)
	items, tail := scope{g.leaf(from.columns, integer), g.column(from.columns, 20)}, ""
	switch g.below(3) {
	case 1:
		items = scope{g.aggregate(from, integer), g.aggregate(from, items[1].kind)}
	case 2:
		tail = " ORDER BY 1 DESC, 2 LIMIT 2"
	}
	selected, columns := g.named(items)
	alias := g.alias()
	return relation{columns: columns, rows: from.rows}.as("(SELECT "+selected+from.sql+tail+") "+alias, alias)
}

// item returns a table, a subquery or a CTE, with an alias.
func (g *generator) item(r room) relation {
	defer g.part("item")()
	alias := g.alias()
	switch form := g.weighted(20, 11, 1, 20); {
	case form == 1 && g.hasRoom(r):
		inner := g.subquery(nil, r.deeper())
		return inner.as("("+inner.sql+") "+alias, alias)
	case form == 2:
		columns := scope{{sql: "k", kind: integer, size: smallSize}, {sql: "s", kind: text}}
		return relation{columns: columns, rows: 4}.as("(VALUES (1, 'ab'), (3, NULL), (NULL, 'B'), (1, 'é')) "+alias+"(k, s)", alias)
	case form == 3 && len(g.ctes) > 0:
		if cte := pick(g, g.ctes); cte.rows <= r.rows {
			return cte.as(cte.sql+" "+alias, alias)
		}
	}
	t := g.table(r)
	sql := g.path(t) + " " + alias
	samples := slices.DeleteFunc(t.Samples(), func(s Sample) bool { return s.pushed && g.query.disables("sample", t.Source) })
	if g.chance(9) && len(samples) > 0 {
		sample := samples[max(len(samples)-1-g.weighted(3, 1), 0)]
		sql = either(sample.As(alias), sample.Path+" "+alias)
		g.query.NeedsPushedSample = g.query.NeedsPushedSample || sample.pushed
	}
	return t.relation().as(sql, alias)
}

func (g *generator) table(r room) *Table {
	defer g.part("table")()
	g.tables++
	source := g.home
	if g.chance(g.strangers) {
		source = pick(g, append(slices.Clone(Sources), Local, Local, Files))
	}
	tables := g.world.tables[source]
	t := tables[g.weighted(5, 7, 7, 1, 1, 4, 3)]
	if g.large {
		t = tables[len(tables)-1]
	}
	if float64(len(t.rows)) > r.rows {
		t = tables[0]
	}
	if !slices.Contains(g.query.Sources, source) {
		g.query.Sources = append(g.query.Sources, source)
	}
	return t
}

func (g *generator) path(t *Table) string {
	if t.Source == Files {
		return quote(g.world.File(t))
	}
	return t.Path()
}

func (t *Table) relation() relation {
	return relation{rows: float64(len(t.rows)), columns: mapped(t.columns, func(c column) value {
		return value{sql: c.name, kind: c.kind(), size: c.size(), likely: c.values, unique: c.name == "id"}
	})}
}

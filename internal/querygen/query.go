package querygen

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

const (
	maxTables = 6
	noLimit   = math.MaxInt32
)

// Rules are the pushdowns that a query may turn off.
var Rules = words("sample filter join aggregate limit topn offset runtime_filter columns")

// A Query is a statement for Scant, and one for DuckDB by whose answer Scant's is checked.
type Query struct {
	SQL, Oracle string
	// Disabled is the value of the setting disabled_pushdowns.
	Disabled string
	// Sources are those that it names.
	Sources []string
	// MayFail is set if an expression is out of range for some values. Which rows it meets is left open.
	MayFail bool
	// NeedsPushedSample is set if the oracle has the rows of a sample as its source draws it.
	NeedsPushedSample bool

	expected expectation
	record   *choices
}

func (q Query) String() string {
	if q.Disabled == "" {
		return q.SQL
	}
	return fmt.Sprintf("SET disabled_pushdowns = '%s'; %s", q.Disabled, q.SQL)
}

func (q Query) disables(rule, source string) bool {
	uses := strings.Split(q.Disabled, ", ")
	return slices.Contains(uses, rule) || slices.Contains(uses, source+"."+rule)
}

type generator struct {
	chooser
	world *World
	query Query
	// home is the source of most tables. strangers is the percentage of those from anywhere.
	home      string
	strangers int
	// large is set if tables are the largest that there is room for, and are joined on keys that repeat.
	large bool

	tables, aliases int
	// ctes are those in reach, each with its name for its text.
	ctes []relation
}

// Query returns the query of a seed.
func (w *World) Query(seed uint64) Query {
	return w.generate(chooser{random: rand.New(rand.NewPCG(seed, 1)), replay: &choices{}})
}

// either marks a part of the text that differs between Scant's statement and the oracle's.
func either(scant, oracle string) string { return "«" + scant + "¦" + oracle + "»" }

var eitherPattern = regexp.MustCompile("«([^¦]*)¦([^»]*)»")

func (w *World) generate(c chooser) Query {
	c.made = &choices{}
	g := &generator{chooser: c, world: w}
	g.home, g.strangers = pick(g, Sources), []int{0, 60}[g.weighted(3, 2)]
	g.query.Disabled = g.disabled()
	r := room{depth: 3, rows: 14_000}
	if g.large = g.chance(2); g.large {
		r.rows = 200_000
	}
	var text string
	if g.chance(8) {
		text = g.thinned(r)
	} else {
		text = g.sorted(r)
	}
	g.query.SQL, g.query.Oracle = eitherPattern.ReplaceAllString(text, "$1"), eitherPattern.ReplaceAllString(text, "$2")
	g.query.record = g.made
	return g.query
}

func (g *generator) disabled() string {
	defer g.part("disabled")()
	var uses []string
	if g.chance(40) {
		for _, rule := range Rules {
			if form := g.weighted(15, 4, 1); form > 0 {
				uses = append(uses, []string{rule, g.home + "." + rule}[form-1])
			}
		}
	}
	return list(uses)
}

// sorted returns a query that may end in an order and a limit. The oracle's has no limit.
func (g *generator) sorted(r room) string {
	ending := g.weighted(10, 2, 4, 2, 3)
	body, others := g.body(nil, r)
	e := &g.query.expected
	e.count = noLimit
	if ending >= 1 && ending <= 3 {
		order, fixed := g.order(body, others, ending < 3)
		if body.sql, e.fixed = body.sql+order, fixed; ending < 3 {
			e.fixed = make([]int, len(body.columns))
			for i := range e.fixed {
				e.fixed[i] = i
			}
		}
	}
	if ending >= 2 {
		var limit string
		limit, e.count, e.offset = g.limit()
		body.sql += either(limit, "")
	}
	return body.sql
}

// thinned returns a query that reads any part of its first table, and so gives some of the rows that it would with all.
func (g *generator) thinned(r room) string {
	defer g.part("thinned")()
	t, alias := g.table(r), g.alias()
	path := g.path(t)
	parts := []string{
		fmt.Sprintf("(FROM %s LIMIT 5) %s", path, alias), fmt.Sprintf("(FROM %s LIMIT 9 OFFSET 2) %s", path, alias),
		fmt.Sprintf("%s %s TABLESAMPLE 50%% (bernoulli)", path, alias), fmt.Sprintf("%s %s TABLESAMPLE 70%% (system, 2)", path, alias),
		fmt.Sprintf("%s %s TABLESAMPLE 7 ROWS", path, alias),
	}
	from := g.joins(t.relation().as(either(pick(g, parts), path+" "+alias), alias), g.below(3), r, growingJoins)
	// These items have no names, so that DuckDB's own are compared.
	sql := "SELECT " + list(mapped(g.items(from.columns, nil), func(v value) string { return v.sql })) + " FROM " + from.sql
	if g.chance(50) {
		sql += " WHERE " + g.condition(from.columns, r.per(from.rows))
	}
	if g.chance(15) {
		sql += either(" USING SAMPLE 50% (bernoulli)", "")
	}
	g.query.expected.anyCount = true
	return sql
}

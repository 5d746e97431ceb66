package pgcatalog

import (
	"context"
	"slices"
	"strings"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/pgsql"
	"github.com/scant-sql/scant/internal/pgwire"
	"github.com/scant-sql/scant/internal/sqltext"
)

// A Query is a client's statement in DuckDB's SQL.
type Query struct {
	SQL string
	// Emulated is set when the text holds tables of the catalog.
	Emulated bool
	// Parameters is how many the client's statement has. Some may have gone with a
	// function that needs no arguments here, so Kept holds the client's index of each that is left.
	Parameters int
	Kept       []int
	// Types holds, by the client's index, the types of gone parameters that are not text.
	Types map[int]uint32
}

// A translation is one statement on its way.
type translation struct {
	*Translator
	ctx  context.Context
	args []any
	// dry is set when the statement is only described: the catalog is then empty, and nothing is set.
	dry bool

	// readsCatalog is set when the client itself named a table of the catalog.
	readsCatalog bool
	// runsOnce is set when each expression of the statement is evaluated exactly once.
	runsOnce bool
	needs    needs
	// named holds the constants that were cast to regclass and its like, and must exist.
	named []namedObject
	// listed holds the listings in which bare names were looked for.
	listed map[string]connector.Catalog
	// types is Query.Types.
	types map[int]uint32
	// grown counts the nodes that functions have added.
	grown int
}

// Describe translates a statement that will not run. It asks no source for the catalog's sake.
func (t *Translator) Describe(ctx context.Context, statement pgsql.List) (Query, error) {
	return (&translation{Translator: t, ctx: ctx, dry: true}).translate(statement)
}

// Translate translates a statement that is about to run with args. It may edit the statement.
func (t *Translator) Translate(ctx context.Context, statement pgsql.List, args []any) (Query, error) {
	return (&translation{Translator: t, ctx: ctx, args: args}).translate(statement)
}

func (t *translation) translate(statement pgsql.List) (Query, error) {
	if !pgsql.IsQuery(statement) {
		return Query{SQL: statement.String()}, nil
	}
	numbers := parameterNumbers(statement)
	query := Query{Parameters: slices.Max(append(numbers, 0))}
	t.runsOnce, t.listed = runsOnce(statement), map[string]connector.Catalog{}

	statement, err := t.respell(statement)
	if err != nil {
		return query, err
	}
	mentions := pgsql.Tables(statement)
	t.findNeeds(mentions)
	if err := t.placeTables(mentions); err != nil {
		return query, err
	}
	if statement, err = t.expand(t.nameColumns(statement, true)); err != nil {
		return query, err
	}
	if t.readsCatalog || t.grown > 0 {
		if statement, query.Emulated, err = t.withTables(statement, mentions); err != nil {
			return query, err
		}
	}
	query.Kept = renumber(statement, query.Parameters, len(numbers))
	query.SQL, query.Types = statement.String(), t.types
	return query, nil
}

func runsOnce(statement pgsql.List) bool {
	once := statement.At(0).Is("select") && !statement.Has("from", "where", "having", "limit")
	selects := 0
	statement.Each(func(n *pgsql.Node) {
		if n.Is("select") {
			selects++
		}
		once = once && !n.Is("case", "coalesce")
	})
	return once && selects == 1
}

// withTables puts the catalog's tables that the statement reads before it.
func (t *translation) withTables(statement pgsql.List, mentions []*pgsql.Table) (pgsql.List, bool, error) {
	var tables []*table
	add := func(table *table) {
		if table != nil && !slices.Contains(tables, table) {
			tables = append(tables, table)
		}
	}
	for _, mention := range mentions {
		add(catalogTable(mention))
	}
	statement.Each(func(n *pgsql.Node) {
		if n.Kind == pgsql.QuotedName && strings.HasPrefix(n.Value(), helperPrefix) {
			add(tableByName()[n.Value()])
		}
	})
	if len(tables) == 0 {
		return statement, false, nil
	}

	var snapshot *snapshot
	if !t.dry {
		var err error
		if snapshot, err = t.load(); err != nil {
			return nil, false, err
		}
	}
	var definitions []string
	for _, table := range tables {
		rows, err := snapshot.rows(table.name)
		if err != nil {
			return nil, false, err
		}
		definitions = append(definitions, sqltext.QuoteName(table.name)+" AS ("+table.query(rows)+")")
	}

	start := pgsql.QueryStart(statement)
	rest, text := statement[start:], " WITH "+strings.Join(definitions, ", ")+"\n"
	switch {
	case rest.Take("with", "recursive"):
		text = " WITH RECURSIVE " + strings.Join(definitions, ", ") + ",\n"
	case rest.Take("with"):
		text = " WITH " + strings.Join(definitions, ", ") + ",\n"
	case rest.At(0).Is("describe", "summarize"): // Before a table's name, where no WITH can stand.
		start, rest, text = start+1, rest[1:], text+"FROM "
	}
	return slices.Concat(statement[:start], pgsql.List{{Kind: pgsql.Sign, Text: text}}, rest), true, nil
}

// NameColumns gives PostgreSQL's name for a nameless column to those that DuckDB named
// after the look-up that replaced a function.
func (q Query) NameColumns(columns []pgwire.Column) []pgwire.Column {
	if !q.Emulated {
		return columns
	}
	columns = slices.Clone(columns)
	for i, column := range columns {
		if strings.Contains(column.Name, `"`+helperPrefix) {
			columns[i].Name = "?column?"
		}
	}
	return columns
}

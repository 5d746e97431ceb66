package sqltext

import (
	"slices"
	"strings"
)

// ReplaceTables returns the statement with a query in place of each table for which
// replace gives one, and reports whether it gave any. Columns keep their names.
func (s Statement) ReplaceTables(replace func(name []string) string) (Statement, bool) {
	var replaced []replacedTable
	for i, token := range s.tokens {
		if token.Kind != TableName || s.at(i+1).is(".") || s.atClause(i) >= 0 {
			continue
		}
		name, first := s.nameEndingAt(i)
		if query := replace(name); query != "" {
			replaced = append(replaced, replacedTable{name: name, first: first, last: i, query: "(" + query + ")"})
		}
	}
	s.edits = slices.Clone(s.edits)
	for _, table := range replaced {
		before, after := s.at(table.first-1), s.at(table.last+1)
		text, start, last := table.query, s.at(table.first).Start, table.last
		switch {
		case before.is("copy") && after.is("("):
			_, last = s.arguments(table.last + 1)
			if last <= table.last {
				continue // The parser reports the open bracket.
			}
			text = "(SELECT " + s.text(table.last+2, last) + " FROM " + text + ")"
		case before.is("table"):
			text, start = "FROM "+text, before.Start
		case before.is("describe", "desc", "show", "summarize", "copy", ":"), after.is("as"), after.Kind == Identifier:
		default:
			text += " AS " + QuoteName(table.alias(replaced))
		}
		s.edits = append(s.edits, edit{start, s.at(last).end(), text})
	}
	if len(replaced) > 0 {
		s.edits = append(s.edits, s.requalify(replaced)...)
	}
	return s, len(replaced) > 0
}

type replacedTable struct {
	name        []string
	first, last int
	query       string
}

// alias is the table's own name, unless a table of another schema has that too.
func (t replacedTable) alias(all []replacedTable) string {
	own := t.name[len(t.name)-1]
	for _, other := range all {
		if strings.EqualFold(other.name[len(other.name)-1], own) && other.query != t.query {
			return strings.Join(t.name, ".")
		}
	}
	return own
}

// isNamedBy reports whether a column's qualifier, such as schema.table, means the table.
func (t replacedTable) isNamedBy(qualifier []string) bool {
	same := func(a ...string) bool { return slices.EqualFunc(a, qualifier, strings.EqualFold) }
	own := t.name[len(t.name)-1]
	return same(t.name...) || same(t.name[0], own) || len(t.name) == 3 && same(t.name[1:]...)
}

// requalify points columns such as source.table.column at the tables' aliases.
func (s Statement) requalify(replaced []replacedTable) (edits []edit) {
	for i := range s.tokens {
		if s.at(i-1).is(".") || !s.at(i+1).is(".") {
			continue
		}
		parts, next := s.nameStartingAt(i)
		if s.at(next-1).Kind == TableName || s.at(next-1).Kind == TableFunction {
			continue
		}
		for length := min(3, len(parts)-1); length >= 2; length-- {
			if n := slices.IndexFunc(replaced, func(t replacedTable) bool { return t.isNamedBy(parts[:length]) }); n >= 0 {
				edits = append(edits, edit{s.at(i).Start, s.at(i + 2*(length-1)).end(), QuoteName(replaced[n].alias(replaced))})
				break
			}
		}
	}
	return edits
}

// A Show is a SHOW that lists the catalog.
type Show struct {
	// What is "tables", "all tables" or "schemas".
	What string
	// From is the name after SHOW TABLES FROM.
	From []string
}

// ReplaceShows is ReplaceTables for each Show, be it the statement or a subquery.
func (s Statement) ReplaceShows(replace func(Show) string) (_ Statement, replaced bool) {
	for i, token := range s.tokens {
		if !token.is("show", "describe", "desc") || i > 0 && !s.at(i-1).is("(", "as") {
			continue
		}
		show, next := Show{What: "all tables"}, i+1
		switch {
		case s.at(next).is("all") && s.at(next+1).is("tables"):
			next += 2
		case s.at(next).is("all"):
			next++
		case s.at(next).is("tables") && s.at(next+1).is("from"):
			show.What = "tables"
			show.From, next = s.nameStartingAt(next + 2)
		case s.at(next).is("tables", "schemas"):
			show.What, next = strings.ToLower(s.at(next).Text), next+1
		case i > 0:
			continue
		}
		if next != len(s.tokens) && !s.at(next).is(")") {
			continue
		}
		if query := replace(show); query != "" {
			s.edits, replaced = append(slices.Clone(s.edits), edit{token.Start, s.at(next - 1).end(), query}), true
		}
	}
	return s, replaced
}

// Calls returns the dotted names of the table functions.
func (s Statement) Calls() [][]string {
	var names [][]string
	for i, token := range s.tokens {
		if token.Kind == TableFunction {
			name, _ := s.nameEndingAt(i)
			names = append(names, name)
		}
	}
	return names
}

// TablesInTexts returns the dotted names that query_table is given as plain texts.
func (s Statement) TablesInTexts() [][]string {
	var names [][]string
	for i, token := range s.tokens {
		if token.Kind != TableFunction || !strings.EqualFold(token.value(), "query_table") {
			continue
		}
		for at := i + 2; s.at(at).Kind == String || s.at(at).is("[", ","); at++ {
			if s.at(at).Kind == String {
				names = append(names, strings.Split(strings.ReplaceAll(s.at(at).value(), `"`, ""), "."))
			}
		}
	}
	return names
}

// Named returns the name that a statement such as USE or DETACH ends with.
func (s Statement) Named() []string {
	name, _ := s.nameEndingAt(len(s.tokens) - 1)
	return name
}

// HasName reports whether a word, quoted or not, is name. Texts are not looked into.
func (s Statement) HasName(name string) bool {
	return slices.ContainsFunc(s.tokens, func(t Token) bool {
		return !strings.HasPrefix(t.Text, "'") && strings.EqualFold(t.value(), name)
	})
}

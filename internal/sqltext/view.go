package sqltext

import "strings"

// A ViewDefinition is CREATE VIEW, taken apart.
type ViewDefinition struct {
	Name                 []string
	Temporary, IfMissing bool
	// Columns is the list of their names, with its brackets, if there is one.
	Columns string
	Query   Statement
}

// CreatedView reads CREATE [OR REPLACE] [TEMPORARY] VIEW name [(columns)] AS query.
func (s Statement) CreatedView() (view ViewDefinition, ok bool) {
	at := 1
	for ; s.at(at).is("or", "replace", "temp", "temporary", "local"); at++ {
		view.Temporary = view.Temporary || s.at(at).is("temp", "temporary")
	}
	if !s.StartsWith("create") || !s.at(at).is("view") {
		return view, false
	}
	if s.at(at+1).is("if") && s.at(at+2).is("not") {
		view.IfMissing, at = true, at+3
	}
	if view.Name, at = s.nameStartingAt(at + 1); s.at(at).is("(") {
		_, closing := s.arguments(at)
		if closing < 0 {
			return view, false
		}
		view.Columns, at = s.slice(at, closing+1).Text(), closing+1
	}
	if !s.at(at).is("as") || at+1 >= len(s.tokens) {
		return view, false
	}
	view.Query = s.slice(at+1, len(s.tokens))
	return view, true
}

// Replacement returns the statement that gives the view another query, without binding it.
func (v ViewDefinition) Replacement(query string) string {
	parts := make([]string, len(v.Name))
	for i, part := range v.Name {
		parts[i] = QuoteName(part)
	}
	kind := "VIEW "
	if v.Temporary {
		kind = "TEMPORARY VIEW "
	}
	return "CREATE OR REPLACE " + kind + strings.Join(parts, ".") + v.Columns + " WITH (defer_binding = true) AS " + query
}

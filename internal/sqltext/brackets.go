package sqltext

import (
	"slices"
	"strings"
)

// bracket returns 1 for a bracket that opens, -1 for one that closes, and otherwise 0.
func bracket(t Token) int {
	switch t.Text {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}

// A form is what a pair of brackets holds.
type form int

const (
	expressions form = iota
	subquery
	joinedTables
)

// formOf looks at the brackets that open at first and close at last.
func (s Statement) formOf(first, last int) form {
	start := s.at(first + 1)
	switch {
	case !s.at(first).is("(") || s.at(first-1).is("trim"):
		return expressions
	case start.is("select", "with", "from", "table", "pivot", "unpivot", "pivot_wider", "pivot_longer", "summarize", "describe", "show"),
		start.is("values") && s.at(first+2).is("("):
		return subquery
	case s.holds(first, last, "join"):
		return joinedTables
	case !start.is("("):
		return expressions
	}
	_, closing := s.arguments(first + 1)
	if closing+1 == last {
		return s.formOf(first+1, closing)
	}
	if s.at(closing+1).is("union", "except", "intersect", "order", "limit", "offset", "fetch") && s.formOf(first+1, closing) == subquery {
		return subquery
	}
	return expressions
}

// standIns fit the brackets of forms that have a grammar of their own and are often nested.
var standIns = map[string]string{"cast": "1 AS INT", "try_cast": "1 AS INT", "nullif": "1, 1", "extract": "year FROM 1", "struct": "a INT", "map": "a, a"}

// clauses are the words whose brackets hold more than expressions.
var clauses = []string{"as", "at", "conflict", "exclude", "filter", "group", "materialized", "over", "overlay", "pivot", "position", "row", "sets", "union", "unpivot", "using"}

// standInFor returns a short text that parses in place of some expressions, if one is known.
func (s Statement) standInFor(first, last int) string {
	before := strings.ToLower(s.at(first - 1).Text)
	switch {
	case s.at(first).is("{"):
		return "a: 1"
	case s.at(first).is("["):
		return "1"
	case standIns[before] != "":
		return standIns[before]
	case slices.Contains(clauses, before), s.holds(first, last, "as"):
		return ""
	}
	return "1"
}

// holds reports whether a word stands directly within the brackets at first and last.
func (s Statement) holds(first, last int, word string) bool {
	depth := 0
	for i := first + 1; i < last; i++ {
		if depth += bracket(s.tokens[i]); depth == 0 && s.tokens[i].is(word) && !s.at(i-1).is(".") {
			return true
		}
	}
	return false
}

package sqltext

import (
	"cmp"
	"slices"
	"strings"
)

const (
	operator Kind = "OPERATOR"
	// bound is a whole expression that stands where a parameter did.
	bound Kind = "BOUND"
)

// A splice replaces the tokens from first up to end.
type splice struct {
	first, end int
	tokens     []Token
}

// spliced returns a statement with other tokens, without asking DuckDB for them again.
// The statement must have no edits yet.
func (s Statement) spliced(splices []splice) Statement {
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Or(a.first-b.first, a.end-b.end) })
	var script strings.Builder
	var tokens []Token
	add := func(gap string, token Token) {
		script.WriteString(gap)
		token.Start = script.Len()
		script.WriteString(token.Text)
		tokens = append(tokens, token)
	}
	at := 0
	for _, next := range append(splices, splice{first: len(s.tokens)}) {
		for gap := " "; at < next.first; at++ {
			add(gap, s.tokens[at])
			gap = s.script[s.tokens[at].end():max(s.tokens[at].end(), s.at(at+1).Start)]
		}
		for _, token := range next.tokens {
			add(" ", token)
		}
		at = max(at, next.end)
	}
	return Statement{script: script.String(), tokens: tokens}
}

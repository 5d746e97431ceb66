package sqltext

import (
	"errors"
	"slices"
	"strings"
)

// A Statement is a stretch of a script, without its comments at either end or its semicolon.
type Statement struct {
	script string
	tokens []Token
	// edits apply whenever the statement is written out.
	edits []edit
}

// Split cuts a script into its statements. Empty ones are left out.
func Split(script string, tokens []Token) []Statement {
	var statements []Statement
	var current []Token
	for _, token := range append(tokens, Token{Kind: Terminator}) {
		switch {
		case token.Kind == Comment:
		case token.Kind != Terminator:
			current = append(current, token)
		case len(current) > 0:
			statements = append(statements, Statement{script: script, tokens: current})
			current = nil
		}
	}
	return statements
}

// Text returns the statement as it was typed.
func (s Statement) Text() string { return s.edited(nil) }

// at returns a token, or an empty one beyond either end.
func (s Statement) at(i int) Token {
	if i < 0 || i >= len(s.tokens) {
		return Token{}
	}
	return s.tokens[i]
}

// StartsWith reports whether the first word is one of words.
func (s Statement) StartsWith(words ...string) bool { return s.at(0).is(words...) }

// IsQuery reports whether the statement starts as a SELECT can.
func (s Statement) IsQuery() bool {
	return s.StartsWith("select", "with", "from", "values", "table", "(", "pivot", "unpivot", "summarize")
}

// BeginsTransaction reports whether the statement is BEGIN.
func (s Statement) BeginsTransaction() bool { return s.StartsWith("begin", "start") }

// EndsTransaction reports whether the statement is COMMIT or ROLLBACK.
func (s Statement) EndsTransaction() bool { return s.StartsWith("commit", "end", "rollback", "abort") }

// Mentions reports whether any of words appears outside quotes.
func (s Statement) Mentions(words ...string) bool {
	return slices.ContainsFunc(s.tokens, func(t Token) bool { return t.is(words...) })
}

// Explained returns the statement that EXPLAIN or EXPLAIN ANALYZE is put before.
func (s Statement) Explained() (inner Statement, analyze bool, err error) {
	skip := 1
	switch {
	case s.at(1).is("analyze", "analyse"):
		skip, analyze = 2, true
	case s.at(1).is("(") && s.at(2).is("analyze", "analyse") && s.at(3).is(")"):
		skip, analyze = 4, true
	}
	inner = s.slice(skip, len(s.tokens))
	if len(inner.tokens) == 0 || inner.StartsWith("(") && !s.slice(skip+1, len(s.tokens)).IsQuery() {
		return s, false, errors.New("write EXPLAIN or EXPLAIN ANALYZE before a statement; there are no other options")
	}
	return inner, analyze, nil
}

// Setting reads SET name = value, SET name TO value or RESET name. The name may
// have dots. A reset, or the value DEFAULT, gives an empty value.
func (s Statement) Setting() (name, value string, ok bool) {
	first := 1
	if s.at(first).is("session", "local") {
		first++
	}
	parts, next := s.nameStartingAt(first)
	name = strings.ToLower(strings.Join(parts, "."))
	switch {
	case s.StartsWith("reset"):
		return name, "", next == len(s.tokens)
	case !s.StartsWith("set") || !s.at(next).is("=", "to") || next+1 == len(s.tokens):
		return "", "", false
	case next+2 < len(s.tokens):
		return name, s.slice(next+1, len(s.tokens)).Text(), true
	case s.at(next + 1).is("default"):
		return name, "", true
	}
	return name, s.at(next + 1).value(), true
}

// slice returns the tokens from first up to end as a statement.
func (s Statement) slice(first, end int) Statement {
	return Statement{script: s.script, tokens: s.tokens[first:end]}
}

// Changed returns the name of what a statement such as CREATE TABLE or DELETE changes, or nil.
func (s Statement) Changed() []string {
	if !s.StartsWith("create", "drop", "alter", "update", "delete", "truncate", "merge", "insert", "copy") {
		return nil
	}
	at := 1
	for s.at(at).Kind == Keyword && !s.at(at+1).is(".") {
		at++
	}
	name, _ := s.nameStartingAt(at)
	if s.copiedTo() >= 0 {
		return nil
	}
	return name
}

// Tables returns the dotted names that stand where a table does, each as its parts.
// One with an AT clause is left out, since that is rewritten as a call.
func (s Statement) Tables() [][]string {
	var names [][]string
	for i, token := range s.tokens {
		if token.Kind == TableName && !s.at(i+1).is(".") && s.atClause(i) < 0 {
			name, _ := s.nameEndingAt(i)
			names = append(names, name)
		}
	}
	return names
}

func (s Statement) nameStartingAt(first int) (parts []string, next int) {
	last := first
	for s.at(last + 1).is(".") {
		last += 2
	}
	parts, _ = s.nameEndingAt(last)
	return parts, last + 1
}

func (s Statement) nameEndingAt(last int) (parts []string, first int) {
	first = last
	for s.at(first - 1).is(".") {
		first -= 2
	}
	for i := first; i <= last; i += 2 {
		parts = append(parts, s.at(i).value())
	}
	return parts, first
}

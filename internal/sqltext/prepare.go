package sqltext

import (
	"errors"
	"strings"
)

// Prepared is PREPARE name [(type, …)] AS statement.
type Prepared struct {
	Name      string
	Types     []string
	Statement Statement
}

// Prepared reads a statement that starts with PREPARE.
func (s Statement) Prepared() (Prepared, error) {
	prepared, at := Prepared{Name: strings.ToLower(s.at(1).value())}, 2
	if s.at(at).is("(") {
		types, closing := s.list(at)
		for _, typ := range types {
			prepared.Types = append(prepared.Types, s.slice(typ.first, typ.end).Text())
		}
		at = closing + 1
	}
	if !s.at(at).is("as") || s.at(at+1).is("", "prepare", "execute", "deallocate") {
		return prepared, errors.New("write PREPARE name AS statement, or PREPARE name (type, …) AS statement")
	}
	prepared.Statement = s.slice(at+1, len(s.tokens))
	return prepared, nil
}

// An Argument is an expression in a call, with the name that it was given, if any.
type Argument struct {
	Name, Expression string
	// Text is the value, if IsText says that the expression is only a quoted text.
	Text   string
	IsText bool
}

// Executed reads a statement that starts with EXECUTE.
func (s Statement) Executed() (name string, arguments []Argument, err error) {
	end := 2
	if s.at(2).is("(") {
		items, closing := s.list(2)
		for _, item := range items {
			var argument Argument
			if s.at(item.first+1).is(":=", "=>") {
				argument.Name, item.first = s.at(item.first).value(), item.first+2
			}
			if item.first >= item.end {
				return "", nil, errors.New("EXECUTE has an empty argument")
			}
			argument.Expression, argument.Text = s.slice(item.first, item.end).Text(), s.at(item.first).value()
			argument.IsText = item.end == item.first+1 && strings.HasPrefix(argument.Expression, "'")
			arguments = append(arguments, argument)
		}
		end = closing + 1
	}
	if end != len(s.tokens) {
		return "", nil, errors.New("write EXECUTE name, or EXECUTE name (value, …)")
	}
	return strings.ToLower(s.at(1).value()), arguments, nil
}

// Deallocated reads DEALLOCATE [PREPARE] name. The name is empty for ALL.
func (s Statement) Deallocated() (name string, err error) {
	last := len(s.tokens) - 1
	switch {
	case last != 1 && (last != 2 || !s.at(1).is("prepare")):
		return "", errors.New("write DEALLOCATE name, or DEALLOCATE ALL")
	case s.at(last).is("all"):
		return "", nil
	}
	return strings.ToLower(s.at(last).value()), nil
}

// ExplainedAs returns a statement that starts with EXPLAIN, with another in place of the one explained.
func (s Statement) ExplainedAs(inner, other Statement) Statement {
	prefix := s.slice(0, len(s.tokens)-len(inner.tokens)).tokens
	return other.spliced([]splice{{0, 0, prefix}})
}

// list returns the items that are not empty after an opening bracket, and the closing bracket, or -1 if there is none.
func (s Statement) list(opening int) (items []span, closing int) {
	starts, closing := s.arguments(opening)
	for n, first := range starts {
		end := closing
		if n+1 < len(starts) {
			end = starts[n+1] - 1
		} else if s.at(end - 1).is(",") {
			end--
		}
		if first < end {
			items = append(items, span{first, end})
		}
	}
	return items, closing
}

// ReturnsRows reports whether the statement is of a kind that has a result.
func (s Statement) ReturnsRows() bool {
	verb := s.at(s.verb())
	switch {
	case verb.is("insert", "update", "delete", "merge"):
		return s.outerKeyword(0, "returning") >= 0
	case verb.is("copy"):
		return s.Mentions("return_files", "return_stats")
	case verb.is("pragma"):
		return !s.at(2).is("=") && !strings.HasPrefix(strings.ToLower(s.at(1).Text), "enable_") && !strings.HasPrefix(strings.ToLower(s.at(1).Text), "disable_")
	}
	return s.IsQuery() || s.StartsWith("explain", "show", "describe", "desc", "call", "pivot_wider", "pivot_longer")
}

// verb returns the token that says what a statement does, which is the first unless a change has a WITH clause.
func (s Statement) verb() int {
	if !s.StartsWith("with") {
		return 0
	}
	return max(0, s.outerKeyword(0, "insert", "update", "delete", "merge"))
}

// outerKeyword returns the first of some keywords from a token on that is outside brackets, or -1.
func (s Statement) outerKeyword(from int, words ...string) int {
	depth := 0
	for i := from; i < len(s.tokens); i++ {
		token := s.tokens[i]
		if depth += bracket(token); depth == 0 && token.Kind == Keyword && token.is(words...) {
			return i
		}
	}
	return -1
}

// ChangesConnection reports whether the statement may be one whose effect ends with its connection.
func (s Statement) ChangesConnection() bool {
	if s.StartsWith("create") {
		return s.at(1).is("temp", "temporary") || s.at(1).is("or") && s.at(3).is("temp", "temporary")
	}
	return s.BeginsTransaction() || s.StartsWith("use", "prepare") || s.StartsWith("set", "reset") && !s.at(1).is("global")
}

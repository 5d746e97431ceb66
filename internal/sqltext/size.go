package sqltext

import (
	"fmt"
	"strings"
)

// The limits of a statement, as docs/limits.md states them. DuckDB cannot be interrupted
// while it parses, and its time for a chain grows with the square of the length.
const (
	maxBytes     = 16 << 20
	maxDepth     = 1000
	maxListItems = 250_000
	maxChain     = 2000
	// minLimitedBytes is the length under which a shallow text can pass no limit.
	minLimitedBytes = 2 * maxChain
)

// A LimitError says which limit a statement is past.
type LimitError struct {
	// Nested is set for a limit on depth, and not on size.
	Nested  bool
	message string
}

func (e *LimitError) Error() string { return e.message }

func tooLarge(format string, args ...any) error {
	return &LimitError{message: fmt.Sprintf(format, args...)}
}

func tooDeep(format string, args ...any) error {
	return &LimitError{Nested: true, message: fmt.Sprintf(format, args...)}
}

// IsSmall reports whether a script is sure to be within the limits, which takes no tokens.
func IsSmall(script string) bool {
	return len(script) < minLimitedBytes && openings(script) <= maxPieceDepth
}

func openings(script string) int {
	return strings.Count(script, "(") + strings.Count(script, "[") + strings.Count(script, "{")
}

// level counts what stands directly within one pair of brackets.
type level struct{ commas, conditions, branches int }

// measure returns how deep the statement's brackets nest, and whether they pair up.
func (s Statement) measure() (deepest int, balanced bool, err error) {
	if size := s.tokens[len(s.tokens)-1].end() - s.tokens[0].Start; size > maxBytes {
		return 0, false, tooLarge("the statement has %d bytes, and the limit is %d MiB: put its data in a file, and read that", size, maxBytes>>20)
	}
	levels, balanced := []level{{}}, true
	for _, token := range s.tokens {
		switch step := bracket(token); {
		case step > 0:
			levels = append(levels, level{})
			deepest = max(deepest, len(levels)-1)
		case step < 0 && len(levels) == 1:
			balanced = false
		case step < 0:
			levels = levels[:len(levels)-1]
		default:
			if err := levels[len(levels)-1].count(token); err != nil {
				return 0, false, err
			}
		}
		if deepest > maxDepth {
			return 0, false, tooDeep("the statement nests brackets more than %d deep, which is the limit: give an inner part a name with WITH", maxDepth)
		}
	}
	return deepest, balanced && len(levels) == 1, nil
}

func (l *level) count(token Token) error {
	word := token.Text
	if token.Kind == Keyword {
		word = strings.ToLower(word)
	}
	switch word {
	case ",":
		l.commas, l.conditions = l.commas+1, 0
	case "and", "or":
		l.conditions++
	case "when", "join":
		l.conditions = 0
	case "union", "except", "intersect":
		*l = level{branches: l.branches + 1}
	}
	switch {
	case l.commas >= maxListItems:
		return tooLarge("the statement has a list of more than %d items, which is the limit: put them in a file or a table, and join to that", maxListItems)
	case l.conditions >= maxChain:
		return tooLarge("the statement joins more than %d conditions with AND and OR, which is the limit: use IN, or join to a table of the values", maxChain)
	case l.branches >= maxChain:
		return tooLarge("the statement combines more than %d queries with UNION, EXCEPT or INTERSECT, which is the limit: use VALUES, or insert them into a table in parts", maxChain)
	}
	return nil
}

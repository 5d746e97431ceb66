package sqltext

import (
	"regexp"
	"slices"
	"strings"
)

// Before DuckDB parses, it turns Unicode's spaces into plain ones wherever it sees no quotes.
// That pass misreads some quotes, such as E'\'', so what it does with a space depends
// on all the text before it, a parameter's value included.

// HasOddSpace reports whether text has a character that DuckDB may turn into a space.
func HasOddSpace(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool {
		return r >= 0xa0 && (r == 0xa0 || 0x2000 <= r && r <= 0x200f || r == 0x202f || r == 0x205f || r == 0x2060 || r == 0x3000 || r == 0xfeff)
	})
}

var openingQuote = regexp.MustCompile(`^(?:[a-zA-Z]?['"]|\$\w*\$)`)

// HasBareOddSpace reports whether such a character stands outside quotes, where it may or may not part two words.
func (s Statement) HasBareOddSpace() bool {
	return slices.ContainsFunc(s.tokens, func(t Token) bool { return HasOddSpace(t.Text) && !openingQuote.MatchString(t.Text) })
}

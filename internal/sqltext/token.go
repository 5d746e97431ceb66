// Package sqltext reads and edits a statement as a list of tokens, before it is
// parsed. It is where Scant's few additions to DuckDB's syntax are understood.
package sqltext

import (
	"slices"
	"strings"
)

// Kind is the part that a token plays. The values are DuckDB's.
type Kind string

// The kinds that Scant looks for.
const (
	Comment       Kind = "COMMENT"
	Identifier    Kind = "IDENTIFIER"
	Keyword       Kind = "KEYWORD"
	Number        Kind = "NUMBER_LITERAL"
	String        Kind = "STRING_LITERAL"
	TableFunction Kind = "TABLE_FUNCTION"
	TableName     Kind = "TABLE_NAME"
	Terminator    Kind = "TERMINATOR"
)

// Token is a word, literal or sign, as it was typed.
type Token struct {
	Kind Kind
	// Start is an offset in bytes.
	Start int
	Text  string
}

func (t Token) end() int { return t.Start + len(t.Text) }

// is reports whether the token is one of the unquoted words or signs.
func (t Token) is(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(t.Text, word) })
}

// value returns the token's text without its quotes.
func (t Token) value() string {
	for _, quote := range []string{`"`, `'`} {
		if len(t.Text) >= 2 && strings.HasPrefix(t.Text, quote) && strings.HasSuffix(t.Text, quote) {
			return strings.ReplaceAll(t.Text[1:len(t.Text)-1], quote+quote, quote)
		}
	}
	return t.Text
}

// QuoteName writes any text as an identifier.
func QuoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// QuoteString writes any text as a string literal.
func QuoteString(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

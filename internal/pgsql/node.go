// Package pgsql reads a client's statement as tokens nested by their brackets, which
// is enough to recognise and edit PostgreSQL's forms. It takes microseconds, and text
// that is not edited is written back byte for byte. It decides nothing about what a
// client may run: the edited text is judged afterwards, by DuckDB's own parser.
package pgsql

import (
	"slices"
	"strings"

	"github.com/scant-sql/scant/internal/sqltext"
)

// Kind is the sort of a Node.
type Kind uint8

// The zero Kind is that of a place beyond either end of a List.
const (
	Word Kind = iota + 1
	QuotedName
	String
	Number
	Parameter
	Sign
	// Group is a pair of brackets. Its Text is the opening one.
	Group
)

// A Node is a token, or a pair of brackets with what they hold.
type Node struct {
	Kind Kind
	// Space is the white space and comments before the node.
	Space  string
	Text   string
	Inside List
	// closing is a group's closing bracket, with the space before it.
	closing string
}

// A List is the nodes at one depth of brackets.
type List []Node

// Name returns a quoted identifier.
func Name(name string) Node { return Node{Kind: QuotedName, Space: " ", Text: sqltext.QuoteName(name)} }

// Literal returns a string constant.
func Literal(text string) Node {
	return Node{Kind: String, Space: " ", Text: sqltext.QuoteString(text)}
}

// Parens returns the nodes in round brackets.
func Parens(inside List) Node {
	return Node{Kind: Group, Space: " ", Text: "(", Inside: inside, closing: ")"}
}

// Is reports whether the node is one of the unquoted words, signs or opening brackets.
func (n Node) Is(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		return len(word) == len(n.Text) && strings.EqualFold(word, n.Text)
	})
}

// IsName reports whether the node could be an identifier.
func (n Node) IsName() bool { return n.Kind == Word || n.Kind == QuotedName }

// Value returns a word in lower case, and a quoted name or a string without its quotes.
func (n Node) Value() string {
	switch {
	case n.Kind == Word:
		return strings.ToLower(n.Text)
	case n.Kind != QuotedName && n.Kind != String:
		return n.Text
	}
	switch quote := n.Text[:1]; quote {
	case "$":
		tag := strings.Index(n.Text[1:], "$") + 2
		return n.Text[tag : len(n.Text)-tag]
	case "e", "E":
		return unescape(n.Text[2 : len(n.Text)-1])
	default:
		return strings.ReplaceAll(n.Text[1:len(n.Text)-1], quote+quote, quote)
	}
}

// At returns a node, or a zero one beyond either end.
func (l List) At(i int) Node {
	if i < 0 || i >= len(l) {
		return Node{}
	}
	return l[i]
}

// Take removes the words from the start of the list, if they are all there in this order.
func (l *List) Take(words ...string) bool {
	for i, word := range words {
		if !l.At(i).Is(word) {
			return false
		}
	}
	*l = (*l)[len(words):]
	return true
}

// Has reports whether any of the words stands outside brackets.
func (l List) Has(words ...string) bool {
	return slices.ContainsFunc(l, func(n Node) bool { return n.Is(words...) })
}

// Split cuts the list at each of the separators. An empty list has no parts.
func (l List) Split(separators ...string) []List {
	if len(l) == 0 {
		return nil
	}
	var parts []List
	start := 0
	for i, node := range l {
		if node.Is(separators...) {
			parts, start = append(parts, l[start:i]), i+1
		}
	}
	return append(parts, l[start:])
}

// DottedName returns the parts of the name that starts the list, and what follows it.
func (l List) DottedName() (parts []string, rest List) {
	if !l.At(0).IsName() {
		return nil, l
	}
	parts, rest = []string{l[0].Value()}, l[1:]
	for rest.At(0).Is(".") && rest.At(1).IsName() {
		parts, rest = append(parts, rest[1].Value()), rest[2:]
	}
	return parts, rest
}

// Each calls visit for every node at every depth.
func (l List) Each(visit func(*Node)) {
	for i := range l {
		visit(&l[i])
		l[i].Inside.Each(visit)
	}
}

// Clone returns a copy that shares no node with the list.
func (l List) Clone() List {
	clone := slices.Clone(l)
	for i := range clone {
		clone[i].Inside = clone[i].Inside.Clone()
	}
	return clone
}

// String returns the nodes as SQL.
func (l List) String() string {
	var text strings.Builder
	l.write(&text)
	return text.String()
}

func (l List) write(text *strings.Builder) {
	for _, node := range l {
		text.WriteString(node.Space)
		text.WriteString(node.Text)
		node.Inside.write(text)
		text.WriteString(node.closing)
	}
}

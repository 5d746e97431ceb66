// Package shell reads what a user types: it edits, colours, completes and remembers it.
// It runs nothing.
package shell

import (
	"regexp"
	"strings"

	"github.com/scant-sql/scant/internal/sqltext"
)

type kind int

const (
	space kind = iota
	comment
	word
	quotedName
	text
	number
	sign
	// command is a line such as .tables or \dt, where a statement could start.
	command
)

// A token is a piece of input. This lexer needs no connection, so it can run at each key,
// and takes unfinished input.
type token struct {
	kind  kind
	start int
	text  string
	// open is set for a quote or comment that has no end.
	open bool
}

func (t token) is(words ...string) bool {
	for _, candidate := range words {
		if strings.EqualFold(t.text, candidate) {
			return true
		}
	}
	return false
}

func (t token) isName() bool { return t.kind == word || t.kind == quotedName }

// name returns the text without its quotes.
func (t token) name() string {
	if t.kind != quotedName && t.kind != text {
		return t.text
	}
	quote, inner := t.text[:1], t.text[1:]
	if !t.open {
		inner = inner[:len(inner)-1]
	}
	return strings.ReplaceAll(inner, quote+quote, quote)
}

var (
	commandLine = regexp.MustCompile(`^(?:\.(?:[a-zA-Z][^\n]*|$)|\\[^\n]*|(?i:help|quit|exit)[ \t;\r]*(?:\n|$))`)
	numeral     = regexp.MustCompile(`^\d[\d_]*(?:\.\d*)?(?:[eE][+-]?\d+)?`)
)

func lex(input string) (tokens []token) {
	atStart := true
	for at := 0; at < len(input); {
		t := token{start: at}
		var length int
		if atStart {
			t.kind, length = command, len(commandLine.FindString(input[at:]))
		}
		if length == 0 {
			t.kind, length = next(input[at:])
		}
		if t.open = length < 0; t.open {
			length = len(input) - at
		}
		t.text, at = input[at:at+length], at+length
		if t.kind != space && t.kind != comment {
			atStart = t.kind == command || t.text == ";"
		}
		tokens = append(tokens, t)
	}
	return tokens
}

var enclosedKinds = map[sqltext.Kind]kind{sqltext.Comment: comment, sqltext.Identifier: quotedName, sqltext.String: text}

// next returns the length of the first token, or -1 if it has no end.
func next(rest string) (kind, int) {
	if enclosed, length := sqltext.Enclosed(rest); length != 0 {
		return enclosedKinds[enclosed], length
	}
	switch first := rest[0]; {
	case strings.IndexByte(" \t\r\n\f", first) >= 0:
		return space, 1
	case '0' <= first && first <= '9':
		return number, len(numeral.FindString(rest))
	case sqltext.IsWordByte(first):
		length := 1
		for length < len(rest) && (sqltext.IsWordByte(rest[length]) || rest[length] == '$') {
			length++
		}
		return word, length
	}
	return sign, 1
}

// Package shell reads what a user types: it edits, colours, completes and remembers it.
// It runs nothing.
package shell

import (
	"regexp"
	"strings"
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
	dollarQuote = regexp.MustCompile(`^\$(?:[\pL_][\pL\d_]*)?\$`)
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

// next returns the length of the first token, or -1 if it has no end.
func next(rest string) (kind, int) {
	switch first := rest[0]; {
	case strings.IndexByte(" \t\r\n\f", first) >= 0:
		return space, 1
	case strings.HasPrefix(rest, "--"):
		line, _, _ := strings.Cut(rest, "\n")
		return comment, len(line)
	case strings.HasPrefix(rest, "/*"):
		return comment, commentLength(rest)
	case first == '"':
		return quotedName, quotedLength(rest, 0, false)
	case first == '\'':
		return text, quotedLength(rest, 0, false)
	case strings.HasPrefix(rest, "e'") || strings.HasPrefix(rest, "E'"):
		return text, quotedLength(rest, 1, true)
	case first == '$' && dollarQuote.MatchString(rest):
		tag := dollarQuote.FindString(rest)
		if end := strings.Index(rest[len(tag):], tag); end >= 0 {
			return text, end + 2*len(tag)
		}
		return text, -1
	case '0' <= first && first <= '9':
		return number, len(numeral.FindString(rest))
	case first != '$' && inWord(rune(first)):
		return word, len(rest) - len(strings.TrimLeftFunc(rest, inWord))
	}
	return sign, 1
}

func inWord(r rune) bool {
	return r == '_' || r == '$' || r > '\x7f' || '0' <= r && r <= '9' || 'a' <= r|' ' && r|' ' <= 'z'
}

func quotedLength(rest string, opening int, backslashes bool) int {
	quote := rest[opening]
	for at := opening + 1; at < len(rest); at++ {
		switch {
		case backslashes && rest[at] == '\\', rest[at] == quote && at+1 < len(rest) && rest[at+1] == quote:
			at++
		case rest[at] == quote:
			return at + 1
		}
	}
	return -1
}

func commentLength(rest string) int {
	depth := 0
	for at := 0; at+1 < len(rest); at++ {
		switch rest[at : at+2] {
		case "/*":
			depth, at = depth+1, at+1
		case "*/":
			if depth, at = depth-1, at+1; depth == 0 {
				return at + 1
			}
		}
	}
	return -1
}

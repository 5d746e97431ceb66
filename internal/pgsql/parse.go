package pgsql

import (
	"strconv"
	"strings"
)

const (
	// maxDepth bounds the recursion of everything that walks a List.
	maxDepth = 500
	// maxNodes bounds the memory, since a node is far larger than its text.
	maxNodes = 100_000
)

const operatorSigns = "+-*/<>=~!@#%^&|"

// Parse reads one statement, and drops the semicolons and comments after it. It fails
// on a bracket, quote or comment that is not closed, which DuckDB's parser can explain,
// and on a statement that is too deep or too long.
func Parse(sql string) (statement List, ok bool) {
	p := parser{rest: sql}
	statement, _, ok = p.list("", 0)
	for statement.At(len(statement) - 1).Is(";") {
		statement = statement[:len(statement)-1]
	}
	return statement, ok
}

// MustParse is Parse for the program's own SQL.
func MustParse(sql string) List {
	list, ok := Parse(sql)
	if !ok {
		panic("pgsql: cannot read " + sql)
	}
	return list
}

type parser struct {
	rest  string
	nodes int
}

func (p *parser) take(length int) string {
	text := p.rest[:length]
	p.rest = p.rest[length:]
	return text
}

// list reads up to and including a closing bracket, or to the end if that is empty.
func (p *parser) list(bracket string, depth int) (list List, closing string, ok bool) {
	for ; depth <= maxDepth && p.nodes <= maxNodes; p.nodes++ {
		length := spaceLength(p.rest)
		switch {
		case length < 0:
			return nil, "", false
		case length == len(p.rest):
			return list, "", bracket == ""
		case strings.IndexByte(")]}", p.rest[length]) >= 0:
			closing = p.take(length + 1)
			return list, closing, closing[length:] == bracket
		}
		node := Node{Space: p.take(length)}
		if node.Kind, length = token(p.rest); length < 0 {
			break
		}
		node.Text = p.take(length)
		if node.Kind == Group {
			which := strings.Index("([{", node.Text)
			if node.Inside, node.closing, ok = p.list(")]}"[which:which+1], depth+1); !ok {
				break
			}
		}
		list = append(list, node)
	}
	return nil, "", false
}

// spaceLength is negative for a comment that does not end.
func spaceLength(text string) int {
	at, depth := 0, 0
	for at < len(text) {
		switch rest := text[at:]; {
		case strings.HasPrefix(rest, "/*"):
			at, depth = at+2, depth+1
		case depth > 0 && strings.HasPrefix(rest, "*/"):
			at, depth = at+2, depth-1
		case depth > 0 || strings.IndexByte(" \t\n\r\f", rest[0]) >= 0:
			at++
		case strings.HasPrefix(rest, "--"):
			at += span(rest, func(b byte) bool { return b != '\n' && b != '\r' })
		default:
			return at
		}
	}
	if depth > 0 {
		return -1
	}
	return at
}

// token measures the token that starts text. The length is negative if it does not end.
func token(text string) (kind Kind, length int) {
	switch first := text[0]; {
	case first == '\'':
		return String, quotedLength(text, 0, false)
	case first == '"':
		return QuotedName, quotedLength(text, 0, false)
	case (first == 'e' || first == 'E') && strings.HasPrefix(text[1:], "'"):
		return String, quotedLength(text, 1, true)
	case first == '$':
		return dollarToken(text)
	case isDigit(first):
		return Number, span(text, func(b byte) bool { return isLetterOrDigit(b) || b == '.' })
	case isLetterOrDigit(first):
		return Word, span(text, func(b byte) bool { return isLetterOrDigit(b) || b == '$' })
	case first == '(' || first == '[' || first == '{':
		return Group, 1
	case strings.HasPrefix(text, "::") || strings.HasPrefix(text, ":="):
		return Sign, 2
	case strings.IndexByte(operatorSigns, first) < 0:
		return Sign, 1
	}
	// A sign of a number, or a comment, is no part of the operator before it.
	for length = 1; length < len(text) && strings.IndexByte(operatorSigns[2:], text[length]) >= 0; length++ {
		if strings.HasPrefix(text[length:], "/*") {
			break
		}
	}
	return Sign, length
}

func quotedLength(text string, opening int, backslashes bool) int {
	quote := text[opening]
	for at := opening + 1; at < len(text); at++ {
		switch {
		case text[at] == quote && (at+1 == len(text) || text[at+1] != quote):
			return at + 1
		case text[at] == quote || backslashes && text[at] == '\\':
			at++
		}
	}
	return -1
}

func dollarToken(text string) (Kind, int) {
	if digits := span(text[1:], isDigit); digits > 0 {
		return Parameter, 1 + digits
	}
	name := 1 + span(text[1:], isLetterOrDigit)
	if !strings.HasPrefix(text[name:], "$") {
		return Sign, name // DuckDB's named parameter.
	}
	tag := text[:name+1]
	body := strings.Index(text[len(tag):], tag)
	if body < 0 {
		return String, -1
	}
	return String, body + 2*len(tag)
}

func span(text string, wanted func(byte) bool) int {
	length := 0
	for length < len(text) && wanted(text[length]) {
		length++
	}
	return length
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func isLetterOrDigit(b byte) bool {
	return isDigit(b) || 'a' <= b|0x20 && b|0x20 <= 'z' || b == '_' || b >= 0x80
}

// unescape reads the body of an E'…' string.
func unescape(body string) string {
	var text []byte
	for body != "" {
		r, multibyte, tail, err := strconv.UnquoteChar(body, '\'')
		switch {
		case err != nil: // A doubled quote, or a backslash before an ordinary character.
			text, tail = append(text, body[1]), body[2:]
		case multibyte:
			text = append(text, string(r)...)
		default:
			text = append(text, byte(r))
		}
		body = tail
	}
	return string(text)
}

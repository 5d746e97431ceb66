package pgsql

import (
	"strconv"
	"strings"

	"github.com/scant-sql/scant/internal/sqltext"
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
	for at := 0; ; {
		at += span(text[at:], func(b byte) bool { return strings.IndexByte(" \t\n\r\f", b) >= 0 })
		if rest := text[at:]; !strings.HasPrefix(rest, "--") && !strings.HasPrefix(rest, "/*") {
			return at
		}
		_, length := sqltext.Enclosed(text[at:])
		if length < 0 {
			return length
		}
		at += length
	}
}

// token measures the token that starts text. The length is negative if it does not end.
func token(text string) (kind Kind, length int) {
	switch enclosed, length := sqltext.Enclosed(text); {
	case length == 0:
	case enclosed == sqltext.Identifier:
		return QuotedName, length
	default:
		return String, length
	}
	switch first := text[0]; {
	case first == '$' && span(text[1:], isDigit) > 0:
		return Parameter, 1 + span(text[1:], isDigit)
	case first == '$': // DuckDB's named parameter.
		return Sign, 1 + span(text[1:], sqltext.IsWordByte)
	case isDigit(first):
		return Number, span(text, func(b byte) bool { return sqltext.IsWordByte(b) || b == '.' })
	case sqltext.IsWordByte(first):
		return Word, span(text, func(b byte) bool { return sqltext.IsWordByte(b) || b == '$' })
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

func span(text string, wanted func(byte) bool) int {
	length := 0
	for length < len(text) && wanted(text[length]) {
		length++
	}
	return length
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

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

package sqltext

import (
	"slices"
)

// DuckDB finds the part that each token plays by parsing without its memo, in a time that
// doubles with each level of brackets. So a deep text is shown to it in shallow pieces.
const (
	shallowDepth = 6
	// maxPieceDepth bounds what is left of brackets that have no stand-in.
	maxPieceDepth = 12
	// longList is the count of tokens from which it pays not to show it an IN list.
	longList = 1000
)

// A Tokenizer is DuckDB's. It tells only words from signs and literals after a syntax error.
type Tokenizer func(text string) ([]Token, error)

// Tokenize returns a script's tokens, or an error if a statement is past a limit.
func Tokenize(script string, tokenizer Tokenizer) ([]Token, error) {
	if openings(script) <= shallowDepth && len(script) < minLimitedBytes {
		return tokenizer(script)
	}
	tokens, err := lex(script, tokenizer)
	if err != nil {
		return nil, err
	}
	deepest, hasLongList := 0, false
	for _, statement := range Split(script, tokens) {
		depth, balanced, err := statement.measure()
		if err != nil {
			return nil, err
		}
		if !balanced && depth > shallowDepth {
			return tokens, nil // The parser will say what is wrong.
		}
		deepest = max(deepest, depth)
		for i := range statement.tokens {
			hasLongList = hasLongList || balanced && statement.opensLongList(i)
		}
	}
	if deepest <= shallowDepth && !hasLongList {
		return tokenizer(script)
	}
	tokens = slices.DeleteFunc(tokens, func(t Token) bool { return t.Kind == Comment })
	c := &classifier{Statement: Statement{script: script, tokens: tokens}, tokenizer: tokenizer}
	var whole piece
	for c.next < len(tokens) {
		whole.add(c.contents())
		if c.next < len(tokens) { // A bracket that closes nothing.
			whole.parts = append(whole.parts, c.take())
		}
	}
	c.classify("", whole)
	return tokens, c.err
}

// opensLongList reports whether a token is the bracket of an IN list that starts with many plain values.
func (s Statement) opensLongList(i int) bool {
	return s.at(i).Text == "(" && s.at(i-1).is("in") && i+longList < len(s.tokens) &&
		!slices.ContainsFunc(s.tokens[i+1:i+longList], func(t Token) bool { return bracket(t) != 0 })
}

// lex returns a script's tokens without their parts in the grammar, in linear time.
func lex(script string, tokenizer Tokenizer) ([]Token, error) {
	const syntaxError = ") "
	tokens, err := tokenizer(syntaxError + script)
	if err != nil || len(tokens) == 0 {
		return nil, err
	}
	for i := range tokens {
		tokens[i].Start -= len(syntaxError)
	}
	return tokens[1:], nil
}

// A piece is a stretch of tokens in which stand-ins have replaced some brackets' contents.
type piece struct {
	parts []part
	depth int
}

// A part is a token of the script, or else the text of a stand-in.
type part struct {
	token   *Token
	standIn string
}

func (p *piece) add(other piece) {
	p.parts, p.depth = append(p.parts, other.parts...), max(p.depth, other.depth)
}

// A classifier gives the tokens their kinds, from the innermost brackets outward.
type classifier struct {
	Statement
	tokenizer Tokenizer
	next      int
	err       error
}

func (c *classifier) take() part {
	c.next++
	return part{token: &c.tokens[c.next-1]}
}

// contents reads up to a closing bracket.
func (c *classifier) contents() piece {
	var p piece
	for c.next < len(c.tokens) && bracket(c.at(c.next)) >= 0 {
		if bracket(c.at(c.next)) > 0 {
			p.add(c.group())
		} else {
			p.parts = append(p.parts, c.take())
		}
	}
	return p
}

// group reads a pair of brackets. What they hold is classified by itself if it can name
// tables, and otherwise needs no more than it has.
func (c *classifier) group() piece {
	first := c.next
	p := piece{parts: []part{c.take()}}
	inside := c.contents()
	switch form := c.formOf(first, c.next); {
	case form == subquery:
		c.classify("", inside)
		inside = piece{parts: []part{{standIn: "SELECT 1"}}}
		if c.at(first + 1).is("(") { // The outer brackets may be a call's.
			inside = piece{parts: []part{{standIn: "(SELECT 1)"}}, depth: 1}
		}
	case form == joinedTables:
		c.classify("FROM", inside)
		inside = piece{parts: []part{{standIn: "a CROSS JOIN b"}}}
	case inside.depth+1 >= shallowDepth/2, c.opensLongList(first):
		if text := c.standInFor(first, c.next); text != "" {
			inside = piece{parts: []part{{standIn: text}}}
		} else if inside.depth >= maxPieceDepth && c.err == nil {
			c.err = tooDeep("the statement nests %s(…) more than %d deep, which is the limit: give an inner part a name of its own", c.at(first-1).Text, maxPieceDepth)
		}
	}
	p.add(inside)
	if p.depth++; c.next < len(c.tokens) {
		p.parts = append(p.parts, c.take())
	}
	return p
}

func (c *classifier) classify(prefix string, p piece) {
	if c.err != nil {
		return
	}
	text := []byte(prefix)
	starts := map[int]*Token{}
	var last *Token
	for _, part := range p.parts {
		if last == nil || part.token == nil || last.end() < part.token.Start {
			text = append(text, ' ')
		}
		if last = part.token; last == nil {
			text = append(text, part.standIn...)
		} else {
			starts[len(text)], text = last, append(text, last.Text...)
		}
	}
	var found []Token
	found, c.err = c.tokenizer(string(text))
	for _, token := range found {
		if original := starts[token.Start]; original != nil {
			original.Kind = token.Kind
		}
	}
}

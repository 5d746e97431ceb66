package shell

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/scant-sql/scant/internal/display"
	"github.com/scant-sql/scant/internal/sqltext"
)

// A Completer finds what can follow the text before the cursor.
type Completer struct {
	// Names may be replaced between lines.
	Names Names
	// Current is the source that USE has chosen, or "".
	Current string
	// Commands are the shell's own.
	Commands map[string]Argument

	memo *memo
	wait time.Duration
}

// An Argument says what a command takes.
type Argument struct {
	Words []string
	// After is SQL that the argument could follow, such as "FROM".
	After string
	// Source is set if it is a source's name.
	Source bool
}

// NewCompleter returns a completer, which must be closed.
func NewCompleter() *Completer { return &Completer{memo: newMemo(), wait: tabWait} }

// Close stops the look-ups and waits for them.
func (c *Completer) Close() { c.memo.close() }

// Forget drops what is known of a source, or for "" of the local tables.
func (c *Completer) Forget(source string) {
	maps.DeleteFunc(c.memo.answers, func(q question, _ *answer) bool { return q.what != "functions" && strings.EqualFold(q.source, source) })
}

// A completion is what can replace the text from start to the cursor.
type completion struct {
	start   int
	choices []string
	note    string
	// partial is set while more choices may come.
	partial bool
}

func (c *Completer) complete(before, after string) completion {
	tokens := lex(before)
	if n := len(tokens); n > 0 && tokens[n-1].kind == command && strings.ContainsAny(tokens[n-1].text[:1], `.\`) {
		return c.completeCommand(tokens[n-1], after)
	}
	typed := token{kind: word, start: len(before)}
	if n := len(tokens); n > 0 {
		switch last := tokens[n-1]; {
		case last.kind == word, last.kind == quotedName && last.open:
			typed, tokens = last, tokens[:n-1]
		case last.kind != space && last.kind != sign:
			return completion{}
		}
	}
	tokens = statementOf(tokens)
	var qualifier []string
	for n := len(tokens); n >= 2 && tokens[n-1].text == "." && tokens[n-2].isName(); n = len(tokens) {
		qualifier, tokens = slices.Insert(qualifier, 0, tokens[n-2].name()), tokens[:n-2]
	}

	l := &lookup{names: c.Names, memo: c.memo, deadline: time.Now().Add(c.wait)}
	s := search{lookup: l, current: c.Current, typed: typed}
	rest, _, _ := strings.Cut(after, ";")
	mentions := mentionsIn(slices.Concat(tokens, []token{{kind: sign}}, statementOf(lex("x "+rest))))
	switch {
	case len(tokens) == 0 && qualifier == nil:
		s.offerKeywords(verbs)
	case wantsTable(tokens):
		s.offerTables(qualifier)
	case qualifier != nil:
		if !s.offerColumnsOf(qualifier, mentions) {
			s.offerTables(qualifier)
		}
	default:
		s.offerValues(mentions)
	}
	slices.Sort(s.choices)
	return completion{typed.start, slices.Compact(s.choices), l.note, l.pending}
}

func (c *Completer) completeCommand(line token, after string) completion {
	name, argument, hasArgument := strings.Cut(line.text, " ")
	words, typed := slices.Sorted(maps.Keys(c.Commands)), name
	if takes := c.Commands[name]; hasArgument && takes.After != "" {
		found := c.complete(takes.After+" "+argument, after)
		found.start += line.start + len(name) - len(takes.After)
		return found
	} else if hasArgument {
		if words, typed = takes.Words, strings.TrimLeft(argument, " "); takes.Source {
			words = c.Names.Sources()
		}
	}
	found := completion{start: line.start + len(line.text) - len(typed)}
	for _, choice := range words {
		if hasPrefixFold(choice, typed) && choice == display.Printable(choice) {
			found.choices = append(found.choices, choice+" ")
		}
	}
	return found
}

// statementOf returns the tokens that count in the last statement.
func statementOf(tokens []token) (kept []token) {
	for _, t := range tokens {
		switch {
		case t.text == ";" || t.kind == command:
			kept = nil
		case t.kind != space && t.kind != comment:
			kept = append(kept, t)
		}
	}
	return kept
}

// wantsTable reports whether a table's name can follow the tokens.
func wantsTable(tokens []token) bool {
	n := len(tokens)
	switch {
	case n == 0:
		return false
	case tokens[n-1].is("from"):
		return n < 2 || !tokens[n-2].is("distinct")
	case tokens[n-1].is("desc"):
		return n == 1
	case tokens[n-1].text != ",":
		return tokens[n-1].is("join", "describe", "summarize", "table", "into", "update", "use", "copy", "pivot", "unpivot", "detach")
	}
	depth := 0
	for _, t := range slices.Backward(tokens) {
		switch {
		case t.is(")", "]"):
			depth++
		case t.is("(", "["):
			depth--
		}
		if depth < 0 || depth == 0 && t.is("from", "select", "where", "by", "set", "having", "values", "using") {
			return t.is("from")
		}
	}
	return false
}

// A mention is a table in a statement.
type mention struct {
	name  []string
	alias string
}

func mentionsIn(tokens []token) (mentions []mention) {
	for i := 1; i < len(tokens); i++ {
		if !tokens[i].isName() || !wantsTable(tokens[:i]) {
			continue
		}
		m := mention{name: []string{tokens[i].name()}}
		for ; i+2 < len(tokens) && tokens[i+1].text == "." && tokens[i+2].isName(); i += 2 {
			m.name = append(m.name, tokens[i+2].name())
		}
		m.alias = m.name[len(m.name)-1]
		rest := tokens[i+1:]
		if len(rest) > 0 && rest[0].is("as") {
			rest = rest[1:]
		}
		if len(rest) > 0 && rest[0].isName() && !isKeyword(rest[0]) {
			m.alias = rest[0].name()
		}
		mentions = append(mentions, m)
	}
	return mentions
}

func hasPrefixFold(name, prefix string) bool {
	return strings.HasPrefix(strings.ToLower(name), strings.ToLower(prefix))
}

var plainName = regexp.MustCompile(`^[\pL_][\pL\d_]*$`)

func quoted(name string) string {
	if plainName.MatchString(name) && !slices.Contains(reserved, strings.ToUpper(name)) {
		return name
	}
	return sqltext.QuoteName(name)
}

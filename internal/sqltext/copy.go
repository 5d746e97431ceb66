package sqltext

import (
	"slices"
	"strings"
)

// Copy is what follows TO in a COPY to a file.
type Copy struct {
	// Path is an SQL expression, and Name its value if it is a plain text or name.
	Path, Name string
	Options    []CopyOption
	// Bare holds the options in PostgreSQL's old form, without brackets.
	Bare string
}

// A CopyOption is one name in brackets, in lower case, with the SQL after it.
type CopyOption struct{ Name, Value string }

// Word returns the value in lower case and without quotes.
func (o CopyOption) Word() string { return strings.ToLower(Token{Text: o.Value}.value()) }

// Option finds an option.
func (c *Copy) Option(name string) (CopyOption, bool) {
	at := slices.IndexFunc(c.Options, func(o CopyOption) bool { return o.Name == name })
	if at < 0 {
		return CopyOption{}, false
	}
	return c.Options[at], true
}

// Drop removes an option.
func (c *Copy) Drop(name string) {
	c.Options = slices.DeleteFunc(c.Options, func(o CopyOption) bool { return o.Name == name })
}

// To returns the end of the statement, from TO on, with another path.
func (c *Copy) To(path string) string { return c.to(QuoteString(path)) }

// WithoutOption returns the statement, less one option if it is a COPY to a file.
func (s Statement) WithoutOption(name string) string {
	frame, ok := s.copyFrame()
	if !ok {
		return s.Text()
	}
	frame.Copy.Drop(name)
	return frame.Around(frame.Query) + frame.Copy.to(frame.Copy.Path)
}

func (c *Copy) to(path string) string {
	to := " TO " + path + " " + c.Bare
	if len(c.Options) == 0 {
		return to
	}
	options := make([]string, len(c.Options))
	for i, option := range c.Options {
		options[i] = QuoteName(option.Name) + " " + option.Value
		if plainWord(option.Name) {
			options[i] = option.Name + " " + option.Value
		}
	}
	return to + "(" + strings.Join(options, ", ") + ")"
}

func plainWord(word string) bool {
	return word != "" && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz0123456789_") == ""
}

// copiedTo returns the TO of a COPY to somewhere, or -1.
func (s Statement) copiedTo() int {
	_, to := s.nameStartingAt(1)
	if s.at(1).is("(") {
		to = 1
	}
	if s.at(to).is("(") {
		_, closing := s.arguments(to)
		to = closing + 1
	}
	if !s.StartsWith("copy") || !s.at(to).is("to") {
		return -1
	}
	return to
}

func (s Statement) copyFrame() (Frame, bool) {
	to := s.copiedTo()
	if to < 0 || to+1 == len(s.tokens) {
		return Frame{}, false
	}
	frame := Frame{Verb: "Copy", Before: "COPY (", After: ")", Copy: &Copy{}}
	switch _, columns := s.nameStartingAt(1); {
	case s.at(1).is("("):
		frame.Query = s.text(2, to-1)
	case columns < to:
		frame.Query = "SELECT " + s.text(columns+1, to-1) + " FROM " + s.text(1, columns)
	default:
		frame.Query = "FROM " + s.text(1, to)
	}

	path := s.at(to + 1)
	name, at := s.nameStartingAt(to + 1)
	switch {
	case path.is("("):
		_, closing := s.arguments(to + 1)
		at = closing + 1
	case path.is("$") || path.is("?") && s.at(to+2).Kind == Number:
		at++
	case path.is("stdout"):
		frame.Copy.Name = "/dev/stdout"
	case path.Kind != String && path.Kind != bound || strings.HasPrefix(path.Text, "'"):
		frame.Copy.Name = strings.Join(name, ".")
	}
	if at <= to || at > len(s.tokens) {
		return Frame{}, false
	}
	frame.Copy.Path = s.text(to+1, at)

	if s.at(at).is("with") && s.at(at+1).is("(") {
		at++
	}
	if !s.at(at).is("(") {
		frame.Copy.Bare = s.text(at, len(s.tokens))
		return frame, true
	}
	options, closing := s.list(at)
	for _, option := range options {
		frame.Copy.Options = append(frame.Copy.Options, CopyOption{strings.ToLower(s.at(option.first).value()), s.text(option.first+1, option.end)})
	}
	return frame, closing == len(s.tokens)-1
}

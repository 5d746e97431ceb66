package sqltext

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// PathOption is the option that a call's first argument sets, if it has no name,
// and that the path of a COPY sets.
const PathOption = "path"

// A Write sends a query's rows to a source's table. It is one of:
//
//	COPY (query) TO source.table[(name := value, …)] [(name value, …)]
//	COPY (query) TO 'path' (FORMAT source.table, name value, …)
//	INSERT [OVERWRITE] INTO source.table[(name := value, …)] [(column, …) | BY NAME] query
type Write struct {
	Table []string
	// Options are SQL expressions, each for a struct or NULL.
	Options   []string
	Overwrite bool
	// Insert is set when the rows must be fitted to the table's columns.
	Insert  bool
	Columns []string
	ByName  bool
	Query   string
}

// Write reads the statement as a write to a table for which owns is true. It
// returns nil for any other statement.
func (s Statement) Write(owns func(name []string) bool) (*Write, error) {
	switch {
	case s.StartsWith("insert"):
		return s.insert(owns)
	case s.StartsWith("copy"):
		return s.copyTo(owns)
	}
	return nil, nil
}

func (s Statement) insert(owns func([]string) bool) (*Write, error) {
	w := &Write{Insert: true, Overwrite: s.at(1).is("overwrite")}
	at := 1
	for s.at(at).is("overwrite", "into", "table") {
		at++
	}
	if w.Table, at = s.nameStartingAt(at); !owns(w.Table) {
		return nil, nil
	}
	at, err := s.callOptions(w, at)
	if err != nil {
		return nil, err
	}
	if columns, closing := s.arguments(at); s.at(at).is("(") && closing > at && !s.slice(at+1, closing).IsQuery() {
		for _, column := range columns {
			w.Columns = append(w.Columns, s.at(column).value())
		}
		at = closing + 1
	} else if s.at(at).is("by") && s.at(at+1).is("name", "position") {
		w.ByName = s.at(at + 1).is("name")
		at += 2
	}
	if at >= len(s.tokens) || !s.slice(at, len(s.tokens)).IsQuery() {
		return nil, fmt.Errorf("INSERT INTO %s needs a query or VALUES after it", strings.Join(w.Table, "."))
	}
	w.Query = s.slice(at, len(s.tokens)).Text()
	return w, nil
}

func (s Statement) copyTo(owns func([]string) bool) (*Write, error) {
	_, to := s.nameStartingAt(1)
	if s.at(1).is("(") {
		_, closing := s.arguments(1)
		to = closing + 1
	}
	if !s.at(to).is("to") {
		return nil, nil
	}
	w := &Write{Query: s.slice(1, to).Text()}
	if !s.at(1).is("(") {
		w.Query = "FROM " + w.Query
	}

	target, at := s.nameStartingAt(to + 1)
	var err error
	if path := s.at(to + 1).Text; strings.HasPrefix(path, "'") {
		w.Options = []string{fmt.Sprintf("struct_pack(%s := %s)", PathOption, path)}
	} else if owns(target) {
		w.Table = target
		if at, err = s.callOptions(w, at); err != nil {
			return nil, err
		}
	}
	if s.at(at).is("with") {
		at++
	}
	if s.at(at).is("(") {
		at = s.copyOptions(w, at)
	}
	switch {
	case !owns(w.Table):
		return nil, nil
	case at != len(s.tokens):
		return nil, errors.New("COPY … TO takes its options last, as in (name 'value', OVERWRITE)")
	}
	return w, nil
}

// callOptions reads the arguments of a call, if one starts at a token, and returns the next token.
func (s Statement) callOptions(w *Write, at int) (int, error) {
	isCall := s.at(at+1).is(")") || s.at(at+2).is(":=", "=>", "=") || strings.HasPrefix(s.at(at+1).Text, "'")
	arguments, closing := s.arguments(at)
	if !s.at(at).is("(") || !isCall || closing < 0 {
		return at, nil
	}
	opening, err := s.structOpening(strings.Join(w.Table, "."), arguments, PathOption)
	w.Options = append(w.Options, opening+s.slice(at+1, closing+1).Text())
	return closing + 1, err
}

// copyOptions reads COPY's list of options, and returns the next token.
func (s Statement) copyOptions(w *Write, opening int) int {
	options, closing := s.arguments(opening)
	for n, first := range options {
		end := closing
		if n+1 < len(options) {
			end = options[n+1] - 1
		}
		name, word := s.at(first), s.at(first+1)
		value := "true"
		switch {
		case end == first+2 && word.Kind != Number && word.Kind != bound && !word.is("true", "false", "null"):
			value = QuoteString(word.value())
		case end > first+1:
			value = s.slice(first+1, end).Text()
		}
		switch {
		case name.is("format") && w.Table == nil:
			w.Table = strings.Split(strings.Trim(value, "'"), ".")
		case name.is("overwrite") && slices.Contains([]string{"true", "false"}, strings.ToLower(value)):
			w.Overwrite = strings.EqualFold(value, "true")
		default:
			w.Options = append(w.Options, fmt.Sprintf("struct_pack(%s := %s)", QuoteName(name.value()), value))
		}
	}
	return closing + 1
}

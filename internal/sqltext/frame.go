package sqltext

import "strings"

// A Frame is a statement cut around the query whose rows it takes, so that the
// query can be planned by itself and put back.
type Frame struct {
	// Verb and Target, such as "Insert" and "totals", are empty if the query is the whole statement.
	Verb, Target         string
	Before, Query, After string
	// Copy is set for COPY … TO, whose After is not yet written.
	Copy *Copy
}

// Around returns the statement with another query in it.
func (f Frame) Around(query string) string { return f.Before + query + f.After }

// MayTakeQuery reports whether the statement is of a kind that Frame cuts.
func (s Statement) MayTakeQuery() bool { return s.at(s.verb()).is("copy", "create", "insert") }

// IsSelect is IsQuery without a change that starts with WITH.
func (s Statement) IsSelect() bool { return s.IsQuery() && s.verb() == 0 }

// Frame cuts COPY … TO, CREATE TABLE … AS or INSERT. It reports false for any other
// statement, and for one whose query would mean something else by itself.
func (s Statement) Frame() (Frame, bool) {
	switch verb := s.at(s.verb()); {
	case verb.is("copy"):
		return s.copyFrame()
	case verb.is("create"):
		return s.createFrame()
	case verb.is("insert"):
		return s.insertFrame()
	}
	return Frame{}, false
}

// text returns the tokens from first up to end as they were typed.
func (s Statement) text(first, end int) string {
	if end = min(end, len(s.tokens)); first >= end {
		return ""
	}
	return s.slice(first, end).Text()
}

// cut frames the query from token first up to end, and drops the tokens before start.
func (s Statement) cut(verb string, target []string, start, first, end int) (Frame, bool) {
	return Frame{
		Verb: verb, Target: strings.Join(target, "."),
		Before: s.text(start, first) + " (", Query: s.text(first, end), After: ") " + s.text(end, len(s.tokens)),
	}, first < end && s.slice(first, end).IsSelect()
}

func (s Statement) createFrame() (Frame, bool) {
	at := 1
	for s.at(at).is("or", "replace", "temp", "temporary", "local", "global") {
		at++
	}
	as, end := s.outerKeyword(at, "as"), len(s.tokens)
	if !s.at(at).is("table") || as < 0 || s.at(end-2).is("no") && s.at(end-1).is("data") {
		return Frame{}, false
	}
	if s.at(at+1).is("if") && s.at(at+2).is("not") {
		at += 3
	}
	if s.at(end-2).is("with") && s.at(end-1).is("data") {
		end -= 2
	}
	name, _ := s.nameStartingAt(at + 1)
	return s.cut("Create table", name, 0, as+1, end)
}

func (s Statement) insertFrame() (Frame, bool) {
	verb := s.verb()
	into := s.outerKeyword(verb, "into")
	if into < 0 {
		return Frame{}, false
	}
	name, first := s.nameStartingAt(into + 1)
	if s.at(first).is("as") {
		first += 2
	}
	for range 2 { // A list of columns can come before or after BY NAME.
		if s.at(first).is("by") {
			first += 2
		} else if _, closing := s.arguments(first); s.at(first).is("(") && closing > first && !s.opensQuery(first) {
			first = closing + 1
		}
	}
	end := s.insertTail(first)
	frame, ok := s.cut("Insert", name, verb, first, end)
	// The values of INSERT … VALUES take the columns' types and may be DEFAULT.
	rows := first
	for s.at(rows).is("(") {
		rows++
	}
	if !ok || s.at(rows).is("values") && s.outerKeyword(first, "union", "except", "intersect") < 0 {
		return Frame{}, false
	}
	if verb > 0 {
		if s.slice(end, len(s.tokens)).Mentions("select", "from") {
			return Frame{}, false // It may read the WITH clause too.
		}
		frame.Query = s.text(0, verb) + " SELECT * FROM (" + frame.Query + ")"
	}
	return frame, true
}

// opensQuery tells the bracket before a query from that before names of columns, which can be words like values.
func (s Statement) opensQuery(bracket int) bool {
	return s.slice(bracket+1, len(s.tokens)).IsQuery() && !s.at(bracket+2).is(",", ")")
}

// insertTail returns where ON CONFLICT or RETURNING starts, or else the end.
func (s Statement) insertTail(from int) int {
	for {
		at := s.outerKeyword(from, "on", "returning")
		switch {
		case at < 0:
			return len(s.tokens)
		case s.at(at).is("returning"), s.at(at+1).is("conflict") && s.at(at+1).Kind == Keyword:
			return at
		}
		from = at + 1
	}
}

// IsAsTyped reports whether the statement has no edits, which its parts would lose.
func (s Statement) IsAsTyped() bool { return len(s.edits) == 0 }

package sqltext

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// maxParameter is PostgreSQL's limit too.
const maxParameter = 65535

// A Placeholder is one $1, ? or $name in a statement.
type Placeholder struct {
	// Index counts from 0. Names are counted in the order in which they first appear.
	Index int
	// InList is set for x = ANY ($1) and x IN $1, whose value is a list of what x is.
	InList bool
	// first and end are its tokens.
	first, end int
}

// Parameters returns the names of the statement's parameters, such as "1" or "since",
// and their places. Those of a PREPARE are not its own.
func (s Statement) Parameters() (names []string, places []Placeholder, err error) {
	if s.StartsWith("prepare") {
		return nil, nil, nil
	}
	count := 0
	for i, token := range s.tokens {
		if !token.is("$", "?") {
			continue
		}
		next := s.at(i + 1)
		place := Placeholder{first: i, end: i + 2}
		switch {
		case next.Kind == Number && !next.is("."):
			number, err := strconv.Atoi(next.Text)
			if err != nil || number < 1 || number > maxParameter {
				return nil, nil, fmt.Errorf("%s%s is not a parameter: they are numbered from 1 to %d", token.Text, next.Text, maxParameter)
			}
			place.Index, count = number-1, max(count, number)
		case token.is("?"):
			place.Index, place.end = count, i+1
			count++
		case next.Text == "":
			continue // The parser reports it.
		default:
			place.Index = slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, next.value()) })
			if place.Index < 0 {
				place.Index, names = len(names), append(names, next.value())
			}
		}
		place.InList = s.at(i-1).is("in") || s.at(i-1).is("(") && s.at(i-2).is("any", "some", "all") && s.at(i-3).is("=", "<>", "!=", "<", "<=", ">", ">=") && s.at(place.end).is(")")
		places = append(places, place)
	}
	if count > 0 && len(names) > 0 {
		return nil, nil, errors.New("a statement cannot have both named and numbered parameters")
	}
	for number := range count {
		names = append(names, strconv.Itoa(number+1))
	}
	return names, places, nil
}

// Bind puts the expression that value returns in each place. A column that has a
// parameter and no name is named as it was typed, so that no value shows in a name.
func (s Statement) Bind(places []Placeholder, value func(Placeholder) string) Statement {
	var splices []splice
	for _, place := range places {
		token := Token{Kind: bound, Text: value(place)}
		if strings.HasPrefix(token.Text, "'") {
			token.Kind = String
		}
		splices = append(splices, splice{place.first, place.end, []Token{token}})
	}
	for _, item := range s.selectItems() {
		at, _ := slices.BinarySearchFunc(places, item.end, func(p Placeholder, end int) int { return p.first - end })
		if at == 0 || places[at-1].first < item.first || !s.lacksName(item, places[at-1]) {
			continue
		}
		name := QuoteName(s.slice(item.first, item.end).Text())
		if place := places[at-1]; item.end-item.first == 1 {
			name = QuoteName("$" + strconv.Itoa(place.Index+1))
		}
		splices = append(splices, splice{item.end, item.end, []Token{{Kind: Keyword, Text: "AS"}, {Kind: Identifier, Text: name}}})
	}
	return s.spliced(splices)
}

// Probe returns the statement with the expression that value returns in each place,
// for DuckDB to find the parameters' types in. It finds none for a list, so
// x = ANY ($1) becomes x = ($1), which gives the type of an element.
func (s Statement) Probe(places []Placeholder, value func(Placeholder) string) Statement {
	var splices []splice
	for _, place := range places {
		text, first, end := value(place), place.first, place.end
		if place.InList {
			text = "(" + text + ")"
			if !s.at(first - 1).is("in") {
				first, end = first-2, end+1
			}
		}
		splices = append(splices, splice{first, end, []Token{{Kind: bound, Text: text}}})
	}
	return s.spliced(splices)
}

// A span is the tokens from first up to end.
type span struct{ first, end int }

// selectItems returns the items of every select list and RETURNING clause.
func (s Statement) selectItems() []span {
	var items []span
	starts := []int{-1} // For each open bracket, where the item in it starts, or -1 outside a list.
	for i := range len(s.tokens) + 1 {
		token, start := s.at(i), &starts[len(starts)-1]
		closes := token.is(")", "]", "}")
		if *start >= 0 && *start <= i && (closes || token.is(",", "") || s.endsSelectList(i)) {
			items, *start = append(items, span{*start, i}), -1
			if token.is(",") {
				*start = i + 1
			}
		}
		switch {
		case token.is("(", "[", "{"):
			starts = append(starts, -1)
		case closes && len(starts) > 1:
			starts = starts[:len(starts)-1]
		case token.Kind == Keyword && token.is("select", "returning"):
			*start = i + 1
			if s.at(i+1).is("distinct") && s.at(i+2).is("on") {
				_, closing := s.arguments(i + 3)
				*start = closing + 1
			} else if s.at(i+1).is("distinct", "all") {
				*start = i + 2
			}
		}
	}
	return items
}

func (s Statement) endsSelectList(i int) bool {
	token := s.at(i)
	return token.Kind == Keyword && !s.at(i-1).is("distinct", "within", "as", ".") && !s.at(i+1).is("time") &&
		token.is("from", "where", "group", "having", "window", "qualify", "order", "limit", "offset", "fetch",
			"union", "except", "intersect", "into", "using", "on", "returning", "with", "for")
}

// lacksName reports whether an item is one column with no alias. last is its last parameter.
func (s Statement) lacksName(item span, last Placeholder) bool {
	tail, before := s.at(item.end-1), s.at(item.end-2)
	for i := item.first; i < item.end; i++ {
		if s.at(i).is("columns") || s.at(i).is("*") && (i == item.first || s.at(i-1).is(".")) {
			return false
		}
	}
	switch {
	case s.at(item.first + 1).is(":"):
		return false
	case last.end == item.end:
		return true
	case tail.Kind == String:
		return before.Kind == operator && !before.is(")", "]", "}", "?")
	}
	return !before.is("as") && (tail.Kind != Identifier || before.is("."))
}

// HasParameterForName reports whether a parameter stands for the table, a column or the name of an option.
func (w *Write) HasParameterForName() bool {
	return slices.ContainsFunc(slices.Concat(w.Table, w.Columns), func(name string) bool { return name == "?" || name == "$" }) ||
		slices.ContainsFunc(w.Options, func(option string) bool {
			return strings.HasPrefix(option, `struct_pack("?"`) || strings.HasPrefix(option, `struct_pack("$"`)
		})
}

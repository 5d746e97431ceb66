package shell

import (
	"slices"
	"strings"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/display"
	"github.com/scant-sql/scant/internal/sqltext"
)

// A search gathers the choices that start as typed does.
type search struct {
	*lookup
	current string
	typed   token
	choices []string
}

// offer leaves out a name with control characters, which cannot be typed or shown.
func (s *search) offer(before, name, after string) {
	choice := before + quoted(name) + after
	if s.typed.kind == quotedName {
		choice = before + sqltext.QuoteName(name) + after
	}
	if hasPrefixFold(name, s.typed.name()) && choice == display.Printable(choice) {
		s.choices = append(s.choices, choice)
	}
}

// offerKeywords keeps to the case that the user writes in.
func (s *search) offerKeywords(words []string) {
	for _, keyword := range words {
		if s.typed.text != strings.ToUpper(s.typed.text) {
			keyword = strings.ToLower(keyword)
		}
		if hasPrefixFold(keyword, s.typed.text) {
			s.choices = append(s.choices, keyword+" ")
		}
	}
}

func (s *search) source(name string) (string, bool) {
	sources := s.names.Sources()
	if at := slices.IndexFunc(sources, func(source string) bool { return strings.EqualFold(source, name) }); at >= 0 {
		return sources[at], true
	}
	return s.current, false
}

func (s *search) offerTables(qualifier []string) {
	if len(qualifier) > 0 {
		source, named := s.source(qualifier[0])
		if named {
			qualifier = qualifier[1:]
		}
		s.offerTablesOf(source, qualifier)
		return
	}
	for _, source := range s.names.Sources() {
		s.offer("", source, ".")
	}
	if s.offerTablesOf(s.current, nil); len(s.choices) > 0 || s.typed.text == "" {
		return
	}
	// It may be a table whose source was left out.
	for _, source := range s.names.Sources() {
		s.askTables(source)
	}
	for _, source := range s.names.Sources() {
		listing := s.tables(source)
		for _, table := range listing.Tables {
			before := quoted(source) + "."
			if table.Schema != listing.DefaultSchema {
				before += quoted(table.Schema) + "."
			}
			s.offer(before, table.Name, "")
		}
	}
}

// offerTablesOf offers a schema's tables or, with none, the default schema's and the other schemas.
func (s *search) offerTablesOf(source string, schema []string) {
	listing := s.tables(source)
	for _, table := range listing.Tables {
		switch {
		case len(schema) == 0 && table.Schema == listing.DefaultSchema, len(schema) == 1 && strings.EqualFold(table.Schema, schema[0]):
			s.offer("", table.Name, "")
		case len(schema) == 0:
			s.offer("", table.Schema, ".")
		}
	}
}

func (s *search) offerColumns(name []string) {
	source := s.current
	if len(name) > 1 {
		var named bool
		if source, named = s.source(name[0]); named {
			name = name[1:]
		}
	}
	table := connector.TableName{Name: name[len(name)-1]}
	if len(name) > 1 {
		table.Schema = name[len(name)-2]
	}
	for _, column := range s.columns(source, table) {
		s.offer("", column, "")
	}
}

// offerColumnsOf reports whether the qualifier means one of the statement's tables.
func (s *search) offerColumnsOf(qualifier []string, mentions []mention) bool {
	for _, m := range mentions {
		if strings.EqualFold(m.alias, qualifier[len(qualifier)-1]) {
			s.offerColumns(m.name)
			return true
		}
	}
	return false
}

// offerValues offers functions only when nothing else fits, as there are a thousand.
func (s *search) offerValues(mentions []mention) {
	for _, m := range mentions {
		s.offerColumns(m.name)
	}
	if s.typed.text == "" {
		return
	}
	if s.offerKeywords(keywords); len(s.choices) > 0 || s.pending {
		return
	}
	for _, function := range s.functions() {
		if plainName.MatchString(function) && hasPrefixFold(function, s.typed.text) {
			s.choices = append(s.choices, function+"(")
		}
	}
}

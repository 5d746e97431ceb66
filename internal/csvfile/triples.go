package csvfile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// DuckDB makes a date of nearly any three numbers, such as the version 1.2.10 or the score 3-2-1.
// Where the survey does not, the column is declared to be text.

var (
	triple = regexp.MustCompile(`^\d{1,4}([-/. ])\d\d?[-/. ]\d{1,4}(?:$|[ T]\d)`)
	// shortDotted is a version to some, and a date to others.
	shortDotted = regexp.MustCompile(`^(?:0?[1-9]|[12]\d|3[01])\.(?:0?[1-9]|1[0-2])\.\d\d(?:$| )`)
)

// triples tallies a column's values that are three numbers, but no date.
type triples struct {
	count, dateLike int
	separator       string
}

func (t *triples) observe(field []byte) {
	if match := triple.FindSubmatch(field); match != nil {
		t.count, t.separator = t.count+1, string(match[1])
		if shortDotted.Match(field) {
			t.dateLike++
		}
	}
}

// onlyTriples reports whether a row is such values alone, and so no header.
func (r *record) onlyTriples() bool {
	for _, f := range r.fields {
		if !triple.Match(f.trimmed()) {
			return false
		}
	}
	return true
}

// settleTriples returns the columns to declare as text.
func (s *survey) settleTriples() (names, warnings []string) {
	formats := s.options.Text("dateformat") + s.options.Text("timestampformat")
	for i := range s.columns {
		c := &s.columns[i]
		switch {
		case c.declared, c.strays == 0, c.triples.count < c.strays, c.typed > 0 && s.options.lenient(), strings.Contains(formats, c.triples.separator+"%"):
		case !s.canDeclare(c):
			warnings = append(warnings, fmt.Sprintf("%s, which may be read as a date: to keep it as text, give the column a type with types", c.at(c.stray)))
		default:
			if names = append(names, c.name); c.triples.dateLike == c.strays {
				warnings = append(warnings, fmt.Sprintf("%s, which is read as text, as it could be a version: set dateformat = '%%d.%%m.%%y' if it is a date, and %s if not", c.at(c.stray), c.asText()))
			}
		}
	}
	return names, warnings
}

// canDeclare reports whether DuckDB is sure to know a column by its name here.
func (s *survey) canDeclare(c *column) bool {
	_, byName := s.options.typesByName()
	namesakes := 0
	for i := range s.columns {
		if strings.EqualFold(s.columns[i].name, c.name) {
			namesakes++
		}
	}
	isPadded := s.width > 10 && strings.HasPrefix(c.name, "column") // DuckDB's is column01.
	isRenamed := strings.TrimSpace(c.name) != c.name || s.isNull([]byte(c.name))
	return byName && namesakes == 1 && !isPadded && !isRenamed && !s.options.has("columns", "names", "normalize_names")
}

// typesByName returns the option types, unless it is a list.
func (o Options) typesByName() (types map[string]string, ok bool) {
	types = map[string]string{}
	return types, !o.has("types") || json.Unmarshal(o["types"], &types) == nil && types != nil
}

// declareText adds the columns of text to the types that the user gave.
func (r *Request) declareText(files []file, reading *Reading) {
	types, _ := r.Options.typesByName()
	given := len(types)
	for _, f := range files {
		for _, name := range f.textColumns {
			types[name] = "VARCHAR"
			reading.Add["header"] = fmt.Sprint(f.survey.hasHeader) // It decides the names.
		}
	}
	if len(types) == given {
		return
	}
	// The sniffer still sees those columns, and would take its format for the true dates from them.
	reading.Add["dateformat"] = cmp.Or(reading.Add["dateformat"], "'%Y-%m-%d'")
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(types)) {
		pairs = append(pairs, quoted(name)+": "+quoted(types[name]))
	}
	reading.Add["types"], reading.Drop = "{"+strings.Join(pairs, ", ")+"}", append(reading.Drop, "types")
}

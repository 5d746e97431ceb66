package catalog

import (
	"regexp"
	"slices"
	"strings"

	"github.com/scant-sql/scant/connector"
)

// mayPass reports whether a row whose first columns are these could pass every filter.
func mayPass(filters []connector.Expr, known ...string) bool {
	holds, sure := knownRow(known).test(connector.And{Terms: filters})
	return holds || !sure
}

// knownRow is the first columns of a listing's row, none of which is NULL.
type knownRow []string

// test is not sure of a condition that needs other columns, or that it cannot compute.
func (r knownRow) test(condition connector.Expr) (holds, sure bool) {
	switch e := condition.(type) {
	case connector.And:
		return r.anyIs(false, e.Terms)
	case connector.Or:
		return r.anyIs(true, e.Terms)
	case connector.Not:
		holds, sure = r.test(e.Input)
		return !holds, sure
	case connector.In:
		var terms []connector.Expr
		for _, value := range e.Values {
			terms = append(terms, connector.Compare{Op: connector.Equal, Left: e.Input, Right: value})
		}
		return r.anyIs(true, terms)
	case connector.Compare:
		return r.apply(string(e.Op), e.Left, e.Right)
	case connector.Call:
		if len(e.Args) == 2 {
			return r.apply(e.Name, e.Args[0], e.Args[1])
		}
	}
	return false, false
}

// anyIs gives decisive if a term is, and its opposite if every term is that.
func (r knownRow) anyIs(decisive bool, terms []connector.Expr) (holds, sure bool) {
	allSure := true
	for _, term := range terms {
		holds, sure := r.test(term)
		if sure && holds == decisive {
			return decisive, true
		}
		allSure = allSure && sure
	}
	return !decisive, allSure
}

var textTests = map[string]func(text, operand string) bool{
	string(connector.Equal):       func(a, b string) bool { return a == b },
	string(connector.NotDistinct): func(a, b string) bool { return a == b },
	string(connector.NotEqual):    func(a, b string) bool { return a != b },
	connector.StartsWith:          strings.HasPrefix,
	connector.EndsWith:            strings.HasSuffix,
	connector.Contains:            strings.Contains,
	connector.Like: func(text, pattern string) bool {
		pattern = strings.NewReplacer("%", ".*", "_", ".").Replace(regexp.QuoteMeta(pattern))
		matches, err := regexp.MatchString("(?s)^"+pattern+"$", text)
		return matches && err == nil
	},
}

func (r knownRow) apply(name string, left, right connector.Expr) (holds, sure bool) {
	a, knowsA := r.text(left)
	b, knowsB := r.text(right)
	if test := textTests[name]; test != nil && knowsA && knowsB {
		return test(a, b), true
	}
	return false, false
}

func (r knownRow) text(value connector.Expr) (text string, known bool) {
	switch e := value.(type) {
	case connector.Column:
		if e.Index < len(r) {
			return r[e.Index], true
		}
	case connector.Literal:
		text, known = e.Value.(string)
	case connector.Call:
		if fold := map[string]func(string) string{"lower": strings.ToLower, "upper": strings.ToUpper}[e.Name]; fold != nil {
			text, known = r.text(e.Args[0])
			// Beyond ASCII, DuckDB's cases need not be Go's.
			return fold(text), known && !slices.ContainsFunc([]byte(text), func(b byte) bool { return b > '~' })
		}
	}
	return text, known
}

package pgcatalog

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A scope is the schemas and tables that can matter to one part of a statement. Each
// of its fields narrows it, so the zero scope is everything. DuckDB still evaluates
// every condition: a scope that is too wide costs time, but changes no answer.
type scope struct {
	schemas, names, oids []pattern
	// visible leaves what the search path finds, and builtIn leaves the catalog's own tables.
	visible, builtIn bool
}

func (s scope) and(other scope) scope {
	return scope{
		schemas: slices.Concat(s.schemas, other.schemas), names: slices.Concat(s.names, other.names),
		oids: slices.Concat(s.oids, other.oids), visible: s.visible || other.visible, builtIn: s.builtIn || other.builtIn,
	}
}

func (s scope) holds(r *relation) bool {
	return (r.visible || !s.visible) && (r.oid < firstOID || !s.builtIn) &&
		allMatch(s.schemas, r.schema) && allMatch(s.names, r.name) && allMatch(s.oids, strconv.Itoa(int(r.oid)))
}

// reaches reports whether a source could have something in the scope.
func (t *translation) reaches(s scope, source string) bool {
	for _, oids := range s.oids {
		isOwned := func(text string) bool {
			oid, _ := strconv.ParseUint(text, 10, 32)
			return t.Memory.owner(uint32(oid)) == source
		}
		if !slices.ContainsFunc(oids.exact, isOwned) {
			return false
		}
	}
	for _, schemas := range s.schemas {
		if !schemas.matches(source) && !schemas.couldStartWith(source+".") {
			return false
		}
	}
	return !s.builtIn && (!s.visible || t.isOnPath(source))
}

func (t *translation) isOnPath(source string) bool {
	return slices.ContainsFunc(t.path(), func(schema string) bool {
		owner, _ := t.splitSchema(schema)
		return owner == source
	})
}

// A pattern is a set of names: the exact ones in any case, or else those that match expression.
type pattern struct {
	exact      []string
	expression *regexp.Regexp
	// prefix starts every name that matches expression.
	prefix string
}

func allMatch(patterns []pattern, name string) bool {
	return !slices.ContainsFunc(patterns, func(p pattern) bool { return !p.matches(name) })
}

func (p pattern) matches(name string) bool {
	if p.expression != nil {
		return p.expression.MatchString(name)
	}
	return anyCase(p.exact, name) != "" || anyCase(p.exact, lookUpKey(name)) != ""
}

func (p pattern) couldStartWith(start string) bool {
	if p.expression != nil {
		return strings.HasPrefix(start, p.prefix) || strings.HasPrefix(p.prefix, start)
	}
	return slices.ContainsFunc(p.exact, func(name string) bool {
		return len(name) > len(start) && strings.EqualFold(name[:len(start)], start)
	})
}

// regexpPattern reads the right side of ~. DuckDB's expressions have the same syntax as Go's.
func regexpPattern(text string) (pattern, bool) {
	expression, err := regexp.Compile(text)
	if err != nil {
		return pattern{}, false
	}
	p := pattern{expression: expression}
	if strings.HasPrefix(text, "^(") && strings.HasSuffix(text, ")$") && !strings.Contains(text, "|") {
		if inner, err := regexp.Compile(text[2 : len(text)-2]); err == nil && !strings.Contains(inner.String(), "^") {
			var whole bool
			if p.prefix, whole = inner.LiteralPrefix(); whole {
				return pattern{exact: []string{p.prefix}}, true
			}
		}
	}
	return p, true
}

func likePattern(text string) (pattern, bool) {
	expression, isEscaped := "", false
	for _, r := range text {
		switch {
		case isEscaped || !strings.ContainsRune(`%_\`, r):
			expression += regexp.QuoteMeta(string(r))
		case r == '%':
			expression += "(?s:.*)"
		case r == '_':
			expression += "(?s:.)"
		}
		isEscaped = !isEscaped && r == '\\'
	}
	return regexpPattern("^(" + expression + ")$")
}

// scopeOfName is the scope in which a cast to regclass finds a name or an oid.
func scopeOfName(text string) scope {
	key := lookUpKey(text)
	if _, err := strconv.ParseUint(key, 10, 32); err == nil {
		return scope{oids: []pattern{{exact: []string{key}}}}
	}
	if !strings.Contains(key, ".") {
		return scope{names: []pattern{{exact: []string{key}}}, visible: true, builtIn: tableByName()[key] != nil}
	}
	// Any dot may be the one between the schema and the table.
	var schemas, names []string
	for at, r := range key {
		if r == '.' {
			schemas, names = append(schemas, key[:at]), append(names, key[at+1:])
		}
	}
	return scope{schemas: []pattern{{exact: schemas}}, names: []pattern{{exact: names}}}
}

package sqltext

import (
	"maps"
	"slices"
	"strings"
)

func (s Statement) changed(read FileRead, change *FileChange) edit {
	paths := read.pathText
	if change.Paths != nil {
		quoted := make([]string, len(change.Paths))
		for i, path := range change.Paths {
			quoted[i] = QuoteString(path)
		}
		if paths = strings.Join(quoted, ", "); len(quoted) > 1 {
			paths = "[" + paths + "]"
		}
	}
	var options []string
	for _, option := range read.Options {
		if change.Keep(option.Name) {
			options = append(options, option.text)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(change.Add)) {
		if read.Into == "" {
			options = append(options, name+" = "+change.Add[name])
		} else {
			options = append(options, name+" "+change.Add[name])
		}
	}
	e := edit{start: s.at(read.first).Start, end: s.at(read.last).end()}
	if read.Into != "" {
		if e.text = paths; len(options) > 0 {
			e.text += " (" + strings.Join(options, ", ") + ")"
		}
		return e
	}

	e.text = `"system".main.` + change.Function + "(" + strings.Join(append([]string{paths}, options...), ", ") + ")"
	if change.Replace != "" {
		e.text = "(SELECT * REPLACE (" + change.Replace + ") FROM " + e.text + ")"
	}
	if !s.hasAlias(read) {
		e.text += " AS " + QuoteName(read.alias())
	}
	switch before := s.at(read.first - 1); {
	case before.is("table"):
		e.start, e.text = before.Start, "FROM "+e.text
	case before.is("describe", "desc", "summarize", "show"):
		e.text = "FROM " + e.text
	}
	return e
}

// alias is the name that DuckDB would give the table.
func (r FileRead) alias() string {
	if r.Function != "" {
		return r.Function
	} else if strings.ContainsAny(r.Path, "*?[") {
		return r.Path
	}
	name, _, _ := strings.Cut(strings.TrimLeft(r.Path[strings.LastIndexAny(r.Path, `/\`)+1:], "."), ".")
	return name
}

func (s Statement) hasAlias(read FileRead) bool {
	next := s.at(read.last + 1)
	return s.at(read.first-1).is(":") || next.is("with") && s.at(read.last+2).is("ordinality") || !next.is("", ",", ")",
		"where", "group", "having", "order", "limit", "offset", "fetch", "qualify", "window", "select", "union", "except", "intersect",
		"join", "inner", "left", "right", "full", "cross", "natural", "asof", "positional", "semi", "anti", "on", "using",
		"tablesample", "pivot", "unpivot", "returning", "with", "for")
}

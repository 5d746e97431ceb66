package guard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/scant-sql/scant/internal/catalog"
	"github.com/scant-sql/scant/internal/sqltext"
)

// A Policy is what one user may read.
type Policy struct {
	Sources []Source
	Views   []View
	Folders Folders
}

// A Source is an attached source that the user may read.
type Source struct {
	Name string
	// Options, unless it is nil, says whether a client may pass an option to a table.
	Options func(table, option string) bool
}

// A View is a saved view that the user may read, with the sources beneath it.
type View struct {
	Name    string
	Sources []string
}

// Catalogs, of DuckDB and of the sources' servers, show settings and the statements of other connections.
var (
	systemSchemas  = []string{"pg_catalog", "information_schema", "performance_schema", "mysql", "sys"}
	systemPrefixes = []string{"pg_", "duckdb_", "sqlite_", "pragma_"}
)

// Admit returns the sources that a query reads, in order, or why it may not run.
func (p *Policy) Admit(reads *Reads) ([]string, error) {
	if reads.unknown != "" {
		return nil, denied("%s is not allowed on this server", reads.unknown)
	}
	for _, name := range reads.Functions {
		if err := admitFunction(name); err != nil {
			return nil, err
		}
	}
	var sources []string
	for _, name := range reads.Tables {
		read, err := p.admitTable(name)
		if err != nil {
			return nil, err
		}
		sources = append(sources, read...)
	}
	for _, call := range reads.Calls {
		read, err := p.admitCall(call)
		if err != nil {
			return nil, err
		}
		sources = append(sources, read...)
	}
	slices.Sort(sources)
	return slices.Compact(sources), nil
}

func (p *Policy) admitTable(name []string) ([]string, error) {
	if source, ok := p.sourceOf(name); ok {
		return admitSourceTable(source, name, nil)
	}
	if view, ok := viewOf(name); ok {
		if at := slices.IndexFunc(p.Views, func(v View) bool { return fold(v.Name) == view }); at >= 0 {
			return p.Views[at].Sources, nil
		}
	}
	if len(name) == 1 && strings.ContainsAny(name[0], `./\`) {
		return nil, p.Folders.checkTable(name[0])
	}
	return nil, p.noTable(name)
}

// noTable says the same of another user's source as of one that nobody has.
func (p *Policy) noTable(name []string) error {
	var sources []string
	for _, source := range p.Sources {
		sources = append(sources, source.Name)
	}
	return &Refusal{Code: codeNoTable, Message: fmt.Sprintf("relation %q does not exist: a table is source.table, and your sources are: %s",
		strings.Join(name, "."), cmp.Or(strings.Join(sources, ", "), "none"))}
}

func (p *Policy) sourceOf(name []string) (Source, bool) {
	if len(name) == 2 || len(name) == 3 {
		if at := slices.IndexFunc(p.Sources, func(s Source) bool { return fold(s.Name) == fold(name[0]) }); at >= 0 {
			return p.Sources[at], true
		}
	}
	return Source{}, false
}

// viewOf returns the saved view that a name would stand for.
func viewOf(name []string) (string, bool) {
	if len(name) == 0 {
		return "", false
	}
	place := fold(strings.Join(name[:len(name)-1], "\x00"))
	return fold(name[len(name)-1]), len(name) == 1 || place == "main" || place == "memory" || place == "memory\x00main"
}

func admitSourceTable(source Source, name, options []string) ([]string, error) {
	table := name[len(name)-1]
	// Sources match names more loosely than DuckDB does, so this folds more.
	hasPrefix := func(prefix string) bool {
		return strings.HasPrefix(strings.ToUpper(strings.ToLower(table)), strings.ToUpper(prefix))
	}
	isSchema := func(schema string) bool { return len(name) == 3 && strings.EqualFold(name[1], schema) }
	if slices.ContainsFunc(systemPrefixes, hasPrefix) || slices.ContainsFunc(systemSchemas, isSchema) {
		return nil, denied("%s is a system table, which this server does not show", strings.Join(name, "."))
	}
	for _, option := range options {
		if source.Options != nil && !source.Options(table, option) {
			return nil, denied("the option %q of %s is not among the server's python_options", option, strings.Join(name, "."))
		}
	}
	return []string{source.Name}, nil
}

func (p *Policy) admitCall(call Call) ([]string, error) {
	if len(call.Name) == 0 {
		return nil, denied("a table function with no name is not allowed on this server")
	}
	function := fold(call.Name[len(call.Name)-1])
	kind := tableFunctions[function]
	// DuckDB finds its own functions under any catalog's name, so a source cannot hide one.
	if source, ok := p.sourceOf(call.Name); ok && kind == unknown {
		var options []string
		for _, argument := range call.Arguments {
			options = append(options, cmp.Or(argument.Name, sqltext.PathOption))
		}
		return admitSourceTable(source, call.Name, options)
	}
	switch {
	case kind == unknown && len(call.Name) == 1 && function == catalog.SampleFunction:
		return p.admitSample(call)
	case kind == unknown && len(call.Name) == 1:
		return nil, &Refusal{Code: codeNoFunction, Message: fmt.Sprintf("table function %s does not exist", function)}
	case kind == unknown:
		return nil, p.noTable(call.Name)
	case kind == refused || len(call.Name) > 1:
		return nil, denied("the table function %s is not allowed on this server", strings.Join(call.Name, "."))
	case kind == readsFiles:
		return nil, p.admitFiles(function, call.Arguments)
	}
	return nil, nil
}

func (p *Policy) admitSample(call Call) ([]string, error) {
	var name, options []string
	for _, argument := range call.Arguments {
		switch fold(cmp.Or(argument.Name, "table")) {
		case "fraction", "lower", "replacement", "seed", "method":
		case "table":
			if len(argument.Texts) != 1 || name != nil {
				return nil, denied("%s takes one table, written as a quoted text", catalog.SampleFunction)
			}
			name = catalog.SplitName(argument.Texts[0])
		case "options":
			if options = append(options, argument.Fields...); len(argument.Fields) == 0 || slices.Contains(options, "") {
				return nil, denied("the options of %s must be written out, as in {page: 2}", catalog.SampleFunction)
			}
		default:
			return nil, denied("%s has no argument %s", catalog.SampleFunction, argument.Name)
		}
	}
	source, ok := p.sourceOf(name)
	if !ok {
		return nil, p.noTable(name)
	}
	return admitSourceTable(source, name, options)
}

func (p *Policy) admitFiles(function string, arguments []Argument) error {
	if len(arguments) == 0 || arguments[0].Name != "" || len(arguments[0].Texts) == 0 {
		return denied("%s takes its path as a quoted text, or a list of them", function)
	}
	for _, argument := range arguments[1:] {
		// The rejects of a CSV file are kept in tables, which would outlive the query.
		if argument.Name == "" || strings.Contains(fold(argument.Name), "rejects") {
			return denied("%s takes a path and named options here, and stores no rejects", function)
		}
	}
	for _, path := range arguments[0].Texts {
		if err := p.Folders.Check(path); err != nil {
			return err
		}
	}
	return nil
}

package guard

import (
	_ "embed"
	"fmt"
	"strings"
)

type verdict int

const (
	unknown verdict = iota
	allowed
	readsFiles
	refused
)

//go:embed functions.txt
var functionList string

var functions, tableFunctions = readFunctionList()

func readFunctionList() (scalar, table map[string]verdict) {
	scalar, table = map[string]verdict{}, map[string]verdict{}
	sections := map[string]func(name string){
		"[allowed]":                         func(name string) { scalar[name] = allowed },
		"[refused]":                         func(name string) { scalar[name] = refused },
		"[allowed table functions]":         func(name string) { table[name] = allowed },
		"[table functions that read files]": func(name string) { table[name] = readsFiles },
		"[refused table functions]":         func(name string) { table[name] = refused },
	}
	var add func(string)
	for line := range strings.Lines(functionList) {
		if section, ok := sections[strings.TrimSpace(line)]; ok {
			add = section
		} else if !strings.HasPrefix(line, "#") {
			for name := range strings.FieldsSeq(line) {
				add(name)
			}
		}
	}
	return scalar, table
}

func functionVerdict(name string) verdict {
	switch {
	case strings.HasPrefix(name, "collate_"), strings.HasPrefix(name, "icu_collate_"), strings.HasPrefix(name, "is "):
		return allowed
	case strings.HasPrefix(name, "__"):
		return refused
	}
	return functions[name]
}

// Judged reports whether functions.txt has decided on one of DuckDB's functions.
func Judged(name string, isTableFunction bool) bool {
	if isTableFunction {
		return tableFunctions[fold(name)] != unknown
	}
	return functionVerdict(fold(name)) != unknown
}

func admitFunction(name string) error {
	switch functionVerdict(name) {
	case allowed:
		return nil
	case refused:
		return denied("the function %s is not allowed on this server", name)
	}
	return &Refusal{Code: codeNoFunction, Message: fmt.Sprintf("function %s does not exist", name)}
}

package sqltext

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Function is a table function of Scant's own. DuckDB cannot declare one that
// takes any named argument, so its calls are rewritten.
type Function struct {
	// FirstArgument is the name that a leading positional argument takes.
	FirstArgument string
	// Before and After replace the name and brackets, and enclose the arguments as a struct.
	Before, After string
}

// edit replaces the bytes from start to end.
type edit struct {
	start, end int
	text       string
}

// Rewrite returns the statement in DuckDB's own syntax. find says which dotted
// names are Scant's functions or, with past, its tables that have an AT clause.
func (s Statement) Rewrite(find func(name []string, past bool) (Function, bool)) (string, error) {
	edits := s.guardLimits()
	for i, token := range s.tokens {
		var more []edit
		var err error
		switch {
		case token.is("tablesample") || token.is("sample") && s.at(i-1).is("using"):
			more, err = s.standardSample(i + 1)
		case token.Kind == TableFunction:
			name, first := s.nameEndingAt(i)
			if function, ok := find(name, false); ok {
				more, err = s.call(function, first, i)
			}
		case token.Kind == TableName && !s.at(i+1).is(".") && s.atClause(i) >= 0:
			name, first := s.nameEndingAt(i)
			if function, ok := find(name, true); ok {
				more, err = s.past(function, first, i, s.atClause(i))
			}
		}
		if err != nil {
			return "", err
		}
		edits = append(edits, more...)
	}
	return s.edited(edits), nil
}

// ReplaceFiles returns the statement with each quoted text that stands where the
// path of a file to read can, changed to what replace returns for it.
func (s Statement) ReplaceFiles(replace func(path string) (string, error)) (Statement, error) {
	callEnd := -1
	for i, token := range s.tokens {
		if token.Kind == TableFunction {
			_, closing := s.arguments(i + 1)
			callEnd = max(callEnd, closing)
		}
		isTable := token.Kind == TableName && !s.at(i-1).is("to")
		isCopied := s.StartsWith("copy") && s.at(i-1).is("from") && !s.at(i-2).is("distinct")
		isVariable := s.StartsWith("set") && s.at(1).is("variable")
		if token.Text == token.value() || !isTable && !isCopied && !isVariable && i > callEnd {
			continue
		}
		path, err := replace(token.value())
		if err != nil {
			return s, err
		}
		if path != token.value() {
			s.edits = append(s.edits, edit{token.Start, token.end(), QuoteString(path)})
		}
	}
	return s, nil
}

// standardSample handles METHOD (n) with no unit, which the standard reads as a
// percentage and DuckDB as a number of rows.
func (s Statement) standardSample(at int) ([]edit, error) {
	method, size := s.at(at), s.at(at+2)
	if !s.at(at+1).is("(") || size.Kind != Number || !s.at(at+3).is(")") {
		return nil, nil
	}
	switch {
	case method.is("bernoulli"):
		return []edit{{size.end(), size.end(), " PERCENT"}}, nil
	case method.is("system"):
		return nil, fmt.Errorf("SYSTEM (%[1]s) means %[1]s percent in standard SQL and %[1]s rows in DuckDB: write SYSTEM (%[1]s PERCENT) or SYSTEM (%[1]s ROWS)", size.Text)
	}
	return nil, nil
}

// call rewrites the call whose name runs from token first to token last.
func (s Statement) call(function Function, first, last int) ([]edit, error) {
	arguments, closing := s.arguments(last + 1)
	if closing < 0 {
		return nil, nil // The parser reports it.
	}
	name := s.at(last).value()
	opening, err := s.structOpening(name, arguments, function.FirstArgument)
	if err != nil {
		return nil, err
	}
	before, after := function.Before+opening, ")"+function.After
	if next := s.at(closing + 1); !next.is("as", "with") && next.Kind != Identifier && !s.at(first-1).is(":") {
		after += " AS " + QuoteName(name)
	}
	return []edit{
		{s.at(first).Start, s.at(last + 1).end(), before},
		{s.at(closing).Start, s.at(closing).end(), after},
	}, nil
}

// structOpening returns the text that, in place of a call's name and opening
// bracket, makes a struct of its arguments, or NULL if it has none.
func (s Statement) structOpening(function string, arguments []int, firstArgument string) (string, error) {
	if len(arguments) == 0 {
		return "(NULL", nil
	}
	opening := "struct_pack("
	for n, argument := range arguments {
		switch {
		case s.at(argument+1).is(":=", "=>"):
		case s.at(argument + 1).is("="):
			return "", fmt.Errorf("%s: write an argument as %s := value", function, s.at(argument).Text)
		case n == 0:
			opening += QuoteName(firstArgument) + " := "
		default:
			return "", fmt.Errorf("%s: argument %d needs a name, as in name := value", function, n+1)
		}
	}
	return opening, nil
}

// arguments returns the first token of each argument after an opening bracket,
// and the closing bracket, or -1 if there is none.
func (s Statement) arguments(opening int) (starts []int, closing int) {
	depth := 0
	for i := opening; i < len(s.tokens); i++ {
		token := s.tokens[i]
		if depth += bracket(token); depth == 0 {
			return starts, i
		}
		if (i == opening || depth == 1 && token.is(",")) && !s.at(i+1).is(")") {
			starts = append(starts, i+1)
		}
	}
	return nil, -1
}

func (s Statement) edited(edits []edit) string {
	edits = slices.Concat(s.edits, edits)
	slices.SortFunc(edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	var text strings.Builder
	at := s.tokens[0].Start
	for _, e := range edits {
		text.WriteString(s.script[at:e.start])
		text.WriteString(e.text)
		at = e.end
	}
	text.WriteString(s.script[at:s.tokens[len(s.tokens)-1].end()])
	return text.String()
}

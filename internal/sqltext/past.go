package sqltext

import "fmt"

// atClause returns the token AT that follows the table whose name ends at a token,
// after any alias, or -1 if there is none.
func (s Statement) atClause(nameEnd int) int {
	isAt := func(i int) bool { return s.at(i).is("at") && s.at(i+1).is("(") && s.at(i+3).is("=>") }
	at := nameEnd + 1
	if isAt(at) {
		return at
	}
	if s.at(at).is("as") {
		at++
	}
	if s.at(at).is(",", ")", "") {
		return -1
	}
	if at++; s.at(at).is("(") {
		_, closing := s.arguments(at)
		at = closing + 1
	}
	if at > 0 && isAt(at) {
		return at
	}
	return -1
}

// past rewrites a table with an AT clause, whose name runs from token first to token
// last, as a call with the argument version, or timestamp in microseconds.
func (s Statement) past(function Function, first, last, at int) ([]edit, error) {
	_, closing := s.arguments(at + 1)
	if closing < 0 {
		return nil, nil // The parser reports it.
	}
	var before, after string
	switch unit := s.at(at + 2); {
	case unit.is("version"):
		before, after = "struct_pack(version := CAST(", " AS VARCHAR))"
	case unit.is("timestamp"):
		before, after = `struct_pack("timestamp" := epoch_us(CAST(`, " AS TIMESTAMPTZ)))"
	default:
		return nil, fmt.Errorf("write AT (VERSION => …) or AT (TIMESTAMP => …), not %s", unit.Text)
	}
	alias := " AS " + QuoteName(s.at(last).value())
	if at > last+1 {
		alias = " " + s.script[s.at(last+1).Start:s.at(at-1).end()]
	} else if s.at(first - 1).is(":") {
		alias = ""
	}
	return []edit{
		{s.at(first).Start, s.at(at + 3).end(), function.Before + before},
		{s.at(closing).Start, s.at(closing).end(), after + function.After + alias},
	}, nil
}

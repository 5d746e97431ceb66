package sqltext

import "strconv"

// ReadsAtMost returns how many rows the statement can need from the start of any table,
// if it plainly needs few: it only binds them, or is a bare SELECT with a LIMIT.
func (s Statement) ReadsAtMost() (rows int, ok bool) {
	if _, isView := s.CreatedView(); isView || s.StartsWith("describe", "desc") {
		return 0, true
	}
	last := len(s.tokens) - 1
	rows, err := strconv.Atoi(s.at(last).Text)
	return rows, err == nil && s.at(last-1).is("limit") && s.PassesRowsOn()
}

// PassesRowsOn reports whether the statement plainly gives one row for each of one table's, in order.
func (s Statement) PassesRowsOn() bool {
	if !s.StartsWith("select", "from") || s.Mentions("where", "group", "having", "order", "offset", "qualify", "distinct",
		"join", "union", "except", "intersect", "sample", "tablesample", "unpivot") {
		return false
	}
	tables := 0
	for i := 0; i < len(s.tokens); i++ {
		switch token := s.tokens[i]; {
		case token.Kind == TableFunction:
			_, closing := s.arguments(i + 1)
			tables, i = tables+1, max(i, closing)
		case token.Kind == TableName && !s.at(i+1).is("."):
			tables++
		case token.is("("):
			return false
		}
	}
	return tables == 1
}

package sqldb

import (
	"cmp"
	"fmt"
	"strings"
)

// The lowest limits among the databases, so that an accepted offer always runs.
const (
	// maxTables is beneath the 61 of a join in MySQL, and the 64 in SQLite.
	maxTables = 60
	// maxColumns is beneath the 1,664 target entries of PostgreSQL, among which it also
	// counts the keys of a sort or grouping.
	maxColumns = 1600
	// maxSelects is beneath the 63 levels of SELECT in MySQL. A view needs some of its own.
	maxSelects = 48
	// maxBrackets is what the stack of a MariaDB thread has room for.
	maxBrackets = 220
	// maxHeight is beneath the 1,000 levels of an expression in SQLite.
	maxHeight = 900
	// maxStatementBytes is far beneath the 1 GB of PostgreSQL and SQLite, as either needs
	// many times a statement's length in memory to parse it.
	maxStatementBytes = 64 << 20
	// spareBytes is room for what a read adds, such as the bounds of a range.
	spareBytes = 512
)

// check refuses a scan whose statement cannot be written, or would pass a limit of the database.
func (s *scan) check() error {
	statement, err := s.statement("")
	if err != nil {
		return err
	}
	name := s.dialect.Name()
	most := min(cmp.Or(s.dialect.Traits().MaxBytes, maxStatementBytes), maxStatementBytes)
	if int64(len(statement.SQL)+spareBytes) > most {
		return fmt.Errorf("%s is not sent a statement of over %d bytes", name, most)
	}
	switch shape := measure(statement.SQL); {
	case shape.selects > maxSelects:
		return fmt.Errorf("%s is not sent more than %d levels of subqueries", name, maxSelects)
	case shape.brackets > maxBrackets, shape.height > maxHeight:
		return tooDeep(s.dialect)
	case shape.entries > maxColumns && shape.keys > 0:
		return fmt.Errorf("%s is not asked for more than %d columns and keys", name, maxColumns)
	}
	return nil
}

func checkSort(dialect Dialect, keys []Operand) error {
	if check := dialect.Traits().CheckSort; check != nil {
		return check(keys)
	}
	return nil
}

func tooDeep(dialect Dialect) error {
	return fmt.Errorf("%s may not parse so deep an expression", dialect.Name())
}

// joinedTables counts a scan's tables as the database does, which puts a view's own in its place.
func (s *scan) joinedTables() (count int) {
	for _, table := range s.tables() {
		count += max(1, table.Joins)
	}
	return count
}

// shape is what a parser's limits apply to. It is measured on the text, because a dialect
// may write one operator as many, and one step's expressions go inside the next one's.
type shape struct {
	// selects and brackets are the deepest nesting of each. A CASE counts as a bracket.
	selects, brackets int
	// height bounds that of the syntax tree, in which each AND or OR of a chain is a level.
	height int
	// entries are the results and keys of the SELECT that has most, and keys are its keys.
	entries, keys int
}

// measure relies on the dialects, which escape a quote only by doubling it.
func measure(sql string) shape {
	whole, _ := measureGroup(sql)
	return whole
}

// measureGroup reads up to the end of a bracket, and returns what follows it.
func measureGroup(sql string) (s shape, rest string) {
	var isSelect, inKeys bool
	var chain, longestChain, entries, keys int
scan:
	for sql != "" {
		var token string
		switch token, sql = nextToken(sql); token {
		case ")", "END":
			break scan
		case "(", "CASE":
			var inner shape
			inner, sql = measureGroup(sql)
			s.selects, s.brackets, s.height = max(s.selects, inner.selects), max(s.brackets, inner.brackets+1), max(s.height, inner.height)
			if inner.keys > 0 && inner.entries > s.entries {
				s.entries, s.keys = inner.entries, inner.keys
			}
		case "AND", "OR", "||":
			chain++
			longestChain = max(longestChain, chain)
		case "WHEN":
			chain = 0
		case "SELECT":
			isSelect, inKeys, entries, keys = true, false, 1, 0
		case "BY", ",":
			chain, inKeys = 0, inKeys || token == "BY"
			if entries++; inKeys {
				keys++
			}
		}
	}
	const ownLevels = 3 // As in NOT f(…) COLLATE x = y.
	s.height += longestChain + ownLevels
	if isSelect {
		s.selects++
	}
	if keys > 0 && entries > s.entries {
		s.entries, s.keys = entries, keys
	}
	return s, sql
}

// nextToken cuts off a quoted text, a word or a sign.
func nextToken(sql string) (token, rest string) {
	end := 1
	switch first := sql[0]; {
	case first == '\'' || first == '"' || first == '`':
		end += 1 + strings.IndexByte(sql[1:], first)
	case first == '|' && strings.HasPrefix(sql, "||"):
		end = 2
	case isWordByte(first):
		for end < len(sql) && isWordByte(sql[end]) {
			end++
		}
	}
	return sql[:end], sql[end:]
}

func isWordByte(c byte) bool {
	return c == '_' || 'A' <= c && c <= 'Z' || 'a' <= c && c <= 'z' || '0' <= c && c <= '9'
}

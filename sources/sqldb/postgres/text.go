package postgres

import (
	"fmt"
	"strings"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/sqldb"
)

// asBytes writes text so that it compares byte by byte, whatever its type and
// collation. An ordinary index cannot serve this form.
func asBytes(text sqldb.Operand) string {
	switch {
	case text.Literal != nil:
		return text.SQL
	case typeOf(text).asText:
		return text.SQL + `::text COLLATE "C"`
	}
	return text.SQL + ` COLLATE "C"`
}

func (d dialect) compareText(op connector.CompareOp, left, right sqldb.Operand) (string, error) {
	operator := " " + string(op) + " "
	switch {
	case sqldb.IsOrdering(op):
		if !d.isUTF8() {
			return "", fmt.Errorf("PostgreSQL sorts this database's %s text in another order than UTF-8", d.encoding)
		}
		if left.Literal != nil {
			return left.SQL + ` COLLATE "C"` + operator + asBytes(right), nil
		}
	case op == connector.Equal && right.Literal != nil:
		return equalText(left, "= "+right.SQL, []sqldb.Operand{right}), nil
	case equalsExactly(left, right):
		return left.SQL + operator + right.SQL, nil
	}
	return asBytes(left) + operator + asBytes(right), nil
}

// equalText applies a test, = or IN with constants, in a way that uses the column's
// index. Where the column's own = is too generous, bytes decide among its matches.
func equalText(input sqldb.Operand, test string, constants []sqldb.Operand) string {
	own, strict := input.SQL+" "+test, asBytes(input)+" "+test
	for _, constant := range constants {
		if equalsExactly(input, constant) {
			continue
		}
		if typeOf(input).equalsLoosely {
			return "(" + own + " AND " + strict + ")"
		}
		return strict
	}
	return own
}

// equalsExactly reports whether a plain = between two operands compares bytes.
func equalsExactly(left, right sqldb.Operand) bool {
	typ := typeOf(left)
	if right.Literal == nil {
		return typ.family != "" && typ.family == typeOf(right).family
	}
	constant, isText := right.Literal.Value.(string)
	return typ.equalsExactly != nil && (!isText || typ.equalsExactly(constant))
}

// The backslash is PostgreSQL's escape character in LIKE. DuckDB has none.
var (
	escapeBackslashes = strings.NewReplacer(`\`, `\\`)
	escapeWildcards   = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)
)

func (d dialect) Match(call string, input sqldb.Operand, pattern string) (string, error) {
	switch call {
	case connector.StartsWith:
		pattern = escapeWildcards.Replace(pattern) + "%"
	case connector.EndsWith:
		pattern = "%" + escapeWildcards.Replace(pattern)
	case connector.Contains:
		pattern = "%" + escapeWildcards.Replace(pattern) + "%"
	default:
		if !d.isUTF8() && strings.Contains(pattern, "_") {
			return "", fmt.Errorf("PostgreSQL may count this database's %s characters differently for _", d.encoding)
		}
		pattern = escapeBackslashes.Replace(pattern)
	}
	constant, err := d.textLiteral(pattern)
	if typeOf(input).bytewise {
		return input.SQL + " LIKE " + constant, err
	}
	return asBytes(input) + " LIKE " + constant, err
}

func (d dialect) isUTF8() bool { return d.encoding == "UTF8" }

package postgres

import (
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/internal/sqldb"
)

// defaultCollation is the OID of the database's collation, which is always deterministic.
const defaultCollation = 100

// plainText describes computed text. Its collation is the default or "C", so that = compares
// bytes, and it may meet any other such text.
var plainText = mapType(declaration{oid: pgtype.TextOID, collation: defaultCollation})

func textTypeOf(text sqldb.Operand) *columnType {
	if text.Column == nil {
		return plainText
	}
	return typeOf(text)
}

// textValue writes text in its plain form.
func textValue(text sqldb.Operand) string {
	if textTypeOf(text).family == plainText.family {
		return text.SQL
	}
	return "(" + asBytes(text) + ")"
}

// asBytes writes text so that it compares byte by byte, whatever its type and
// collation. An ordinary index cannot serve this form.
func asBytes(text sqldb.Operand) string {
	switch {
	case text.Literal != nil:
		return text.SQL
	case textTypeOf(text).asText:
		return text.SQL + `::text COLLATE "C"`
	}
	return text.SQL + ` COLLATE "C"`
}

func (d dialect) compareText(op connector.CompareOp, left, right sqldb.Operand) (string, error) {
	operator := " " + string(op) + " "
	switch {
	case sqldb.IsOrdering(op):
		if !d.isUTF8() {
			return "", d.otherOrder()
		}
		if textTypeOf(left).sortsAsBytes && right.Literal != nil {
			return left.SQL + operator + right.SQL, nil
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

func (d dialect) otherOrder() error {
	return fmt.Errorf("PostgreSQL sorts this database's %s text in another order than UTF-8", d.encoding)
}

func (d dialect) textKey(text sqldb.Operand, ordered bool) (sqldb.Operand, error) {
	switch {
	case ordered && !d.isUTF8():
		return text, d.otherOrder()
	case !ordered && textTypeOf(text).family != "", textTypeOf(text).sortsAsBytes:
		return text, nil
	}
	return sqldb.Compute(text.Type, "(%s)", asBytes(text)), nil
}

// equalText applies a test, = or IN with constants, in a way that uses the column's
// index. Where the column's own = is too generous, bytes decide among its matches.
func equalText(input sqldb.Operand, test string, constants []sqldb.Operand) string {
	own, strict := input.SQL+" "+test, asBytes(input)+" "+test
	for _, constant := range constants {
		if equalsExactly(input, constant) {
			continue
		}
		if textTypeOf(input).equalsLoosely {
			return "(" + own + " AND " + strict + ")"
		}
		return strict
	}
	return own
}

// equalsExactly reports whether a plain = between two operands compares bytes.
func equalsExactly(left, right sqldb.Operand) bool {
	typ := textTypeOf(left)
	if right.Literal == nil {
		return typ.family != "" && typ.family == textTypeOf(right).family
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
	if textTypeOf(input).bytewise {
		return input.SQL + " LIKE " + constant, err
	}
	return asBytes(input) + " LIKE " + constant, err
}

func (d dialect) isUTF8() bool { return d.encoding == "UTF8" }

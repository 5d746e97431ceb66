package sqlite

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/internal/sqldb"
)

// maxPatternBytes is SQLite's limit for GLOB.
const maxPatternBytes = 50_000

// asBytes writes text so that it compares byte by byte. A cast keeps a column's collation.
func asBytes(text sqldb.Operand) string {
	if typeOf(text).table.collations == onlyBinary {
		return value(text)
	}
	return value(text) + " COLLATE BINARY"
}

func (d dialect) compareText(op connector.CompareOp, left, right sqldb.Operand) (string, error) {
	switch {
	case sqldb.IsOrdering(op) && d.encoding != "UTF-8":
		return "", d.otherOrder()
	case op == connector.Equal && right.Literal != nil:
		return equalText(left, "= "+right.SQL, []sqldb.Operand{right}), nil
	}
	return asBytes(left) + " " + string(op) + " " + asBytes(right), nil
}

func (d dialect) otherOrder() error {
	return fmt.Errorf("SQLite sorts this file's %s text in another order than UTF-8", d.encoding)
}

// equalText applies a test, = or IN with constants. Where the exact test cannot use
// the column's index, it puts before it a more generous one that can.
func equalText(input sqldb.Operand, test string, constants []sqldb.Operand) string {
	typ, strict := typeOf(input), asBytes(input)+" "+test
	if asBytes(input) == input.SQL || typ.table.collations == anyCollation || typ.table.virtual {
		return strict
	}
	if !typ.mixed {
		return "(" + input.SQL + " " + test + " AND " + strict + ")"
	}
	var stored []string
	for _, constant := range constants {
		text, _ := constant.Literal.Value.(string)
		if _, err := strconv.ParseFloat(text, 64); !errors.Is(err, strconv.ErrSyntax) {
			return strict // It may be stored as a number.
		}
		stored = append(stored, constant.SQL, "CAST("+constant.SQL+" AS BLOB)")
	}
	return "(" + input.SQL + " IN (" + strings.Join(stored, ", ") + ") AND " + strict + ")"
}

var (
	escapeGlob = strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]")
	likeToGlob = strings.NewReplacer("%", "*", "_", "?")
)

// Match uses GLOB, because SQLite's LIKE ignores case.
func (dialect) Match(call string, input sqldb.Operand, pattern string) (string, error) {
	if err := checkText(pattern); err != nil {
		return "", err
	}
	text, glob := value(input), escapeGlob.Replace(pattern)
	switch {
	case call == connector.Contains:
		return "instr(" + text + ", " + quoteText(pattern) + ") > 0", nil
	case len(glob) >= maxPatternBytes:
		return "", errors.New("SQLite cannot match so long a pattern")
	case strings.ContainsAny(pattern, "\ufffd\ufffe\uffff"):
		return "", errors.New("SQLite's patterns do not tell U+FFFD, U+FFFE and U+FFFF apart")
	case call == connector.StartsWith:
		return text + " GLOB " + quoteText(glob+"*"), nil
	}
	// GLOB stops at a NUL, so the rare text that holds one takes a slower way.
	slow := "exact_like(" + text + ", " + quoteText(pattern) + ")"
	if call == connector.EndsWith {
		suffix := "CAST(" + quoteText(pattern) + " AS BLOB)"
		slow = fmt.Sprintf("substr(CAST(%[1]s AS BLOB), -length(%[2]s), length(%[2]s)) = %[2]s", text, suffix)
		glob = "*" + glob
	} else {
		glob = likeToGlob.Replace(glob)
	}
	return fmt.Sprintf("iif(instr(%[1]s, char(0)), %[2]s, %[1]s GLOB %[3]s)", text, slow, quoteText(glob)), nil
}

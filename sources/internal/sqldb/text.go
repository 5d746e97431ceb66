package sqldb

import (
	"slices"
	"strings"
	"unicode"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
)

// Spaces are the characters that DuckDB's trim removes unless it is given others.
const Spaces = " \u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000"

// Calls that stand in for lower and upper. They must change the letters of ASCII as
// those do, and may turn any other character only into one outside ASCII.
const (
	LowerASCII = "lower_ascii"
	UpperASCII = "upper_ascii"
)

const (
	iLike      = "ilike"
	likeEscape = "like_escape"
)

// unescaped rewrites a LIKE with an ESCAPE as a search for plain text, if it is one.
func unescaped(condition connector.Expr) connector.Expr {
	e, _ := condition.(connector.Call)
	if e.Name != likeEscape || len(e.Args) != 3 || !isASCII(e.Args[2]) {
		return condition
	}
	literal, _ := e.Args[1].(connector.Literal)
	pattern, ok := literal.Value.(string)
	escape := e.Args[2].(connector.Literal).Value.(string)
	if !ok || len(escape) != 1 || escape == "%" {
		return condition
	}
	pattern, openStart := strings.CutPrefix(pattern, "%")
	var plain []byte
	e.Name = connector.EndsWith
	for i := 0; i < len(pattern); i++ {
		switch last := i == len(pattern)-1; {
		case pattern[i] == escape[0] && !last:
			i++
			plain = append(plain, pattern[i])
		case pattern[i] == '%' && last && openStart:
			e.Name = connector.Contains
		case pattern[i] == '%' && last:
			e.Name = connector.StartsWith
		case pattern[i] == escape[0] || pattern[i] == '%' || pattern[i] == '_':
			return condition
		default:
			plain = append(plain, pattern[i])
		}
	}
	if e.Name == connector.EndsWith && !openStart {
		return connector.Compare{Op: connector.Equal, Left: e.Args[0], Right: text(string(plain))}
	}
	e.Args = []connector.Expr{e.Args[0], text(string(plain))}
	return e
}

// intoASCII lists the characters outside ASCII that a change of case takes into it.
var intoASCII = map[string]struct {
	call  string
	pairs [][2]string
}{
	"lower": {LowerASCII, [][2]string{{"\u0130", "i"}, {"\u212a", "k"}}},
	"upper": {UpperASCII, [][2]string{{"\u0131", "I"}, {"\u017f", "S"}}},
}

// foldCase rewrites a condition that matches lower or upper against constants in
// ASCII. Databases differ on the case of other letters, but those cannot match anyway.
func foldCase(condition connector.Expr) connector.Expr {
	switch e := condition.(type) {
	case connector.Compare:
		if !IsOrdering(e.Op) && isASCII(e.Right) {
			e.Left = inASCII(e.Left)
		}
		return e
	case connector.In:
		if !slices.ContainsFunc(e.Values, func(value connector.Literal) bool { return !isASCII(value) }) {
			e.Input = inASCII(e.Input)
		}
		return e
	case connector.Call:
		if len(e.Args) != 2 || !isASCII(e.Args[1]) {
			return e
		}
		if e.Name == iLike {
			pattern := strings.ToLower(e.Args[1].(connector.Literal).Value.(string))
			e.Name, e.Args = connector.Like, []connector.Expr{textCall("lower", e.Args[0]), text(pattern)}
		}
		if isMatch(e) {
			e.Args = []connector.Expr{inASCII(e.Args[0]), e.Args[1]}
		}
		return e
	}
	return condition
}

func inASCII(value connector.Expr) connector.Expr {
	call, _ := value.(connector.Call)
	folding, ok := intoASCII[call.Name]
	if !ok || len(call.Args) != 1 {
		return value
	}
	value = call.Args[0]
	for _, pair := range folding.pairs {
		value = textCall("replace", value, text(pair[0]), text(pair[1]))
	}
	return textCall(folding.call, value)
}

func isASCII(e connector.Expr) bool {
	literal, _ := e.(connector.Literal)
	value, ok := literal.Value.(string)
	return ok && !strings.ContainsFunc(value, func(r rune) bool { return r > unicode.MaxASCII })
}

func text(value string) connector.Literal {
	return connector.Literal{Type: arrow.BinaryTypes.String, Value: value}
}

func textCall(name string, args ...connector.Expr) connector.Call {
	return connector.Call{Name: name, Args: args, Type: arrow.BinaryTypes.String}
}

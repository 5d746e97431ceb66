package pgcatalog

import (
	"regexp"
	"slices"
	"strings"

	"github.com/scant-sql/scant/internal/pgsql"
	"github.com/scant-sql/scant/internal/pgwire"
)

const (
	catalogSchema  = "pg_catalog"
	standardSchema = "information_schema"
)

var likeOperators = map[string]string{"~~": "LIKE", "!~~": "NOT LIKE", "~~*": "ILIKE", "!~~*": "NOT ILIKE"}

// respell rewrites the names and the syntax that DuckDB would refuse.
func (t *translation) respell(list pgsql.List) (pgsql.List, error) {
	for i := range list {
		var err error
		if list[i].Inside, err = t.respell(list[i].Inside); err != nil {
			return nil, err
		}
	}
	out := make(pgsql.List, 0, len(list))
	for len(list) > 0 {
		replacement, used, err := t.respellFirst(list, out.At(len(out)-1))
		switch {
		case err != nil:
			return nil, err
		case used == 0:
			out, list = append(out, list[0]), list[1:]
			continue
		case len(replacement) > 0 && replacement[0].Space == "":
			replacement[0].Space = " "
		}
		out, list = append(out, replacement...), list[used:]
		if len(list) > 0 && list[0].Space == "" && !list[0].Is(".", "(") {
			list[0].Space = " "
		}
	}
	return out, nil
}

// respellFirst returns what replaces the list's first nodes, and how many they are.
func (t *translation) respellFirst(list pgsql.List, previous pgsql.Node) (pgsql.List, int, error) {
	first, second := list[0], list.At(1)
	switch {
	case previous.Is("."):
	case first.IsName() && second.Is("."):
		return t.respellName(list, previous)
	case first.Is("operator") && second.Is("(") && second.Inside.At(len(second.Inside)-1).Kind == pgsql.Sign:
		parts := second.Inside.Split(".")
		operator := strings.TrimSpace(parts[len(parts)-1].String())
		if words, ok := likeOperators[operator]; ok {
			return pgsql.MustParse(words), 2, nil
		}
		return parts[len(parts)-1], 2, nil
	case first.Is("collate"):
		if name, rest := list[1:].DottedName(); len(name) > 0 && name[len(name)-1] == "default" {
			return nil, len(list) - len(rest), nil
		}
	case first.Is("cast") && second.Is("("):
		if inside := second.Inside; inside.At(1).Is("as") && isArrayType(inside[2:]) {
			if elements, ok := arrayElements(inside[0]); ok {
				inside[0] = pgsql.MustParse("[" + elements + "]")[0]
			}
		}
		if cast := postfixCast(second.Inside); cast != nil {
			return cast, 2, nil
		}
	case first.Kind == pgsql.String && second.Is("::"):
		if isArrayType(list[2:]) {
			if elements, ok := arrayElements(first); ok {
				return pgsql.MustParse("[" + elements + "]"), 1, nil
			}
		}
	case first.Is("=") && second.Is("any", "some"), first.Is("<>", "!=") && second.Is("all"):
		// A list after IN, unlike an array, takes its type from the other side.
		if inside := list.At(2).Inside; len(inside) == 1 {
			if elements, ok := arrayElements(inside[0]); ok && elements == "" {
				return append(list[:2:2], pgsql.MustParse("([])")...), 3, nil
			} else if ok && first.Is("=") {
				return pgsql.MustParse("IN (" + elements + ")"), 3, nil
			} else if ok {
				return pgsql.MustParse("NOT IN (" + elements + ")"), 3, nil
			}
		}
	}
	return nil, 0, nil
}

// respellName turns a name that a tool read from the catalog into Scant's.
func (t *translation) respellName(list pgsql.List, previous pgsql.Node) (pgsql.List, int, error) {
	name, rest := list.DottedName()
	if len(name) < 2 || t.source(name[0]) != "" {
		return nil, 0, nil
	}
	isCall := rest.At(0).Is("(")
	switch schema := name[0]; {
	case schema == Database && len(name) > 2 && t.isSchema(name[1]):
		replacement, used, err := t.respellName(list[2:], previous)
		if used == 0 {
			replacement, used = list[2:3], 1
		}
		return replacement, 2 + used, err
	case schema == catalogSchema && (isCall || previous.Is("::", "as", "collate") || tableByName()[name[1]] != nil || slices.Contains(bareFunctions, name[1])):
		return list[2:3], 3, nil
	case schema == standardSchema && (isCall || renamedTypes[name[1]] != ""):
		return list[2:3], 3, nil
	case schema == standardSchema && tableByName()[schema+"."+name[1]] != nil:
		if len(name) > 2 {
			return pgsql.List{pgsql.Name(name[1])}, 3, nil
		}
		return pgsql.List{pgsql.Name(schema + "." + name[1])}, 3, nil
	case schema == catalogSchema || schema == standardSchema:
		return nil, 0, pgwire.Errorf("42P01", "relation %q does not exist in Scant's catalog", schema+"."+name[1])
	case schema == ViewSchema && t.view(name[1]) != "":
		return pgsql.MustParse("memory.main"), 1, nil
	}
	if source, schema := t.splitSchema(name[0]); source != "" {
		return pgsql.List{pgsql.Name(source), {Kind: pgsql.Sign, Text: "."}, pgsql.Name(schema)}, 1, nil
	}
	return nil, 0, nil
}

// postfixCast rewrites the inside of CAST(…) with ::, if it has to do with a type that only PostgreSQL has.
func postfixCast(inside pgsql.List) pgsql.List {
	parts := inside.Split("as")
	if len(parts) != 2 || len(parts[0]) == 0 || len(parts[1]) == 0 {
		return nil
	}
	operand, typ := parts[0], parts[1]
	afterLookUp := operand.At(len(operand)-2).Is("::") && isLookUpType(operand[len(operand)-1].Value())
	if _, renamed := renamedTypes[typ[0].Value()]; !renamed && !afterLookUp && !isLookUpType(typ[0].Value()) {
		return nil
	}
	if termLength(operand) < len(operand) {
		operand = pgsql.List{pgsql.Parens(operand)}
	}
	return slices.Concat(operand, pgsql.List{{Kind: pgsql.Sign, Text: "::"}}, typ)
}

// isArrayType reports whether a list starts with a type such as int[] or character varying(3)[].
func isArrayType(list pgsql.List) bool {
	_, rest := list.DottedName()
	for rest.At(0).Is("(", "precision", "varying", "with", "without", "time", "zone") {
		rest = rest[1:]
	}
	return rest.At(0).Is("[")
}

// arrayElements turns PostgreSQL's text for an array of one dimension, as in '{a,"b c"}',
// into string constants with commas between them.
func arrayElements(literal pgsql.Node) (elements string, ok bool) {
	text := literal.Value()
	if literal.Kind != pgsql.String || !strings.HasPrefix(text, "{") || !strings.HasSuffix(text, "}") {
		return "", false
	}
	var constants []string
	for rest := strings.TrimSpace(text[1 : len(text)-1]); rest != ""; {
		match := arrayElement.FindStringSubmatch(rest)
		switch {
		case match == nil:
			return "", false
		case strings.EqualFold(match[2], "null"):
			constants = append(constants, "NULL")
		default:
			constants = append(constants, pgsql.Literal(escaped.ReplaceAllString(match[1], "$1")+match[2]).Text)
		}
		rest = rest[len(match[0]):]
	}
	return strings.Join(constants, ", "), true
}

var (
	arrayElement = regexp.MustCompile(`^(?s)(?:"((?:[^"\\]|\\.)*)"|([^\s"{},\\][^"{},\\]*?))\s*(?:,\s*|$)`)
	escaped      = regexp.MustCompile(`(?s)\\(.)`)
)

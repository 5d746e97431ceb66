package pgcatalog

import (
	"slices"
	"strings"

	"github.com/scant-sql/scant/internal/pgsql"
	"github.com/scant-sql/scant/internal/pgwire"
)

// maxGrowth bounds a statement whose nested functions each repeat their arguments.
const maxGrowth = 100_000

// beforeBrackets are the keywords after which a bracket starts no list of arguments.
var beforeBrackets = []string{"select", "distinct", "where", "and", "or", "not", "on", "case", "when", "then", "else", "by", "having", "like", "ilike", "from", "join", "as", "between"}

// operandLength measures the name, call, constant or bracket that starts the list, with its subscripts.
func operandLength(list pgsql.List) int {
	first, length := list.At(0), 1
	if first.Kind == pgsql.Sign || first.Is(beforeBrackets...) {
		return length
	}
	for {
		switch next := list.At(length); {
		case next.Is(".") && list.At(length+1).IsName():
			length += 2
		case next.Is("[") || next.Is("(") && list[length-1].IsName():
			length++
		default:
			return length
		}
	}
}

// termLength is operandLength with the casts that follow.
func termLength(list pgsql.List) int {
	length := operandLength(list)
	for list.At(length).Is("::") && list.At(length+1).IsName() {
		length += 1 + operandLength(list[length+1:])
	}
	return length
}

// expand replaces PostgreSQL's functions and casts with SQL that DuckDB can evaluate.
func (t *translation) expand(list pgsql.List) (pgsql.List, error) {
	out := make(pgsql.List, 0, len(list))
	inPattern := false
	for len(list) > 0 {
		term, rest := list[:termLength(list)], list[termLength(list):]
		previous := out.At(len(out) - 1)
		expanded, err := t.expandTerm(term, previous, rest.At(0))
		if err != nil {
			return nil, err
		}
		out, list = append(out, expanded...), rest

		// The patterns of JDBC's metadata calls count on PostgreSQL's default escape.
		switch {
		case t.readsCatalog && term[0].Is("like", "ilike"):
			inPattern = true
		case inPattern && !term[0].Is("||") && !rest.At(0).Is("||"):
			if inPattern = false; !rest.At(0).Is("escape") && !term[0].Is("any", "all") {
				out = append(out, pgsql.MustParse(` ESCAPE '\'`)...)
			}
		}
	}
	return out, nil
}

func (t *translation) expandTerm(term pgsql.List, previous, next pgsql.Node) (pgsql.List, error) {
	length := operandLength(term)
	// Expanding edits the nodes, so the look-up's name is read first.
	for at := length; at < len(term); at++ {
		if term[at].Is("::") && isLookUpType(term[at+1].Value()) {
			t.need(term[at+1].Value(), term[:at], true)
			break
		}
	}
	out, err := t.expandOperand(term[:length:length], previous)
	for casts := term[length:]; len(casts) > 0 && err == nil; {
		typ := casts[1 : 1+operandLength(casts[1:])]
		casts = casts[1+len(typ):]
		switch name := typ[0].Value(); {
		case isLookUpType(name) && len(typ) == 1:
			asText := casts.At(1).Is("text", "varchar", "name") || len(casts) == 0 && (previous.Is("||") || next.Is("||"))
			out, err = t.substitute(lookUp(name, asText), []pgsql.List{out})
			continue
		case name == "regproc" && len(out) == 1 && out[0].Kind == pgsql.String:
			out[0] = pgsql.Literal(strings.TrimPrefix(out[0].Value(), catalogSchema+"."))
		}
		if renamed, ok := renamedTypes[typ[0].Value()]; ok {
			typ[0].Kind, typ[0].Text = pgsql.Word, renamed
		}
		out = append(out, term[len(term)-len(casts)-len(typ)-1:len(term)-len(casts)]...)
	}
	return out, err
}

func (t *translation) expandOperand(operand pgsql.List, previous pgsql.Node) (pgsql.List, error) {
	name := t.functionName(operand)
	if previous.Is("as", ".") {
		name = ""
	}
	var args []pgsql.List
	rest := operand[1:]
	if name != "" && rest.At(0).Is("(") {
		args, rest = rest[0].Inside.Split(","), rest[1:]
	}
	t.noteTypes(name, args)
	if typ, ok := strings.CutPrefix(name, "to_"); ok && len(args) == 1 {
		t.need(typ, args[0], false)
	}
	if name == "pg_table_is_visible" && len(args) == 1 {
		t.needs.path = true
		t.need("regclass", args[0], false)
	}

	body, expanded := macros()[name], rest
	if name == "" {
		expanded = operand
	}
	for i := range expanded {
		var err error
		if expanded[i].Inside, err = t.expand(expanded[i].Inside); err != nil {
			return nil, err
		}
	}
	if name == "" {
		if renamed, ok := renamedFunctions[operand[0].Value()]; ok && operand.At(1).Is("(") {
			operand[0].Text = renamed
		}
		return operand, nil
	}
	if name == "current_setting" && len(args) > 0 {
		if _, isConstant := t.constant(args[0]); !isConstant {
			body = settingLookUp
		}
	}
	if body == nil {
		sql, err := t.sessionValue(name, args)
		if err != nil {
			return nil, err
		}
		return append(pgsql.List{pgsql.Parens(pgsql.MustParse(sql))}, rest...), nil
	}
	for i := range args {
		var err error
		if args[i], err = t.expand(args[i]); err != nil {
			return nil, err
		}
	}
	call, err := t.substitute(body, args)
	return append(call, rest...), err
}

// functionName returns the name of the function that an operand calls, if it is one of those replaced.
func (t *translation) functionName(operand pgsql.List) string {
	switch first := operand.At(0); {
	case first.Is(bareFunctions...) && !operand.At(1).Is("."):
		return first.Value()
	case first.Is("user") && len(operand) == 1 && t.runsOnce: // With a FROM it may be a column.
		return "user"
	case !first.IsName() || !operand.At(1).Is("("):
		return ""
	}
	if name := operand[0].Value(); macros()[name] != nil || slices.Contains(sessionFunctions, name) {
		return name
	}
	return ""
}

// substitute returns a macro's body, in brackets, with the arguments in place.
func (t *translation) substitute(body pgsql.List, args []pgsql.List) (pgsql.List, error) {
	body = body.Clone()
	var places []*pgsql.Node
	body.Each(func(n *pgsql.Node) {
		if t.grown++; n.Kind == pgsql.Parameter {
			places = append(places, n)
		}
	})
	for _, place := range places {
		number := parameterNumber(*place)
		if number == 0 {
			number = len(args)
		}
		arg := pgsql.MustParse("NULL")
		if 0 < number && number <= len(args) {
			arg = args[number-1].Clone()
		}
		if arg.Each(func(n *pgsql.Node) { t.grown += 1 + len(n.Text)/100 }); t.grown > maxGrowth {
			return nil, pgwire.Errorf("54001", "the statement nests too many of PostgreSQL's catalog functions")
		}
		*place = pgsql.Parens(arg)
	}
	return pgsql.List{pgsql.Parens(body)}, nil
}

package querygen

import (
	"math"
	"regexp"
	"slices"
	"strings"
)

const (
	// smallSize bounds the tame integers and floats of a table.
	smallSize = 512
	// safeSize is the greatest size at which no integer overflows and floats are exact.
	safeSize = 1e9
)

// A value is a column or an expression.
type value struct {
	sql  string
	kind kind
	// size bounds a number in units of its last digit. It is infinite for awkward values.
	size float64
	// likely are values that it may well have.
	likely []string
	// unique is set if no two rows of its scope have the same.
	unique bool
}

// A scope is the values that an expression may read. It is never empty.
type scope []value

func (s scope) of(k kind) scope {
	return slices.DeleteFunc(slices.Clone(s), func(v value) bool { return v.kind != k })
}

// A growth says how the size of a result follows from those of the operands.
type growth int

const (
	// keeps and the next two never fail.
	keeps growth = iota
	small
	inexact
	// adds and multiplies can fail beyond safeSize.
	adds
	multiplies
)

// A form is an expression with kinds for its operands. After # comes a constant of that kind.
type form struct {
	text   string
	growth growth
}

func forms(byGrowth ...string) []form {
	var all []form
	for position, texts := range byGrowth {
		for text := range strings.SplitSeq(texts, ";") {
			if text = strings.TrimSpace(text); text != "" {
				all = append(all, form{text, growth(position)})
			}
		}
	}
	return all
}

// ownForms lists each kind's forms by their growth.
var ownForms = map[kind][]form{
	integer: forms(
		`INT % 3; INT // 2; round(INT); INT::HUGEINT; year(DAY) // 10`,
		`length(TXT); strlen(TXT); instr(TXT, #TXT); month(DAY); dayofweek(DAY); week(DAY); day(TS); hour(TS); BOOL::INTEGER; (hash(TXT) % 5)::INTEGER`,
		``,
		`INT + 1; INT + INT; INT - INT; 5 - INT; -INT; abs(INT); INT::INTEGER; INT::BIGINT; INT % nullif(INT, 0); INT // INT; FLT::BIGINT; DEC::BIGINT; DAY - DAY`,
		`INT * 2; INT * INT`),
	float: forms(
		`-FLT; abs(FLT); floor(FLT); ceil(FLT); round(FLT); INT::DOUBLE; FLT::DOUBLE`,
		``,
		`FLT + FLT; FLT - 1; FLT * FLT; FLT * 2; INT / 4; INT / INT; FLT / 3; DEC::DOUBLE; DEC / 2; round(FLT::DOUBLE, 1)`),
	decimal: forms(
		`-DEC; abs(DEC); round(DEC); round(DEC, 1); floor(DEC)`, ``, ``,
		`DEC + DEC; DEC - 1; DEC + INT; DEC % 2; INT::DECIMAL(18, 2); DEC::DECIMAL(12, 1)`,
		`DEC * 2; DEC * DEC; INT * 0.5`),
	text: forms(``, `TXT || TXT; TXT || #TXT; concat(TXT, TXT); lower(TXT); upper(TXT); left(TXT, 1); right(TXT, 1); substring(TXT, 2); substring(TXT, 1, 2);
		trim(TXT); rtrim(TXT); replace(TXT, 'a', 'b'); reverse(TXT); INT::VARCHAR; BOOL::VARCHAR`),
	date:      forms(`TS::DATE`, ``, ``, `DAY + 1; DAY - 366; date_trunc('month', DAY)::DATE`),
	timestamp: forms(`DAY::TIMESTAMP; TS::TIMESTAMP`, ``, ``, `date_trunc('day', TS); date_trunc('week', DAY); TS + INTERVAL 12 HOURS; DAY + INTERVAL 1 MONTH`),
}

// anyForms serve every kind, which stands in for ANY. They keep the size.
var anyForms = forms(`coalesce(ANY, #ANY); coalesce(ANY, ANY); CASE WHEN COND THEN ANY END; CASE WHEN COND THEN ANY ELSE #ANY END;
	CASE WHEN COND THEN ANY ELSE ANY END; nullif(ANY, #ANY); greatest(ANY, ANY); least(ANY, #ANY)`)

var placeholder = regexp.MustCompile(`#?\b(INT|TXT|FLT|DEC|DAY|TS|BOOL|BIN|COND)\b`)

// column picks a value of any kind, and mostly leaves it as it is.
func (g *generator) column(s scope, computed int) value {
	defer g.part("column")()
	v := pick(g, s)
	if g.chance(computed) {
		return g.computed(s, v.kind, 2)
	}
	return v
}

// expr returns a value of a kind, which is computed so many times in a hundred.
func (g *generator) expr(s scope, k kind, computed int) value {
	defer g.part("expr")()
	if g.chance(computed) {
		return g.computed(s, k, 2)
	}
	return g.leaf(s, k)
}

func (g *generator) leaf(s scope, k kind) value {
	if own := s.of(k); len(own) > 0 {
		return pick(g, own)
	}
	v := pick(g, s)
	choice := "CASE WHEN " + v.sql + " > " + g.constant(v) + " THEN " + g.tame(k) + " ELSE " + g.tame(k) + " END"
	return value{sql: choice, kind: k, size: 10_000}
}

func (g *generator) computed(s scope, k kind, depth int) value {
	defer g.part("computed")()
	choices := ownForms[k]
	if k == boolean {
		return value{sql: "(" + g.comparison(s) + ")", kind: k}
	}
	if g.chance(30) || len(choices) == 0 {
		choices = anyForms
	}
	// Text and integers are in nearly every scope. A form that needs another kind is of use only where that is.
	f := pick(g, slices.DeleteFunc(slices.Clone(choices), func(f form) bool {
		first := kind(placeholder.FindString(f.text))
		return first != k && first != integer && first != "" && first != "COND" && len(s.of(first)) == 0
	}))
	var operands []value
	sql := placeholder.ReplaceAllStringFunc(strings.ReplaceAll(f.text, "ANY", string(k)), func(word string) string {
		if name, isConstant := strings.CutPrefix(word, "#"); isConstant {
			return g.tame(kind(name))
		} else if word == "COND" {
			return g.comparison(s)
		}
		operand := g.leaf(s, kind(word))
		if depth > 1 && g.chance(25) {
			operand = g.computed(s, kind(word), depth-1)
		}
		operands = append(operands, operand)
		return operand.sql
	})

	result := value{sql: "(" + sql + ")", kind: k, size: f.size(operands)}
	if f.growth >= adds && result.size > safeSize || f.text == "INT // INT" {
		if !g.chance(8) {
			return g.leaf(s, k)
		}
		g.query.MayFail = true
	}
	// DuckDB may put a join's other key in an operand's place, whose values are safe only in the joined rows.
	if aliases := aliasPattern.FindAllString(sql, -1); f.growth >= adds && len(slices.Compact(aliases)) > 1 {
		g.query.MayFail = true
	}
	return result
}

var aliasPattern = regexp.MustCompile(`\br\d+\.`)

func (f form) size(operands []value) float64 {
	size := float64(smallSize)
	for _, operand := range operands {
		if f.growth == multiplies {
			size *= max(operand.size, 1)
		} else {
			size = max(size, operand.size)
		}
	}
	switch f.growth {
	case small:
		return smallSize
	case inexact:
		return math.Inf(1)
	case adds:
		return size * 100 // A cast can add decimal places.
	}
	return size
}

func (g *generator) tame(k kind) string { return k.constant(pick(g, dataTypes[usualTypes[k]].tame)) }

// constant returns one to compare v with.
func (g *generator) constant(v value) string {
	typ := dataTypes[usualTypes[v.kind]]
	switch choice := g.weighted(12, 3, 1); {
	case choice == 0 && len(v.likely) > 0:
		return v.kind.constant(pick(g, v.likely))
	case choice == 2 && len(typ.awkward) > 0:
		return v.kind.constant(pick(g, typ.awkward))
	}
	return g.tame(v.kind)
}

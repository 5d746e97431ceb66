package pgcatalog

import (
	"slices"
	"strings"

	"github.com/scant-sql/scant/internal/pgsql"
)

var afterSelectList = []string{"from", "where", "group", "having", "order", "limit", "offset", "union", "intersect", "except"}

// nameColumns gives PostgreSQL's names to the columns that DuckDB would name after their
// text. In a query of the sources it names only what will be replaced. Where the client
// sees the column, it also makes a regclass or its like show as a name.
func (t *translation) nameColumns(list pgsql.List, isOutermost bool) pgsql.List {
	for i := range list {
		list[i].Inside = t.nameColumns(list[i].Inside, false)
	}
	if !list.Has("select") {
		return list
	}
	out := make(pgsql.List, 0, len(list))
	itemStart := -1
	for i := 0; i <= len(list); i++ {
		node := list.At(i)
		endsList := i == len(list) || node.Is(afterSelectList...) && !list.At(i-1).Is("as", ".", "distinct")
		if itemStart >= 0 && (endsList || node.Is(",")) {
			out = append(out[:itemStart], t.nameColumn(slices.Clone(out[itemStart:]), isOutermost)...)
			itemStart = len(out) + 1
		}
		switch {
		case i == len(list):
			return out
		case endsList:
			itemStart = -1
		case node.Is("select"), node.Is("distinct", "all") && list.At(i-1).Is("select"):
			itemStart = len(out) + 1
		}
		out = append(out, node)
	}
	return out
}

func (t *translation) nameColumn(item pgsql.List, isOutermost bool) pgsql.List {
	if len(item) == 0 {
		return item
	}
	length := termLength(item)
	term, alias := item[:length:length], item[length:]
	if len(alias) > 0 && !alias[0].Is("as") && (len(alias) > 1 || !alias[0].IsName()) {
		return item
	}
	operand := term[:operandLength(term)]
	last := term[length-1].Value()
	isLookUp := term.At(length-2).Is("::") && isLookUpType(last)
	if name, ok := strings.CutPrefix(t.functionName(term), "to_"); ok && length == 2 {
		term, isLookUp = append(term, pgsql.MustParse("::"+name)...), true
	}
	if isLookUp && isOutermost {
		term = append(term, pgsql.MustParse("::text")...)
	}
	if len(alias) > 0 || !t.readsCatalog && !term.Has(lookUpTypes...) && t.functionName(operand) == "" {
		return append(term, alias...)
	}
	switch name, rest := operand.DottedName(); {
	case name != nil && !operand[0].Is("cast") && (len(rest) > 0 || length > len(operand) || t.functionName(operand) != ""):
		return append(term, pgsql.Node{Kind: pgsql.Word, Space: " ", Text: "AS"}, pgsql.Name(name[len(name)-1]))
	case length > len(operand) && term[length-1].IsName():
		return append(term, pgsql.Node{Kind: pgsql.Word, Space: " ", Text: "AS"}, pgsql.Name(last))
	}
	return term
}

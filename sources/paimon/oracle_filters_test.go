package paimon_test

import (
	"bytes"
	"cmp"
	"math"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/scant-sql/scant/connector"
)

// randomColumn favours the first ones, which are keys and partitions.
func (o *oracle) randomColumn() connector.Column {
	for schema := o.scan.Schema(); ; {
		index := o.random.IntN(schema.NumFields())
		if o.random.IntN(2) == 0 {
			index %= 4
		}
		if field := schema.Field(index); isFilterable(field) {
			return connector.Column{Index: index, Name: field.Name, Type: field.Type}
		}
	}
}

// randomLiteral is one of the column's values, or next to one.
func (o *oracle) randomLiteral(column connector.Column) connector.Literal {
	literal := connector.Literal{Type: column.Type}
	for tries := 0; tries < 3 && literal.Value == nil && len(o.rows) > 0; tries++ {
		literal.Value = o.rows[o.random.IntN(len(o.rows))].values[column.Index]
	}
	if o.random.IntN(4) == 0 {
		switch value := literal.Value.(type) {
		case int64:
			literal.Value = value ^ 1
		case float64:
			literal.Value = -value
		case string:
			literal.Value = string([]rune(value + "a")[:o.random.IntN(len([]rune(value))+2)])
		}
	}
	return literal
}

func (o *oracle) randomFilter(depth int) connector.Expr {
	column := o.randomColumn()
	literal := o.randomLiteral(column)
	text, isText := literal.Value.(string)
	switch choice := o.random.IntN(12); {
	case choice == 0 && depth > 0:
		return connector.And{Terms: []connector.Expr{o.randomFilter(depth - 1), o.randomFilter(depth - 1)}}
	case choice == 1 && depth > 0:
		return connector.Or{Terms: []connector.Expr{o.randomFilter(depth - 1), o.randomFilter(depth - 1)}}
	case choice == 2 && depth > 0:
		return connector.Not{Input: o.randomFilter(depth - 1)}
	case choice == 3:
		return connector.IsNull{Input: column}
	case choice == 4:
		return connector.In{Input: column, Values: []connector.Literal{literal, o.randomLiteral(column), o.randomLiteral(column)}}
	case choice == 5 && isText && text != "":
		return connector.Call{Name: connector.StartsWith, Args: []connector.Expr{column, literal}, Type: arrow.FixedWidthTypes.Boolean}
	}
	ops := []connector.CompareOp{
		connector.Equal, connector.Equal, connector.NotEqual, connector.Less, connector.LessOrEqual,
		connector.Greater, connector.GreaterOrEqual, connector.Distinct, connector.NotDistinct,
	}
	return connector.Compare{Op: ops[o.random.IntN(len(ops))], Left: column, Right: literal}
}

// A sqlTruth is ordered so that AND is the minimum and OR the maximum.
type sqlTruth int

const (
	sqlFalse sqlTruth = iota
	sqlUnknown
	sqlTrue
)

func truthOf(flag bool) sqlTruth {
	if flag {
		return sqlTrue
	}
	return sqlFalse
}

// evaluate shares nothing with the connector's filters.
func evaluate(filter connector.Expr, row javaRow) (result sqlTruth) {
	valueOf := func(column connector.Expr) any { return row.values[column.(connector.Column).Index] }
	switch filter := filter.(type) {
	case connector.And:
		result = sqlTrue
		for _, term := range filter.Terms {
			result = min(result, evaluate(term, row))
		}
	case connector.Or:
		for _, term := range filter.Terms {
			result = max(result, evaluate(term, row))
		}
	case connector.In:
		for _, literal := range filter.Values {
			result = max(result, evaluateCompare(connector.Equal, valueOf(filter.Input), literal.Value))
		}
	case connector.Not:
		return sqlTrue - evaluate(filter.Input, row)
	case connector.IsNull:
		return truthOf(valueOf(filter.Input) == nil)
	case connector.Compare:
		return evaluateCompare(filter.Op, valueOf(filter.Left), filter.Right.(connector.Literal).Value)
	case connector.Call:
		text, isSet := valueOf(filter.Args[0]).(string)
		if !isSet {
			return sqlUnknown
		}
		return truthOf(strings.HasPrefix(text, filter.Args[1].(connector.Literal).Value.(string)))
	}
	return result
}

func evaluateCompare(op connector.CompareOp, a, b any) sqlTruth {
	order := compareLiterals(a, b)
	switch {
	case op == connector.Distinct || op == connector.NotDistinct:
		return truthOf(order == 0 == (op == connector.NotDistinct))
	case a == nil || b == nil:
		return sqlUnknown
	}
	// Each of the other operators is spelled with the signs that it accepts.
	return truthOf(strings.Contains(string(op), "<=>"[order+1:][:1]))
}

// compareLiterals has DuckDB's order, with NULL last.
func compareLiterals(a, b any) int {
	if a == nil || b == nil {
		return cmp.Compare(truthOf(a == nil), truthOf(b == nil))
	}
	switch a := a.(type) {
	case bool:
		return cmp.Compare(truthOf(a), truthOf(b.(bool)))
	case float64:
		return cmp.Or(cmp.Compare(truthOf(math.IsNaN(a)), truthOf(math.IsNaN(b.(float64)))), cmp.Compare(a, b.(float64)))
	case string:
		return cmp.Compare(a, b.(string))
	case []byte:
		return bytes.Compare(a, b.([]byte))
	case decimal128.Num:
		return a.BigInt().Cmp(b.(decimal128.Num).BigInt())
	case arrow.Date32:
		return cmp.Compare(a, b.(arrow.Date32))
	case arrow.Time64:
		return cmp.Compare(a, b.(arrow.Time64))
	case arrow.Timestamp:
		return cmp.Compare(a, b.(arrow.Timestamp))
	}
	return cmp.Compare(a.(int64), b.(int64))
}

func compareByKeys(order []connector.SortKey, a, b javaRow) int {
	for _, key := range order {
		index := key.Expr.(connector.Column).Index
		result := compareLiterals(a.values[index], b.values[index])
		if key.Descending && a.values[index] != nil && b.values[index] != nil {
			result = -result
		}
		if result != 0 {
			return result
		}
	}
	return 0
}

package filter_test

import (
	"math"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/paimon/internal/filter"
)

// table gives each test column five rows, of which the last is NULL.
type table struct {
	t       *testing.T
	columns filter.Columns
}

func (tb table) add(typ arrow.DataType, json string) connector.Column {
	values, _, err := array.FromJSON(memory.DefaultAllocator, typ, strings.NewReader("["+json+", null]"))
	if err != nil {
		tb.t.Fatal(err)
	}
	index := len(tb.columns)
	tb.columns[index] = values
	return connector.Column{Index: index, Name: typ.Name(), Type: typ}
}

// truths spells a condition's value for each row as T, F, or ? for NULL.
func (tb table) truths(expr connector.Expr) string {
	text := []byte("?????")
	for letter, expr := range map[byte]connector.Expr{'T': expr, 'F': connector.Not{Input: expr}} {
		compiled, err := filter.Compile(expr)
		if err != nil {
			tb.t.Fatalf("%s: %v", expr, err)
		}
		matches, err := filter.Match([]*filter.Filter{compiled}, tb.columns, len(text))
		if err != nil {
			tb.t.Fatal(err)
		}
		for row := range text {
			if matches(row) {
				text[row] = letter
			}
		}
	}
	return string(text)
}

func typeOf(operand connector.Expr) arrow.DataType {
	if cast, ok := operand.(connector.Cast); ok {
		return cast.Type
	}
	return operand.(connector.Column).Type
}

func is(operand connector.Expr, op connector.CompareOp, value any) connector.Expr {
	return connector.Compare{Op: op, Left: operand, Right: connector.Literal{Type: typeOf(operand), Value: value}}
}

func in(operand connector.Expr, values ...any) connector.Expr {
	expr := connector.In{Input: operand}
	for _, value := range values {
		expr.Values = append(expr.Values, connector.Literal{Type: typeOf(operand), Value: value})
	}
	return expr
}

func call(name string, column connector.Column, pattern string) connector.Expr {
	return connector.Call{Name: name, Args: []connector.Expr{column, connector.Literal{Type: arrow.BinaryTypes.String, Value: pattern}}}
}

func TestMeaningIsDuckDBs(t *testing.T) {
	tb, types := table{t, filter.Columns{}}, arrow.PrimitiveTypes
	number := tb.add(types.Int16, "-1, 0, 1, 2")
	double := tb.add(types.Float64, `-0.0, 1, "Inf", "NaN"`)
	single := tb.add(types.Float32, `0, 0.1, "Inf", "NaN"`)
	money := tb.add(&arrow.Decimal128Type{Precision: 5, Scale: 2}, `"-1.50", "0", "1.50", "999.99"`)
	text := tb.add(arrow.BinaryTypes.String, `"", "a.c", "aéc", "ab\nc"`)
	blob := tb.add(arrow.BinaryTypes.Binary, `"", "AA==", "fw==", "gA=="`)
	flag := tb.add(arrow.FixedWidthTypes.Boolean, "true, false, true, false")
	day := tb.add(arrow.FixedWidthTypes.Date32, "-1, 0, 1, 2")
	clock := tb.add(arrow.FixedWidthTypes.Time64us, "0, 1, 2, 3")
	instant := tb.add(arrow.FixedWidthTypes.Timestamp_us, "-1, 0, 1, 2")
	wideMoney := &arrow.Decimal128Type{Precision: 20, Scale: 3}
	positive, zero := is(number, ">", int64(0)), int64(0)

	for _, test := range []struct {
		expr connector.Expr
		want string
	}{
		{is(number, "=", zero), "FTFF?"},
		{is(number, "<>", zero), "TFTT?"},
		{is(number, "<", zero), "TFFF?"},
		{is(number, "<=", zero), "TTFF?"},
		{positive, "FFTT?"},
		{is(number, ">=", zero), "FTTT?"},
		{is(number, "=", nil), "?????"},
		{is(number, connector.Distinct, zero), "TFTTT"},
		{is(number, connector.NotDistinct, zero), "FTFFF"},
		{is(number, connector.Distinct, nil), "TTTTF"},
		{is(number, connector.NotDistinct, nil), "FFFFT"},
		{connector.IsNull{Input: text}, "FFFFT"},
		{in(number, int64(2), int64(-1), int64(7)), "TFFT?"},
		{in(number, zero, nil), "?T???"},
		{in(number, nil), "?????"},
		{connector.And{Terms: []connector.Expr{positive, is(number, "=", nil)}}, "FF???"},
		{connector.Or{Terms: []connector.Expr{positive, is(number, "=", nil)}}, "??TT?"},
		{is(double, "=", 0.0), "TFFF?"},
		{is(double, "=", math.NaN()), "FFFT?"},
		{is(double, ">", math.Inf(1)), "FFFT?"},
		{is(double, "<", math.NaN()), "TTTF?"},
		{in(double, math.NaN(), 0.0, 5.0), "TFFT?"},
		{is(single, "=", 0.1), "FTFF?"},
		{is(connector.Cast{Input: single, Type: types.Float64}, ">", 0.1), "FTTT?"},
		{is(connector.Cast{Input: number, Type: types.Int64}, "<", int64(1<<40)), "TTTT?"},
		{is(connector.Cast{Input: number, Type: types.Float64}, ">", 0.5), "FFTT?"},
		{is(connector.Cast{Input: number, Type: wideMoney}, ">", decimal128.FromI64(1500)), "FFFT?"},
		{is(connector.Cast{Input: money, Type: wideMoney}, "=", decimal128.FromI64(-1500)), "TFFF?"},
		{is(money, ">=", decimal128.FromI64(0)), "FTTT?"},
		{is(text, ">", "az"), "FFTF?"},
		{is(blob, ">", []byte{0x7f}), "FFFT?"},
		{call(connector.StartsWith, text, ""), "TTTT?"},
		{call(connector.EndsWith, text, "éc"), "FFTF?"},
		{call(connector.Contains, text, "."), "FTFF?"},
		{call(connector.Like, text, "a_c"), "FTTF?"},
		{call(connector.Like, text, "a.%"), "FTFF?"},
		{call(connector.Like, text, "a%c"), "FTTT?"},
		{call(connector.Like, text, "ab"), "FFFF?"},
		{flag, "TFTF?"},
		{is(flag, "<", true), "FTFT?"},
		{is(day, "<", arrow.Date32(0)), "TFFF?"},
		{is(clock, ">", arrow.Time64(2)), "FFFT?"},
		{is(instant, "=", arrow.Timestamp(1)), "FFTF?"},
	} {
		if got := tb.truths(test.expr); got != test.want {
			t.Errorf("%s is %s, want %s", test.expr, got, test.want)
		}
	}
}

func TestRefusalsGiveReasons(t *testing.T) {
	types := arrow.PrimitiveTypes
	big := connector.Column{Name: "big", Type: types.Int64}
	list := connector.Column{Name: "list", Type: arrow.ListOf(arrow.BinaryTypes.String)}
	for reason, expr := range map[string]connector.Expr{
		"does not cast int64 to float64": is(connector.Cast{Input: big, Type: types.Float64}, "=", 1.0),
		"does not cast int64 to int32":   is(connector.Cast{Input: big, Type: types.Int32}, "=", int64(1)),
		"only a column with constants":   connector.Compare{Op: "=", Left: big, Right: big},
		"only to a text column":          call(connector.Contains, list, "a"),
		"has no function regexp_matches": connector.Not{Input: call("regexp_matches", big, "a")},
	} {
		if _, err := filter.Compile(expr); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%s: got %v, want %q", expr, err, reason)
		}
	}
}

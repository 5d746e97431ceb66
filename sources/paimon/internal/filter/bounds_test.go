package filter_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/paimon/internal/filter"
)

func compile(t *testing.T, expr connector.Expr) []*filter.Filter {
	t.Helper()
	compiled, err := filter.Compile(expr)
	if err != nil {
		t.Fatal(err)
	}
	return []*filter.Filter{compiled}
}

func TestMayMatch(t *testing.T) {
	tb, types, bounds := table{t, filter.Columns{}}, arrow.PrimitiveTypes, map[int]filter.Bounds{}
	// The first range has no NULL, the fourth has nothing else, and the fifth is unknown.
	add := func(typ arrow.DataType, lows, highs string) connector.Column {
		low, high := tb.add(typ, lows+", null"), tb.add(typ, highs+", null")
		bounds[low.Index] = filter.Bounds{
			Low: tb.columns[low.Index], High: tb.columns[high.Index],
			MayBeNull: func(i int) bool { return i > 0 }, MayHaveValue: func(i int) bool { return i != 3 },
		}
		return low
	}
	key := add(types.Int32, "0, 10, 20", "9, 19, 20")
	double := add(types.Float64, `-1, 1, "NaN"`, "-0.0, 1, 1")
	text := add(arrow.BinaryTypes.String, `"a", "abd", "é"`, `"abc", "z", null`)
	other := tb.add(types.Int32, "0, 0, 0, 0")

	for _, test := range []struct {
		expr connector.Expr
		want string
	}{
		{is(key, "=", int64(19)), "FTFFT"},
		{is(key, "<>", int64(20)), "TTFFT"},
		{is(key, "<", int64(10)), "TFFFT"},
		{is(key, "<=", int64(10)), "TTFFT"},
		{is(key, ">", int64(19)), "FFTFT"},
		{is(key, connector.Distinct, int64(20)), "TTTTT"},
		{is(connector.Cast{Input: key, Type: types.Float64}, "<", 10.5), "TTFFT"},
		{in(key, int64(5), nil, int64(21)), "TFFFT"},
		{connector.Not{Input: in(key, int64(5), int64(20))}, "TTFFT"},
		{connector.IsNull{Input: key}, "FTTTT"},
		{connector.Not{Input: connector.IsNull{Input: key}}, "TTTFT"},
		{is(double, "=", 0.0), "TFTFT"},
		{is(double, "<", 0.5), "TFTFT"},
		{is(double, ">", 5.0), "TTTFT"},
		{is(double, "=", math.NaN()), "TTTFT"},
		{is(text, ">", "zz"), "FFTFT"},
		{call(connector.StartsWith, text, "abc"), "TFFFT"},
		{call(connector.Like, text, "ab_x%"), "TTFFT"},
		{call(connector.Contains, text, "q"), "TTTFT"},
		{is(other, "=", int64(-1)), "TTTTT"},
		{connector.Or{Terms: []connector.Expr{is(key, "=", int64(0)), is(other, "=", int64(0))}}, "TTTTT"},
		{connector.And{Terms: []connector.Expr{is(key, "=", int64(0)), is(other, "=", int64(0))}}, "TFFFT"},
	} {
		may, err := filter.MayMatch(compile(t, test.expr), bounds, len(test.want))
		if err != nil {
			t.Fatal(err)
		}
		for i, want := range test.want {
			if may(i) != (want == 'T') {
				t.Errorf("%s on range %d: got %t", test.expr, i, may(i))
			}
		}
	}
}

// nullable makes an array in which nil is NULL.
func nullable(values ...any) arrow.Array {
	builder := array.NewFloat64Builder(memory.DefaultAllocator)
	for _, value := range values {
		number, isNumber := value.(float64)
		builder.AppendValues([]float64{number}, []bool{isNumber})
	}
	return builder.NewArray()
}

func TestMayMatchNeverRulesOutAMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	draw := func() any {
		return []any{nil, math.NaN(), math.Inf(1), math.Copysign(0, -1), 0.0, -1.0, 1.0, 2.0}[random.IntN(8)]
	}
	x := connector.Column{Name: "x", Type: arrow.PrimitiveTypes.Float64}
	operators := []connector.CompareOp{"=", "<>", "<", "<=", ">", ">=", connector.Distinct, connector.NotDistinct}
	var condition func(depth int) connector.Expr
	condition = func(depth int) connector.Expr {
		switch choice := random.IntN(3 + min(3*depth, 3)); choice {
		case 0:
			return is(x, operators[random.IntN(len(operators))], draw())
		case 1:
			return in(x, draw(), draw(), draw())
		case 2:
			return connector.IsNull{Input: x}
		case 3:
			return connector.Not{Input: condition(depth - 1)}
		case 4:
			return connector.And{Terms: []connector.Expr{condition(depth - 1), condition(depth - 1)}}
		}
		return connector.Or{Terms: []connector.Expr{condition(depth - 1), condition(depth - 1)}}
	}

	ruledOut := 0
	for range 20_000 {
		expr, rows := condition(3), []any{draw(), draw()}
		var low, high any
		for _, row := range rows {
			if number, isNumber := row.(float64); isNumber && !math.IsNaN(number) {
				if low == nil {
					low, high = number, number
				}
				low, high = min(low.(float64), number), max(high.(float64), number)
			}
		}
		filters := compile(t, expr)
		may, err := filter.MayMatch(filters, map[int]filter.Bounds{0: {
			Low: nullable(low), High: nullable(high),
			MayBeNull:    func(int) bool { return slices.Contains(rows, nil) },
			MayHaveValue: func(int) bool { return rows[0] != nil || rows[1] != nil },
		}}, 1)
		if err != nil {
			t.Fatal(err)
		}
		if may(0) {
			continue
		}
		ruledOut++
		if matches, err := filter.Match(filters, filter.Columns{0: nullable(rows...)}, 2); err != nil || matches(0) || matches(1) {
			t.Fatalf("%s was ruled out for %v (error %v)", expr, rows, err)
		}
	}
	if ruledOut < 2000 {
		t.Errorf("only %d cases were ruled out", ruledOut)
	}
}

package connector

import (
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
)

func TestExpressionsSurviveEncoding(t *testing.T) {
	number := Column{Index: 3, Name: "n\x00'", Type: arrow.PrimitiveTypes.Int64}
	literals := []Literal{
		{arrow.BinaryTypes.String, nil},
		{arrow.FixedWidthTypes.Boolean, true},
		{arrow.FixedWidthTypes.Boolean, false},
		{arrow.PrimitiveTypes.Int64, int64(math.MinInt64)},
		{arrow.PrimitiveTypes.Uint64, uint64(math.MaxUint64)},
		{arrow.PrimitiveTypes.Float64, math.Inf(-1)},
		{&arrow.Decimal128Type{Precision: 38, Scale: 2}, decimal128.New(-5, math.MaxUint64)},
		{arrow.BinaryTypes.String, ""},
		{arrow.BinaryTypes.String, "é\x00\u2028"},
		{arrow.BinaryTypes.Binary, []byte{}},
		{arrow.BinaryTypes.Binary, []byte{0xff}},
		{arrow.FixedWidthTypes.Date32, arrow.Date32(-719162)},
		{arrow.FixedWidthTypes.Time64us, arrow.Time64(1)},
		{&arrow.TimestampType{Unit: arrow.Millisecond, TimeZone: "UTC"}, arrow.Timestamp(-1)},
		{arrow.FixedWidthTypes.MonthDayNanoInterval, arrow.MonthDayNanoInterval{Months: -1, Days: -2, Nanoseconds: -3}},
	}
	exprs := []Expr{
		In{number, literals},
		And{[]Expr{Not{IsNull{number}}, Or{[]Expr{Compare{NotDistinct, number, literals[3]}, literals[1]}}}},
		Case{Whens: []When{{literals[1], Cast{number, arrow.BinaryTypes.String}}}},
		Case{Whens: []When{{literals[1], number}, {literals[2], number}}, Else: literals[3]},
		Call{Name: "unknown", Args: []Expr{Column{Name: "l", Type: arrow.ListOf(arrow.PrimitiveTypes.Int8)}}},
		Literal{arrow.PrimitiveTypes.Float64, math.NaN()},
		Literal{arrow.PrimitiveTypes.Float64, math.Copysign(0, -1)},
	}
	data, err := MarshalExprs(exprs)
	if err != nil {
		t.Fatal(err)
	}
	got, err := UnmarshalExprs(data)
	if err != nil {
		t.Fatal(err)
	}
	if again, _ := MarshalExprs(got); string(again) != string(data) {
		t.Errorf("encoded again, they are\n%s\nnot\n%s", again, data)
	}
	for i, expr := range exprs {
		if got[i].String() != expr.String() {
			t.Errorf("%s came back as %s", expr, got[i])
		}
	}
	for i, literal := range got[0].(In).Values {
		if !reflect.DeepEqual(literal.Value, literals[i].Value) || !arrow.TypeEqual(literal.Type, literals[i].Type) {
			t.Errorf("%#v came back as %#v", literals[i], literal)
		}
	}

	for old, damage := range map[string]string{`"Kind":"in"`: `"Kind":"later"`, `"Type":1`: `"Type":99`, `"Bits"`: `"Lost"`, `"Types":"/`: `"Types":"A`} {
		if _, err := UnmarshalExprs([]byte(strings.Replace(string(data), old, damage, 1))); err == nil {
			t.Errorf("%s in place of %s is not noticed", damage, old)
		}
	}
}

package python_test

import (
	"math"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	c "github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/scantest"
)

// takesAll notes each filter that it is offered.
const takesAll = `
SCHEMA = """i int, k int NOT NULL, l bigint, s string, b boolean, d double, f float, n decimal(5,2), x binary,
    day date, t time, ts timestamp, ntz timestamp_ntz, st struct<p:int>, a array<string>"""
def text(f):
    if isinstance(f, Not):
        return "Not " + text(f.child)
    return " ".join([type(f).__name__, ".".join(f.attribute), *([repr(f.value)] if hasattr(f, "value") else [])])
class Reader(DataSourceReader):
    def pushFilters(self, filters):
        for f in filters:
            note(text(f))
        return []
    def read(self, partition): pass
`

func TestFilters(t *testing.T) {
	withAndWithoutPySpark(t, func(t *testing.T, environment string) {
		f := attach(t, takesAll, environment)
		scan := f.scan()
		col := func(name string) c.Column { return scantest.Column(scan, name) }
		is := func(name string, op c.CompareOp, value any) c.Expr {
			return compare(col(name), op, c.Literal{Type: col(name).Type, Value: value})
		}
		castIs := func(name string, to arrow.DataType, value any) c.Expr {
			return compare(c.Cast{Input: col(name), Type: to}, c.Less, c.Literal{Type: to, Value: value})
		}
		in := func(values ...c.Literal) c.Expr { return c.In{Input: col("k"), Values: values} }
		call := func(name string, args ...c.Expr) c.Expr { return c.Call{Name: name, Args: args} }
		or := func(terms ...c.Expr) c.Expr { return c.Or{Terms: terms} }
		not := func(e c.Expr) c.Expr { return c.Not{Input: e} }
		one, two, null := int64(1), int64(2), c.Literal{Type: arrow.PrimitiveTypes.Int32}
		wide, double := &arrow.Decimal128Type{Precision: 20, Scale: 3}, arrow.PrimitiveTypes.Float64

		for _, test := range []struct {
			filter  c.Expr
			support c.Support
			want    string // The filter that the reader gets, or part of the reason why it gets none.
		}{
			{is("i", c.Equal, one), c.Exact, "EqualTo i 1"},
			{is("i", c.Less, one), c.Exact, "LessThan i 1"},
			{is("i", c.LessOrEqual, one), c.Exact, "LessThanOrEqual i 1"},
			{is("l", c.Greater, int64(math.MaxInt64)), c.Exact, "GreaterThan l 9223372036854775807"},
			{is("s", c.GreaterOrEqual, "é'"), c.Exact, `GreaterThanOrEqual s "é'"`},
			{is("s", c.Equal, ""), c.Exact, "EqualTo s ''"},
			{is("i", c.NotDistinct, one), c.Exact, "EqualNullSafe i 1"},
			{is("i", c.Distinct, one), c.Exact, "Not EqualNullSafe i 1"},
			{is("i", c.Distinct, nil), c.Exact, "IsNotNull i"},
			{c.IsNull{Input: col("a")}, c.Exact, "IsNull a"},
			{not(c.IsNull{Input: col("i")}), c.Exact, "IsNotNull i"},
			{col("b"), c.Exact, "EqualTo b True"},
			{not(col("b")), c.Exact, "EqualTo b False"},
			{call(c.StartsWith, col("s"), text("%")), c.Exact, "StringStartsWith s '%'"},
			{call(c.EndsWith, col("s"), text("a")), c.Exact, "StringEndsWith s 'a'"},
			{call(c.Contains, col("s"), text("a")), c.Exact, "StringContains s 'a'"},
			{compare(call("struct_extract", col("st"), text("p")), c.Equal, integer(1)), c.Exact, "EqualTo st.p 1"},
			{call(c.Contains, col("a"), text("a")), c.Unsupported, "column of type array<string>"},
			{call(c.Like, col("s"), text("a_b")), c.Unsupported, "LIKE only as"},
			{compare(call("lower", col("s")), c.Equal, text("a")), c.Unsupported, "the function lower"},
			{compare(col("i"), c.Equal, col("k")), c.Unsupported, "only with a constant"},

			{or(is("i", c.Equal, one), is("i", c.Equal, two)), c.Exact, "In i [1, 2]"},
			{or(is("i", c.Equal, one), is("k", c.Equal, two)), c.Unsupported, "OR only"},
			{or(is("i", c.Equal, one), is("i", c.Less, two)), c.Unsupported, "OR only"},
			{in(integer(1), null, integer(2)), c.Exact, "In k [1, 2]"},
			{not(in(integer(1), integer(2))), c.Exact, "Not In k [1, 2]"},
			{not(in(integer(1), null)), c.Unsupported, "NULL constant"},
			{is("i", c.Equal, nil), c.Unsupported, "NULL constant"},
			{is("k", c.NotEqual, one), c.Exact, "Not EqualTo k 1"},
			{is("i", c.NotEqual, one), c.Inexact, "Not EqualTo i 1"},

			{is("d", c.Less, math.Inf(1)), c.Exact, "LessThan d inf"},
			{is("d", c.Equal, 0.1), c.Exact, "EqualTo d 0.1"},
			{is("d", c.Greater, 0.1), c.Unsupported, "NaN above"},
			{is("d", c.Equal, math.NaN()), c.Unsupported, "NaN equal"},
			{is("f", c.Equal, 0.5), c.Unsupported, "32 bits"},

			{is("n", c.Equal, decimal128.FromI64(-150)), c.Exact, "EqualTo n Decimal('-1.50')"},
			{is("x", c.Equal, []byte{0, 255}), c.Exact, `EqualTo x b'\x00\xff'`},
			{is("day", c.Equal, arrow.Date32(-719162)), c.Exact, "EqualTo day datetime.date(1, 1, 1)"},
			{is("t", c.Equal, arrow.Time64(1)), c.Exact, "EqualTo t datetime.time(0, 0, 0, 1)"},
			{is("ntz", c.Equal, arrow.Timestamp(-1)), c.Exact, "EqualTo ntz datetime.datetime(1969, 12, 31, 23, 59, 59, 999999)"},
			{is("ts", c.Equal, arrow.Timestamp(0)), c.Exact, "EqualTo ts datetime.datetime(1970, 1, 1, 0, 0, tzinfo=datetime.timezone.utc)"},

			{castIs("i", arrow.PrimitiveTypes.Int64, two), c.Exact, "LessThan i 2"},
			{castIs("i", double, 2.0), c.Exact, "LessThan i 2"},
			{castIs("n", wide, decimal128.FromI64(1500)), c.Exact, "LessThan n Decimal('1.50')"},
			{castIs("day", col("ntz").Type, arrow.Timestamp(0)), c.Exact, "LessThan day datetime.date(1970, 1, 1)"},
			{castIs("i", double, 1.5), c.Unsupported, "not a value of"},
			{castIs("n", wide, decimal128.FromI64(1501)), c.Unsupported, "not a value of"},
			{castIs("day", col("ntz").Type, arrow.Timestamp(1)), c.Unsupported, "not a value of"},
			{castIs("day", col("ts").Type, arrow.Timestamp(0)), c.Unsupported, "cannot be moved"},
			{castIs("l", double, 2.0), c.Unsupported, "cannot be moved"},
			{castIs("l", arrow.PrimitiveTypes.Int32, two), c.Unsupported, "cannot be moved"},
			{castIs("s", arrow.PrimitiveTypes.Int32, two), c.Unsupported, "cannot be moved"},
		} {
			before := len(f.notes())
			verdict := must(pushFilters(t, scan, test.filter))(t).Verdicts[0]
			offered := strings.Join(f.notes()[before:], "\n")
			asWanted := offered == test.want
			if test.support == c.Unsupported {
				asWanted = offered == "" && strings.Contains(verdict.Reason, test.want)
			}
			if !asWanted || verdict.Support != test.support || (verdict.Reason == "") != (test.support == c.Exact) {
				t.Errorf("%s: offered %q with %+v, want %q", test.filter, offered, verdict, test.want)
			}
		}
	})
}

func TestIsNotNullMakesANegationExact(t *testing.T) {
	scan := attach(t, takesAll).scan()
	i, s := scantest.Column(scan, "i"), scantest.Column(scan, "s")
	answer := must(pushFilters(t, scan,
		compare(i, c.Equal, i),
		compare(i, c.NotEqual, integer(1)),
		compare(s, c.NotEqual, text("a")),
		c.Not{Input: c.IsNull{Input: i}},
	))(t)
	var supports []c.Support
	for _, verdict := range answer.Verdicts {
		supports = append(supports, verdict.Support)
	}
	expect(t, supports, c.Unsupported, c.Exact, c.Inexact, c.Exact)
}

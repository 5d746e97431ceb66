package python_test

import (
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
)

var (
	interval = arrow.FixedWidthTypes.MonthDayNanoInterval
	enum     = &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Uint8, ValueType: arrow.BinaryTypes.String}
	hugeint  = &arrow.Decimal128Type{Precision: 38}
	nanos    = &arrow.TimestampType{Unit: arrow.Nanosecond}
)

// showing has a writer of each kind, which notes the type and the values of its one column.
const showing = sink + `
from pyspark.sql.pandas.types import to_arrow_type
class Writer(Noting):
    def write(self, rows):
        note(self.given[0], [row.c for row in rows])
        return Wrote(0)
    def commit(self, messages): pass

class ArrowSink(DataSource):
    def writer(self, schema, overwrite):
        class Checking(DataSourceArrowWriter):
            def write(self, batches):
                expected = to_arrow_type(schema["c"].dataType, timezone="UTC")
                note([(batch["c"].type == expected, batch["c"].null_count) for batch in batches])
                return Wrote(0)
        return Checking()
`

// column is a write of a NULL and then the value, which is in JSON.
func column(t testing.TB, table string, typ arrow.DataType, value string) func(fixture) error {
	schema := arrow.NewSchema([]arrow.Field{{Name: "c", Type: typ, Nullable: true}}, nil)
	batch := batchOf(t, schema, `[{"c": null}, {"c": `+value+`}]`)
	return func(f fixture) error {
		return f.send(writeTo(table, schema, func(yield func(arrow.RecordBatch, error) bool) { yield(batch, nil) }))
	}
}

func TestDuckDBsTypesAreWrittenAsSparks(t *testing.T) {
	t.Setenv("TZ", "EAST-2")
	list := func(of arrow.DataType) arrow.DataType {
		return arrow.ListOfField(arrow.Field{Name: "l", Type: of, Nullable: true})
	}
	const span = `{"months": 0, "days": 1, "nanoseconds": 2000}`
	const delta = "datetime.timedelta(days=1, microseconds=2)"
	tests := []struct {
		typ                arrow.DataType
		value, spark, want string
	}{
		{hugeint, `"12"`, "decimal(38,0)", "Decimal('12')"},
		{arrow.PrimitiveTypes.Uint8, "255", "smallint", "255"},
		{arrow.PrimitiveTypes.Uint16, "65535", "int", "65535"},
		{arrow.PrimitiveTypes.Uint32, "4294967295", "bigint", "4294967295"},
		{arrow.PrimitiveTypes.Uint64, "18446744073709551615", "decimal(20,0)", "Decimal('18446744073709551615')"},
		{arrow.BinaryTypes.LargeString, `"é"`, "string", "'é'"},
		{arrow.BinaryTypes.Binary, `"YQ=="`, "binary", "b'a'"},
		{enum, `"red"`, "string", "'red'"},
		{arrow.Null, "null", "void", "None"},
		{arrow.FixedWidthTypes.Time64us, `"01:02:03.000004"`, "time(6)", "datetime.time(1, 2, 3, 4)"},
		{&arrow.TimestampType{Unit: arrow.Second}, "60", "timestamp_ntz", "datetime.datetime(1970, 1, 1, 0, 1)"},
		{nanos, "1000", "timestamp_ntz", "datetime.datetime(1970, 1, 1, 0, 0, 0, 1)"},
		{&arrow.TimestampType{Unit: arrow.Millisecond, TimeZone: "Asia/Tokyo"}, "-1", "timestamp", "datetime.datetime(1970, 1, 1, 1, 59, 59, 999000)"},
		{interval, span, "interval day to second", delta},
		{list(enum), `["a", null]`, "array<string>", "['a', None]"},
		{list(list(interval)), "[null, [" + span + "]]", "array<array<interval day to second>>", "[None, [" + delta + "]]"},
		{arrow.FixedSizeListOf(2, arrow.PrimitiveTypes.Uint8), "[1, 2]", "array<smallint>", "[1, 2]"},
		{arrow.MapOf(arrow.PrimitiveTypes.Uint8, interval), `[{"key": 1, "value": ` + span + `}]`, "map<smallint,interval day to second>", "{1: " + delta + "}"},
		{arrow.StructOf(arrow.Field{Name: "e", Type: enum, Nullable: true}), `{"e": "x"}`, "struct<e:string>", "Row(e='x')"},
	}
	withAndWithoutPySpark(t, func(t *testing.T, environment string) {
		f := attach(t, showing, environment)
		for _, test := range tests {
			succeed(t, column(t, "Sink", test.typ, test.value)(f))
			succeed(t, column(t, "ArrowSink", test.typ, test.value)(f))
			checked := "[(True, 1)]"
			if test.value == "null" {
				checked = "[(True, 2)]"
			}
			notes := f.notes()
			expect(t, notes[len(notes)-2:], "struct<c:"+test.spark+"> [None, "+test.want+"]", checked)
		}
	})
}

func TestValueThatWouldChangeFailsTheWrite(t *testing.T) {
	// This writer would commit whatever came before the error.
	f := attach(t, writes("try: list(rows)\nexcept Exception: pass\nreturn Wrote(0)"))
	for _, test := range []struct {
		typ         arrow.DataType
		value, want string
	}{
		{interval, `{"months": 1, "days": 0, "nanoseconds": 0}`, "a month has no fixed length"},
		{nanos, "1", "timestamp_ntz cannot hold"},
		{arrow.FixedWidthTypes.Date32, "2147483647", "Python cannot hold"},
		{arrow.FixedWidthTypes.Timestamp_us, "9223372036854775807", "Python cannot hold"},
		{arrow.MapOf(arrow.ListOf(hugeint), hugeint), `[{"key": [], "value": "1"}]`, "Python cannot hold"},
	} {
		expectError(t, column(t, "Sink", test.typ, test.value)(f), "column 'c'", test.want, "cast it in the query")
	}
	expect(t, []string{strings.Join(f.notes(), "")}, strings.Repeat("abort [None]", 5))
}

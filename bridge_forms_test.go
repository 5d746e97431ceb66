package scant_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// fromColumn attaches f.t, whose batches are slices of one column, at odd offsets.
func fromColumn(t *testing.T, name string, column arrow.Array) client {
	schema := arrow.NewSchema([]arrow.Field{{Name: name, Type: column.DataType(), Nullable: true}}, nil)
	whole := array.NewRecordBatch(schema, []arrow.Array{column}, int64(column.Len()))
	return open(t, sources{"f": oneTable{&fakeScan{schema: schema, partitions: 1, read: func(_ context.Context, _ int, yield yieldBatch) {
		_ = yield(whole.NewSlice(0, 1), nil) && yield(whole.NewSlice(1, whole.NumRows()), nil)
	}}}})
}

// TestArrowFormsThatDuckDBNeverWritesCrossTheBridge covers what only a connector can make.
func TestArrowFormsThatDuckDBNeverWritesCrossTheBridge(t *testing.T) {
	text, integer := arrow.BinaryTypes.String, arrow.PrimitiveTypes.Int32
	coded := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: text}
	field := func(typ arrow.DataType) arrow.DataType {
		return arrow.StructOf(arrow.Field{Name: "a", Type: typ, Nullable: true})
	}
	for _, test := range []struct {
		typ arrow.DataType
		// Three values, as JSON and as DuckDB prints them.
		json, want string
	}{
		{coded, `"a", null, "b"`, "a;NULL;b"},
		{field(coded), `{"a": "x"}, null, {"a": null}`, "{'a': x};NULL;{'a': NULL}"},
		{arrow.Null, `null, null, null`, "NULL;NULL;NULL"},
		{arrow.ListOf(arrow.Null), `[null], null, []`, "[NULL];NULL;[]"},
		{arrow.BinaryTypes.LargeString, `"a", null, "longer than twelve"`, "a;NULL;longer than twelve"},
		{arrow.LargeListOf(integer), `[1], null, [2, null]`, "[1];NULL;[2, NULL]"},
		{arrow.ListViewOf(integer), `[1], null, [2, null]`, "[1];NULL;[2, NULL]"},
		{&arrow.FixedSizeBinaryType{ByteWidth: 2}, `"YWI=", null, "Y2Q="`, "ab;NULL;cd"},
		{&arrow.Decimal32Type{Precision: 4, Scale: 1}, `"1.5", null, "-2.5"`, "1.5;NULL;-2.5"},
		{&arrow.Decimal64Type{Precision: 12, Scale: 1}, `"1.5", null, "-2.5"`, "1.5;NULL;-2.5"},
		{arrow.FixedWidthTypes.Date64, `"2024-02-29", null, "1969-12-31"`, "2024-02-29;NULL;1969-12-31"},
		{arrow.FixedWidthTypes.Time32ms, `"01:02:03.5", null, "00:00:00"`, "01:02:03.5;NULL;00:00:00"},
		{arrow.FixedWidthTypes.Duration_ms, `1500, null, -1000`, "00:00:01.5;NULL;-00:00:01"},
	} {
		t.Run(test.typ.String(), func(t *testing.T) {
			const repeats = 1500 // They span three of DuckDB's vectors.
			column, _, err := array.FromJSON(memory.DefaultAllocator, test.typ, strings.NewReader("["+listOf(repeats, test.json, ", ")+"]"))
			if err != nil {
				t.Fatal(err)
			}
			got := fromColumn(t, "v", column).rows("SELECT coalesce(v::VARCHAR, 'NULL') FROM f.t")
			wantRows(t, "the values", got, strings.Split(listOf(repeats, test.want, ";"), ";"))
		})
	}
}

func TestArrowFormsThatCannotCrossTheBridgeAreRefusedByName(t *testing.T) {
	for _, typ := range []arrow.DataType{
		arrow.BinaryTypes.StringView, arrow.FixedWidthTypes.Float16, &arrow.Decimal256Type{Precision: 50},
		arrow.FixedWidthTypes.DayTimeInterval, arrow.ListOf(&arrow.Decimal128Type{Precision: 5, Scale: -2}),
		arrow.ListOf(&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}),
	} {
		builder := array.NewBuilder(memory.DefaultAllocator, typ)
		builder.AppendNulls(2)
		fromColumn(t, "odd", builder.NewArray()).wantError("SELECT count(odd) FROM f.t", `column "odd"`, fmt.Sprint(typ))
	}
}

func TestAColumnsNameNeedNotSuitC(t *testing.T) {
	for _, name := range []string{"a\x00b", "a\xffb"} {
		c := fromColumn(t, name, numberBatch(1, 2).Column(0))
		wantRows(t, name, c.rows("SELECT sum(\"a\ufffdb\")::INT FROM f.t"), []string{"3"})
	}
}

// listOf joins count texts, in each of which # is its number.
func listOf(count int, text, separator string) string {
	parts := make([]string, count)
	for i := range parts {
		parts[i] = strings.ReplaceAll(text, "#", fmt.Sprint(i))
	}
	return strings.Join(parts, separator)
}

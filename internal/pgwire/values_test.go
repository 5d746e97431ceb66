package pgwire

import (
	"math"
	"math/big"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/jackc/pgx/v5/pgtype"
	"pgregory.net/rapid"

	"github.com/scant-sql/scant/internal/literal"
	"github.com/scant-sql/scant/internal/output"
)

func TestEncodingARowAllocatesNothing(t *testing.T) {
	var fields []arrow.Field
	var columns []Column
	for i, typ := range []arrow.DataType{
		arrow.PrimitiveTypes.Int64, arrow.PrimitiveTypes.Float64, arrow.BinaryTypes.String, &arrow.Decimal128Type{Precision: 38, Scale: 2},
		arrow.FixedWidthTypes.Date32, arrow.FixedWidthTypes.Timestamp_us, arrow.FixedWidthTypes.MonthDayNanoInterval,
		arrow.ListOf(arrow.BinaryTypes.String), arrow.BinaryTypes.Binary,
	} {
		fields = append(fields, arrow.Field{Name: string(rune('a' + i)), Type: typ, Nullable: true})
		columns = append(columns, ColumnOf(fields[i], ""))
	}
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, arrow.NewSchema(fields, nil), strings.NewReader(`[{"a": 7, "b": 0.1, "c": "text",
		"d": "-123456789012345678901234567890.12", "e": "2020-01-02", "f": "2020-01-02T03:04:05.6Z",
		"g": {"months": 14, "days": -3, "nanoseconds": 5000}, "h": ["a b", null], "i": "AAE="}]`))
	if err != nil {
		t.Fatal(err)
	}
	for format := range int16(2) {
		w := &rowWriter{columns: columns, formats: []int16{format}, zone: time.UTC}
		w.reset(batch)
		var out []byte
		if count := testing.AllocsPerRun(100, func() { w.next = 0; out, err = w.appendRow(out[:0]) }); count != 0 || err != nil {
			t.Errorf("format %d: %v allocations a row, %v", format, count, err)
		}
	}
}

func TestDecimalsAgreeWithPgtype(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := decimal128.New(rapid.Int64().Draw(t, "high"), rapid.Uint64().Draw(t, "low"))
		if rapid.Bool().Draw(t, "short") {
			value = decimal128.FromI64(rapid.Int64Range(-1e10, 1e10).Draw(t, "digits") * int64(math.Pow10(rapid.IntRange(0, 8).Draw(t, "zeros"))))
		}
		scale := rapid.IntRange(0, 38).Draw(t, "scale")
		want := new(big.Rat).SetFrac(value.BigInt(), new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil))
		text := output.AppendDecimal(nil, value, scale)
		builder := array.NewDecimal128Builder(memory.DefaultAllocator, &arrow.Decimal128Type{Precision: 38, Scale: int32(scale)})
		builder.Append(value)
		encoded := new(rowWriter).binaryCell(builder.NewArray(), pgtype.NumericOID)(nil, 0)
		if general := appendNumeric(nil, text); string(encoded) != string(general) {
			t.Fatalf("%s is %x, and %x by way of text", text, encoded, general)
		}
		decoded, err := binaryToText(pgtype.NumericOID, encoded)
		if got, ok := new(big.Rat).SetString(decoded); string(text) != want.FloatString(scale) || err != nil || !ok || got.Cmp(want) != 0 {
			t.Fatalf("got %s and %s (%v), want %s", text, decoded, err, want.FloatString(scale))
		}
	})
}

func TestArguments(t *testing.T) {
	typed := func(name, text string) any { return literal.Typed{Type: name, Value: text} }
	for _, test := range []struct {
		oid  uint32
		text string
		want any
	}{
		{0, "5", "5"},
		{pgtype.BoolOID, " Yes", true},
		{pgtype.NumericOID, "1.50", literal.Decimal("1.50")},
		{pgtype.NumericOID, "15E-3", literal.Decimal("0.015")},
		{pgtype.NumericOID, "1E+3", literal.Decimal("1000")},
		{pgtype.NumericOID, "1e300", 1e300},
		{pgtype.ByteaOID, `a\\\001`, []byte("a\\\x01")},
		{pgtype.DateOID, "2020-01-02 +01", typed("DATE", "2020-01-02")},
		{pgtype.TimestampOID, "2020-01-02 03:04:05.6-08:00", typed("TIMESTAMP", "2020-01-02 03:04:05.6")},
		{pgtype.TimestamptzOID, "0044-03-15 12:00:00+02 BC", typed("TIMESTAMPTZ", "0044-03-15 (BC) 12:00:00+02")},
		{pgtype.Int4ArrayOID, "{1,2}", []int32{1, 2}},
		{pgtype.TextArrayOID, `{{"a,b",NULL},{"NULL",""}}`, []any{[]any{"a,b", nil}, []any{"NULL", ""}}},
		{pgtype.Int2OID, "40000", "22003"},
		{pgtype.Int4OID, "1; DROP", codeBadText},
		{pgtype.NumericOID, ".", codeBadText},
		{pgtype.Int4ArrayOID, "{1,", codeBadText},
		{pgtype.TextOID, "\xff", codeBadEncoding},
	} {
		got, err := parameterType{test.oid, true}.decode(pgtype.TextFormatCode, []byte(test.text))
		if err != nil {
			got = errorResponse("", err).Code
		}
		if !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s %q: got %#v, want %#v", typeName(test.oid), test.text, got, test.want)
		}
	}
}

func TestAnyBytesDecodeOrFailCleanly(t *testing.T) {
	var oids []uint32
	for oid := range uint32(4000) {
		if arrayTypes[oid]+elementTypes[oid] != 0 {
			oids = append(oids, oid)
		}
	}
	data := rapid.SliceOfN(rapid.SampledFrom([]byte("\x00\x00\x00\x00\x01\x02\x7f\xff{},\"\\-19.e[]:=")), 0, 40)
	rapid.Check(t, func(t *rapid.T) {
		data := data.Draw(t, "data")
		for _, oid := range oids {
			for format := range int16(2) {
				value, err := parameterType{oid, true}.decode(format, data)
				if err == nil {
					_, err = literal.Of(value, "")
				} else if errorResponse("", err).Code[:2] == "22" {
					continue
				}
				if err != nil {
					t.Fatalf("%s in format %d: %v", typeName(oid), format, err)
				}
			}
		}
	})
}

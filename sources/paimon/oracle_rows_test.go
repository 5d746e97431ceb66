package paimon_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/paimon/internal/bitmap64"
)

// A javaRow has each value as text to compare, and as a literal's value if filters may read it.
type javaRow struct {
	texts  []string
	values []any
}

func (r javaRow) pick(columns []int) []string {
	if columns == nil {
		return r.texts
	}
	picked := make([]string, len(columns))
	for i, position := range columns {
		picked[i] = r.texts[position]
	}
	return picked
}

func javaRows(t testing.TB, path string, schema *arrow.Schema) (rows []javaRow) {
	data, err := os.ReadFile(path)
	check(t, err)
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	for fields := schema.Fields(); decoder.More(); {
		var object map[string]any
		check(t, decoder.Decode(&object))
		row := javaRow{values: make([]any, len(fields))}
		for i, field := range fields {
			raw, isThere := object[field.Name]
			if !isThere {
				t.Fatalf("Java has no column %q", field.Name)
			}
			value := fromJSON(t, raw, field.Type)
			if row.texts = append(row.texts, comparableText(t, field.Name, value)); raw != nil && isFilterable(field) {
				row.values[i] = literalValue(t, value.(string), field.Type)
			}
		}
		rows = append(rows, row)
	}
	return rows
}

func readComparable(t testing.TB, scan connector.Scan) (rows [][]string) {
	t.Helper()
	eachBatch(t, scan, new(connector.Meter), func(batch arrow.RecordBatch) bool {
		check(t, array.ValidateRecordFull(batch))
		for row := range int(batch.NumRows()) {
			texts := make([]string, batch.NumCols())
			for i, values := range batch.Columns() {
				texts[i] = comparableText(t, batch.ColumnName(i), fromArrow(values, row))
			}
			rows = append(rows, texts)
		}
		return true
	})
	return rows
}

// comparableText drops what Paimon leaves undefined: the order of a set, and the bytes that spell a bitmap.
func comparableText(t testing.TB, column string, value any) string {
	kind, _, _ := strings.Cut(column, "_")
	switch value := value.(type) {
	case []any:
		if kind == "set" {
			sortEntries(value)
		}
	case string:
		if value == null || !strings.HasPrefix(kind, "rbm") {
			return strconv.Quote(value)
		}
		data, err := hex.DecodeString(value)
		check(t, err)
		bitmap := bitmap64.Bitmap{}
		if kind == "rbm32" {
			bitmap[0] = roaring.New()
			check(t, bitmap[0].UnmarshalBinary(data))
		} else {
			check(t, bitmap.Add(data))
		}
		var members []any
		for _, high := range slices.Sorted(maps.Keys(bitmap)) {
			members = append(members, high, bitmap[high].ToArray())
		}
		return fmt.Sprint(members)
	}
	return fmt.Sprintf("%q", value)
}

func isFilterable(field arrow.Field) bool {
	return !arrow.IsNested(field.Type.ID()) && !strings.HasPrefix(field.Name, "rbm")
}

// literalValue reads the text that fromJSON gives.
func literalValue(t testing.TB, text string, typ arrow.DataType) (value any) {
	var err error
	switch typ := typ.(type) {
	case *arrow.StringType:
		value = text
	case *arrow.BooleanType:
		value = text == "true"
	case *arrow.BinaryType:
		value, err = hex.DecodeString(text)
	case *arrow.Float32Type, *arrow.Float64Type:
		value, err = strconv.ParseFloat(text, 64)
	case *arrow.Decimal128Type:
		unscaled, _ := new(big.Int).SetString(text, 10)
		value = decimal128.FromBigInt(unscaled)
	case *arrow.Date32Type:
		var at time.Time
		at, err = time.Parse(time.DateOnly, text)
		value = arrow.Date32(at.Unix() / (24 * 60 * 60))
	case *arrow.Time64Type:
		value, err = arrow.Time64FromString(text, arrow.Microsecond)
	case *arrow.TimestampType:
		value, err = arrow.TimestampFromString(text, typ.Unit)
	default:
		value, err = strconv.ParseInt(text, 10, 64)
	}
	check(t, err)
	return value
}

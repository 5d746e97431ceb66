package paimon_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/scantest"
)

func TestRowsAreThoseOfJavaPaimon(t *testing.T) {
	refusals := map[string]string{
		"far_timestamps": `column "plain": 9999-12-31 23:59:59 is outside the range of nanosecond timestamps`,
	}
	testTables(t, ours(""), refusals, expectedFile)
}

func TestPublicTables(t *testing.T) {
	const orc = "ORC manifests"
	refusals := map[string]string{
		"append_09": orc,
		"append_with_empty_partition_with_empty_value": orc,
		"orc_pk_table_scan_and_read_mor":               orc,
		"parquet_append_table":                         orc,
		"append_table_with_rt_branch":                  "scan.fallback-branch",
		"data_evolution_with_dense_stats":              "data-evolution.enabled=true",
		"pk_dv_index_not_in_data_with_external":        "is missing",
	}
	root := scantest.Shared(t, "paimon-tables")
	testTables(t, root, refusals, func(name string) string { return filepath.Join(root, name+".expected.jsonl") })
}

func testTables(t *testing.T, root string, refusals map[string]string, expected func(name string) string) {
	entries, err := os.ReadDir(root)
	check(t, err)
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		t.Run(entry.Name(), func(t *testing.T) {
			dir := filepath.Join(root, entry.Name())
			if refusal, isRefused := refusals[entry.Name()]; isRefused {
				_, err := tryRead(t, dir)
				wantError(t, err, refusal)
				return
			}
			scan := open(t, dir)
			want := expectedRows(t, expected(entry.Name()), scan.Schema())
			sameRows(t, canonicalRows(t, scan), want)
			// A limit that is never reached still makes every batch start small.
			sameRows(t, canonicalRows(t, limit(t, scan, int64(len(want)))), want)
			if got := len(scantest.Rows(t, project(t, scan))); got != len(want) {
				t.Errorf("with no columns there are %d rows, want %d", got, len(want))
			}
			for _, field := range scan.Schema().Fields() {
				narrow := project(t, scan, field.Name)
				sameRows(t, canonicalRows(t, narrow), expectedRows(t, expected(entry.Name()), narrow.Schema()))
			}
		})
	}
}

func TestOtherColumnsOfARefusedColumnsTableAreRead(t *testing.T) {
	for table, column := range map[string]string{"far_timestamps": "zoned"} {
		scan := project(t, open(t, ours(table)), column)
		sameRows(t, canonicalRows(t, scan), expectedRows(t, expectedFile(table), scan.Schema()))
	}
}

func wantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got error %v, want one with %q", err, part)
		}
	}
}

func expectedFile(table string) string { return filepath.Join("testdata", "expected", table+".jsonl") }

// canonicalRows and expectedRows print Arrow and JSON values in one form.
func canonicalRows(t testing.TB, scan connector.Scan) []string {
	t.Helper()
	var rows []string
	eachBatch(t, scan, new(connector.Meter), func(batch arrow.RecordBatch) bool {
		check(t, array.ValidateRecordFull(batch))
		for row := range int(batch.NumRows()) {
			var values []any
			for _, column := range batch.Columns() {
				values = append(values, fromArrow(column, row))
			}
			rows = append(rows, fmt.Sprintf("%q", values))
		}
		return true
	})
	return rows
}

func expectedRows(t testing.TB, path string, schema *arrow.Schema) []string {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var rows []string
	for decoder.More() {
		var row any
		check(t, decoder.Decode(&row))
		rows = append(rows, fmt.Sprintf("%q", fromJSON(t, row, arrow.StructOf(schema.Fields()...))))
	}
	return rows
}

const null = "<null>"

func fromArrow(values arrow.Array, row int) any {
	if values.IsNull(row) {
		return null
	}
	parts := []any{}
	switch values := values.(type) {
	case *array.Struct:
		for i := range values.NumField() {
			parts = append(parts, fromArrow(values.Field(i), row))
		}
	case array.ListLike:
		for i, end := values.ValueOffsets(row); i < end; i++ {
			parts = append(parts, fromArrow(values.ListValues(), int(i)))
		}
		if values.DataType().ID() == arrow.MAP {
			sortEntries(parts)
		}
	case *array.Float32:
		return fmt.Sprint(float64(values.Value(row)))
	case *array.Float64:
		return fmt.Sprint(values.Value(row))
	case *array.Decimal128:
		return values.Value(row).BigInt().String()
	case *array.Binary:
		return hex.EncodeToString(values.Value(row))
	case *array.Time64:
		return values.Value(row).ToTime(arrow.Microsecond).Format("15:04:05.999999")
	case *array.Timestamp:
		return values.Value(row).ToTime(values.DataType().(*arrow.TimestampType).Unit).Format(time.RFC3339Nano)
	default:
		return values.ValueStr(row)
	}
	return parts
}

func fromJSON(t testing.TB, value any, typ arrow.DataType) any {
	if value == nil {
		return null
	}
	parts := []any{}
	text := fmt.Sprint(value)
	switch typ := typ.(type) {
	case *arrow.StructType:
		for _, field := range typ.Fields() {
			parts = append(parts, fromJSON(t, value.(map[string]any)[field.Name], field.Type))
		}
	case *arrow.MapType:
		for _, entry := range value.([]any) {
			pair := entry.([]any)
			parts = append(parts, []any{fromJSON(t, pair[0], typ.KeyType()), fromJSON(t, pair[1], typ.ItemType())})
		}
		sortEntries(parts)
	case *arrow.ListType:
		for _, element := range value.([]any) {
			parts = append(parts, fromJSON(t, element, typ.Elem()))
		}
	case *arrow.Float32Type, *arrow.Float64Type:
		number, err := strconv.ParseFloat(text, typ.(arrow.FixedWidthDataType).BitWidth())
		check(t, err)
		return fmt.Sprint(number)
	case *arrow.Decimal128Type:
		unscaled, ok := new(big.Int).SetString(strings.Replace(text, ".", "", 1), 10)
		if !ok {
			t.Fatalf("%s is not a decimal", text)
		}
		return unscaled.String()
	case *arrow.TimestampType:
		at, err := time.Parse(time.RFC3339Nano, strings.TrimSuffix(text, "Z")+"Z")
		check(t, err)
		return at.Truncate(typ.Unit.Multiplier()).Format(time.RFC3339Nano)
	default:
		return text
	}
	return parts
}

func sortEntries(entries []any) {
	slices.SortFunc(entries, func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
}

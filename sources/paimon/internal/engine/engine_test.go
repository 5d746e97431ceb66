package engine_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/scant-sql/scant/sources/paimon/internal/column"
	"github.com/scant-sql/scant/sources/paimon/internal/engine"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
	"github.com/scant-sql/scant/sources/paimon/internal/merge"
)

// Results are compared with Java's in the connector's tests. These are the refusals and rare failures.

// schemaOf has the key id, then c of the given type, then g, an INT. Options are KEY=VALUE.
func schemaOf(t testing.TB, typ string, options ...string) *format.Schema {
	schema := &format.Schema{PrimaryKeys: []string{"id"}, Options: map[string]string{"merge-engine": "aggregation"}}
	fields := `[{"id": 0, "name": "id", "type": "INT"}, {"id": 1, "name": "c", "type": %s}, {"id": 2, "name": "g", "type": "INT"}]`
	if err := json.Unmarshal(fmt.Appendf(nil, fields, typ), &schema.Fields); err != nil {
		t.Fatal(err)
	}
	for _, option := range options {
		key, value, _ := strings.Cut(option, "=")
		schema.Options[key] = value
	}
	return schema
}

const (
	function = "fields.c.aggregate-function="
	partial  = "merge-engine=partial-update"
	items    = `{"type": "ARRAY", "element": {"type": "ROW", "fields": [{"id": 3, "name": "k", "type": "INT"}]}}`
)

func TestRefusals(t *testing.T) {
	for want, schema := range map[string]*format.Schema{
		"function hll_sketch is not supported":   schemaOf(t, `"BYTES"`, function+"hll_sketch"),
		"function theta_sketch is not supported": schemaOf(t, `"BYTES"`, function+"theta_sketch"),
		"function plugin is not supported":       schemaOf(t, `"INT"`, "fields.default-aggregate-function=plugin"),
		"merge-engine=other":                     schemaOf(t, `"INT"`, "merge-engine=other"),
		"sum: it does not apply":                 schemaOf(t, `"STRING"`, function+"sum"),
		"max: it does not apply":                 schemaOf(t, items, function+"max"),
		"keys of bytes":                          schemaOf(t, `{"type": "MAP", "key": "BYTES", "value": "INT"}`, function+"merge_map"),
		`nested-key "gone"`:                      schemaOf(t, items, function+"nested_update", "fields.c.nested-key=gone"),
		"no sequence group":                      schemaOf(t, `"INT"`, partial, function+"sum"),
		`names "gone"`:                           schemaOf(t, `"INT"`, partial, "fields.gone.sequence-group=c"),
		"two sequence groups":                    schemaOf(t, `"INT"`, partial, "fields.g.sequence-group=c", "fields.c.sequence-group=g"),
		"a sequence of type ARRAY":               schemaOf(t, items, partial, "fields.c.sequence-group=g"),
	} {
		if _, _, err := engine.New(schema, []int{1}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestOnlyNeededColumnsCount(t *testing.T) {
	for _, c := range []struct {
		schema       *format.Schema
		columns, all []int
	}{
		{schemaOf(t, `"BYTES"`, function+"hll_sketch"), []int{0, 2}, []int{0, 2}},
		{schemaOf(t, `"INT"`, partial, "fields.g.sequence-group=c"), []int{0}, []int{0}},
		{schemaOf(t, `"INT"`, partial, "fields.g.sequence-group=c"), []int{1}, []int{1, 2}},
		{schemaOf(t, `"INT"`, partial, "fields.g.sequence-group=c", "partial-update.remove-record-on-sequence-group=g"), nil, []int{2}},
	} {
		if _, all, err := engine.New(c.schema, c.columns); err != nil || !slices.Equal(all, c.all) {
			t.Errorf("%v with %v reads %v (%v), want %v", c.columns, c.schema.Options, all, err, c.all)
		}
	}
}

func TestTwoRecordsOfAKey(t *testing.T) {
	const lowest = "-9223372036854775808"
	for _, c := range []struct {
		schema *format.Schema
		values string
		second int8
		want   string
	}{
		{schemaOf(t, `"TINYINT"`, function+"sum"), "100, 27", merge.Insert, "[127]"},
		{schemaOf(t, `"TINYINT"`, function+"sum"), "100, 28", merge.Insert, `column "c": sum: the result overflows`},
		{schemaOf(t, `"TINYINT"`, function+"sum"), "-1, -128", merge.Delete, "[127]"},
		{schemaOf(t, `"TINYINT"`, function+"sum"), "null, -128", merge.Delete, "overflows"},
		{schemaOf(t, `"BIGINT"`, function+"product"), `"` + lowest + `", -1`, merge.Insert, "overflows"},
		{schemaOf(t, `"BIGINT"`, function+"product"), `-1, "` + lowest + `"`, merge.Insert, "overflows"},
		{schemaOf(t, `"INT"`, function+"product"), "1, 0", merge.Delete, "divides by zero"},
		{schemaOf(t, `"DECIMAL(4, 2)"`, function+"product"), `"1", "3"`, merge.Delete, "no exact quotient"},
		{schemaOf(t, `"DECIMAL(4, 2)"`, function+"sum"), `"99", "1"`, merge.Insert, "100.00 does not fit DECIMAL(4, 2)"},
		{schemaOf(t, `"INT"`, function+"max"), "1, 1", merge.UpdateBefore, "ignore-retract"},
		{schemaOf(t, `"BYTES"`, function+"rbm32"), `"AA==", "AA=="`, merge.Insert, "not a Roaring bitmap"},
		{schemaOf(t, `"BYTES"`, function+"rbm64"), `"AA==", "AQ=="`, merge.Insert, "not a Roaring bitmap"},
		{
			schemaOf(t, items, function+"nested_update", "fields.c.nested-key=k", "fields.c.nested-key-null-strategy=error"),
			`[], [{"k": null}]`, merge.Insert, "nested key holds NULL",
		},
		{schemaOf(t, `"INT"`, partial), "1, 2", merge.Delete, "partial-update table holds a delete"},
		{schemaOf(t, `"INT"`, "merge-engine=first-row"), "1, 2", merge.Insert, "[1]"},
		{schemaOf(t, `"INT"`, "merge-engine=first-row"), "1, 2", merge.Delete, "first-row table holds a delete"},
		{schemaOf(t, `"INT"`, "merge-engine=first-row", "first-row.ignore-delete=true"), "1, 2", merge.Delete, "[1]"},
	} {
		e, _, err := engine.New(c.schema, []int{1})
		if err != nil {
			t.Fatal(err)
		}
		folded, err := e.Fold(merge.Groups{
			Batch:  column.Batch{Rows: 2, Columns: []arrow.Array{valuesOf(t, c.schema, c.values)}},
			Starts: []int32{0, 2}, Kinds: []int8{merge.Insert, c.second}, Levels: []int32{0, 0},
		})
		if got := fmt.Sprint(folded.Columns, err); !strings.Contains(got, c.want) {
			t.Errorf("%s with %v: got %s, want %s", c.values, c.schema.Options, got, c.want)
		}
	}
}

// A leading retraction seeds the row and is then retracted from it, but Java never finds bytes equal.
func TestCollectedBytesSurviveTheirOwnRetraction(t *testing.T) {
	schema := schemaOf(t, `{"type": "ARRAY", "element": "BYTES"}`, partial, function+"collect", "fields.g.sequence-group=c")
	e, _, err := engine.New(schema, []int{1})
	if err != nil {
		t.Fatal(err)
	}
	sequences := valuesOf(t, schemaOf(t, `"INT"`), "1, 2")
	folded, err := e.Fold(merge.Groups{
		Batch:  column.Batch{Rows: 2, Columns: []arrow.Array{valuesOf(t, schema, `["YQ==", null], ["Yg=="]`), sequences}},
		Starts: []int32{0, 2}, Kinds: []int8{merge.Delete, merge.Insert}, Levels: []int32{0, 0},
	})
	if got, want := fmt.Sprint(folded.Columns), `[[["a" "b"]] [2]]`; got != want || err != nil {
		t.Errorf("got %s (%v), want %s", got, err, want)
	}
}

func valuesOf(t testing.TB, schema *format.Schema, values string) arrow.Array {
	parsed, _, err := array.FromJSON(memory.DefaultAllocator, schema.Fields[1].Type.Arrow(), strings.NewReader("["+values+"]"))
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func BenchmarkFold(b *testing.B) {
	const keys, each = 4096, 4
	for _, option := range []string{function + "sum", function + "max", function + "last_non_null_value", partial} {
		b.Run(option[strings.Index(option, "=")+1:], func(b *testing.B) {
			schema := schemaOf(b, `"BIGINT"`, option)
			e, _, err := engine.New(schema, []int{1})
			if err != nil {
				b.Fatal(err)
			}
			groups := merge.Groups{Kinds: make([]int8, keys*each), Levels: make([]int32, keys*each)}
			groups.Batch = column.Batch{Rows: keys * each, Columns: []arrow.Array{valuesOf(b, schema, strings.Repeat("3, null, 7, 5,", keys)+"0")}}
			for key := range int32(keys + 1) {
				groups.Starts = append(groups.Starts, key*each)
			}
			for b.Loop() {
				if _, err := e.Fold(groups); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*groups.Rows), "ns/record")
		})
	}
}

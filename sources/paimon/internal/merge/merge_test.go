package merge_test

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"pgregory.net/rapid"

	"github.com/scant-sql/scant/sources/paimon/internal/column"
	"github.com/scant-sql/scant/sources/paimon/internal/merge"
)

// TestMain makes the properties repeatable. Pass -rapid.seed=0 to draw new cases.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

type record struct {
	key, version, sequence int64
	kind                   int8
}

func (r record) retracts() bool { return r.kind == merge.UpdateBefore || r.kind == merge.Delete }
func (r record) String() string { return fmt.Sprintf("key %d, sequence %d", r.key, r.sequence) }

func arrayOf[T any](typ arrow.DataType, values []T) arrow.Array {
	builder := array.NewBuilder(memory.DefaultAllocator, typ)
	for _, value := range values {
		builder.(interface{ Append(T) }).Append(value)
	}
	return builder.NewArray()
}

func each[From, To any](values []From, convert func(From) To) []To {
	converted := make([]To, len(values))
	for i, value := range values {
		converted[i] = convert(value)
	}
	return converted
}

func int64s(records []record, field func(record) int64) []arrow.Array {
	return []arrow.Array{arrayOf(arrow.PrimitiveTypes.Int64, each(records, field))}
}

// keyForms are ways to spell the keys 0 to 300 that keep their order.
var keyForms = []func([]record) []arrow.Array{
	func(records []record) []arrow.Array {
		return int64s(records, func(r record) int64 { return r.key - 150 })
	},
	// The highest key looks like the end of a run.
	func(records []record) []arrow.Array {
		return int64s(records, func(r record) int64 { return 1<<63 - 1 - 300 + r.key })
	},
	// The first eight bytes never settle a comparison.
	func(records []record) []arrow.Array {
		text := func(r record) string { return fmt.Sprintf("customer-%03d", r.key) }
		return []arrow.Array{arrayOf(arrow.BinaryTypes.String, each(records, text))}
	},
}

type run struct {
	batches []*merge.Records
	served  int
}

func (r *run) Next() (*merge.Records, error) {
	if r.served == len(r.batches) {
		return nil, io.EOF
	}
	r.served++
	return r.batches[r.served-1], nil
}

func newRun(records []record, batchRows int, keysOf func([]record) []arrow.Array) *run {
	r := new(run)
	for batch := range slices.Chunk(records, batchRows) {
		text := arrayOf(arrow.BinaryTypes.String, each(batch, record.String))
		records := &merge.Records{
			Batch:     column.Batch{Rows: len(batch), Columns: []arrow.Array{text}},
			Keys:      merge.NewKeys(keysOf(batch)),
			Versions:  new(merge.NewVersions(int64s(batch, func(r record) int64 { return r.version }), false)),
			Sequences: each(batch, func(r record) int64 { return r.sequence }),
		}
		if slices.ContainsFunc(batch, record.retracts) {
			records.Kinds = each(batch, func(r record) int8 { return r.kind })
		}
		r.batches = append(r.batches, records)
	}
	return r
}

// drawRuns mixes dense and sparse runs, so that keys both interleave and come in long leads.
func drawRuns(t *rapid.T) [][]record {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	runs := make([][]record, rapid.IntRange(1, 9).Draw(t, "runs"))
	for i := range runs {
		first := rapid.Int64Range(0, 300).Draw(t, "first")
		last := 300 - rapid.Int64Range(0, 300-first).Draw(t, "short of the end")
		density := rapid.SampledFrom([]float64{0, 0.02, 0.5, 1}).Draw(t, "density")
		changes := rapid.SampledFrom([]float64{0, 0.2, 1}).Draw(t, "changes")
		for key := first; key <= last; key++ {
			r := record{key: key, version: random.Int64N(2), sequence: random.Int64N(100)*10 + int64(i)}
			if random.Float64() < changes {
				r.kind = int8(1 + random.IntN(3))
			}
			if random.Float64() < density {
				runs[i] = append(runs[i], r)
			}
		}
	}
	return runs
}

// replay applies the records to a map, oldest first.
func replay(records []record, ignoreDelete bool) []string {
	slices.SortFunc(records, func(a, b record) int {
		return cmp.Or(cmp.Compare(a.version, b.version), cmp.Compare(a.sequence, b.sequence))
	})
	rows := make(map[int64]string)
	for _, r := range records {
		if !r.retracts() {
			rows[r.key] = r.String()
		} else if !ignoreDelete {
			delete(rows, r.key)
		}
	}
	return each(slices.Sorted(maps.Keys(rows)), func(key int64) string { return rows[key] })
}

func TestMergeAgreesWithAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		records := drawRuns(t)
		keysOf := keyForms[rapid.IntRange(0, len(keyForms)-1).Draw(t, "key form")]
		ignoreDelete := rapid.Bool().Draw(t, "ignore-delete")
		maxRows := rapid.IntRange(1, 400).Draw(t, "rows at a time")
		runs := each(records, func(records []record) merge.Run {
			return newRun(records, rapid.IntRange(1, 100).Draw(t, "batch"), keysOf)
		})

		merger, err := merge.New(runs, ignoreDelete)
		var got []string
		for err == nil {
			var batch column.Batch
			if batch, err = merger.Next(maxRows); batch.Rows > maxRows {
				t.Fatalf("got %d rows at once", batch.Rows)
			}
			for row := range batch.Rows {
				got = append(got, batch.Columns[0].ValueStr(row))
			}
		}
		if want := replay(slices.Concat(records...), ignoreDelete); err != io.EOF || !slices.Equal(got, want) {
			t.Fatalf("ended with %v\n got %q\nwant %q", err, got, want)
		}
	})
}

func TestMergeReadsOnlyWhatItsOutputNeeds(t *testing.T) {
	runs := make([]merge.Run, 8)
	for i := range runs {
		records := make([]record, 300)
		for key := range records {
			records[key] = record{key: int64(key), sequence: int64(i)}
		}
		runs[i] = newRun(records, 20, keyForms[0])
	}
	merger, err := merge.New(runs, false)
	if err != nil {
		t.Fatal(err)
	}
	if batch, err := merger.Next(10); err != nil || batch.Rows != 10 {
		t.Fatalf("got %d rows and error %v", batch.Rows, err)
	}
	for i, r := range runs {
		if served := r.(*run).served; served != 1 {
			t.Errorf("read %d batches of run %d", served, i)
		}
	}
}

func TestSections(t *testing.T) {
	keys := func(values ...int64) *merge.Keys {
		return new(merge.NewKeys([]arrow.Array{arrayOf(arrow.PrimitiveTypes.Int64, values)}))
	}
	// Files 1 and 2 lie within file 0, file 3 shares one key with it, and file 4 stands alone.
	first, last := keys(0, 5, 1, 10, 13), keys(10, 6, 4, 12, 13)
	got := fmt.Sprint(merge.Sections([]int{4, 3, 2, 1, 0}, first, last))
	if want := "[[[0] [2 1 3]] [[4]]]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

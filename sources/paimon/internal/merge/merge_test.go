package merge_test

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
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
	run                    int32
	hidden                 bool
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
	func(records []record) []arrow.Array {
		return int64s(records, func(r record) int64 { return 1<<63 - 1 - 300 + r.key })
	},
	// Neighbouring floats on both sides of zero, with -0.0 below 0.0.
	func(records []record) []arrow.Array {
		return []arrow.Array{arrayOf(arrow.PrimitiveTypes.Float32, each(records, func(r record) float32 {
			if r.key < 150 {
				return math.Float32frombits(1<<31 | uint32(149-r.key))
			}
			return math.Float32frombits(uint32(r.key - 150))
		}))}
	},
	// The first eight bytes never settle a comparison.
	func(records []record) []arrow.Array {
		text := func(r record) string { return fmt.Sprintf("customer-%03d", r.key) }
		return []arrow.Array{arrayOf(arrow.BinaryTypes.String, each(records, text))}
	},
	// Clusters far apart, which 32 bits cannot tell from each other.
	func(records []record) []arrow.Array {
		return int64s(records, func(r record) int64 { return (r.key/40-4)<<60 + r.key%40/5<<20 + r.key%5 })
	},
	// The second column's bits lie far behind the first's.
	func(records []record) []arrow.Array {
		return append(int64s(records, func(r record) int64 { return r.key / 50 }), int64s(records, func(r record) int64 { return r.key % 50 })...)
	},
	// Only their lengths tell these apart.
	func(records []record) []arrow.Array {
		zeros := func(r record) string { return strings.Repeat("\x00", int(r.key)) }
		return []arrow.Array{arrayOf(arrow.BinaryTypes.String, each(records, zeros))}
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

// newRun gives each record's age if numbered, and otherwise only that of the whole run.
func newRun(records []record, batchRows int, keysOf func([]record) []arrow.Array, numbered bool) *run {
	r := new(run)
	for batch := range slices.Chunk(records, batchRows) {
		text, arena := arrayOf(arrow.BinaryTypes.String, each(batch, record.String)), new(column.Arena)
		records := &merge.Records{
			Batch: column.Batch{Rows: len(batch), Columns: []arrow.Array{text}},
			Keys:  merge.NewKeys(arena, keysOf(batch)), Arena: arena,
			Sequence: batch[0].sequence, Level: batch[0].run,
			Hidden: each(batch, func(r record) bool { return r.hidden }),
		}
		if numbered {
			records.Versions = new(merge.NewVersions(int64s(batch, func(r record) int64 { return r.version }), false))
			records.Sequences = each(batch, func(r record) int64 { return r.sequence })
		}
		if slices.ContainsFunc(batch, func(r record) bool { return r.kind != merge.Insert }) {
			records.Kinds = each(batch, func(r record) int8 { return r.kind })
		}
		r.batches = append(r.batches, records)
	}
	return r
}

// drawRuns mixes dense and sparse runs, so that keys both interleave and come in long leads.
func drawRuns(t *rapid.T, numbered bool) [][]record {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	runs := make([][]record, rapid.IntRange(1, 20).Draw(t, "runs"))
	for i := range runs {
		first := rapid.Int64Range(0, 300).Draw(t, "first")
		last := 300 - rapid.Int64Range(0, 300-first).Draw(t, "short of the end")
		density := rapid.SampledFrom([]float64{0, 0.02, 0.5, 1}).Draw(t, "density")
		changes := rapid.SampledFrom([]float64{0, 0.2, 1}).Draw(t, "changes")
		hides := rapid.SampledFrom([]float64{0, 0, 0.3, 1}).Draw(t, "hides")
		for key := first; key <= last; key++ {
			r := record{key: key, sequence: int64(i * 7 % 20), run: int32(i), hidden: random.Float64() < hides}
			if numbered {
				r.version, r.sequence = random.Int64N(2), random.Int64N(100)*20+int64(i)
			}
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

// byKey returns the visible records of each key in turn, oldest first.
func byKey(runs [][]record) [][]record {
	keys := make(map[int64][]record)
	for _, r := range slices.Concat(runs...) {
		if !r.hidden {
			keys[r.key] = append(keys[r.key], r)
		}
	}
	return each(slices.Sorted(maps.Keys(keys)), func(key int64) []record {
		return slices.SortedFunc(slices.Values(keys[key]), func(a, b record) int {
			return cmp.Or(cmp.Compare(a.version, b.version), cmp.Compare(a.sequence, b.sequence))
		})
	})
}

// lister is an engine whose result lists the records that it was given. It gives nothing for three.
type lister struct{}

func (lister) Fold(groups merge.Groups) (folded merge.Folded, _ error) {
	var lists []string
	for i, start := range groups.Starts[:len(groups.Starts)-1] {
		list, end := "", groups.Starts[i+1]
		for row := start; row < end; row++ {
			list += fmt.Sprint(groups.Columns[0].ValueStr(int(row)), groups.Kinds[row], groups.Levels[row])
		}
		lists, folded.Kinds = append(lists, list), append(folded.Kinds, groups.Kinds[end-1])
		if end-start == 3 {
			folded.Kinds[i] = merge.Nothing
		}
	}
	folded.Batch = column.Batch{Rows: len(lists), Columns: []arrow.Array{arrayOf(arrow.BinaryTypes.String, lists)}}
	return folded, nil
}

// expected applies the rules to one key at a time.
func expected(runs [][]record, rules merge.Rules) (rows []string) {
	for _, records := range byKey(runs) {
		if rules.IgnoreDelete && rules.Engine == nil && len(records) > 1 {
			records = slices.DeleteFunc(records, record.retracts)
		}
		if len(records) == 0 || rules.Engine != nil && len(records) == 3 {
			continue
		}
		last := records[len(records)-1]
		row := last.String()
		if rules.Engine != nil && len(records) > 1 {
			row = strings.Join(each(records, func(r record) string { return fmt.Sprint(r.String(), r.kind, r.run) }), "")
		}
		if rules.KeepDeletes {
			rows = append(rows, fmt.Sprint(row, " of kind ", last.kind))
		} else if !last.retracts() {
			rows = append(rows, row)
		}
	}
	return rows
}

func nextRows(cutter *merge.Cutter, records int, rules merge.Rules) (got []string, _ error) {
	slab, err := cutter.Next(records)
	if err != nil {
		return nil, err
	}
	rows, err := slab.Merge(rules)
	slab.Release()
	for row := range rows.Rows {
		got = append(got, rows.Columns[0].ValueStr(row))
		if rules.KeepDeletes && rows.Kinds == nil {
			got[row] += " of kind 0"
		} else if rules.KeepDeletes {
			got[row] += fmt.Sprint(" of kind ", rows.Kinds[row])
		}
	}
	return got, err
}

func TestMergeAgreesWithAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		numbered := rapid.Bool().Draw(t, "each record has its own age")
		records := drawRuns(t, numbered)
		for form, keysOf := range keyForms {
			rules := merge.Rules{
				IgnoreDelete: rapid.Bool().Draw(t, "ignore-delete"),
				KeepDeletes:  rapid.Bool().Draw(t, "keep deletes"),
				Engine:       rapid.SampledFrom([]merge.Engine{nil, lister{}}).Draw(t, "engine"),
			}
			slabRecords := rapid.SampledFrom([]int{1, 7, 100, 3000}).Draw(t, "records at a time")
			cutter, err := merge.NewCutter(each(records, func(records []record) merge.Run {
				return newRun(records, rapid.SampledFrom([]int{1, 13, 100, 301}).Draw(t, "batch"), keysOf, numbered)
			}))
			var got, more []string
			for err == nil {
				more, err = nextRows(cutter, slabRecords, rules)
				got = append(got, more...)
			}
			if want := expected(records, rules); err != io.EOF || !slices.Equal(got, want) {
				t.Fatalf("key form %d ended with %v\n got %q\nwant %q", form, err, got, want)
			}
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
		runs[i] = newRun(records, 20, keyForms[0], false)
	}
	cutter, err := merge.NewCutter(runs)
	if err != nil {
		t.Fatal(err)
	}
	if rows, err := nextRows(cutter, 80, merge.Rules{}); err != nil || len(rows) < 10 {
		t.Fatalf("got %d rows and error %v", len(rows), err)
	}
	for i, r := range runs {
		if served := r.(*run).served; served != 1 {
			t.Errorf("read %d batches of run %d", served, i)
		}
	}
}

func int64Keys(values ...int64) *merge.Keys {
	return new(merge.NewKeys(nil, []arrow.Array{arrayOf(arrow.PrimitiveTypes.Int64, values)}))
}

func TestSections(t *testing.T) {
	// Files 1 and 2 lie within file 0, file 3 shares one key with it, and file 4 stands alone.
	first, last := int64Keys(0, 5, 1, 10, 13), int64Keys(10, 6, 4, 12, 13)
	got := fmt.Sprint(merge.Sections([]int{4, 3, 2, 1, 0}, first, last))
	if want := "[[[0] [2 1 3]] [[4]]]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestSectionsAreApartAndHaveAsFewRunsAsCanBe(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		firsts := rapid.SliceOfN(rapid.Int64Range(0, 60), 1, 30).Draw(t, "first keys")
		files, lasts, holders := make([]int, len(firsts)), make([]int64, len(firsts)), make([]int, 70)
		for file, first := range firsts {
			files[file], lasts[file] = file, first+rapid.Int64Range(0, 9).Draw(t, "length")
			for key := first; key <= lasts[file]; key++ {
				holders[key]++
			}
		}
		var placed []int
		reach := int64(-1)
		for _, section := range merge.Sections(files, int64Keys(firsts...), int64Keys(lasts...)) {
			all := slices.Concat(section...)
			low := slices.Min(each(all, func(file int) int64 { return firsts[file] }))
			high := slices.Max(each(all, func(file int) int64 { return lasts[file] }))
			if low <= reach || len(section) != slices.Max(holders[low:high+1]) {
				t.Fatalf("section %v meets the one before it, or has too many runs", section)
			}
			for _, run := range section {
				for i := 1; i < len(run); i++ {
					if lasts[run[i-1]] >= firsts[run[i]] {
						t.Fatalf("the keys of run %v do not rise", run)
					}
				}
			}
			placed, reach = append(placed, all...), high
		}
		if slices.Sort(placed); !slices.Equal(placed, files) {
			t.Fatalf("placed the files %v", placed)
		}
	})
}

package output

import (
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/mattn/go-runewidth"
	"pgregory.net/rapid"
)

var notes = arrow.NewSchema([]arrow.Field{{Name: "id", Type: arrow.PrimitiveTypes.Int64}, {Name: "note", Type: arrow.BinaryTypes.String}}, nil)

// notesBatch numbers the texts from first.
func notesBatch(first int64, texts ...string) arrow.RecordBatch {
	builder := array.NewRecordBuilder(memory.DefaultAllocator, notes)
	for i, text := range texts {
		builder.Field(0).(*array.Int64Builder).Append(first + int64(i))
		builder.Field(1).(*array.StringBuilder).Append(text)
	}
	return builder.NewRecordBatch()
}

func drawNotes(options Options, batches ...arrow.RecordBatch) string {
	var out strings.Builder
	w := options.newTable(&out, notes)
	for _, batch := range batches {
		_ = w.Write(batch) // A Builder takes everything.
	}
	_ = w.Finish()
	return out.String()
}

func TestATableWrapsAndThenBecomesRecords(t *testing.T) {
	batch := notesBatch(9, "the quick brown fox", "日本語のテキストです")
	for width, want := range map[int]string{
		22: `┌────┬───────────────┐
│ id │ note          │
├────┼───────────────┤
│  9 │ the quick    …│
│    │ brown fox     │
│ 10 │ 日本語のテキ …│
│    │ ストです      │
└────┴───────────────┘
(2 rows)
`,
		20: `── row 1 ──
id   │ 9
note │ the quick …
     │ brown fox
── row 2 ──
id   │ 10
note │ 日本語のテキ…
     │ ストです
(2 rows)
`} {
		if got := drawNotes(Options{Width: width}, batch); got != want {
			t.Errorf("at %d:\n%s\nwant\n%s", width, got, want)
		}
	}
}

func TestATableFitsAnyScreenAndLosesNothing(t *testing.T) {
	const letters = "xyÿ日本😀"
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.IntRange(16, 120).Draw(t, "width")
		texts := rapid.SliceOfN(rapid.StringOfN(rapid.RuneFrom([]rune(letters+" ")), 0, 200, -1), 1, 4).Draw(t, "texts")
		// The second batch is wider than the one that was measured.
		drawn := drawNotes(Options{Width: width}, notesBatch(1, make([]string, measuredRows)...), notesBatch(123456, texts...))
		for line := range strings.Lines(drawn) {
			if runewidth.StringWidth(strings.TrimSuffix(line, "\n")) > width {
				t.Fatalf("too wide: %s", line)
			}
		}
		kept := func(text string) string {
			return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !strings.ContainsRune(letters, r) }), "")
		}
		if kept(drawn) != kept(strings.Join(texts, "")) || !strings.Contains(drawn, "123456") {
			t.Fatalf("a value is cut:\n%s", drawn[len(drawn)-min(len(drawn), 2000):])
		}
	})
}

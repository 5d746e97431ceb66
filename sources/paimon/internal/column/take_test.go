package column_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/scant-sql/scant/sources/paimon/internal/column"
)

func TestTakenTextNeedNotBeOfTheUsualLength(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		builder, longest := array.NewStringBuilder(memory.DefaultAllocator), 1<<random.IntN(9)
		for row := range 26 {
			builder.Append(strings.Repeat(string(rune('a'+row)), random.IntN(longest)*random.IntN(2)))
		}
		text := array.NewSlice(builder.NewArray(), 3, 26)
		refs, rows := make([]column.Ref, 1+random.IntN(200)), 1+random.IntN(text.Len())
		for i := range refs {
			refs[i] = column.NewRef(0, random.IntN(rows))
		}
		var arena column.Arena
		taken, err := column.Take(&arena, []column.Batch{{Rows: text.Len(), Columns: []arrow.Array{text}}}, refs)
		if err != nil {
			t.Fatal(err)
		}
		for i, ref := range refs {
			if got, want := taken.Columns[0].ValueStr(i), text.ValueStr(ref.Row()); got != want {
				t.Fatalf("value %d is %q, want %q", i, got, want)
			}
		}
		arena.Release()
	}
}
